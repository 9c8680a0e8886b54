"""90% prediction intervals, scaled by recent errors for each horizon and hour of day.

A half-width is the product of three things: the *spread*, which is the plain forecast's recent error at that horizon
and hour of day; the *stretch*, from spread to the model's 90% error on rows that it had not learned from; and a
correction from the errors that the model has made since.
"""

from typing import NamedTuple

import numpy as np

from models.top_oil.features import smoothing
from models.top_oil.features.series import DAY_H, HORIZONS, HourlyArrays

COVERAGE = 0.9
TRACKED_H = 40 * DAY_H
# Before a unit has shown errors of its own, those of persistence on a transformer with a strong daily cycle.
_FIRST_SPREAD_K = 8.0 * (np.minimum(HORIZONS, 8) / 8) ** 0.75
_MIN_SPREAD_K = 0.03
_TRUST_IN_STRETCH_H = 2 * DAY_H


class Calibration(NamedTuple):
    """For each horizon, the factor from mean absolute error to half-width; and the 90% error in those half-widths.

    The default is the ratio of a normal distribution's 90% error to its mean absolute one.
    """

    stretch: np.ndarray = np.full(len(HORIZONS), 2.06)
    tracked: float = 1.0


def spread_k(series: HourlyArrays) -> np.ndarray:
    """For every row and horizon, the mean absolute error that the plain forecast had shown by then."""
    rows = np.arange(len(series))
    made_at, column = np.maximum(rows[:, None] - HORIZONS, 0), HORIZONS - 1
    forecast = series.oil_c[made_at] + series.oil.untrained_forecast(rows)[made_at, column]
    is_known = (series.history_h[:, None] > HORIZONS) & series.is_valid[:, None] & series.is_valid[made_at]
    errors = np.where(is_known, np.abs(series.oil_c[:, None] - forecast), np.nan)

    total, count = smoothing.decayed_sums(errors, 7 * DAY_H)
    prior_weight = np.maximum(12 * 0.5 ** (is_known.cumsum(axis=0) / DAY_H), 1e-6)
    any_hour = (total + prior_weight * _FIRST_SPREAD_K) / (count + prior_weight)
    same_hour = series.compact_hour[:, None] + HORIZONS - DAY_H, column
    total, count = (part[same_hour] for part in smoothing.periodic_sums(errors, series.compact_hour, DAY_H, 14))
    return np.maximum((total + 8 * any_hour) / (count + 8), _MIN_SPREAD_K)


def calibrate(errors: np.ndarray, tracked_errors: np.ndarray, spread: np.ndarray) -> Calibration:
    """The calibration from held-out errors, shaped (origin, horizon). With few, the horizons share one stretch."""
    scores, trust = np.abs(errors) / spread, len(errors) / (len(errors) + 10 * DAY_H)
    stretch = trust * np.quantile(scores, COVERAGE, axis=0) + (1 - trust) * np.quantile(scores, COVERAGE)
    stretch = np.maximum(stretch, 0.1)
    return Calibration(stretch, max(float(np.quantile(np.abs(tracked_errors) / (spread * stretch), COVERAGE)), 0.1))


def trackable(series: HourlyArrays, first: int, last: int) -> np.ndarray:
    """Origins from `first` on whose errors are all known at row `last`, and are no sensor's fault."""
    origins = series.origins(first + 1, last + 1)
    frozen_so_far = np.r_[0, series.is_frozen.cumsum()]
    return origins[frozen_so_far[origins + len(HORIZONS) + 1] == frozen_so_far[origins]]


def half_width_k(
    calibration: Calibration, spread: np.ndarray, origins: np.ndarray, tracked: np.ndarray, errors: np.ndarray
) -> np.ndarray:
    """The half-width at each origin and horizon.

    Args:
        calibration: From held-out rows.
        spread: Of the whole series.
        origins: Where forecasts start.
        tracked: Origins that the model did not learn from.
        errors: The tracked forecast's errors from those; each counts only once its whole day has passed.
    """
    scores = np.abs(errors) / (spread[tracked] * calibration.stretch * calibration.tracked)
    # The correction is renewed four times a day, which is as good as hourly at a sixth of the sorting.
    renewed, which = np.unique(origins // 6 * 6, return_inverse=True)
    starts, stops = (np.searchsorted(tracked, renewed - back_h, "right") for back_h in (TRACKED_H, len(HORIZONS)))
    found = [np.quantile(scores[a:b], COVERAGE) if b > a else 1.0 for a, b in zip(starts, stops, strict=True)]
    trust = (stops - starts) / (stops - starts + _TRUST_IN_STRETCH_H)
    return spread[origins] * calibration.stretch * (1 + trust * (np.array(found) - 1))[which, None]
