"""Looks back along runs: stretches of rows, in time order, that belong together, such as one unit's between two events.

No value at a row rests on a later row.
"""

import numpy as np
import pandas as pd


def days_of(time: pd.Series) -> np.ndarray:
    """Days since 1970; missing for an undated case."""
    return (time.dt.tz_convert(None).to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "D")


def run_numbers(*keys: np.ndarray) -> np.ndarray:
    """A number for each stretch of rows over which no key changes."""
    starts = np.zeros(len(keys[0]), dtype=bool)
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return starts.cumsum()


def unit_numbers(readings: pd.DataFrame) -> np.ndarray:
    """A number for each equipment's history. An undated case has none, and stands alone."""
    alone = np.where(readings["time"].isna(), np.arange(len(readings)), -1)
    return run_numbers(pd.factorize(readings["equipment_id"])[0], alone)


def clock(days: np.ndarray, run: np.ndarray) -> np.ndarray:
    """Days on one rising clock, on which runs lie 2,000 days apart: one search or rolling window serves them all."""
    return np.where(np.diff(run, prepend=-1) != 0, 2000, np.diff(days, prepend=0)).cumsum()


def last_where(is_true: np.ndarray, run: np.ndarray) -> np.ndarray:
    """The position of the newest true row of each row's run, up to that row; -1 if there is none."""
    last = np.maximum.accumulate(np.where(is_true, np.arange(len(run)), -1))
    return np.where((last >= 0) & (run[last] == run), last, -1)


def previous_where(is_true: np.ndarray, run: np.ndarray) -> np.ndarray:
    """The position of the newest true row of each row's run, before that row; -1 if there is none."""
    return np.where(np.diff(run, prepend=-1) == 0, np.roll(last_where(is_true, run), 1), -1)


def take_or_nan(values: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The values at these positions; missing at -1."""
    taken = values[positions].astype(float)
    taken[positions < 0] = np.nan
    return taken


def previous(values: np.ndarray, run: np.ndarray) -> np.ndarray:
    """Each row's value in the row before it; missing at the start of a run."""
    return take_or_nan(values, np.where(np.diff(run, prepend=-1) == 0, np.arange(len(run)) - 1, -1))


def ffill_within(values: np.ndarray, run: np.ndarray, days: np.ndarray, max_days: float) -> np.ndarray:
    """Each column with its gaps filled by the run's newest value, while that is at most `max_days` old."""
    filled = values.copy()
    for column in filled.T:
        is_missing = np.isnan(column)
        if is_missing.any() and not is_missing.all():
            last = last_where(~is_missing, run)
            column[:] = take_or_nan(column, np.where(days - days[last] > max_days, -1, last))
    return filled


def last_event_days(readings: pd.DataFrame, events: pd.DataFrame, *kinds: str) -> np.ndarray:
    """The day of the equipment's newest event of these kinds up to each reading; minus infinity if none."""
    found = np.full(len(readings), -np.inf)
    events = events[events["event"].isin(kinds)] if len(events) else events
    if len(events):
        rows = pd.DataFrame({"equipment_id": readings["equipment_id"].array, "day": days_of(readings["time"])})
        rows = rows[rows["equipment_id"].isin(events["equipment_id"])].dropna().sort_values("day")
        marks = events[["equipment_id"]].assign(event_day=days_of(events["time"])).sort_values("event_day")
        joined = pd.merge_asof(rows, marks, left_on="day", right_on="event_day", by="equipment_id")
        found[rows.index] = joined["event_day"].fillna(-np.inf)
    return found


def newest_before(rows: pd.DataFrame, earlier: pd.DataFrame, column: str, max_days: float = np.inf) -> pd.Series:
    """For each of `rows`, its equipment's newest value of a column of another table, if at most `max_days` old."""
    asked, known = (
        table.filter(["equipment_id", *names]).assign(day=days_of(table["time"])).dropna().sort_values("day")
        for table, names in ((rows, []), (earlier, [column]))
    )
    found = pd.merge_asof(asked, known, on="day", by="equipment_id", tolerance=float(max_days))
    return found[column].set_axis(asked.index).reindex(rows.index)
