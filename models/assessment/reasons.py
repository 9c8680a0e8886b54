"""Reasons for millions of readings, which share a few thousand sentences."""

from collections.abc import Callable

import numpy as np
import pandas as pd


def worded(words: Callable[..., str], *facts: np.ndarray | pd.Series) -> pd.Series:
    """For each row the sentence that `words` makes of its facts, and a space. Each sentence is written once."""
    rows = pd.DataFrame({place: np.asarray(fact) for place, fact in enumerate(facts)})
    kinds = rows.groupby(list(rows.columns), sort=False, dropna=False).ngroup()
    sentences = [words(*row) for row in rows[~kinds.duplicated()].itertuples(index=False)]
    return pd.Series(pd.array([text and f"{text} " for text in sentences], dtype="str").take(kinds.to_numpy()))
