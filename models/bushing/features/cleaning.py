"""Aligns every indicator with the electrical readings, and flags spikes. No reading is altered."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from models.bushing.features.batches import Columns, in_batches, join_kept_rows
from models.bushing.features.monitor import Monitor
from models.bushing.indicators import ELECTRICAL, INDICATORS

DESCRIPTIVE = ["campaign", "equipment_id", "time", "defect", "label", "is_holdout"]


def clean(readings: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """A row for each electrical reading, with the oil values filled forward and those of dead sensors missing.

    The paper deletes whatever lies outside the box-plot fences, which is every severe reading. Here
    `NAME_is_suspect` marks only the first reading to leave them, and `is_outlier` one that stayed alone.
    """
    columns, is_kept = in_batches(readings, lambda batch: _clean_sensors(Monitor(batch, equipment, events)))
    descriptive = readings.filter(DESCRIPTIVE)
    if not is_kept.all():  # A label or a defect may have come with an oil reading.
        texts = descriptive.filter(["defect", "label"]).groupby(descriptive["equipment_id"]).ffill()
        descriptive = descriptive.assign(**texts)
    return join_kept_rows(descriptive, is_kept, columns)


def _clean_sensors(monitor: Monitor) -> tuple[Columns, np.ndarray]:
    """The cleaned values and flags at every row, and which rows are kept."""
    is_kept, is_outlier = _is_kept_row(monitor), np.zeros(len(monitor.readings), bool)
    columns: Columns = {}
    for name in monitor.readings.columns.intersection(list(INDICATORS)):
        sensor = monitor.sensor(name)
        sensor.value[sensor.is_silent | sensor.is_frozen] = np.nan
        columns |= {name: sensor.value, f"{name}_is_suspect": sensor.is_suspect}
        is_outlier |= sensor.is_outlier
    columns |= {
        "is_outlier": _any_since_last_kept(is_outlier, is_kept, monitor.units.values()),
        "is_first": _any_since_last_kept(monitor.starts, is_kept, monitor.units.values()),
        "is_energized": monitor.is_energized,
        "tap_reference_ma": monitor.tap_reference_ma,
        "pressure_reference_kpa": monitor.pressure_reference_kpa,
    }
    return columns, is_kept


def _is_kept_row(monitor: Monitor) -> np.ndarray:
    """The rows with an electrical reading; every row of a bushing that has none."""
    is_kept = monitor.readings.filter(ELECTRICAL).notna().any(axis=1).to_numpy(copy=True)
    for rows in monitor.units.values():
        is_kept[rows] |= not is_kept[rows].any()
    return is_kept


def _any_since_last_kept(flags: np.ndarray, is_kept: np.ndarray, units: Iterable[slice]) -> np.ndarray:
    """At each kept row, whether it or a dropped row of the same bushing just before it is flagged."""
    carried = np.zeros(len(flags), bool)
    for rows in units:
        flagged_so_far = np.cumsum(flags[rows], dtype=np.int32)[is_kept[rows]]
        carried[rows][is_kept[rows]] = np.diff(flagged_so_far, prepend=0) > 0
    return carried
