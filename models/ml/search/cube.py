"""The base of the samplers that treat a search space as a unit cube."""

from abc import abstractmethod
from typing import Any

import numpy as np
from optuna import Study
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.samplers import BaseSampler
from optuna.trial import FrozenTrial

from models.ml.search.driver import Space


class CubeSampler(BaseSampler):
    """Proposes all parameters at once, as a point in the unit cube. Categories lie along an axis in order."""

    def __init__(self, space: Space) -> None:
        self.space = dict(space)

    @abstractmethod
    def next_point(self, study: Study) -> np.ndarray:
        """The point of the next trial, from 0 to 1 on each axis."""

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        return self.space

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        point = self.next_point(study)
        return {name: _value(span, share) for (name, span), share in zip(self.space.items(), point, strict=True)}

    def sample_independent(
        self, study: Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        raise ValueError(f"{param_name} is not in the sampler's search space.")


def _value(span: BaseDistribution, share: float) -> Any:
    if isinstance(span, CategoricalDistribution):
        return span.choices[min(int(share * len(span.choices)), len(span.choices) - 1)]
    assert isinstance(span, FloatDistribution | IntDistribution)
    value = span.low * (span.high / span.low) ** share if span.log else span.low + share * (span.high - span.low)
    value = float(np.clip(value, span.low, span.high))
    return round(value) if isinstance(span, IntDistribution) else value
