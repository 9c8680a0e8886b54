"""A paper's figures beside ours, under names that cannot be taken for a result."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import pandas as pd

Figures: TypeAlias = pd.DataFrame | Mapping[Any, Sequence[object]]


def beside(
    table: pd.DataFrame, key: str, figures: Figures, names: list[str] | None = None, where: pd.Series | None = None
) -> pd.DataFrame:
    """`table` with the row of `figures` that its column `key` names, as `published_` columns.

    Args:
        table: Ours.
        key: The column that names each row's counterpart.
        figures: The paper's: a frame, or a row of values for each key.
        names: The columns of such rows.
        where: The rows that are comparable with the paper's; all by default.
    """
    theirs = pd.DataFrame.from_dict(dict(figures), "index", columns=names) if names else pd.DataFrame(figures)
    theirs = theirs.astype(dict.fromkeys(theirs.select_dtypes("integer"), "Int64")).add_prefix("published_")
    keys = table[key] if where is None else table[key].where(where)
    return pd.concat([table.reset_index(drop=True), theirs.reindex(keys).reset_index(drop=True)], axis=1)
