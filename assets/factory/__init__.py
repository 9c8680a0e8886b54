"""What turns plain functions into cached Dagster assets, in the same way for every family."""
