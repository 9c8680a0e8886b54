"""What all studies share: predictions, scores, robustness, plots and the papers' values."""
