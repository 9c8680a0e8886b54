"""The graph. An asset gathers its inputs, calls `models` and attaches metadata."""
