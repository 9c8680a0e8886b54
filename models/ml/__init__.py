"""What all families share in learning: splits, training, search, storage and promotion."""
