"""Computes columns for a few bushings at a time, so that a large fleet needs no large temporary arrays."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pandas as pd

from models.bushing.features.monitor import is_first_row

BATCH_ROWS = 250_000

Columns = dict[str, np.ndarray]


def in_batches(
    table: pd.DataFrame, compute: Callable[[pd.DataFrame], tuple[Columns, np.ndarray]]
) -> tuple[Columns, np.ndarray]:
    """The columns that `compute` gives, joined from batches of whole bushings.

    Args:
        table: Sorted by `equipment_id`.
        compute: Gives columns with a value for each row, and a mask of the rows to keep.

    Returns:
        The kept rows of each column, and the mask over all of `table`.
    """
    firsts = np.flatnonzero(is_first_row(table["equipment_id"]))
    borders = firsts[1:][np.diff(firsts // BATCH_ROWS) > 0]
    columns: Columns = {}
    is_kept, filled = np.empty(len(table), bool), 0
    for start, stop in pairwise([0, *borders, len(table)]):
        batch, is_kept[start:stop] = compute(table.iloc[start:stop])
        kept = np.flatnonzero(is_kept[start:stop])
        for name, values in batch.items():
            if name not in columns:
                columns[name] = np.empty(len(table), values.dtype)
            columns[name][filled : filled + len(kept)] = values[kept]
        filled += len(kept)
    return {name: values[:filled] for name, values in columns.items()}, is_kept


def join_kept_rows(table: pd.DataFrame, is_kept: np.ndarray, columns: Columns) -> pd.DataFrame:
    """The kept rows of `table` beside `columns`. Text is copied only in the batches that lose a row."""
    batches = [slice(start, start + BATCH_ROWS) for start in range(0, len(table) or 1, BATCH_ROWS)]
    kept = pd.concat([table.iloc[rows][is_kept[rows]] for rows in batches], ignore_index=True)
    return pd.DataFrame({name: column.array for name, column in kept.items()} | columns, copy=False)
