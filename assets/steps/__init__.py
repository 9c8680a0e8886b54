"""The Dagster definitions of the families' assets: their specs, their steps and their checks."""
