"""SHAP values of the bands, and whether they relate to right predictions alike in training and test (Eq. 11-12)."""

from collections.abc import Callable
from math import comb

import numpy as np
from scipy.stats import pointbiserialr


def shapley_values(
    predict: Callable[[np.ndarray], np.ndarray], areas: np.ndarray, background: np.ndarray
) -> np.ndarray:
    """Exact SHAP values, shaped (spectrum, band, output). Five bands have only 32 coalitions, so all are tried.

    Args:
        predict: Gives outputs shaped (row, output).
        areas: The spectra to explain.
        background: Spectra whose areas stand in for those of absent bands.
    """
    bands = areas.shape[1]
    is_present = (np.arange(2**bands)[:, None] >> np.arange(bands) & 1).astype(bool)
    mixed = np.where(is_present[:, None, None], areas[:, None], background)
    worth = predict(mixed.reshape(-1, bands)).reshape(*mixed.shape[:3], -1).mean(axis=2)
    others = is_present.sum(axis=1, keepdims=True) - is_present
    weight = np.array([1 / (bands * comb(bands - 1, count)) for count in range(bands)])[others]
    return np.einsum("cb,cso->sbo", np.where(is_present, weight, -weight), worth)


def point_biserial(values: np.ndarray, is_right: np.ndarray) -> np.ndarray:
    """Each column's correlation with being right; missing where either of the two does not vary."""
    correlations = np.full(values.shape[1], np.nan)
    if is_right.any() and not is_right.all():
        for column in np.flatnonzero(values.std(axis=0) > 0):
            correlations[column] = pointbiserialr(is_right, values[:, column]).statistic
    return correlations


def squared_errors(train: np.ndarray, test: np.ndarray) -> tuple[float, float]:
    """The points' SSE about their own least-squares line, as the paper has it, and about the diagonal."""
    if not np.isfinite([train, test]).all():
        return np.nan, np.nan
    fitted = np.polyval(np.polyfit(train, test, 1), train)
    return float(np.sum((test - fitted) ** 2)), float(np.sum((test - train) ** 2))
