"""Filling, scaling and aligning windows (PI-Transformer, Eq. 2-4).

The paper fills and warps whole series, which hands a sample its own future. Here each window is treated alone,
and it ends at the time of diagnosis.
"""

import numpy as np
import pandas as pd

NEIGHBOURS = 3
BAND_STEPS = 2


def fill_gaps(values: np.ndarray, days: np.ndarray) -> np.ndarray:
    """Fill each gap from the window's nearest readings, weighted by a Gaussian in time (Eq. 2).

    The Gaussian is as wide as the window's mean step, so that it suits daily and yearly samples alike.

    Args:
        values: Shaped (window, step, feature). A feature with no reading in a window stays missing.
        days: The time of each step, shaped (window, step).
    """
    is_missing = np.isnan(values)
    window, step, feature = np.nonzero(is_missing & ~is_missing.all(axis=1, keepdims=True))
    known = values[window, :, feature]
    width = np.maximum(np.ptp(days, axis=1, keepdims=True) / (days.shape[1] - 1), 1e-6)[window]
    distance = np.where(np.isnan(known), np.inf, ((days[window] - days[window, step, None]) / width) ** 2)
    nearest = np.argsort(distance, axis=1, kind="stable")[:, :NEIGHBOURS]
    distance, known = (np.take_along_axis(array, nearest, axis=1) for array in (distance, np.nan_to_num(known)))
    weight = np.exp(-(distance - distance[:, :1]) / 2)
    result = values.copy()
    result[window, step, feature] = (weight * known).sum(axis=1) / weight.sum(axis=1)
    return result


def robust_scale(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The median and the interquartile range of each column (Eq. 3); 0 and 1 where there are none."""
    low, median, high = pd.DataFrame(rows).quantile([0.25, 0.5, 0.75]).fillna(0).to_numpy()
    return median, np.where(high - low > 1e-6, high - low, 1)


def warping_costs(x: np.ndarray, y: np.ndarray, band: int) -> np.ndarray:
    """The cumulative costs of Eq. 4 for many pairs of series, shaped (step of x + 1, step of y + 1, pair).

    Row and column 0 stand before the series. Steps more than `band` off the diagonal cannot match.
    """
    costs = np.full((x.shape[1] + 1, y.shape[1] + 1, len(x)), np.inf)
    costs[0, 0] = 0
    for i, j in np.ndindex(x.shape[1], y.shape[1]):
        if abs(i * (y.shape[1] - 1) / max(x.shape[1] - 1, 1) - j) <= band:
            before = np.minimum(np.minimum(costs[i, j + 1], costs[i + 1, j]), costs[i, j])
            costs[i + 1, j + 1] = (x[:, i] - y[:, j]) ** 2 + before
    return costs


def matched_steps(reference: np.ndarray, series: np.ndarray) -> np.ndarray:
    """For each step of `reference`, the newest step of `series` on the cheapest path between their shapes."""
    costs = warping_costs(_standardize(reference), _standardize(series), BAND_STEPS)
    pair, matched = np.arange(len(series)), np.zeros(reference.shape, dtype=int)
    i, j = np.full(len(pair), reference.shape[1]), np.full(len(pair), series.shape[1])
    for _ in range(reference.shape[1] + series.shape[1] - 1):
        matched[pair, i - 1] = np.maximum(matched[pair, i - 1], j - 1)
        move = np.argmin([costs[i - 1, j - 1, pair], costs[i - 1, j, pair], costs[i, j - 1, pair]], axis=0)
        i, j = np.maximum(i - (move != 2), 1), np.maximum(j - (move != 1), 1)
    return matched


def _standardize(series: np.ndarray) -> np.ndarray:
    centred = np.nan_to_num(series - series.mean(axis=1, keepdims=True))
    return centred / (centred.std(axis=1, keepdims=True) + 1e-6)
