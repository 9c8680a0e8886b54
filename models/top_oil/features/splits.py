"""Train, validation and test splits of a series, as the origins from which forecasts start."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.ml import splits
from models.top_oil.features.outlook import Outlooks
from models.top_oil.features.series import HourlyArrays

MIN_ORIGINS = 24
# Origins of several units, for the models that the whole fleet shares.
FleetOrigins = list[tuple[HourlyArrays, np.ndarray]]


@dataclass(frozen=True)
class SplitSeries:
    """A series with the rows at which its validation and its test begin."""

    series: HourlyArrays
    validation_start: int
    test_start: int

    @property
    def train(self) -> np.ndarray:
        return self.series.valid_origins(0, self.validation_start)

    @property
    def validation(self) -> np.ndarray:
        return self.series.valid_origins(self.validation_start, self.test_start)

    @property
    def test(self) -> np.ndarray:
        """Every origin of the last part, frozen or not."""
        return self.series.origins(self.test_start, len(self.series))


def split(rows: pd.DataFrame, outlooks: Outlooks | None = None) -> SplitSeries | None:
    """One unit's rows cut 7:1:2 in time; None if a part would be too short to use."""
    parts = splits.by_time(np.zeros(len(rows)), validation=0.1, test=0.2)
    unit = SplitSeries(HourlyArrays(rows, outlooks), len(parts.train), len(rows) - len(parts.test))
    return unit if min(len(unit.train), len(unit.validation), len(unit.test)) >= MIN_ORIGINS else None


def subsample(pool: FleetOrigins, max_origins: int, seed: int) -> FleetOrigins:
    """A random part of each unit's origins, about `max_origins` in all, so that a large fleet trains as fast."""
    random, share = np.random.default_rng(seed), min(max_origins / sum(len(origins) for _, origins in pool), 1)
    return [
        (series, np.sort(random.permutation(origins)[: int(np.ceil(share * len(origins)))])) for series, origins in pool
    ]
