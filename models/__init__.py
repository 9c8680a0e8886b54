"""The science: arrays and frames in, arrays and frames out. Each family has a subpackage, and the rest is shared."""
