"""A monitor's first live readings, against which later ones are judged where the nameplate gives no value.

They are kept in a small table of their own, so that judging a new day needs no look back to the first.
"""

import numpy as np
import pandas as pd

from models.bushing.features.look_back import ffill_from, is_new_day, last_true
from models.bushing.features.readings import MIN_TAN_DELTA_PCT, Readings, is_offline_test

RESTARTS = ("replacement", "repair", "sensor_change")
OIL_RESTARTS = (*RESTARTS, "oil_processing")
# The smallest bushings draw about 2 mA. One that is switched out shows only what its neighbours induce.
LIVE_MA, LIVE_PF, LIVE_SHARE = 0.2, 20, 0.1

_READINGS = 9
_SERIES = ["equipment_id", "quantity", "era_day"]
# Longer than any history in seconds, so that one number can order rows by history and time.
_SPAN_S = 1e10


def first_of_each_day(readings: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """The first nine live values of each bushing, quantity and day, and after each event that restarts it.

    `era_day` is the day of that event. The quantity `seconds` is the time of the first row.
    """
    is_test = is_offline_test(readings)
    fleet = Readings(readings[~is_test] if is_test.any() else readings, equipment, events)
    eras, oil_eras = fleet.era_days(*RESTARTS), fleet.era_days(*OIL_RESTARTS)
    new_day = is_new_day(fleet.seconds)
    tap, capacitance, tan_delta = (
        fleet.values("tap_current_ma"),
        fleet.values("capacitance_pf"),
        fleet.corrected("tan_delta_pct"),
    )
    live_ma = np.fmax(LIVE_MA, LIVE_SHARE * fleet.nameplate("tap_current_ma"))
    morning = last_true(new_day | fleet.starts_of(eras))
    is_dead = (ffill_from(tap, morning) < live_ma) | (ffill_from(capacitance, morning) < LIVE_PF)
    is_dead |= ffill_from(fleet.values("delta_c_pct"), morning) < 100 * (LIVE_SHARE - 1)
    pressure = fleet.values("oil_pressure_kpa")
    wanted = {
        "seconds": (fleet.seconds, np.ones(len(fleet), bool), eras, 1),
        "tap_current_ma": (tap, tap >= live_ma, eras, _READINGS),
        "capacitance_pf": (capacitance, capacitance >= LIVE_PF, eras, _READINGS),
        "tan_delta_pct": (tan_delta, (tan_delta >= MIN_TAN_DELTA_PCT) & ~is_dead, eras, _READINGS),
        "oil_pressure_kpa": (pressure, ~np.isnan(pressure), oil_eras, _READINGS),
    }
    tables = []
    for name, (values, is_live, era, count) in wanted.items():
        rows = _first_rows(is_live, new_day | fleet.starts_of(era), count)
        table = fleet.readings[["equipment_id", "time"]].iloc[rows]
        tables.append(table.assign(quantity=name, era_day=era[rows], seconds=fleet.seconds[rows], value=values[rows]))
    return pd.concat(tables).sort_values(["equipment_id", "time"], kind="stable", ignore_index=True)


def earliest(firsts: pd.DataFrame) -> pd.DataFrame:
    """Of the rows of `first_of_each_day`, or of several such results, those that come first in each history."""
    ordered = firsts[[*_SERIES, "seconds", "value"]].sort_values([*_SERIES, "seconds"])
    rank = ordered.groupby(_SERIES, sort=False).cumcount()
    return ordered[rank < np.where(ordered["quantity"] == "seconds", 1, _READINGS)].reset_index(drop=True)


def at_each_row(references: pd.DataFrame, quantity: str, fleet: Readings, era_days: np.ndarray) -> np.ndarray:
    """The median of the first readings of a quantity, as far as they had come at each row.

    Args:
        references: From `earliest`.
        era_days: Of each row, for the events that restart this quantity.
    """
    is_start = fleet.starts_of(era_days)
    starts = np.flatnonzero(is_start)
    histories = pd.DataFrame(
        {"equipment_id": fleet.readings["equipment_id"].array[starts], "era_day": era_days[starts]}
    )
    firsts = histories.reset_index().merge(references[references["quantity"] == quantity], on=list(histories))
    if firsts.empty:
        return np.full(len(fleet), np.nan)
    firsts = firsts.sort_values(["index", "seconds"])
    history, rank = firsts["index"].to_numpy(), firsts.groupby("index").cumcount().to_numpy()
    values = np.full((len(starts), _READINGS), np.nan)
    values[history, rank] = firsts["value"]
    # Only an odd count has a middle value, which one wild reading cannot move.
    medians = np.array([np.sort(values[:, :count])[:, count // 2] for count in range(1, _READINGS + 1, 2)])
    order = (is_start.cumsum() - 1) * _SPAN_S + fleet.seconds
    rows = np.searchsorted(order, history * _SPAN_S + firsts["seconds"].to_numpy())
    is_reached = rows < np.append(starts[1:], len(fleet))[history]
    steps = np.concatenate([starts, rows[is_reached]])
    levels = np.concatenate([np.full(len(starts), np.nan), medians[rank // 2, history][is_reached]])
    in_order = np.argsort(steps, kind="stable")
    return np.repeat(levels[in_order], np.diff(steps[in_order], append=len(fleet)))


def _first_rows(is_wanted: np.ndarray, starts: np.ndarray, count: int) -> np.ndarray:
    """The positions of the first `count` wanted rows after each start."""
    wanted = np.flatnonzero(is_wanted)
    bounds = np.searchsorted(wanted, np.append(np.flatnonzero(starts), len(starts)))
    chosen = bounds[:-1, None] + np.arange(count)
    return wanted[chosen[chosen < bounds[1:, None]]]
