"""Formats reason strings once for each distinct combination of values, since millions of readings share a few."""

from collections.abc import Callable

import numpy as np
import pandas as pd


def format_reasons(formatter: Callable[..., str], *columns: np.ndarray | pd.Series) -> pd.Series:
    """For each row, the sentence that `formatter` makes of its values, with a trailing space unless it is empty."""
    rows = pd.DataFrame({index: np.asarray(column) for index, column in enumerate(columns)})
    kinds = rows.groupby(list(rows.columns), sort=False, dropna=False).ngroup()
    sentences = [formatter(*row) for row in rows[~kinds.duplicated()].itertuples(index=False)]
    return pd.Series(pd.array([text and f"{text} " for text in sentences], dtype="str").take(kinds.to_numpy()))
