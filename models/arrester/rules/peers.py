"""Compares each acquisition with the arrester's own first values, and with its peers at the time."""

import numpy as np
import pandas as pd

from models.arrester.features.indicators import section_columns

_FIRST_DAYS = pd.Timedelta(days=7)
_SURVEY = pd.Timedelta(hours=12)
_MONITOR_GAP_H = 25
_LIVE_MA = 0.01
_LIVE_SHARE = 0.25
_LARGEST_UNNAMED_GROUP = 6
_NEW_BASELINE_EVENTS = ("replacement", "sensor_change")


def compare_to_peers(cleaned: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """The indicators, with baselines, growth, and each section's excess over its peers.

    Args:
        cleaned: Indicators, each arrester's in time order.
        equipment: The register. `resistive_current_ma` and `total_current_ma` there are commissioning values.
        events: A replacement or a change of sensor starts a new baseline.
    """
    rows = cleaned.reset_index(drop=True)
    unit = rows["equipment_id"]
    gap_h = rows["time"].groupby(unit).diff() / pd.Timedelta(hours=1)
    rows["is_monitor"] = gap_h.le(_MONITOR_GAP_H).groupby(unit).cumsum().ge(5) & _mostly_frequent(gap_h, unit)

    rows["era"] = era = _count_new_baselines(rows, events)
    life = rows.groupby([unit, era]).ngroup()
    register = equipment.reindex(index=unit, columns=["site", "total_current_ma", "resistive_current_ma"])
    register = register.set_axis(rows.index)
    rows["is_energized"] = _is_energized(rows, life)
    for kind, values in (("total", rows["total_current_ma"]), ("resistive", _exact_resistive_ma(rows))):
        values = values.where(rows["is_energized"])
        stated = pd.to_numeric(register[f"{kind}_current_ma"], errors="coerce")
        first = _first_values(values.where(values > 0), rows["time"], life)
        rows[f"baseline_{kind}_ma"] = stated.where((era == 0) & (stated > 0)).fillna(first)
        rows[f"{kind}_growth_pct"] = (100 * (values / rows[f"baseline_{kind}_ma"] - 1)).round(6)
    return _add_peer_values(rows, rows["group"].fillna(register["site"].astype("str")), register["site"].astype("str"))


def section_excess_k(sections_c: pd.DataFrame, peers: pd.Series) -> pd.DataFrame:
    """Each section's temperature less the median of the same section on the other arresters of its survey."""
    excess = sections_c.apply(lambda section: section - median_of_others(section, peers))
    return excess.round(6).rename(columns=lambda name: name.removesuffix("_c") + "_excess_k")


def median_of_others(values: pd.Series, groups: pd.Series) -> pd.Series:
    """For each value, the median of the others in its group; missing where it stands alone."""
    known = pd.DataFrame({"value": values, "group": groups}).dropna().sort_values(["group", "value"])
    grouped = known.groupby("group")["value"]
    rank, others = grouped.cumcount().to_numpy(), grouped.transform("size").to_numpy() - 1
    start, ordered = np.arange(len(known)) - rank, known["value"].to_numpy()
    middle = [ordered[np.where(others > 0, start + j + (j >= rank), 0)] for j in ((others - 1) // 2, others // 2)]
    return pd.Series(np.where(others > 0, np.mean(middle, axis=0), np.nan), known.index).reindex(values.index)


def _exact_resistive_ma(rows: pd.DataFrame) -> pd.Series:
    """The resistive current, missing where it is only a bound such as `<0.01`."""
    return rows["resistive_current_ma"].mask(rows["is_bound"])


def _mostly_frequent(gap_h: pd.Series, unit: pd.Series) -> pd.Series:
    share = gap_h.le(_MONITOR_GAP_H).groupby(unit).rolling(9, min_periods=1).mean().droplevel(0)
    return share.reindex(gap_h.index) > 0.7


def _count_new_baselines(rows: pd.DataFrame, events: pd.DataFrame) -> pd.Series:
    """For each reading, how many replacements and changes of sensor came before it."""
    era = pd.Series(0, index=rows.index)
    members = rows.groupby("equipment_id").indices
    for name, times in events[events["event"].isin(_NEW_BASELINE_EVENTS)].groupby("equipment_id")["time"]:
        times_of_unit = rows["time"].iloc[members.get(name, [])].dropna()
        era[times_of_unit.index] = pd.DatetimeIndex(times.sort_values()).searchsorted(times_of_unit, side="right")
    return era


def _is_energized(rows: pd.DataFrame, life: pd.Series) -> pd.Series:
    """False where current or voltage is nil, or under a quarter of what the unit has shown so far."""
    is_dead = pd.Series(False, index=rows.index)
    for name, nil in (("total_current_ma", _LIVE_MA), ("voltage_kv", 1e-6)):
        usual = rows[name].where(rows[name] >= nil).groupby(life).rolling(25, min_periods=1).median().droplevel(0)
        usual = usual.reindex(rows.index).groupby(life).cummax()
        is_dead |= (rows[name] < nil) | (rows[name] < _LIVE_SHARE * usual)
    return ~(is_dead | (rows["total_current_ma"].isna() & rows["resistive_current_ma"].eq(0)))


def _first_values(values: pd.Series, time: pd.Series, life: pd.Series) -> pd.Series:
    """The median of the earlier values from the unit's first week: for surveys, simply the first value."""
    age = time - time.where(values.notna()).groupby(life).transform("min")
    early = values[values.notna() & (age <= _FIRST_DAYS)]
    so_far = early.groupby(life[early.index]).expanding().median().droplevel(0).reindex(values.index)
    return so_far.groupby(life).ffill().groupby(life).shift()


def _add_peer_values(rows: pd.DataFrame, group: pd.Series, site: pd.Series) -> pd.DataFrame:
    # One bay's name may recur at another site. Arresters that nothing groups are peers only if they are few.
    name = (site.fillna("") + "/" + group).str.lower().str.rstrip(".").fillna("\0" + rows["campaign"])
    sections = rows.reindex(columns=section_columns(rows))
    count = (sections.notna() * np.arange(1, sections.shape[1] + 1)).max(axis=1).fillna(0)
    rows["sections"] = count.astype(int)

    survey = _survey_number(rows[rows["is_energized"] & rows["group"].notna()], name)
    rows["sister_resistive_ma"] = median_of_others(_exact_resistive_ma(rows).where(lambda ma: ma > 0), survey)
    if sections.shape[1] == 0:
        return rows
    survey = _survey_number(rows[rows["is_energized"] & (count > 0)], name + "/" + count.astype("str")).reindex(
        rows.index
    )
    survey = survey.where(group.notna() | (survey.groupby(survey).transform("size") <= _LARGEST_UNNAMED_GROUP))
    has_ambient = rows["ambient_c"].notna().groupby(survey).transform("all").eq(True)
    return rows.join(section_excess_k(sections.sub(rows["ambient_c"].where(has_ambient, 0), axis=0), survey))


def _survey_number(rows: pd.DataFrame, group: pd.Series) -> pd.Series:
    """A number for the readings of one group that were taken together, at most one of each arrester.

    A survey runs while its readings follow one another, for 12 hours at most; monitors are matched hour by hour.
    """
    rows = rows[["equipment_id", "time", "is_monitor"]].assign(group=group[rows.index])
    rows = rows.sort_values(["group", "time"], kind="stable")
    visit = (rows["group"].ne(rows["group"].shift()) | (rows["time"].diff() > _SURVEY)).cumsum()
    start = rows["time"].groupby(visit).transform("min")
    slot = (start + (rows["time"] - start) // _SURVEY * _SURVEY).mask(rows["is_monitor"], rows["time"].dt.round("h"))
    turn = rows.groupby([visit, slot, rows["equipment_id"]], dropna=False).cumcount()
    return rows.groupby([visit, slot, turn], dropna=False).ngroup()
