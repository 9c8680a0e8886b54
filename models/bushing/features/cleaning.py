"""Every indicator on the beat of the electrical readings, with flags. No reading is altered."""

import numpy as np
import pandas as pd

from models.bushing.features.monitor import Monitor
from models.bushing.indicators import ELECTRICAL, INDICATORS

DESCRIPTIVE = ["campaign", "equipment_id", "time", "defect", "label", "is_holdout"]


def cleaned(readings: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """A row for each electrical reading, with the oil values filled forward and those of dead sensors missing.

    The paper deletes whatever lies outside the box-plot fences, which is every severe reading. Here
    `NAME_is_suspect` marks only the first reading to leave them, and `is_outlier` one that stayed alone.
    """
    monitor = Monitor(readings, equipment, events)
    readings, beat = monitor.readings, _beat(monitor)
    rows = slice(None) if beat.all() else np.flatnonzero(beat)
    columns: dict[str, np.ndarray] = {}
    is_outlier = np.zeros(len(readings), bool)
    for name in readings.columns.intersection(list(INDICATORS)):
        channel = monitor.channel(name)
        channel.value[channel.is_silent | channel.is_frozen] = np.nan
        columns |= {name: channel.value[rows], f"{name}_is_suspect": channel.is_suspect[rows]}
        is_outlier |= channel.is_outlier
    columns |= {
        "is_outlier": _since_last_beat(is_outlier, beat),
        "is_first": _since_last_beat(monitor.starts, beat),
        "is_energized": monitor.is_energized[rows],
        "tap_reference_ma": monitor.tap_reference_ma[rows],
        "pressure_reference_kpa": monitor.pressure_reference_kpa[rows],
    }
    described = readings.filter(DESCRIPTIVE)
    if not beat.all():  # A label or a defect may have come with an oil reading.
        words = described.filter(["defect", "label"]).groupby(described["equipment_id"]).ffill()
        described = described.assign(**words).iloc[rows]
    return pd.concat([described.reset_index(drop=True), pd.DataFrame(columns, copy=False)], axis=1)


def narrow(readings: pd.DataFrame) -> None:
    """Cut `readings`, in place, to the columns and the precision that cleaning uses. It halves their memory."""
    for name in list(readings.columns):
        if name.startswith("source_") or name.endswith("_text"):
            del readings[name]
        elif name in INDICATORS:
            readings[name] = readings[name].astype(np.float32)


def _beat(monitor: Monitor) -> np.ndarray:
    """The rows with an electrical reading; every row of a bushing that has none."""
    beat = monitor.readings.filter(ELECTRICAL).notna().any(axis=1).to_numpy(copy=True)
    for rows in monitor.units.values():
        beat[rows] |= not beat[rows].any()
    return beat


def _since_last_beat(flags: np.ndarray, beat: np.ndarray) -> np.ndarray:
    return np.diff(np.cumsum(flags, dtype=np.int32)[beat], prepend=0) > 0
