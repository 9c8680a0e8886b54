"""One transformer's hourly rows as arrays: the past of an origin, and the truth after it."""

from functools import cached_property

import numpy as np
import pandas as pd

HORIZONS = np.arange(1, 25)


class Series:
    """Rows of the feature store for one unit, in time order. An origin is the position of a row."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.rows = rows.reset_index(drop=True)
        self.oil_c: np.ndarray = self.rows["top_oil_c"].to_numpy()
        self.history_h: np.ndarray = self.rows["history_h"].to_numpy()
        self.hour: np.ndarray = self.rows["time"].dt.hour.to_numpy()

    def __len__(self) -> int:
        return len(self.rows)

    def past(self, origins: np.ndarray, hours: int) -> np.ndarray:
        """Positions of the `hours` up to each origin. None crosses a gap: the first row after it repeats."""
        back = np.minimum(np.arange(hours)[::-1], self.history_h[origins, None] - 1)
        return origins[:, None] - back

    def future(self, origins: np.ndarray) -> np.ndarray:
        """Positions of the 24 hours after each origin."""
        return origins[:, None] + HORIZONS

    def changes(self, origins: np.ndarray) -> np.ndarray:
        """What a forecaster learns: the change from the origin at each horizon."""
        return self.oil_c[self.future(origins)] - self.oil_c[origins, None]

    def origins(self, start: int, stop: int) -> np.ndarray:
        """Origins whose next 24 hours are unbroken and lie within rows `start` to `stop`."""
        origins = np.arange(max(start - 1, 0), stop - len(HORIZONS))
        return origins[self.history_h[origins + len(HORIZONS)] > len(HORIZONS)]

    def sound(self, origins: np.ndarray) -> np.ndarray:
        """Those origins from which to learn: neither they nor their targets come from a frozen sensor."""
        return origins[~self.is_stuck[origins] & ~self.is_stuck[self.future(origins)].any(axis=1)]

    @cached_property
    def is_stuck(self) -> np.ndarray:
        """Rows of a frozen run from its second value on. This needs hindsight, so it is never a feature."""
        is_repeat = self.rows["top_oil_c"].diff().eq(0)
        return (is_repeat & self.rows["is_frozen"].groupby((~is_repeat).cumsum()).transform("any")).to_numpy()
