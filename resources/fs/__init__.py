"""File and process primitives: atomic writes, change detection and process ids."""
