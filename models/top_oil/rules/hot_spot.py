"""The winding's hot spot and the ageing of its paper, at each reading of the load."""

import numpy as np
import pandas as pd

from models import thermal
from models.errors import NotEnoughData
from models.top_oil.features import resample
from models.top_oil.limits import OilLimits
from models.top_oil.rules import cooling
from models.top_oil.rules.nameplate import Nameplate, nameplates

_MAX_STEP_MINUTES = 60 * (resample.LONGEST_FILL_H + 1)


def by_reading(readings: pd.DataFrame, equipment: pd.DataFrame) -> pd.DataFrame:
    """A row for each reading with a load, which counts as having held since the one before.

    `hot_spot_c` rests on the oil as read. `ageing_rate` rests on the oil without its spikes, of which one would pass
    for years of life; `is_spike` marks where the two differ. `seen_h` is the time that the row stands for.
    """
    readings, plates = resample.derive_load(readings, equipment), nameplates(equipment)
    oil, load = (resample.measured(readings, name) for name in ("top_oil_c", "load_pu"))
    time_us, found = resample.microseconds(readings), np.full((3, len(readings)), np.nan)
    is_spike = np.zeros(len(readings), bool)
    for name, rows in readings.groupby("equipment_id").indices.items():
        if len(loaded := rows[~np.isnan(load[rows])]):
            *found[:, loaded], is_spike[loaded] = _estimate(oil[rows], load[rows], time_us[rows], plates[name])
    table = readings[["campaign", "equipment_id", "time"]].assign(
        load_pu=load, hot_spot_c=found[0], ageing_rate=found[1], seen_h=found[2], is_spike=is_spike
    )
    return table[~np.isnan(load)].reset_index(drop=True)


def ageing(hot_spots: pd.DataFrame, states: pd.DataFrame, limits: OilLimits) -> pd.DataFrame:
    """For each unit, the life used in the hours that were seen, and the constants last fitted."""
    if hot_spots.empty:
        raise NotEnoughData("Hot spot and ageing need load_pu, or load_mw with rated_mva in equipment.csv.")
    sound = hot_spots["hot_spot_c"].mask(hot_spots["is_spike"])
    rows = hot_spots.assign(
        life_used_h=hot_spots["ageing_rate"] * hot_spots["seen_h"],
        sound=sound,
        over=60 * hot_spots["seen_h"] * (sound >= limits.hot_spot_limit_c),
    )
    units = rows.groupby("equipment_id")
    table = units.agg(
        seen_h=("seen_h", "sum"),
        life_used_h=("life_used_h", "sum"),
        peak_hot_spot_c=("sound", "max"),
        minutes_over_limit=("over", "sum"),
    )
    span_h = (units["time"].max() - units["time"].min()) / pd.Timedelta(hours=1)
    table.insert(1, "unseen_h", (span_h - table["seen_h"]).clip(lower=0))
    table.insert(3, "mean_ageing_rate", table["life_used_h"] / table["seen_h"])
    day = rows[rows["time"] > units["time"].transform("max") - pd.Timedelta(days=1)].groupby("equipment_id")
    table["last_day_ageing_rate"] = day["life_used_h"].sum() / day["seen_h"].sum()
    return table.join(states[states["is_fitted"]].set_index("equipment_id")[list(cooling.FITTED)]).reset_index()


def step_minutes(time_us: np.ndarray) -> np.ndarray:
    """The time since the row before; infinite for the first."""
    return np.diff(time_us / 60e6, prepend=-np.inf)


def _estimate(oil_c: np.ndarray, load_pu: np.ndarray, time_us: np.ndarray, plate: Nameplate) -> tuple[np.ndarray, ...]:
    """At one unit's rows with a load: the hot spot, the rate of ageing, the hours seen, and whether the oil spiked."""
    loaded, is_frozen = ~np.isnan(load_pu), resample.is_frozen(oil_c, time_us)
    steps = step_minutes(time_us[loaded])
    rise = thermal.hot_spot_rise_k(plate.constants, load_pu[loaded], steps)
    as_read, bridged = (
        np.where(is_frozen, np.nan, resample.latest(oil, time_us))[loaded] + rise
        for oil in (oil_c, resample.bridge_spikes(oil_c, time_us))
    )
    seen_h = np.where((steps <= _MAX_STEP_MINUTES) & ~np.isnan(bridged), steps / 60, 0)
    return as_read, thermal.ageing_rate(bridged, plate.is_upgraded), seen_h, np.abs(as_read - bridged) > 0
