"""The Dagster assets. Each gathers its inputs, calls `models` and attaches metadata."""
