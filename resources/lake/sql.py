"""DuckDB over the lake. It lives in memory, so it takes no lock and any number of readers can run."""

from pathlib import Path

import duckdb


def connect(lake: Path) -> duckdb.DuckDBPyConnection:
    """An in-memory connection with the view `family.table` for each `lake/family/table/`."""
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute("SET TimeZone = 'UTC'")
    for folder in sorted(lake.glob("*/*")):
        if parts := sorted(map(str, folder.glob("*.parquet"))):
            schema, files = f'"{folder.parent.name}"', duckdb.ConstantExpression(parts)
            connection.execute(f"CREATE SCHEMA IF NOT EXISTS {schema}")
            connection.execute(f'CREATE VIEW {schema}."{folder.name}" AS FROM read_parquet({files}, union_by_name=1)')
    return connection
