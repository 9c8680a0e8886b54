"""Resamples readings at any interval onto an hourly grid, with flags. No row holds a value from after its time."""

import numpy as np
import pandas as pd

from models import outliers

LONGEST_FILL_H = 3
MAX_HISTORY_H = 168
_FROZEN = outliers.FrozenRule(after_s=12 * 3600, constant_s=12 * 3600, min_repeats=3)
_SPIKE = outliers.SpikeRule(jump=20)
HOUR_US = 3_600_000_000
# Over a longer silence, the oil can really move by more than a spike.
_SPIKE_GAP_US = 3 * HOUR_US // 2
_FROZEN_GAP_US = 24 * HOUR_US
_MAX_EARLY_US = HOUR_US // 8


def covariates(table: pd.DataFrame) -> list[str]:
    """The measured columns beside the oil temperature."""
    floats = [name for name, dtype in table.dtypes.items() if dtype.kind == "f"]
    return [name for name in floats if name not in ("top_oil_c", "utc_offset_min") and "source_row_of_" not in name]


def derive_load(readings: pd.DataFrame, equipment: pd.DataFrame) -> pd.DataFrame:
    """The readings, with `load_pu` from power wherever the rating is known."""
    if "load_mw" not in readings or "rated_mva" not in equipment:
        return readings
    rating = pd.to_numeric(equipment["rated_mva"], errors="coerce")
    load = readings["load_mw"] / readings["equipment_id"].map(rating[rating > 0])
    return readings.assign(load_pu=readings.get("load_pu", load).fillna(load))


def measured(table: pd.DataFrame, name: str) -> np.ndarray:
    """A column's values, all missing if the table lacks it."""
    return table[name].to_numpy(float) if name in table else np.full(len(table), np.nan)


def microseconds(table: pd.DataFrame) -> np.ndarray:
    """Each row's time, in microseconds since 1970."""
    return table["time"].array.as_unit("us").asi8


def latest(values: np.ndarray, time_us: np.ndarray) -> np.ndarray:
    """At each row, the newest value of the past hour: historians stamp each tag on its own."""
    known = np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))))
    return np.where(time_us - time_us[known] <= HOUR_US, values[known], np.nan)


def is_frozen(oil_c: np.ndarray, time_us: np.ndarray) -> np.ndarray:
    """Whether one unit's sensor has, by each row, shown the same value for half a day."""
    return outliers.find_frozen(oil_c, time_us / 1e6, _FROZEN, _follows_gap(oil_c, time_us, _FROZEN_GAP_US))


def bridge_spikes(oil_c: np.ndarray, time_us: np.ndarray) -> np.ndarray:
    """One unit's oil, with each spike replaced by the reading before it. The first reading after a gap is no spike."""
    is_spike = outliers.find_spikes(oil_c, _SPIKE, _follows_gap(oil_c, time_us, _SPIKE_GAP_US)).is_suspect
    last_sound = np.maximum.accumulate(np.where(is_spike | np.isnan(oil_c), 0, np.arange(len(oil_c))))
    return np.where(np.isnan(oil_c), np.nan, oil_c[last_sound])


def resample_all(readings: pd.DataFrame) -> pd.DataFrame:
    """Every unit that has an oil temperature, on its own hourly grid."""
    units = [unit for _, unit in readings.groupby("equipment_id") if not np.isnan(measured(unit, "top_oil_c")).all()]
    if not units:
        return readings[["campaign", "equipment_id", "time"]].iloc[:0]
    return pd.concat(map(resample_unit, units), ignore_index=True)


def resample_unit(unit: pd.DataFrame, to_last: bool = False) -> pd.DataFrame:
    """One unit's readings, in time order, as one row an hour: that hour's first oil temperature, at its own time.

    A spike or a short gap takes the value before it and is marked `is_filled`. A long gap has no rows at all.
    `hour` numbers the hours since 1970, and `history_h` counts the unbroken rows up to and with each, up to a week.

    Args:
        unit: The readings.
        to_last: End on the last reading, however far from a whole hour, so that a forecast can start there.
    """
    oil, time_us = measured(unit, "top_oil_c"), microseconds(unit)
    read = np.flatnonzero(~np.isnan(oil))
    read_hours, first = np.unique((_hours_to_last if to_last else _hours)(time_us[read]), return_index=True)
    if to_last:
        first[-1] = len(read) - 1
    step = np.diff(read_hours, append=read_hours[-1] + 1)
    copies = np.where(step <= LONGEST_FILL_H + 1, step, 1)
    source, age_h = read[first].repeat(copies), _count_up(copies)
    hour, bridged = read_hours.repeat(copies) + age_h, bridge_spikes(oil, time_us)[source]
    return pd.DataFrame(
        {
            "campaign": unit["campaign"].array[source],
            "equipment_id": unit["equipment_id"].array[source],
            "time": unit["time"].array[source] + age_h.astype("timedelta64[h]"),
            "top_oil_c": bridged,
            **{name: latest(unit[name].to_numpy(), time_us)[source] for name in covariates(unit)},
            "is_frozen": is_frozen(oil, time_us)[source],
            "is_filled": (age_h > 0) | (bridged != oil[source]),
            "hour": hour,
            "history_h": np.minimum(unbroken_hours(hour), MAX_HISTORY_H),
        }
    )


def unbroken_hours(hour: np.ndarray) -> np.ndarray:
    """For each row, how many consecutive hours end with it."""
    starts = np.flatnonzero(np.diff(hour, prepend=hour[:1]) != 1)
    return _count_up(np.diff(starts, append=len(hour))) + 1


def _hours(time_us: np.ndarray) -> np.ndarray:
    """The hour of each reading. One that is a little early, by less than half its logger's step, counts as on time."""
    early_us = np.minimum(np.diff(time_us, prepend=time_us[0] - HOUR_US) // 2, _MAX_EARLY_US)
    return np.maximum.accumulate((time_us + early_us) // HOUR_US)


def _hours_to_last(time_us: np.ndarray) -> np.ndarray:
    """`_hours` on a clock by which the last reading is on the hour: that of the usual grid's nearest row."""
    hours = _hours(time_us)
    last_hour = hours[-1] + round((time_us[-1] - time_us[hours.searchsorted(hours[-1])]) / HOUR_US)
    return _hours(time_us - time_us[-1] + last_hour * HOUR_US)


def _follows_gap(values: np.ndarray, time_us: np.ndarray, gap_us: int) -> np.ndarray:
    read, follows = np.flatnonzero(~np.isnan(values)), np.zeros(len(values), bool)
    follows[read[1:]] = np.diff(time_us[read]) > gap_us
    return follows


def _count_up(lengths: np.ndarray) -> np.ndarray:
    """0, 1, 2, ... afresh within each of these consecutive runs."""
    return np.arange(lengths.sum()) - (lengths.cumsum() - lengths).repeat(lengths)
