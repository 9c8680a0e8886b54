"""The forecasters that every other must beat. Each gives the change from the origin, shaped (origin, horizon)."""

import numpy as np

from models.top_oil.features.series import DAY_H, HORIZONS, HourlyArrays

_RIDGE_LAGS = 336
_RIDGE_PENALTY = 10.0
_ORIGINS_A_LAG = 16


def persistence(series: HourlyArrays, origins: np.ndarray) -> np.ndarray:
    """The oil stays as it is."""
    return np.zeros((len(origins), len(HORIZONS)))


def yesterday(series: HourlyArrays, origins: np.ndarray) -> np.ndarray:
    """Each hour repeats the same hour a day before."""
    return series.oil_c[series.past(origins, DAY_H)] - series.oil_c[origins, None]


def fit_ridge(series: HourlyArrays, origins: np.ndarray) -> np.ndarray:
    """Weights of a ridge regression on two weeks of lags and the hour of day; a short history gets fewer lags."""
    inputs = _ridge_inputs(series, origins, min(_RIDGE_LAGS, len(origins) // _ORIGINS_A_LAG + 1))
    gram = inputs.T @ inputs + _RIDGE_PENALTY * np.eye(inputs.shape[1])
    return np.linalg.solve(gram, inputs.T @ series.changes(origins)).astype(np.float32)


def ridge(weights: np.ndarray, series: HourlyArrays, origins: np.ndarray) -> np.ndarray:
    """The forecast of `fit_ridge`'s weights."""
    return _ridge_inputs(series, origins, len(weights) - DAY_H) @ weights


def _ridge_inputs(series: HourlyArrays, origins: np.ndarray, hours: int) -> np.ndarray:
    lags = series.oil_c[series.past(origins, hours)] - series.oil_c[origins, None]
    return np.hstack([lags, np.eye(DAY_H)[series.hour[origins] % DAY_H]])
