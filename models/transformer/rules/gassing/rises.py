"""Whether a gas is being made now: a rise beyond the laboratory's scatter, which has not stopped."""

from typing import NamedTuple

import numpy as np

from models.transformer.history import MONTH_DAYS, GasSeries

# Near these levels in ppm, a result scatters by so many ppm and no longer by a share of itself.
DETECTION_PPM = np.array([5, 2, 2, 2, 0.5, 25, 100])
# What is assumed until the fleet has shown its own scatter, the number of falls that it weighs as, and the bounds.
_ASSUMED_SCATTER, _ASSUMED_FALLS, _LEAST_SCATTER, _MOST_SCATTER = 0.12, 10, 0.05, 0.3
_FALLS = np.linspace(0, 0.5, 101)
# The median size of the difference of two results, in standard deviations of one.
_MEDIAN_DIFFERENCE = 0.6745 * 2**0.5
_LOOK_BACK_DAYS = (30, 90, 180, 400, 760)
_RECENT_DAYS = 180
_STEADY_RATIO, _STEADY_DAYS = 1.5, (330, 400)


def scatter(series: GasSeries) -> np.ndarray:
    """The standard deviation of a result, as a share of it, that the fleet had shown before each sample's month.

    It is taken from the median fall between successive samples. Gas hardly leaves a tank, so a fall is mostly
    scatter, while a rise may be a fault.
    """
    before, floor = series.previous(series.upper), DETECTION_PPM[series.gas]
    fall = np.log((before + floor) / (series.upper + floor))
    counts = np.flatnonzero((fall >= 0) & (before + series.upper > 6 * floor))
    months, month = np.unique(series.days // MONTH_DAYS, return_inverse=True)
    sizes = np.minimum(_FALLS.searchsorted(fall[counts]), len(_FALLS) - 1)
    # An unchanged result is as much a rise as a fall, so it counts half.
    weights = np.where(fall[counts] == 0, 0.5, 1)
    histogram = np.zeros((len(months) + 1, len(_FALLS)))
    histogram[0, _FALLS.searchsorted(_ASSUMED_SCATTER * _MEDIAN_DIFFERENCE)] = _ASSUMED_FALLS
    np.add.at(histogram, (month[counts] + 1, sizes), weights)
    so_far = histogram.cumsum(axis=0).cumsum(axis=1)
    median = _FALLS[(so_far >= so_far[:, -1:] / 2).argmax(axis=1)]
    return np.clip(median / _MEDIAN_DIFFERENCE, _LEAST_SCATTER, _MOST_SCATTER)[month]


class Rise(NamedTuple):
    """For each sample, the level in ppm past which it has risen; the earlier level, and how many days ago that was."""

    limit: np.ndarray
    start: np.ndarray
    days: np.ndarray


class EarlierLevels:
    """A gas's level at the sample before each sample, and at fixed times before it, each shaped (sample, time).

    Between two samples the level is taken to run straight, so sampling a trend more often changes none of these.
    """

    def __init__(self, series: GasSeries, sigmas: float) -> None:
        self._now = series.lower[:, None]
        self.has_earlier = series.first < np.arange(len(series.rows))
        span = series.clock - series.clock[series.first]
        gap = np.nan_to_num(series.clock - series.previous(series.clock))
        self.days = np.column_stack([gap, *(np.minimum(span, days) for days in _LOOK_BACK_DAYS)])
        self.ppm = np.interp(series.clock[:, None] - self.days, series.clock, series.upper) if len(span) else self.days
        floor = DETECTION_PPM[series.gas]
        self._explained = (self.ppm + floor) * np.exp(sigmas * 2**0.5 * scatter(series))[:, None] - floor
        # A rise has stopped if the last half year holds less than half of its share of it.
        rise = self._now - self.ppm
        recent = rise[:, 1 + _LOOK_BACK_DAYS.index(_RECENT_DAYS), None]
        has_stopped = (self.days > _RECENT_DAYS) & (2 * recent * self.days < rise * _RECENT_DAYS)
        self._explained[has_stopped | ~self.has_earlier[:, None]] = np.inf

    @property
    def is_steady(self) -> np.ndarray:
        """Whether the gas has kept near its present level for about a year."""
        is_recent = self.days <= _STEADY_DAYS[1]
        is_near = (self.ppm < _STEADY_RATIO * self._now) & (self._now < _STEADY_RATIO * self.ppm)
        return np.asarray((self.days[:, -1] >= _STEADY_DAYS[0]) & (is_near | ~is_recent).all(axis=1))

    def rise(self, margin: np.ndarray | float, max_days: float = np.inf) -> Rise:
        """The least level that is past an earlier one by more than both the scatter and a margin.

        Args:
            margin: In ppm; it may differ by sample and time.
            max_days: Earlier levels than this do not count, except that of the sample before.
        """
        limits = np.maximum(self._explained, self.ppm + margin)
        limits[:, 1:][self.days[:, 1:] > max_days] = np.inf
        least = limits.argmin(axis=1)[:, None]
        return Rise(*(np.take_along_axis(values, least, axis=1)[:, 0] for values in (limits, self.ppm, self.days)))
