"""Flags for readings that a sensor made up. Each looks only at the past, and none removes a row."""

import numpy as np
import pandas as pd


def is_spike(values: pd.Series, jump: float) -> pd.Series:
    """Whether a reading lies more than `jump` from both of the two readings before it.

    The second reading on a new level agrees with the first, so a lasting step is flagged once and then stands.
    """
    return (values.diff().abs() > jump) & (values.diff(2).abs() > jump)


def is_frozen(values: pd.Series, time: pd.Series, after: pd.Timedelta) -> pd.Series:
    """Whether a reading has repeated one value exactly for at least `after`, and at least four times."""
    position, clock = np.arange(len(values)), time.array
    start = np.maximum.accumulate(np.where(np.diff(values, prepend=np.nan) != 0, position, 0))
    return pd.Series((clock - clock[start] >= after) & (position - start >= 3), values.index)
