"""95% intervals of a mean, by resampling whole groups of rows that depend on each other."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

_RESAMPLES = 1000


class Estimate(NamedTuple):
    """A value with its 95% interval."""

    value: float
    low: float
    high: float

    def named(self, name: str, times: float = 1) -> dict[str, float]:
        """As the columns `NAME`, `NAME_low` and `NAME_high`."""
        return {name: times * self.value, f"{name}_low": times * self.low, f"{name}_high": times * self.high}


def mean_interval(values: ArrayLike, groups: ArrayLike, seed: int = 0) -> Estimate:
    """The mean, with a bootstrap over whole groups (equipment, or blocks of time).

    The mean of `truth == predicted` is accuracy; that of a difference of two losses compares two methods.
    One group alone gives no interval.
    """
    totals = pd.Series(np.asarray(values, dtype=float)).groupby(np.asarray(groups)).agg(["sum", "count"])
    sums, counts = totals.to_numpy().T
    if len(sums) < 2:
        return Estimate(float(sums.sum() / counts.sum()), np.nan, np.nan)
    drawn = np.random.default_rng(seed).integers(len(sums), size=(_RESAMPLES, len(sums)))
    low, high = np.quantile(sums[drawn].sum(axis=1) / counts[drawn].sum(axis=1), [0.025, 0.975])
    return Estimate(float(sums.sum() / counts.sum()), float(low), float(high))
