"""The feature store: what is known at each hour from the window that ends there."""

import numpy as np
import pandas as pd

from models.top_oil import features
from models.top_oil.features.resample import unbroken_hours

VMD_WINDOW_H = 168


def mode_names(count: int) -> list[str]:
    """The column names of `count` modes."""
    return [f"mode_{number}_c" for number in range(1, count + 1)]


MODES = mode_names(5)


def build(cleaned: pd.DataFrame) -> pd.DataFrame:
    """The hourly grid with the newest value of each VMD mode; missing until a whole window has passed.

    The paper decomposes the whole series, which hands every hour its own future. Here each hour has a
    decomposition of its own, of the week before it.
    """
    if cleaned.empty:
        return cleaned
    history_h = cleaned.groupby("equipment_id")["hour"].transform(lambda hour: unbroken_hours(hour.to_numpy()))
    modes = trailing_modes(cleaned["top_oil_c"].to_numpy(), history_h.to_numpy(), len(MODES))
    return cleaned.assign(**dict(zip(MODES, modes.T, strict=True)))


def trailing_modes(oil_c: np.ndarray, history_h: np.ndarray, count: int) -> np.ndarray:
    """At each hour, the newest value of `count` modes of the week up to it, shaped (hour, mode)."""
    ends = np.flatnonzero(history_h >= VMD_WINDOW_H)
    modes = np.full((len(oil_c), count), np.nan, dtype=np.float32)
    modes[ends] = features.vmd.newest_values(oil_c, ends, VMD_WINDOW_H, count)
    return modes


def fill_missing_modes(modes: np.ndarray, oil_c: np.ndarray) -> np.ndarray:
    """The modes, with all of the oil counted as the slowest one until a first window is complete."""
    return np.where(np.isnan(modes), np.outer(oil_c, np.eye(modes.shape[1])[0]), modes)
