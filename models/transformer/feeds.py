"""Which readings come from a monitor. A feed is what one campaign holds of one source of one unit.

A burst is eight readings at most a day and a half apart, or four at most 12 hours apart. A feed is a monitor's if it
has a burst, and such readings cover half its time or have gone on for three months (sooner, if they come faster). So a
laboratory that samples daily in an emergency stays a laboratory. The manifest's `sampling` overrules this for gases.

The answer rests on totals that can be added up day by day, so a night need not read a feed's history.
"""

import numpy as np
import pandas as pd

from models import runs
from models.transformer import gases
from models.transformer.rules import c57104

# A burst is known by its eighth reading.
LOOK_BACK_DAYS = 13
_FEED = ["campaign", "equipment_id", "source"]
# A reading belongs to the first of these of which it holds a value. Gases come before them, and all else after.
_SOURCES = {"infrared": ["ir_max_c"], "discharge": ["pd_pc"], "oil": ["moisture_ppm", "breakdown_kv", "acidity_mg_g"]}
_CLOSE_DAYS, _FAST_DAYS, _FAST_WEIGHT = 1.5, 0.5, 3
_BURST_WEIGHT, _LASTING_WEIGHT = 7, 90
# Lone readings this near to a monitor's first or last close ones are its own.
_MARGIN = pd.Timedelta(days=14)
# The days of labelled monitors that training may read: of all of them together, and the bounds for each.
_LABELLED_DAYS, _LEAST_LABELLED_DAYS, _MOST_LABELLED_DAYS = 20_000, 30, 365
_TOTALS = {
    **dict.fromkeys(["first", "first_burst"], "min"),
    **dict.fromkeys(["last", "last_close", "last_label", "is_stated_monitor", "is_stated_laboratory"], "max"),
    **dict.fromkeys(["close_days", "weight", "ratios", "low_ratios", "high_ratios"], "sum"),
}


def by_day(readings: pd.DataFrame) -> pd.DataFrame:
    """The totals of each feed on each UTC day."""
    rows = _spacing(readings)
    return rows.groupby([*_FEED, rows["first"].dt.floor("D").rename("time")]).agg(_TOTALS).reset_index()


def add_up(totals: pd.DataFrame) -> pd.DataFrame:
    """The totals of each feed, from those of any of its stretches."""
    return totals.groupby(_FEED).agg(_TOTALS).reset_index()


def monitors(feeds: pd.DataFrame) -> pd.DataFrame:
    """A row for each feed that is a monitor's. One more day of its readings seldom changes it.

    Returns:
        The feed, and `since` and `until` when it is one; missing for no bound. `is_sealed` is by its own O2/N2, if
        it measures those. Training reads it from `labelled_from` to `labelled_until`.
    """
    is_covered = 2 * feeds["close_days"] >= (feeds["last"] - feeds["first"]) / pd.Timedelta(days=1)
    is_dense = feeds["first_burst"].notna() & (is_covered | (feeds["weight"] >= _LASTING_WEIGHT))
    found = feeds[feeds["is_stated_monitor"] | (is_dense & ~feeds["is_stated_laboratory"])].reset_index(drop=True)
    is_stated, until = found["is_stated_monitor"], found["last_close"] + _MARGIN
    days = np.clip(_LABELLED_DAYS // max(found["last_label"].count(), 1), _LEAST_LABELLED_DAYS, _MOST_LABELLED_DAYS)
    is_sealed = c57104.is_sealed_by_counts(found["ratios"], found["low_ratios"], found["high_ratios"])
    return found[_FEED].assign(
        since=(found["first_burst"] - _MARGIN).mask(is_stated),
        until=until.where(~is_stated & (found["last"] > until)),
        is_sealed=is_sealed.astype("boolean").where(found["ratios"] > 0),
        labelled_from=found["last_label"] - pd.Timedelta(days=days),
        labelled_until=found["last_label"],
    )


def is_monitor(readings: pd.DataFrame) -> np.ndarray:
    """Whether each reading is a monitor's: by the column `is_monitor`, or else by these readings' own spacing."""
    if "is_monitor" in readings:
        return readings["is_monitor"].to_numpy(dtype=bool, na_value=False)
    days = runs.days_of(readings["time"])
    close = np.count_nonzero(days - runs.previous(days, runs.unit_numbers(readings)) <= _CLOSE_DAYS)
    if close * _FAST_WEIGHT < _BURST_WEIGHT and "sampling" not in readings:
        return np.zeros(len(readings), dtype=bool)
    return _is_of(readings, monitors(add_up(_spacing(readings))))


def of_monitors(readings: pd.DataFrame, monitors: pd.DataFrame) -> pd.DataFrame:
    """The readings of these monitors, with `is_monitor`."""
    return readings[_is_of(readings, monitors)].assign(is_monitor=True).reset_index(drop=True)


def records(readings: pd.DataFrame, monitors: pd.DataFrame) -> pd.DataFrame:
    """The readings that are of no monitor, and those of a monitor that training may read, with `is_monitor`."""
    is_monitored = _is_of(readings, monitors)
    is_for_training = _is_labelled_stretch(readings, monitors) & gases.is_sample(readings)
    return readings.assign(is_monitor=is_monitored)[~is_monitored | is_for_training]


def sampled(records: pd.DataFrame) -> pd.DataFrame:
    """The `records` that are of no monitor."""
    return records[~is_monitor(records)].reset_index(drop=True)


def at_records(store: pd.DataFrame, samples: pd.DataFrame, monitors: pd.DataFrame) -> pd.DataFrame:
    """The feature store's rows at undated cases and at these `samples`, and a monitor's that training may read."""
    steps, times = (pd.MultiIndex.from_frame(rows[["equipment_id", "time"]]) for rows in (store, samples))
    return store[store["time"].isna() | steps.isin(times) | _is_labelled_stretch(store, monitors)]


def _is_labelled_stretch(rows: pd.DataFrame, monitors: pd.DataFrame) -> np.ndarray:
    """Whether each row lies in the stretch up to the last label of its unit's gas monitor."""
    keys = ["campaign", "equipment_id"]
    stretch = rows[keys].merge(monitors[monitors["source"] == "gases"], how="left", on=keys, validate="many_to_one")
    return rows["time"].reset_index(drop=True).between(stretch["labelled_from"], stretch["labelled_until"]).to_numpy()


def _is_of(readings: pd.DataFrame, monitors: pd.DataFrame) -> np.ndarray:
    """Whether each reading is of one of these monitors."""
    if monitors.empty:
        return np.zeros(len(readings), dtype=bool)
    feed = pd.MultiIndex.from_frame(monitors[_FEED]).get_indexer(pd.MultiIndex.from_frame(_feeds(readings)))
    days, since, until = (runs.days_of(time) for time in (readings["time"], monitors["since"], monitors["until"]))
    return np.asarray((feed >= 0) & ~(np.isnan(days) | (days < since[feed]) | (days > until[feed])))


def _feeds(readings: pd.DataFrame) -> pd.DataFrame:
    holds = [readings.filter(names).notna().any(axis=1) for names in _SOURCES.values()]
    source = np.select([gases.is_sample(readings), *holds], range(len(holds) + 1), -1)
    return readings[_FEED[:2]].assign(source=pd.array(["gases", *_SOURCES, "other"], dtype="str").take(source))


def _spacing(readings: pd.DataFrame) -> pd.DataFrame:
    """The totals of each dated reading alone."""
    stated = readings.reindex(columns=["time", "sampling", "label"])
    rows = _feeds(readings).assign(**stated, ratio=c57104.oxygen_ratios(readings)).dropna(subset="time")
    feed = rows.groupby(_FEED, sort=False).ngroup().to_numpy()
    order = np.argsort(feed, kind="stable")
    rows, feed = rows.iloc[order].reset_index(drop=True), feed[order]
    time, days = rows["time"], runs.days_of(rows["time"])
    gap = days - runs.previous(days, feed)
    is_close, is_gas = gap <= _CLOSE_DAYS, rows["source"].eq("gases")
    # No laboratory is sent samples a few hours apart for long, so such gaps weigh more.
    weight = np.where(gap <= _FAST_DAYS, _FAST_WEIGHT, is_close)
    start = runs.last_where(~is_close, feed)
    so_far = weight.cumsum() - weight.cumsum()[start]
    makes_burst = (so_far >= _BURST_WEIGHT) & (so_far - weight < _BURST_WEIGHT)
    return rows[_FEED].assign(
        first=time,
        first_burst=time.take(start).reset_index(drop=True).where(makes_burst),
        last=time,
        last_close=time.where(is_close),
        last_label=time.where(is_gas & rows["label"].notna()),
        is_stated_monitor=is_gas & rows["sampling"].eq("monitor"),
        is_stated_laboratory=is_gas & rows["sampling"].eq("laboratory"),
        close_days=np.where(is_close, gap, 0),
        weight=weight,
        **c57104.ratio_counts(rows["ratio"]),
    )
