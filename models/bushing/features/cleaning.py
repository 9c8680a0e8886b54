"""Aligns every indicator with the electrical readings, and flags spikes. No reading is altered."""

import numpy as np
import pandas as pd

from models.bushing.features.look_back import DAY_S, last_true
from models.bushing.features.monitor import Monitor
from models.bushing.features.sensor_health import WORKING
from models.bushing.indicators import ELECTRICAL, INDICATORS

DESCRIPTIVE = ["campaign", "equipment_id", "time", "defect", "label", "is_holdout"]


def clean(monitor: Monitor) -> pd.DataFrame:
    """A row for each electrical reading, with the oil values filled forward and those of dead sensors missing.

    The paper deletes whatever lies outside the box-plot fences, which is every severe reading. Here
    `NAME_is_suspect` marks only the first reading to leave them, and `is_outlier` one that stayed alone that day.
    """
    columns, is_outlier = {}, np.zeros(len(monitor), bool)
    for name in INDICATORS:
        columns[name], columns[f"{name}_is_suspect"] = (
            np.full(len(monitor), np.nan, np.float32),
            np.zeros(len(monitor), bool),
        )
        if not np.isnan(monitor.plausible(name)).all():
            sensor, spikes = monitor.sensor(name), monitor.spikes(name)
            sensor.value[sensor.state != WORKING] = np.nan
            columns[name], columns[f"{name}_is_suspect"] = sensor.value, spikes.is_suspect
            is_outlier |= spikes.is_outlier | _is_suspect_at_midnight(monitor, name, spikes.is_suspect)
    columns |= {
        "is_outlier": is_outlier,
        "is_first": monitor.starts,
        "is_energized": monitor.is_energized,
        "elapsed_h": monitor.elapsed_h,
        "tap_reference_ma": monitor.tap_reference_ma.astype(np.float32),
        "pressure_reference_kpa": monitor.pressure_reference_kpa.astype(np.float32),
    }
    descriptive = {name: column.array for name, column in monitor.readings.filter(DESCRIPTIVE).items()}
    table = pd.DataFrame(descriptive | columns, copy=False)
    is_kept = _is_kept_row(monitor)
    return table if is_kept.all() else _without_dropped_rows(table, is_kept, monitor)


def _is_suspect_at_midnight(monitor: Monitor, name: str, is_suspect: np.ndarray) -> np.ndarray:
    """The suspect readings that are their sensor's last of a day. The next day never changes a row of this one."""
    flags = np.zeros(len(monitor), bool)
    if is_suspect.any():
        reported = np.flatnonzero(~np.isnan(monitor.plausible(name)))
        at = np.flatnonzero(is_suspect[reported[:-1]])
        rows, following = reported[at], reported[at + 1]
        flags[rows] = monitor.seconds[rows] // DAY_S != monitor.seconds[following] // DAY_S
    return flags


def _is_kept_row(monitor: Monitor) -> np.ndarray:
    """The rows with an electrical reading; and every row while a bushing has had none lately."""
    is_electrical = ~np.all([np.isnan(monitor.as_read(name)) for name in ELECTRICAL], axis=0)
    return is_electrical | (last_true(is_electrical) < monitor.oldest(ELECTRICAL[0]))


def _without_dropped_rows(table: pd.DataFrame, is_kept: np.ndarray, monitor: Monitor) -> pd.DataFrame:
    """The kept rows, each with the flags, label and defect of the dropped rows just before it."""
    kept = np.flatnonzero(is_kept)
    since = np.maximum(np.append(0, kept[:-1] + 1), monitor.oldest(ELECTRICAL[0])[kept])
    carried = {"is_outlier": last_true(table["is_outlier"].to_numpy())[kept] >= since}
    for name in table.columns.intersection(["defect", "label"]):
        last = last_true(table[name].notna().to_numpy())[kept]
        carried[name] = table[name].array.take(np.where(last >= since, last, -1), allow_fill=True)
    return table.iloc[kept].reset_index(drop=True).assign(**carried)
