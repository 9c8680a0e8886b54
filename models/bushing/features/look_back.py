"""How far back a bushing's features and rules may look, so that a night needs only the last days of its history."""

import numpy as np
import pandas as pd

# Both hold: hours for a monitor that reports each minute, and readings for one that reports each day.
MEMORY_S, MEMORY_ROWS = 36 * 3600, 500
# What must come with a day's readings for its rows to be those that the whole history would give.
CONTEXT_DAYS, CONTEXT_ROWS = 2, 600
# What the model needs of the day before: two of its windows.
ROWS_BEFORE_MIDNIGHT = 120
DAY_S = 86_400


def seconds_of(time: pd.Series) -> np.ndarray:
    """Times as seconds since 1970."""
    return time.to_numpy("datetime64[us]").astype(np.int64) / 1e6


def is_first_row(equipment_id: pd.Series) -> np.ndarray:
    """Whether each row is the first of its bushing."""
    is_first = np.ones(len(equipment_id), bool)
    is_first[1:] = equipment_id.array[1:] != equipment_id.array[:-1]
    return is_first


def is_new_day(seconds: np.ndarray) -> np.ndarray:
    """Whether each row lies on another day, in UTC, than the row before it."""
    return np.diff(np.floor(seconds / DAY_S), prepend=np.nan) != 0


def last_true(is_true: np.ndarray) -> np.ndarray:
    """The position of the newest true row up to each row; -1 before the first."""
    return np.maximum.accumulate(np.where(is_true, np.arange(len(is_true)), -1))


def ffill_from(values: np.ndarray, oldest: np.ndarray) -> np.ndarray:
    """The values filled forward, each row from no further back than the position `oldest`."""
    if not (is_missing := np.isnan(values)).any() or is_missing.all():
        return values
    last = last_true(~is_missing)
    return np.where(last >= oldest, values[last], np.nan)
