"""Scores a fitted method repeatedly under disturbances of its input."""

from collections.abc import Callable, Mapping
from typing import TypeVar

import numpy as np
import pandas as pd

Data = TypeVar("Data")


def sweep(
    data: Data,
    disturbances: Mapping[str, Callable[[Data, np.random.Generator], Data]],
    score: Callable[[Data], Mapping[str, float]],
    repeats: int,
    seed: int,
) -> pd.DataFrame:
    """A row for each `scenario`: the mean of every score over the repeats, and its `_sd`."""
    random = np.random.default_rng(seed)
    rows = []
    for scenario, disturb in disturbances.items():
        scores = pd.DataFrame([score(disturb(data, random)) for _ in range(repeats)])
        rows.append({"scenario": scenario, **scores.mean(), **scores.std().add_suffix("_sd")})
    return pd.DataFrame(rows)
