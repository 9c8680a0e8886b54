"""Files into tables of cells, still under the user's own headers."""
