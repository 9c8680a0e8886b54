"""What an arrester's past says of a reading: whether it is a monitor's, and whether the arrester was energized.

Both rest on small tables that are added up day by day, so a night need not read the history.
"""

import numpy as np
import pandas as pd

from models import outliers, runs
from models.arrester.look_back import CLEANING_ROWS

# What must come before a day's readings for `feeds_by_day`, `highs_by_day` and `clean` to give its rows.
_FEED = ["campaign", "equipment_id"]
_MONITOR_GAP, _MONITOR_READINGS = pd.Timedelta(hours=25), 6
_LEVEL = ["equipment_id", "era", "quantity"]
_NIL = {"total_current_ma": 0.01, "voltage_kv": 1e-6}
_LIVE_SHARE = 0.25
_NEW_BASELINE_EVENTS = ("replacement", "sensor_change")
_SPIKE = outliers.SpikeRule(jump=np.log(1.5))


def feeds_by_day(indicators: pd.DataFrame) -> pd.DataFrame:
    """For each campaign, arrester and UTC day: its `readings`, and how many came `close` after the one before."""
    rows = indicators[[*_FEED, "time"]].dropna()
    is_close = rows.groupby(_FEED)["time"].diff() <= _MONITOR_GAP
    rows = rows.assign(time=rows["time"].dt.floor("D"), readings=1, close=is_close.astype(int))
    return rows.groupby([*_FEED, "time"], as_index=False).sum()


def add_up(feeds: pd.DataFrame) -> pd.DataFrame:
    """The totals and the first day of each campaign and arrester, from those of any stretches of time."""
    return feeds.groupby(_FEED, as_index=False).agg({"time": "min", "readings": "sum", "close": "sum"})


def monitors(totals: pd.DataFrame, equipment: pd.DataFrame) -> pd.DataFrame:
    """Each campaign and arrester with several readings, mostly a day apart or less. Only like `kin` can be peers."""
    is_monitor = (totals["readings"] >= _MONITOR_READINGS) & (2 * totals["close"] >= totals["readings"])
    found = totals.loc[is_monitor, [*_FEED, "time"]].reset_index(drop=True)
    site = equipment.reindex(index=found["equipment_id"], columns=["site"])["site"].astype("str")
    return found.assign(kin=site.fillna("").str.lower().array)


def highs_by_day(indicators: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """Each time in a UTC day at which the `usual` total current or voltage, a running median, reaches a new high."""
    rows = indicators[["equipment_id", "time"]].assign(era=_count_new_baselines(indicators, events))
    life, levels = rows.groupby(["equipment_id", "era"]).ngroup(), []
    for name, nil in _NIL.items():
        live = indicators[name].where(indicators[name] >= nil)
        usual = live.groupby(life).rolling(CLEANING_ROWS, min_periods=1).median().droplevel(0)
        levels.append(rows.assign(quantity=name, usual=usual).dropna(subset="usual"))
    table = pd.concat(levels, ignore_index=True)
    return _new_highs(table, table["time"].dt.floor("D"))


def record_highs(highs: pd.DataFrame) -> pd.DataFrame:
    """Those of the highs, each arrester's in time order, that pass all the earlier ones."""
    return _new_highs(highs)


def clean(indicators: pd.DataFrame, events: pd.DataFrame, monitors: pd.DataFrame, highs: pd.DataFrame) -> pd.DataFrame:
    """The indicators, each arrester's in time order, with four more columns.

    `is_spike` flags a resistive current far from the two before it. `era` counts the replacements and changes of
    sensor so far. `is_energized` is false where current or voltage is nil, or under a quarter of its record high.
    """
    rows = indicators.reset_index(drop=True)
    logarithm = np.log(rows["resistive_current_ma"].where(rows["resistive_current_ma"] > 0)).to_numpy()
    starts = ~rows["equipment_id"].duplicated().to_numpy() | np.isnan(logarithm)
    rows["is_spike"] = outliers.find_spikes(logarithm, _SPIKE, starts).is_suspect
    is_fed = pd.MultiIndex.from_frame(rows[_FEED]).isin(pd.MultiIndex.from_frame(monitors[_FEED]))
    rows["is_monitor"] = is_fed & rows["time"].notna()
    rows["era"] = _count_new_baselines(rows, events)
    is_dead = rows["total_current_ma"].isna() & rows["resistive_current_ma"].eq(0)
    for name, nil in _NIL.items():
        is_dead |= rows[name] < np.fmax(nil, _LIVE_SHARE * _high_so_far(rows, highs[highs["quantity"] == name]))
    return rows.assign(is_energized=~is_dead)


def clean_whole(indicators: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """What `clean` gives, from whole histories."""
    found = monitors(add_up(feeds_by_day(indicators)), equipment)
    return clean(indicators, events, found, record_highs(highs_by_day(indicators, events)))


def _new_highs(levels: pd.DataFrame, *within: pd.Series) -> pd.DataFrame:
    series = levels.groupby([*_LEVEL, *within], dropna=False).ngroup()
    before = levels["usual"].groupby(series).cummax().groupby(series).shift()
    return levels[~(levels["usual"] <= before)].reset_index(drop=True)


def _high_so_far(rows: pd.DataFrame, highs: pd.DataFrame) -> pd.Series:
    """For each row, the record high of its arrester and era up to its time. Undated rows come last."""

    def by_day(table: pd.DataFrame) -> pd.DataFrame:
        day = np.nan_to_num(runs.days_of(table["time"]), nan=np.inf)
        return table.filter([*_LEVEL[:2], "usual"]).assign(day=day).sort_values("day", kind="stable")

    wanted = by_day(rows)
    found = pd.merge_asof(wanted, by_day(highs), on="day", by=_LEVEL[:2])
    return found["usual"].set_axis(wanted.index).sort_index()


def _count_new_baselines(rows: pd.DataFrame, events: pd.DataFrame) -> pd.Series:
    """For each reading, how many replacements and changes of sensor came before it."""
    era = pd.Series(0, index=rows.index)
    members = rows.groupby("equipment_id").indices
    for name, times in events[events["event"].isin(_NEW_BASELINE_EVENTS)].groupby("equipment_id")["time"]:
        times_of_unit = rows["time"].iloc[members.get(name, [])].dropna()
        era[times_of_unit.index] = pd.DatetimeIndex(times.sort_values()).searchsorted(times_of_unit, side="right")
    return era
