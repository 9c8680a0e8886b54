"""Each transformer's readings over time: which come from a monitor, where events break them, and the gases' rates.

Rows are by equipment and time throughout, and no value at a row rests on a later one.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from models.transformer.gases import Gases

MONTH_DAYS = 30
_YEAR_DAYS = 365.25
_MONITOR_GAP_DAYS, _MONITOR_RUN = 1.5, 8
_CARRY_DAYS = 2
_RATE_SAMPLES, _RATE_DAYS, _SHORTEST_RATE_DAYS = 6, 731, 120


class Rates(NamedTuple):
    """Each gas's slope in ppm a year, and the days that it spans."""

    ppm_year: np.ndarray
    span_days: np.ndarray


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


def last_where(is_true: np.ndarray, run: np.ndarray) -> np.ndarray:
    """The position of the newest true row of each row's run, up to that row; -1 if there is none."""
    last = np.maximum.accumulate(np.where(is_true, np.arange(len(run)), -1))
    return np.where((last >= 0) & (run[last] == run), last, -1)


def take_or_nan(values: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The values at these positions; missing at -1."""
    taken = values[positions].astype(float)
    taken[positions < 0] = np.nan
    return taken


def ffill_within(values: np.ndarray, run: np.ndarray, days: np.ndarray, max_days: float) -> np.ndarray:
    """Each column with its gaps filled by the run's newest value, while that is at most `max_days` old."""
    filled = values.copy()
    for column in filled.T:
        is_missing = np.isnan(column)
        if is_missing.any() and not is_missing.all():
            last = last_where(~is_missing, run)
            column[:] = take_or_nan(column, np.where(days - days[last] > max_days, -1, last))
    return filled


def previous(values: np.ndarray, run: np.ndarray) -> np.ndarray:
    """Each row's value in the row before it; missing at the start of a run."""
    return take_or_nan(values, np.where(np.diff(run, prepend=-1) == 0, np.arange(len(run)) - 1, -1))


def is_monitor(readings: pd.DataFrame) -> np.ndarray:
    """Whether a campaign has read a unit daily or faster eight times running, or its manifest says so.

    This alone looks ahead: once a burst is long enough, its first readings count as a monitor's too.
    """
    unit, campaign = unit_numbers(readings), pd.factorize(readings["campaign"])[0]
    order = np.lexsort((campaign, unit))
    feed, days = run_numbers(unit[order], campaign[order]), days_of(readings["time"])[order]
    gap = days - previous(days, feed)
    burst = np.cumsum(~(gap <= _MONITOR_GAP_DAYS))
    # No laboratory is sent samples a few hours apart, so such gaps are better evidence.
    evidence = np.bincount(burst, np.where(gap <= 0.5, 3, 1))[burst]
    found = np.empty(len(order), dtype=bool)
    found[order] = last_where(evidence >= _MONITOR_RUN, feed) >= 0
    if "sampling" in readings:
        found = np.where(readings["sampling"].notna(), readings["sampling"].eq("monitor"), found)
    return found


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


def fill_short_gaps(gases: Gases, run: np.ndarray, days: np.ndarray) -> Gases:
    """A monitor's gases with short gaps bridged: a historian stamps each gas with a time of its own."""
    return Gases(*(ffill_within(values, run, days, _CARRY_DAYS) for values in gases))


def rates(ppm: np.ndarray, run: np.ndarray, days: np.ndarray) -> Rates:
    """The least-squares slope of the last three to six samples, over 4 to 24 months (C57.104, Table 4)."""
    count, sum_t, sum_tt, sum_y, sum_ty, span = np.zeros((6, *ppm.shape))
    for back in range(min(_RATE_SAMPLES, np.bincount(run).max(initial=0))):
        then = np.arange(len(run)) - back
        ago = (days - days[then])[:, None]
        counts = ((then >= 0) & (run[then] == run))[:, None] & (ago <= _RATE_DAYS) & ~np.isnan(ppm[then])
        t, y = np.where(counts, -ago, 0), np.where(counts, ppm[then], 0)
        count, sum_t, sum_tt, sum_y, sum_ty = count + counts, sum_t + t, sum_tt + t * t, sum_y + y, sum_ty + t * y
        span = np.maximum(span, -t)
    spread = np.where((count >= 3) & (span >= _SHORTEST_RATE_DAYS), count * sum_tt - sum_t**2, np.nan)
    return Rates(_YEAR_DAYS * (count * sum_ty - sum_t * sum_y) / spread, span)


def month_before(ppm: np.ndarray, run: np.ndarray, days: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A monitor's lowest level of the last month, and the standard deviation of its sensor.

    The level is a median of three readings, so one dropout does not set it. The noise is the mean step between
    the month's readings up to the one before last, so the rise under test does not inflate it.
    """
    before = previous(ppm, run)
    earlier = previous(before, run)
    median = np.maximum(np.minimum(ppm, before), np.minimum(np.maximum(ppm, before), earlier))
    # The smaller of two successive steps ignores a true jump; for Gaussian noise it averages 0.70 sigma.
    step = np.minimum(np.abs(before - earlier), previous(np.abs(before - earlier), run))
    # One clock on which runs lie more than a month apart lets a single rolling window serve them all.
    gaps = np.minimum(np.nan_to_num(days - previous(days, run), nan=np.inf), MONTH_DAYS + 1)
    clock = pd.to_timedelta((gaps.cumsum() * 86400).astype(np.int64), unit="s")
    lowest, noise = (pd.DataFrame(values, index=clock).rolling(f"{MONTH_DAYS}D") for values in (median, step))
    return np.fmin(lowest.min().to_numpy(), np.where(np.isnan(median), before, np.nan)), noise.mean().to_numpy() / 0.7
