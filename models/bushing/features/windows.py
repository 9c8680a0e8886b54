"""The feature store. Each reading is kept once, and a window is cut by position when it is needed."""

import numpy as np
import pandas as pd

from models.bushing.features import physics
from models.bushing.features.cleaning import DESCRIPTIVE
from models.bushing.features.look_back import ROWS_BEFORE_MIDNIGHT, is_first_row, is_new_day, last_true, seconds_of
from models.bushing.features.sensor_health import oldest_remembered
from models.bushing.indicators import INDICATORS

LENGTH = 60
ELECTRICAL_LENGTH = 10
STEP = 5
_GAP_S = 900
_GAP_INTERVALS = 3


def build(cleaned: pd.DataFrame) -> pd.DataFrame:
    """The rows of energized bushings, with each suspect value replaced by the reading before it.

    `history` counts the unbroken rows up to and with each one, of them at most 120 from before its day. So its window
    is the `min(history, 60)` rows that end there. `elapsed_h`, `ageing_h` and `moisture_rise_ppm_h` are what Eq. 9-11
    need; the ageing is that of the last 36 hours.
    """
    is_live, seconds = cleaned["is_energized"].to_numpy(bool), seconds_of(cleaned["time"])
    is_first = cleaned["is_first"].to_numpy(bool) | is_first_row(cleaned["equipment_id"])
    history = _unbroken_rows(seconds, is_live, is_first)
    columns = {name: _without_spikes(cleaned, name, is_first) for name in INDICATORS}
    columns |= {name: cleaned[name].to_numpy() for name in ("tap_reference_ma", "pressure_reference_kpa", "elapsed_h")}
    columns |= {
        "ageing_h": _ageing_h(columns["oil_temp_c"], seconds, is_first),
        "moisture_rise_ppm_h": _rise_an_hour(columns["moisture_ppm"], seconds, history),
        "history": history,
    }
    descriptive = {name: column.array for name, column in cleaned.filter(DESCRIPTIVE).items()}
    table = pd.DataFrame(descriptive | columns, copy=False)
    return table if is_live.all() else table[is_live].reset_index(drop=True)


def positions(rows: np.ndarray, history: np.ndarray, after: int = 0) -> np.ndarray:
    """The rows of the window that ends at each of `rows`, shaped (row, time). A short one repeats its first row.

    `after` stretches it over the windows of that many following rows.
    """
    first = rows - history[rows] + 1
    return np.clip(rows[:, None] + np.arange(1 - LENGTH, 1 + after), first[:, None], len(history) - 1)


def _without_spikes(cleaned: pd.DataFrame, name: str, is_first: np.ndarray) -> np.ndarray:
    if name not in cleaned:
        return np.full(len(cleaned), np.nan, np.float32)
    values = cleaned[name].to_numpy(np.float32, copy=True)
    suspect = np.flatnonzero(cleaned[f"{name}_is_suspect"].to_numpy(bool) & ~is_first)
    begins_a_run = np.diff(suspect, prepend=-2) > 1
    values[suspect] = values[suspect[last_true(begins_a_run)] - 1]
    return values


def _unbroken_rows(seconds: np.ndarray, is_live: np.ndarray, is_first: np.ndarray) -> np.ndarray:
    gaps = np.where(is_first, np.inf, np.diff(seconds, prepend=0))
    is_break = is_first | (gaps > np.maximum(_GAP_S, _GAP_INTERVALS * np.roll(gaps, 1))) | ~np.roll(is_live, 1)
    first = np.maximum(last_true(is_break), last_true(is_new_day(seconds)) - ROWS_BEFORE_MIDNIGHT)
    return (np.arange(len(seconds)) - first + 1).astype(np.int32)


def _ageing_h(oil_c: np.ndarray, seconds: np.ndarray, is_first: np.ndarray) -> np.ndarray:
    """The hours at 65 °C that age paper as much as those remembered did.

    Eq. 10 multiplies today's rate by the whole age, so that cooling the oil would undo ageing. The sum is of whole
    milliseconds, and so does not depend on where the table begins.
    """
    rate = physics.ageing_rate(np.nan_to_num(oil_c, nan=physics.REFERENCE_C))
    total_ms = np.cumsum(np.where(is_first, 0, 1000 * rate * np.diff(seconds, prepend=0)).astype(np.int64))
    return ((total_ms - total_ms[oldest_remembered(seconds, is_first, 0)]) / 3.6e6).astype(np.float32)


def _rise_an_hour(moisture_ppm: np.ndarray, seconds: np.ndarray, history: np.ndarray) -> np.ndarray:
    """The rise over a whole window. Eq. 11 takes the size of the change, so that drying would count as getting wet."""
    rise = (moisture_ppm - np.roll(moisture_ppm, LENGTH)) / np.maximum(seconds - np.roll(seconds, LENGTH), 1) * 3600
    return np.where(history > LENGTH, np.fmax(rise, 0), 0).astype(np.float32)
