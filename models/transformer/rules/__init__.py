"""IEEE C57.104, Duval's diagrams, the ratio methods and limits on the other sensors."""
