"""The `sql` command."""

import csv
import sys
from pathlib import Path

import duckdb

from data_contracts.errors import InputError
from resources.lake import sql


def show(folder: Path, query: str) -> None:
    """Print a query's result: as a table on a terminal, as CSV elsewhere."""
    if not (folder / "lake").is_dir():
        raise InputError(f"{folder} has no lake yet. Run `gridhealth run`, or name a home with --home.")
    try:
        connection = sql.connect(folder / "lake", query)
        if sys.stdout.isatty():
            if (relation := connection.sql(query)) is not None:
                relation.show()
            return
        result = connection.execute(query)
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(name for name, *_ in result.description or ())
        while rows := result.fetchmany(10_000):
            writer.writerows(rows)
    except duckdb.Error as error:
        raise InputError(str(error)) from error
