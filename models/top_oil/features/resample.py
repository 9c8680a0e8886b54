"""Resamples readings at any interval onto an hourly grid, with flags. No row holds a value from after its time."""

import numpy as np
import pandas as pd

from models import outliers
from models.errors import NotEnoughData

LONGEST_FILL_H = 3
_FROZEN = outliers.FrozenRule(after_s=12 * 3600, constant_s=12 * 3600, min_repeats=3)
_SPIKE = outliers.SpikeRule(jump=20)
_HOUR_US = 3_600_000_000
_READINGS_FOR_PHASE = 48


def covariates(table: pd.DataFrame) -> list[str]:
    """The measured columns beside the oil temperature."""
    return [name for name, dtype in table.dtypes.items() if dtype.kind == "f" and name != "top_oil_c"]


def derive_load(readings: pd.DataFrame, equipment: pd.DataFrame) -> pd.DataFrame:
    """The readings that have an oil temperature, with `load_pu` from power wherever the rating is known."""
    readings = readings.dropna(subset="top_oil_c")
    if readings.empty:
        raise NotEnoughData("No reading holds an oil temperature.")
    if "load_mw" not in readings or "rated_mva" not in equipment:
        return readings
    rating = pd.to_numeric(equipment["rated_mva"], errors="coerce")
    load = readings["load_mw"] / readings["equipment_id"].map(rating[rating > 0])
    return readings.assign(load_pu=readings.get("load_pu", load).fillna(load))


def is_frozen(unit: pd.DataFrame) -> np.ndarray:
    """Whether one unit's sensor has, by each reading, shown the same value for half a day."""
    seconds = unit["time"].dt.as_unit("us").array.asi8 / 1e6
    return outliers.find_frozen(unit["top_oil_c"].to_numpy(float), seconds, _FROZEN)


def resample_all(readings: pd.DataFrame) -> pd.DataFrame:
    """Every unit on its own hourly grid."""
    return pd.concat([resample_unit(unit) for _, unit in readings.groupby("equipment_id")], ignore_index=True)


def resample_unit(unit: pd.DataFrame, to_last: bool = False) -> pd.DataFrame:
    """One unit's readings, in time order, as one row an hour: the reading nearest to that hour, at its own time.

    A spike or a short gap takes the value before it and is marked `is_filled`. A long gap has no rows at all.
    `hour` numbers the hours since 1970, and `history_h` counts the unbroken rows up to and with each.

    Args:
        unit: The readings.
        to_last: End on the last reading, however far from a whole hour, so that a forecast can start there.
    """
    time_us = unit["time"].dt.as_unit("us").array.asi8
    if to_last:
        phase_us = _phase_us(time_us[-_READINGS_FOR_PHASE:], otherwise=time_us[-1])
    else:
        phase_us = _phase_us(time_us[:_READINGS_FOR_PHASE], otherwise=0)
    nearest_hour, offset = np.divmod(time_us - phase_us + _HOUR_US // 2, _HOUR_US)
    distance = np.abs(offset - _HOUR_US // 2)
    if to_last:
        distance[-1] = -1
    by_distance = np.lexsort((distance, nearest_hour))
    read_hours, first = np.unique(nearest_hour[by_distance], return_index=True)

    step = np.diff(read_hours, append=read_hours[-1] + 1)
    copies = np.where(step <= LONGEST_FILL_H + 1, step, 1)
    source, age_h = by_distance[first].repeat(copies), _count_up(copies)
    hour = read_hours.repeat(copies) + age_h
    starts = np.flatnonzero(np.diff(hour, prepend=hour[0]) != 1)

    is_spike = outliers.find_spikes(unit["top_oil_c"].to_numpy(float), _SPIKE).is_suspect
    last_valid = np.maximum.accumulate(np.where(is_spike, 0, np.arange(len(unit))))
    # Historians stamp each tag on its own, so a covariate is the latest value of the past hour.
    others = {name: _latest(unit[name].to_numpy(), time_us, source) for name in covariates(unit)}
    return pd.DataFrame(
        {
            "campaign": unit["campaign"].array[source],
            "equipment_id": unit["equipment_id"].array[source],
            "time": unit["time"].array[source] + age_h.astype("timedelta64[h]"),
            "top_oil_c": unit["top_oil_c"].to_numpy()[last_valid[source]],
            **others,
            "is_frozen": is_frozen(unit)[source],
            "is_filled": (age_h > 0) | is_spike[source],
            "hour": hour,
            "history_h": _count_up(np.diff(starts, append=len(hour))) + 1,
        }
    )


def _phase_us(time_us: np.ndarray, otherwise: int) -> int:
    """The offset from the whole hour around which an hourly logger writes; faster or irregular ones have none."""
    direction = np.exp(2j * np.pi * (time_us % _HOUR_US) / _HOUR_US).mean()
    phase = round(np.angle(direction) / (2 * np.pi) * 60) * _HOUR_US // 60 if abs(direction) > 0.5 else otherwise
    return int((phase + _HOUR_US // 2) % _HOUR_US - _HOUR_US // 2)


def _latest(values: np.ndarray, time_us: np.ndarray, at: np.ndarray) -> np.ndarray:
    known = np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))))[at]
    return np.where(time_us[at] - time_us[known] <= _HOUR_US, values[known], np.nan)


def _count_up(lengths: np.ndarray) -> np.ndarray:
    """0, 1, 2, ... afresh within each of these consecutive runs."""
    return np.arange(lengths.sum()) - (lengths.cumsum() - lengths).repeat(lengths)
