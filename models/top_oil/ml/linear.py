"""A ridge regression on groups of features, each group held back as far as cross-validation in time advises."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from models.top_oil.features.series import Series
from models.top_oil.features.splits import Pool
from models.top_oil.features.tabular import Features

# Of history, by_hour, season, week and conditions. A group that proves its worth is released from these.
_PENALTIES = np.array([150.0, 1000.0, 500.0, 30_000.0, 30_000.0])
_FLEET_PENALTY = 400.0
_RELEASES = (0.1, 0.01, 0.001)
_LEAST_GAIN = 0.01
_FOLDS = 4


class Linear(NamedTuple):
    """Weights, shaped (input, horizon), and the covariates among the inputs."""

    weights: np.ndarray
    covariates: Sequence[str] = ()

    def change_k(self, features: Features) -> np.ndarray:
        """The change from each origin, shaped (origin, horizon)."""
        inputs = features.history()
        if len(self.weights) > inputs.shape[1]:
            inputs = np.hstack(_groups(features, self.covariates))
        return features.change_k(inputs @ self.weights)


def fit(series: Series, origins: np.ndarray, covariates: Sequence[str]) -> Linear:
    """One unit's own model."""
    features = Features(series, origins)
    groups = _groups(features, covariates)
    widths = [group.shape[1] for group in groups]
    blocks = list(
        zip(np.array_split(np.hstack(groups), _FOLDS), np.array_split(features.missed(), _FOLDS), strict=True)
    )
    grams, moments = np.array([x.T @ x for x, _ in blocks]), np.array([x.T @ y for x, y in blocks])
    gram, moment, total = grams.sum(axis=0), moments.sum(axis=0), sum(np.sum(y**2) for _, y in blocks)

    def held_out_error(penalties: np.ndarray) -> float:
        error = total
        for own_gram, own_moment in zip(grams, moments, strict=True):
            weights = _solved(gram - own_gram, moment - own_moment, penalties.repeat(widths))
            error += np.sum(weights * (own_gram @ weights - 2 * own_moment))
        return float(error)

    return Linear(_solved(gram, moment, _released(held_out_error).repeat(widths)).astype(np.float32), covariates)


def fit_fleet(pool: Pool) -> Linear:
    """A model for any unit. It reads the oil's history alone: neither the clock nor a covariate."""
    each = [Features(series, origins) for series, origins in pool]
    inputs, missed = np.vstack([own.history() for own in each]), np.vstack([own.missed() for own in each])
    return Linear(_solved(inputs.T @ inputs, inputs.T @ missed, _FLEET_PENALTY).astype(np.float32))


def _groups(features: Features, covariates: Sequence[str]) -> list[np.ndarray]:
    return [features.history(), features.by_hour(), features.season(), features.week(), features.conditions(covariates)]


def _released(error: Callable[[np.ndarray], float]) -> np.ndarray:
    """Lower each group's penalty, the last group first, wherever that clearly lowers the error."""
    penalties, least = _PENALTIES, error(_PENALTIES)
    for group in reversed(range(len(penalties))):
        for release in _RELEASES:
            tried = np.where(np.arange(len(penalties)) == group, _PENALTIES * release, penalties)
            if (value := error(tried)) > least:
                break
            if value < (1 - _LEAST_GAIN) * least:
                penalties, least = tried, value
    return penalties


def _solved(gram: np.ndarray, moment: np.ndarray, penalty: np.ndarray | float) -> np.ndarray:
    # Not SciPy's: it brings a second BLAS, whose threads and NumPy's spin against each other at every turn.
    return np.linalg.solve(gram + penalty * np.eye(len(gram)), moment)
