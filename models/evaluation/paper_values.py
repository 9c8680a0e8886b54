"""Joins a paper's values to our tables, in `published_` columns that cannot be taken for our results."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import pandas as pd

PaperValues: TypeAlias = pd.DataFrame | Mapping[Any, Sequence[object]]


def join_paper_values(
    table: pd.DataFrame, key: str, values: PaperValues, names: list[str] | None = None, where: pd.Series | None = None
) -> pd.DataFrame:
    """`table` with the row of the paper's `values` that its column `key` names, as `published_` columns.

    Args:
        table: Ours.
        key: The column that names each row's counterpart.
        values: The paper's: a frame, or a row of values for each key.
        names: The columns of such rows.
        where: The rows that are comparable with the paper's; all by default.
    """
    published = pd.DataFrame.from_dict(dict(values), "index", columns=names) if names else pd.DataFrame(values)
    published = published.astype(dict.fromkeys(published.select_dtypes("integer"), "Int64")).add_prefix("published_")
    keys = table[key] if where is None else table[key].where(where)
    return pd.concat([table.reset_index(drop=True), published.reindex(keys).reset_index(drop=True)], axis=1)
