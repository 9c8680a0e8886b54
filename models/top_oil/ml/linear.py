"""A ridge regression on groups of features, with each group's penalty chosen by cross-validation in time."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from models.top_oil.features.series import HourlyArrays
from models.top_oil.features.splits import FleetOrigins
from models.top_oil.features.tabular import Features

# Of history, by_hour, season, week and conditions. Cross-validation may lower each.
_PENALTIES = np.array([150.0, 1000.0, 500.0, 30_000.0, 30_000.0])
_FLEET_PENALTY = 400.0
_PENALTY_FACTORS = (0.1, 0.01, 0.001)
_MIN_GAIN = 0.01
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


def fit(series: HourlyArrays, origins: np.ndarray, covariates: Sequence[str]) -> Linear:
    """One unit's own model."""
    features = Features(series, origins)
    groups = _groups(features, covariates)
    widths = [group.shape[1] for group in groups]
    blocks = list(
        zip(np.array_split(np.hstack(groups), _FOLDS), np.array_split(features.residual(), _FOLDS), strict=True)
    )
    grams, moments = np.array([x.T @ x for x, _ in blocks]), np.array([x.T @ y for x, y in blocks])
    gram, moment, total = grams.sum(axis=0), moments.sum(axis=0), sum(np.sum(y**2) for _, y in blocks)

    def held_out_error(penalties: np.ndarray) -> float:
        error = total
        for fold_gram, fold_moment in zip(grams, moments, strict=True):
            weights = _solve_ridge(gram - fold_gram, moment - fold_moment, penalties.repeat(widths))
            error += np.sum(weights * (fold_gram @ weights - 2 * fold_moment))
        return float(error)

    return Linear(
        _solve_ridge(gram, moment, _tune_penalties(held_out_error).repeat(widths)).astype(np.float32), covariates
    )


def fit_fleet(pool: FleetOrigins) -> Linear:
    """A model for any unit. It reads the oil's history alone: neither the clock nor a covariate."""
    each = [Features(series, origins) for series, origins in pool]
    inputs, residuals = (
        np.vstack([features.history() for features in each]),
        np.vstack([features.residual() for features in each]),
    )
    return Linear(_solve_ridge(inputs.T @ inputs, inputs.T @ residuals, _FLEET_PENALTY).astype(np.float32))


def _groups(features: Features, covariates: Sequence[str]) -> list[np.ndarray]:
    return [features.history(), features.by_hour(), features.season(), features.week(), features.conditions(covariates)]


def _tune_penalties(error: Callable[[np.ndarray], float]) -> np.ndarray:
    """Lower each group's penalty, the last group first, wherever that clearly lowers the error."""
    penalties, lowest = _PENALTIES, error(_PENALTIES)
    for group in reversed(range(len(penalties))):
        for factor in _PENALTY_FACTORS:
            tried = np.where(np.arange(len(penalties)) == group, _PENALTIES * factor, penalties)
            if (value := error(tried)) > lowest:
                break
            if value < (1 - _MIN_GAIN) * lowest:
                penalties, lowest = tried, value
    return penalties


def _solve_ridge(gram: np.ndarray, moment: np.ndarray, penalty: np.ndarray | float) -> np.ndarray:
    # Not SciPy's: it brings a second BLAS, whose threads and NumPy's spin against each other at every turn.
    return np.linalg.solve(gram + penalty * np.eye(len(gram)), moment)
