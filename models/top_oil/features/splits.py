"""Which origins are learned from, which decide, and which are scored."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.ml import splits
from models.top_oil.features.series import Series

FEWEST_ORIGINS = 24
# Origins of several units, for the models that the whole fleet shares.
Pool = list[tuple[Series, np.ndarray]]


@dataclass(frozen=True)
class Unit:
    """A series with the rows at which its validation and its test begin."""

    series: Series
    validation_start: int
    test_start: int

    @property
    def train(self) -> np.ndarray:
        return self.series.sound_origins(0, self.validation_start)

    @property
    def validation(self) -> np.ndarray:
        return self.series.sound_origins(self.validation_start, self.test_start)

    @property
    def test(self) -> np.ndarray:
        """Every origin of the last part, frozen or not."""
        return self.series.origins(self.test_start, len(self.series))


def split(rows: pd.DataFrame) -> Unit | None:
    """One unit's rows cut 7:1:2 in time; None if a part would be too short to use."""
    parts = splits.by_time(np.zeros(len(rows)), validation=0.1, test=0.2)
    unit = Unit(Series(rows), len(parts.train), len(rows) - len(parts.test))
    return unit if min(len(unit.train), len(unit.validation), len(unit.test)) >= FEWEST_ORIGINS else None


def thinned(pool: Pool, most: int, seed: int) -> Pool:
    """A random part of each unit's origins, about `most` in all, so that a large fleet costs no more to learn."""
    random, share = np.random.default_rng(seed), min(most / sum(len(origins) for _, origins in pool), 1)
    return [(series, np.sort(random.permutation(own)[: int(np.ceil(share * len(own)))])) for series, own in pool]
