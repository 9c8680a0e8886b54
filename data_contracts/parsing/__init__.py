"""Single cells and headers, as people write them, into numbers, times and names."""
