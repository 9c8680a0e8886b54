"""The feature store: what is known at each hour from the window that ends there."""

import numpy as np
import pandas as pd

from models import top_oil

VMD_WINDOW_H = 168
MODES = [f"mode_{number}_c" for number in range(1, 6)]


def with_modes(cleaned: pd.DataFrame) -> pd.DataFrame:
    """The hourly grid with the newest value of each VMD mode; missing until a whole window has passed.

    The paper decomposes the whole series, which hands every hour its own future. Here each hour has a
    decomposition of its own, of the week before it.
    """
    ends = np.flatnonzero(cleaned["history_h"] >= VMD_WINDOW_H)
    modes = np.full((len(cleaned), len(MODES)), np.nan, dtype=np.float32)
    modes[ends] = top_oil.vmd.newest_values(cleaned["top_oil_c"].to_numpy(), ends, VMD_WINDOW_H, len(MODES))
    return cleaned.assign(**dict(zip(MODES, modes.T, strict=True)))
