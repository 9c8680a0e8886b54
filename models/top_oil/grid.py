"""Readings at any interval onto an hourly grid, with flags. No value comes from later than its hour."""

import numpy as np
import pandas as pd

from models import outliers

HOUR = pd.Timedelta(hours=1)
LONGEST_FILL = pd.Timedelta(hours=3)
FROZEN_AFTER = pd.Timedelta(hours=12)
SPIKE_K = 20.0


def covariates(table: pd.DataFrame) -> list[str]:
    """The measured columns beside the oil temperature."""
    return [name for name in table.select_dtypes("float") if name != "top_oil_c"]


def flagged(unit: pd.DataFrame) -> pd.DataFrame:
    """One unit's readings in time order, with `is_spike` and `is_frozen`."""
    return unit.assign(
        is_spike=outliers.is_spike(unit["top_oil_c"], SPIKE_K),
        is_frozen=outliers.is_frozen(unit["top_oil_c"], unit["time"], FROZEN_AFTER),
    )


def hourly(readings: pd.DataFrame) -> pd.DataFrame:
    """Every unit on an hourly grid that starts at its first reading."""
    units = readings.dropna(subset="top_oil_c").groupby("equipment_id")
    return pd.concat([on_grid(unit, unit["time"].iloc[0]) for _, unit in units], ignore_index=True)


def on_grid(unit: pd.DataFrame, anchor: pd.Timestamp) -> pd.DataFrame:
    """One unit at whole hours from `anchor`, each with the latest sound reading.

    A short gap or a spike is bridged and marked `is_filled`. A long gap has no rows at all, and `history_h`,
    the hours of unbroken grid up to and with a row, starts again after it.
    """
    sound = flagged(unit).query("not is_spike")
    first_hour = np.unique(np.ceil((sound["time"] - anchor) / HOUR))
    hours = np.unique(first_hour[:, None] + np.arange(LONGEST_FILL // HOUR + 1)).astype(int)
    times = pd.Series(anchor + pd.to_timedelta(hours, unit="h"), name="time").astype(unit["time"].dtype)
    kept = ["campaign", "equipment_id", "time", "top_oil_c", *covariates(unit), "is_frozen"]
    grid = pd.merge_asof(
        times[times <= unit["time"].iloc[-1]].to_frame(),
        sound[kept].assign(read_at=sound["time"]),
        on="time",
        tolerance=LONGEST_FILL,
    ).dropna(subset="read_at")
    stretch = grid["time"].diff().ne(HOUR).cumsum()
    return grid[kept].assign(
        is_frozen=grid["is_frozen"].astype(bool),
        is_filled=grid["time"] - grid["read_at"] >= HOUR,
        history_h=stretch.groupby(stretch).cumcount() + 1,
    )
