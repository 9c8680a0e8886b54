"""The science: arrays and frames in, arrays and frames out. One subpackage a family, shared parts beside."""
