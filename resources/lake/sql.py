"""DuckDB over the lake. It lives in memory, so it takes no lock and any number of readers can run."""

import glob
import re
from pathlib import Path

import duckdb

from resources.lake import damage
from resources.lake.store import Lake, damaged

_CATALOGUE = re.compile(r"\b(show|information_schema|duckdb_\w+|pragma)\b", re.IGNORECASE)


def connect(root: Path, query: str | None = None) -> duckdb.DuckDBPyConnection:
    """An in-memory connection with the view `family.table` for each `lake/family/table/`.

    A table with a damaged part gets no view, and raises `InputError` if `query` names it.

    Args:
        query: Make only the views that this may use, since each costs a look at all its parts.
    """
    connection, lake = duckdb.connect(config={"autoinstall_known_extensions": False}), Lake(root)
    connection.execute("SET TimeZone = 'UTC'")
    keys = [(folder.parent.name, folder.name) for folder in sorted(root.glob("[!.]*/*"))]
    words = set(re.findall(r"\w+", (query or "").casefold()))
    named = [key for key in keys if words.issuperset(key)]
    # A query that names no table may have mistyped one, and DuckDB can suggest it only if it knows them all.
    for family, table in keys if not named or _CATALOGUE.search(query or "") else named:
        key = f"{family}/{table}"
        if (broken := damage.damaged_parts(lake, key)) and (family, table) in named:
            raise damaged(broken[0])
        if not broken and (parts := [glob.escape(str(lake.path(key, part))) for part in lake.parts(key)]):
            files = duckdb.ConstantExpression(parts)
            connection.execute(f'CREATE SCHEMA IF NOT EXISTS "{family}"')
            connection.execute(
                f'CREATE VIEW "{family}"."{table}" AS FROM read_parquet({files}, union_by_name=1, hive_partitioning=0)'
            )
    return connection
