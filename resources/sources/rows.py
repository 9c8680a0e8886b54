"""A database's rows as Arrow tables, their digests, and their Parquet files."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

# Well below the limits of a file that is read.
_CELLS_A_FILE = 30_000_000
# Past this a float loses digits, which an id must keep.
_EXACT_FLOATS = 10**15


def to_table(names: Sequence[str], columns: Iterable[Sequence[Any]]) -> pa.Table:
    """A table of numbers, times and text. A column that mixes them, as SQLite allows, becomes text."""
    return pa.table([_to_array(values) for values in columns], list(names))


def digests(table: pa.Table) -> np.ndarray:
    """A 64-bit digest of each row. It does not depend on the types that the other rows gave its columns."""
    cells = [column.cast(pa.int64()) if pa.types.is_timestamp(column.type) else column for column in table.columns]
    texts = [column.cast(pa.string()).fill_null("") for column in cells]
    lines = pc.binary_join_element_wise(*texts, "\x1f").to_numpy(zero_copy_only=False)
    return pd.util.hash_array(lines, categorize=False)


def write(tables: Iterable[pa.Table], folder: Path) -> None:
    """Write tables as numbered Parquet files. A new one begins when the last is large, or a column's type changes."""
    with ExitStack() as open_file:
        schema, files, cells = None, 0, 0
        for table in tables:
            if schema is None or table.schema != schema or cells > _CELLS_A_FILE:
                open_file.close()
                schema, files, cells = table.schema, files + 1, 0
                writer = open_file.enter_context(pq.ParquetWriter(folder / f"{files:04}.parquet", schema))
            writer.write_table(table)
            cells += table.num_rows * table.num_columns


def _to_array(values: Sequence[Any]) -> pa.Array:
    kinds = set(map(type, values)) - {type(None)}
    if kinds and kinds <= {int, float, Decimal} and kinds != {float}:
        if any(isinstance(value, int | Decimal) and abs(float(value)) >= _EXACT_FLOATS for value in values):
            return _as_text(values)
        return pa.array(values if kinds == {int} else [None if value is None else float(value) for value in values])
    if kinds not in ({float}, {str}, {bool}, {date}, {datetime}):
        return _as_text(values)
    array = pa.array(values)
    # Arrow would name the first row's offset as the zone of all.
    return array.cast(pa.timestamp("us", "UTC")) if getattr(array.type, "tz", None) else array


def _as_text(values: Sequence[Any]) -> pa.Array:
    def text(value: Any) -> str | None:
        return None if value is None else value.hex() if isinstance(value, bytes | memoryview) else str(value)

    return pa.array(map(text, values), pa.string())
