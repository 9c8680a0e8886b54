"""The inputs of the linear model and the trees at each origin.

Temperatures are differences from the origin's, divided by the unit's recent scale. That makes summer and winter, and
a large transformer and a small one, comparable.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from models.top_oil.features.series import DAY_H, HORIZONS, WEEK_H, HourlyArrays

YEAR_H = 8766
_MAX_SCALES = 12


def harmonics(hour: np.ndarray, period_h: int, count: int) -> np.ndarray:
    """Sines and cosines of the first `count` harmonics of a period."""
    angle = 2 * np.pi * (hour[:, None] % period_h) / period_h * np.arange(1, count + 1)
    return np.hstack([np.sin(angle), np.cos(angle)])


class Features:
    """Groups of inputs at some origins of a series, each shaped (origin, input).

    Attributes:
        scale: Kelvin for each unit of these features, shaped (origin, 1).
        plain: The forecast that needs no training. Fitted models learn what it misses, so with little to learn
            from they fall back on it.
    """

    def __init__(self, series: HourlyArrays, origins: np.ndarray) -> None:
        self.series, self.origins, self.hour = series, origins, series.hour[origins]
        oil = series.oil
        self.scale = oil.scale[origins, None]
        self.plain = oil.untrained_forecast(origins) / self.scale
        self.lags = series.lags(origins, 4 * DAY_H) / self.scale
        self.usual = {days: oil.usual_change(origins, days) / self.scale for days in (2, 6, 20)}
        self.levels = np.column_stack([oil.level(origins, hours) for hours in (12, 36, 96, 240, 720)]) / self.scale
        days = self.lags.reshape(len(origins), 4, DAY_H)
        self.day_means = days.mean(axis=2)
        self.extremes = np.hstack([days[:, :2].max(axis=2), days[:, :2].min(axis=2)])

    def residual(self) -> np.ndarray:
        """The training target: the true change less the untrained forecast, in units of the scale."""
        return np.clip(self.series.changes(self.origins) / self.scale - self.plain, -_MAX_SCALES, _MAX_SCALES)

    def change_k(self, residual: np.ndarray) -> np.ndarray:
        """The change in kelvin, from a model's prediction of the `residual`."""
        return (self.plain + self.familiarity() * residual) * self.scale

    def familiarity(self) -> np.ndarray:
        """From 1 to 0 as the oil, now or in the last days, lies one to two scales outside its range of earlier weeks.

        After a switching, a fitted model knows nothing of the new state, or takes the one step that it saw for a habit.
        """
        oil = self.series.oil
        lowest, highest = ((oil.known_range[self.origins] - oil.values[self.origins, None]) / self.scale).T
        outside = np.maximum(
            self.day_means.max(axis=1, initial=0) - highest, lowest - self.day_means.min(axis=1, initial=0)
        )
        return np.interp(np.nan_to_num(outside), [1, 2], [1, 0])[:, None]

    def history(self) -> np.ndarray:
        """The last two days, the usual day as remembered over three spans, and the running levels."""
        usual = [self.usual[2][:, 1:-1:2], self.usual[6][:, :-1], self.usual[20][:, :-1]]
        return np.hstack([self.lags[:, 1:25], self.lags[:, 26:49:2], *usual, self.levels, self.day_means])

    def by_hour(self) -> np.ndarray:
        """A short history times the hour of day: a warm morning says more of the afternoon than a warm night."""
        recent = self.lags[:, [1, 2, 3, 6, 9, 12, 18, 24]]
        short = [recent, self.levels, self.day_means[:, :2], self.extremes[:, ::2], self.usual[6][:, 3:-1:4]]
        return np.hstack([_products(np.hstack(short), harmonics(self.hour, DAY_H, 3)), harmonics(self.hour, DAY_H, 4)])

    def season(self) -> np.ndarray:
        """The time of year, alone and times the hour of day."""
        day = np.column_stack([np.ones(len(self.hour)), harmonics(self.hour, DAY_H, 2)])
        return _products(harmonics(self.hour, YEAR_H, 1), day)

    def week(self) -> np.ndarray:
        """The hour of the week, and how the same hours of earlier weeks differed from the usual day."""
        return np.hstack([harmonics(self.hour, WEEK_H, 16), self.weekly[:, 1::2]])

    @cached_property
    def weekly(self) -> np.ndarray:
        """The usual change at this hour of the week, less that of any day."""
        return self.series.oil.usual_change(self.origins, 6, WEEK_H) / self.scale - self.usual[20]

    def conditions(self, names: Sequence[str]) -> np.ndarray:
        """For each covariate, how it has moved and where it is expected to go; zero where it is missing."""
        columns = [np.empty((len(self.origins), 0))]
        for name in names:
            signal = self.series.signal(name)
            moves = [signal.change_over(hours)[self.origins] for hours in (1, 2, DAY_H)]
            levels = [signal.level(self.origins, hours) for hours in (2, 8, 48)]
            usual = signal.usual_change(self.origins)[:, [0, 3, 11, 17, 21, 22]]
            columns.append(np.column_stack([*moves, *levels, usual]) / signal.scale[self.origins, None])
        return np.clip(np.nan_to_num(np.hstack(columns)), -_MAX_SCALES, _MAX_SCALES)

    def by_horizon(self, rows: np.ndarray, horizons: np.ndarray) -> np.ndarray:
        """For one model of all horizons: a line for each pair of a row of these features and a horizon."""
        lags, usual, hour = self.lags, self.usual[6], self.hour[rows]
        steps = np.abs(np.diff(lags))
        shared = np.column_stack(
            [
                lags[:, [1, 2, 3, 6, 12, 24]],
                usual[:, [22, 20, 17, 11]] - lags[:, [1, 3, 6, 12]],
                self.levels,
                self.day_means[:, :2],
                self.day_means[:, 0] - self.day_means[:, 1],
                usual.mean(axis=1, keepdims=True) - np.column_stack([self.day_means[:, 0], self.levels[:, 2]]),
                self.extremes,
                self.extremes[:, 0] - self.extremes[:, 2],
                *(steps[:, :hours].mean(axis=1) for hours in (6, 24, 95)),
                self.series.oil_c[self.origins],
                self.scale,
                np.cos(2 * np.pi * (self.hour % YEAR_H + 10 * DAY_H) / YEAR_H),  # 1 at the December solstice
            ]
        )
        day_before = lags[rows, DAY_H - horizons]
        at_target = [
            *(course[rows, horizons - 1] for course in (*self.usual.values(), self.plain, self.weekly)),
            *(day_before, day_before - lags[rows, DAY_H], day_before - self.day_means[rows, 0]),
            lags[rows, 2 * DAY_H - horizons],
            *(horizons, hour % DAY_H, (hour + horizons) % DAY_H),
        ]
        return np.column_stack([shared[rows], *at_target]).astype(np.float32)

    def every_horizon(self) -> np.ndarray:
        """`by_horizon` for all pairs, origin by origin."""
        count = len(self.origins)
        return self.by_horizon(np.arange(count).repeat(len(HORIZONS)), np.tile(HORIZONS, count))


def _products(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return (left[:, :, None] * right[:, None]).reshape(len(left), -1)
