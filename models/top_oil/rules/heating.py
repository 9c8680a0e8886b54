"""Each unit's heating by the hour: the oil that its cooling should give, any excess, the hot spot and the ageing."""

import numpy as np
import pandas as pd

from models.top_oil.features import resample
from models.top_oil.features.resample import HOUR_US
from models.top_oil.features.series import HourlyArrays
from models.top_oil.limits import OilLimits
from models.top_oil.rules import cooling
from models.top_oil.rules.nameplate import nameplates

NEW_FIT_EVENTS = ("replacement", "sensor_change")


def by_hour(
    cleaned: pd.DataFrame, hot_spots: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame, limits: OilLimits
) -> pd.DataFrame:
    """A row for each hour with a load. A replacement or a new sensor starts a new fit.

    `hot_spot_c` is the peak of the hour up to the row, and `ageing_rate` its mean.
    """
    names = ["expected_c", "excess_k", "hot_spot_c", "ageing_rate", *cooling.FITTED]
    found, plates, restarts = np.full((len(cleaned), len(names)), np.nan), nameplates(equipment), new_fits(events)
    estimated, time_us = hot_spots.groupby("equipment_id").indices, resample.microseconds(cleaned)
    for name, rows in cleaned.groupby("equipment_id").indices.items():
        if name in estimated:
            found[rows, 2:4] = _hourly_hot_spot(hot_spots.iloc[estimated[name]], time_us[rows])
        for part in filter(len, np.split(rows, time_us[rows].searchsorted(restarts.get(name, [])))):
            fit = cooling.fit_cooling(HourlyArrays(cleaned.iloc[part]), limits, plates[name].constants.k11)
            found[part, 0], found[part, 1], found[part, 4:] = fit.expected_c, fit.excess_k, fit.constants
    table = cleaned.filter(["campaign", "equipment_id", "time"]).assign(**dict(zip(names, found.T, strict=True)))
    # The last digits depend on where the given hours begin.
    table = table.round(dict.fromkeys(["expected_c", "excess_k", "rated_oil_rise_k"], 2))
    return table[~np.isnan(resample.measured(cleaned, "load_pu"))].reset_index(drop=True)


def new_fits(events: pd.DataFrame) -> dict[str, np.ndarray]:
    """For each unit that has any, the times in microseconds at which it or its sensor was replaced."""
    fresh = events[events["event"].isin(NEW_FIT_EVENTS)]
    return {str(name): np.sort(resample.microseconds(rows)) for name, rows in fresh.groupby("equipment_id")}


def _hourly_hot_spot(hot_spots: pd.DataFrame, hours_us: np.ndarray) -> np.ndarray:
    """The peak and the mean rate of ageing from each row of the grid back to the one before, shaped (hour, 2)."""
    time_us = resample.microseconds(hot_spots)
    hour = np.minimum(hours_us.searchsorted(time_us), len(hours_us) - 1)
    is_within = (time_us <= hours_us[hour]) & (time_us > hours_us[hour] - 2 * HOUR_US)
    hour, rate = hour[is_within], resample.measured(hot_spots, "ageing_rate")[is_within]
    peak, is_known = np.full(len(hours_us), np.nan), ~np.isnan(rate)
    np.fmax.at(peak, hour, resample.measured(hot_spots, "hot_spot_c")[is_within])
    total, count = (np.bincount(hour[is_known], weights, len(hours_us)) for weights in (rate[is_known], None))
    return np.column_stack([peak, total / np.where(count > 0, count, np.nan)])
