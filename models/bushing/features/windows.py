"""The feature store. Each reading is kept once, and a window is cut by position when it is needed."""

import numpy as np
import pandas as pd

from models.bushing.features import physics, sensor_health
from models.bushing.features.batches import Columns, in_batches, join_kept_rows
from models.bushing.features.cleaning import DESCRIPTIVE
from models.bushing.features.monitor import is_first_row, seconds_of, spans
from models.bushing.indicators import INDICATORS

LENGTH = 60
ELECTRICAL_LENGTH = 10
STEP = 5
_GAP_S = 900
_GAP_INTERVALS = 3


def build(cleaned: pd.DataFrame) -> pd.DataFrame:
    """The rows of energized bushings, with each suspect value replaced by the reading before it.

    `history` counts the unbroken rows up to and with each one, so its window is the `min(history, 60)` rows that
    end there. `elapsed_h`, `ageing_h` and `moisture_rise_ppm_h` are what Eq. 9-11 need.
    """
    columns, is_live = in_batches(cleaned, _features)
    return join_kept_rows(cleaned.filter(DESCRIPTIVE), is_live, columns)


def positions(rows: np.ndarray, history: np.ndarray, after: int = 0) -> np.ndarray:
    """The rows of the window that ends at each of `rows`, shaped (row, time). A short one repeats its first row.

    `after` stretches it over the windows of that many following rows.
    """
    first = rows - history[rows] + 1
    return np.clip(rows[:, None] + np.arange(1 - LENGTH, 1 + after), first[:, None], len(history) - 1)


def _features(cleaned: pd.DataFrame) -> tuple[Columns, np.ndarray]:
    """The features at every row, and which rows are live."""
    is_live = cleaned["is_energized"].to_numpy()
    seconds = seconds_of(cleaned["time"])
    is_first = cleaned["is_first"].to_numpy() | is_first_row(cleaned["equipment_id"])
    columns = {name: _without_spikes(cleaned, name, is_first) for name in INDICATORS}
    columns |= {name: cleaned[name].to_numpy() for name in ("tap_reference_ma", "pressure_reference_kpa")}
    columns |= {name: np.zeros(len(cleaned), np.float32) for name in ("elapsed_h", "ageing_h", "moisture_rise_ppm_h")}
    columns["history"] = np.zeros(len(cleaned), np.int32)
    for unit in spans(is_first):
        time, moisture = seconds[unit], columns["moisture_ppm"][unit]
        history = _unbroken_rows(time, is_live[unit])
        # Eq. 10 multiplies today's rate by the whole age, so that cooling the oil would undo ageing.
        rate = physics.ageing_rate(pd.Series(columns["oil_temp_c"][unit]).ffill().fillna(physics.REFERENCE_C))
        earlier = np.arange(len(time)) - np.minimum(history - 1, LENGTH)
        rise = (moisture - moisture[earlier]) / np.maximum(time - time[earlier], 1) * 3600
        columns["history"][unit] = history
        columns["elapsed_h"][unit] = (time - time[0]) / 3600
        columns["ageing_h"][unit] = np.cumsum(rate * np.diff(time, prepend=time[0])) / 3600
        # Eq. 11 takes the size of the change, so that drying out would count as getting wet.
        columns["moisture_rise_ppm_h"][unit] = np.where(history > LENGTH, np.fmax(rise, 0), 0)
    return columns, is_live


def _without_spikes(cleaned: pd.DataFrame, name: str, is_first: np.ndarray) -> np.ndarray:
    if name not in cleaned:
        return np.full(len(cleaned), np.nan, np.float32)
    values, is_suspect = cleaned[name].to_numpy(), cleaned[f"{name}_is_suspect"].to_numpy()
    return sensor_health.ffill_within(np.where(is_suspect, np.nan, values), is_first | ~is_suspect)


def _unbroken_rows(seconds: np.ndarray, is_live: np.ndarray) -> np.ndarray:
    gaps = np.diff(seconds, prepend=seconds[0])
    usual = np.concatenate([[np.inf, np.inf], gaps[1:-1]])[: len(gaps)]
    is_break = (gaps > np.maximum(_GAP_S, _GAP_INTERVALS * usual)) | ~np.roll(is_live, 1)
    position = np.arange(len(seconds))
    return position - np.maximum.accumulate(np.where(is_break, position, 0)) + 1
