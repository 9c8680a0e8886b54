"""Train, validation and test splits."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from models.bushing.features.look_back import seconds_of
from models.bushing.features.windows import STEP
from models.bushing.ml.labels import HORIZON_S
from models.errors import NotEnoughData
from models.ml import splits

LATER, UNSEEN = "later time", "unseen bushings"
_SHARE = 0.15
_MIN_GAP = 90
_BUSHINGS_TO_SPARE_ONE = 5


class Split(NamedTuple):
    """The positions in `samples` of each part, and the number of rows left out between one part and the next."""

    train: np.ndarray
    validation: np.ndarray
    later: np.ndarray
    unseen: np.ndarray
    gap: int

    @property
    def tests(self) -> dict[str, np.ndarray]:
        """The rows of each test set that has any."""
        return {name: rows for name, rows in ((LATER, self.later), (UNSEEN, self.unseen)) if len(rows)}


def split(samples: pd.DataFrame) -> Split:
    """Set whole bushings aside, and cut each of the others 70/15/15 in time.

    The bushings are those marked `holdout`; where none is, every fifth by name. The gap between parts is longer
    than a window looks back and than a precursor label looks ahead.
    """
    unit = samples["equipment_id"]
    names = np.sort(unit.unique())
    held_out = unit[samples["is_holdout"]].unique() if samples["is_holdout"].any() else names[4::_BUSHINGS_TO_SPARE_ONE]
    is_unseen = unit.isin(held_out).to_numpy()
    seen = np.flatnonzero(~is_unseen)
    steps_s = pd.Series(seconds_of(samples["time"])).groupby(unit).diff().groupby(unit).median().dropna()
    gap = max([_MIN_GAP, *(math.ceil(HORIZON_S / step_s) for step_s in steps_s)])
    parts = [seen[part] for part in splits.by_time(unit.iloc[seen], _SHARE, _SHARE, gap)]
    if len(parts[1]) < 2 * STEP:
        raise NotEnoughData(
            f"Learning needs a bushing with about {math.ceil((gap + 8 * STEP) / _SHARE):,} live readings, "
            "in a campaign that is not marked `holdout`."
        )
    return Split(parts[0], parts[1], parts[2], np.flatnonzero(is_unseen), gap)


def subsample(rows: np.ndarray, max_rows: int, step: int = STEP) -> np.ndarray:
    """Every `step`-th row, every fifth as in the paper, or fewer if that would be more than `max_rows`."""
    return rows[:: step * max(math.ceil(len(rows) / step / max_rows), 1)]
