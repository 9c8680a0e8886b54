"""The Parquet lake: its files, the readings across campaigns, the history of verdicts, and SQL."""
