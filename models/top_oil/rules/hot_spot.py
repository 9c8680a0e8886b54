"""The winding's hot spot and the rate at which its paper ages, at each reading of the load."""

import numpy as np
import pandas as pd

from models import thermal
from models.top_oil.features import resample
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
