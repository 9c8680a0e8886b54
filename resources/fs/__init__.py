"""File and process primitives: atomic writes, change detection, portable names and process ids."""
