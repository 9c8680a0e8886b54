"""Which samples teach, which choose and which test."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from models.bushing.features.monitor import seconds_of
from models.bushing.features.windows import STEP
from models.bushing.ml.labels import HORIZON_S
from models.errors import NotEnoughData
from models.ml import splits

LATER, UNSEEN = "later time", "unseen bushings"
_SHARE = 0.15
_LEAST_GAP = 90
_BUSHINGS_TO_SPARE_ONE = 5


class Division(NamedTuple):
    """Positions in `samples`, and the rows that were left out between one part and the next."""

    train: np.ndarray
    validation: np.ndarray
    later: np.ndarray
    unseen: np.ndarray
    gap: int

    @property
    def tests(self) -> dict[str, np.ndarray]:
        """The rows of each test set that has any."""
        return {name: rows for name, rows in ((LATER, self.later), (UNSEEN, self.unseen)) if len(rows)}


def divide(samples: pd.DataFrame) -> Division:
    """Set whole bushings aside, and cut each of the others 70/15/15 in time.

    The bushings are those marked `holdout`; where none is, every fifth by name. The gap between parts is longer
    than a window looks back and than a precursor label looks ahead.
    """
    unit = samples["equipment_id"]
    names = np.sort(unit.unique())
    spared = unit[samples["is_holdout"]].unique() if samples["is_holdout"].any() else names[4::_BUSHINGS_TO_SPARE_ONE]
    is_unseen = unit.isin(spared).to_numpy()
    seen = np.flatnonzero(~is_unseen)
    steps_s = pd.Series(seconds_of(samples["time"])).groupby(unit).diff().groupby(unit).median().dropna()
    gap = max([_LEAST_GAP, *(math.ceil(HORIZON_S / step_s) for step_s in steps_s)])
    parts = [seen[part] for part in splits.by_time(unit.iloc[seen], _SHARE, _SHARE, gap)]
    if len(parts[1]) < 2 * STEP:
        raise NotEnoughData(
            f"Learning needs a bushing with about {math.ceil((gap + 8 * STEP) / _SHARE):,} live readings, "
            "in a campaign that is not marked `holdout`."
        )
    return Division(parts[0], parts[1], parts[2], np.flatnonzero(is_unseen), gap)


def thinned(rows: np.ndarray, most: int, step: int = STEP) -> np.ndarray:
    """Every fifth row, as in the paper, or fewer if that would be more than `most`."""
    return rows[:: step * max(math.ceil(len(rows) / step / most), 1)]
