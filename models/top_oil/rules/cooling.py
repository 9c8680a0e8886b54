"""The IEC 60076-7 model fitted to one unit, and the hours in which its oil ran hotter than load explains."""

from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from models import thermal
from models.thermal import ThermalConstants
from models.top_oil.features.series import DAY_H, HORIZONS, WEEK_H, HourlyArrays
from models.top_oil.limits import OilLimits

FITTED = ("rated_oil_rise_k", "loss_ratio", "oil_exponent", "oil_minutes")
BASELINE_H = RECENT_H = 3 * WEEK_H
SETTLING_H = 12
MIN_HOURS = 72
# The oil is linear in the rated rise, so that is solved for, and the other constants are tried in turn.
_SHAPES = [
    ThermalConstants(rated_oil_rise_k=1, loss_ratio=ratio, oil_exponent=exponent)
    for ratio, exponent in product((1, 2.5, 4, 6, 9, 20), (0.8, 1.0))
]
_LAGS_MINUTES = (45, 65, 90, 125, 175, 250, 350)
_CONFIRMING_H = 4
_ERRORS_TO_WARN = 4.0
# The model knows neither thick oil in winter nor sun in summer, so air far from that of its fit widens the share.
_SEASONAL_SHARE = (5, 15), (0, 0.08)
# The hours before a warning that can have given it.
STANDING_H = DAY_H + _CONFIRMING_H


class Cooling(NamedTuple):
    """For each hour: the `FITTED` constants that judge it, the oil expected, and its excess while a warning stands."""

    constants: np.ndarray
    expected_c: np.ndarray
    excess_k: np.ndarray


class _Sums(NamedTuple):
    """What a least-squares fit keeps of its hours, for each lag and shape."""

    hours: int = 0
    air_c: float = 0.0
    rise_rise: np.ndarray = np.zeros((1, 1))
    shape_rise: np.ndarray = np.zeros((1, 1))
    shape_shape: np.ndarray = np.zeros((1, 1))


def fit_cooling(series: HourlyArrays, limits: OilLimits, k11: float = ThermalConstants.k11) -> Cooling:
    """The expected oil and any excess over it. Each week is judged by the unit's first three and the three before it.

    Hours under a warning are never learned from, and the first weeks are never forgotten, so a lasting fault never
    comes to count as normal. A warning stands for a day after its last hot hour, because a poor cooler hides at night,
    when the load is low.

    Args:
        series: The unit's hours since it, or its sensor, was new. All but those six weeks may be left out.
        limits: When to warn.
        k11: The share of `oil_minutes` by which the oil lags.
    """
    found = _unjudged(len(series))
    if np.isnan(series.measured("load_pu") + series.measured("ambient_c")).all():
        return found
    fits, first = _Fits(series, limits, k11), series.hour[0]
    weeks = np.unique(series.hour // WEEK_H) * WEEK_H
    edges = np.union1d([*range(first, first + WEEK_H, DAY_H), first + BASELINE_H], np.r_[weeks, weeks + WEEK_H])
    baseline = _Sums()
    recent: list[tuple[int, np.ndarray]] = []
    for start, stop in pairwise(edges):
        if not len(rows := np.arange(*series.hour.searchsorted([start, stop]))):
            continue
        sums, recent = baseline, [(hour, earlier) for hour, earlier in recent if hour >= start - RECENT_H]
        for _, earlier in recent:
            sums = fits.learn(sums, earlier)
        for whole, part in zip(found, fits.judge(sums, rows), strict=True):
            whole[rows] = part
        if start < first + BASELINE_H:
            baseline = fits.learn(baseline, rows)
        else:
            recent.append((start, rows))
    return found


class _Fits:
    """Fits of every lag and shape to one unit's hours."""

    def __init__(self, series: HourlyArrays, limits: OilLimits, k11: float) -> None:
        self.limits, self.k11 = limits, k11
        load, ambient = series.measured("load_pu"), series.measured("ambient_c")
        is_known = ~np.isnan(load + ambient)
        is_driven = pd.Series(is_known).rolling(SETTLING_H).mean().to_numpy() > 0.7
        self.is_usable = is_driven & is_known & (series.history_h >= SETTLING_H) & series.is_valid
        load, ambient = (pd.Series(values).ffill(limit=SETTLING_H).to_numpy() for values in (load, ambient))
        drivers = np.vstack([ambient, *(thermal.oil_rise_k(shape, load) for shape in _SHAPES)])
        steps = 60.0 * np.diff(series.hour, prepend=series.hour[0])
        lagged = np.array([thermal.first_order_lag(drivers, steps / minutes) for minutes in _LAGS_MINUTES])
        self.air, self.shapes = lagged[:, 0], lagged[:, 1:]  # (lag, hour), (lag, shape, hour)
        self.rise = series.oil_c - self.air

    def learn(self, sums: _Sums, rows: np.ndarray) -> _Sums:
        """The sums with those of these rows that the fit so far does not warn of."""
        rows = rows[self.is_usable[rows] & np.isnan(self.judge(sums, rows).excess_k)]
        rise, shapes = self.rise[:, rows, None], self.shapes[:, :, rows]
        return _Sums(
            sums.hours + len(rows),
            sums.air_c + self.air[-1, rows].sum(),
            sums.rise_rise + np.square(rise).sum(axis=1),
            sums.shape_rise + (shapes @ rise)[..., 0],
            sums.shape_shape + np.square(shapes).sum(axis=2),
        )

    def judge(self, sums: _Sums, rows: np.ndarray) -> Cooling:
        """What the best fit to `sums` says of these consecutive rows."""
        if sums.hours < MIN_HOURS:
            return _unjudged(len(rows))
        errors = sums.rise_rise - sums.shape_rise**2 / sums.shape_shape
        # Rounded, so that fits which a steady load cannot tell apart are not chosen among by rounding errors.
        lag, shape = np.unravel_index((errors / sums.hours).round(6).argmin(), errors.shape)
        rated_k = sums.shape_rise[lag, shape] / sums.shape_shape[lag, shape]
        span = slice(max(rows[0] - STANDING_H, 0), rows[-1] + 1)
        explained = np.where(self.is_usable[span], rated_k * self.shapes[lag, shape, span], np.nan)
        noise_k = _ERRORS_TO_WARN * np.sqrt(max(errors[lag, shape], 0) / sums.hours)
        season_k = np.abs(self.air[-1, span] - sums.air_c / sums.hours)
        share = self.limits.cooling_share + np.interp(season_k, *_SEASONAL_SHARE)
        allowed = np.maximum(share * explained, max(self.limits.cooling_k, noise_k))
        over = self.rise[lag, span] - explained
        confirmed = _trailing(np.where(over > allowed, over, np.nan), _CONFIRMING_H).min(axis=1)
        excess = np.fmax.reduce(_trailing(confirmed, DAY_H), axis=1)
        fitted = rated_k, _SHAPES[shape].loss_ratio, _SHAPES[shape].oil_exponent, _LAGS_MINUTES[lag] / self.k11
        return Cooling(np.array(fitted), (self.air[lag, span] + explained)[-len(rows) :], excess[-len(rows) :])


def last_constants(series: HourlyArrays) -> ThermalConstants | None:
    """The constants that judge a unit's last hour, by the default limits; None if it has no fit."""
    fitted = fit_cooling(series, OilLimits()).constants[-1]
    return None if np.isnan(fitted).any() else ThermalConstants(**dict(zip(FITTED, fitted.tolist(), strict=True)))


def change_k(constants: ThermalConstants, series: HourlyArrays, origins: np.ndarray) -> np.ndarray:
    """The thermal model's forecast of the change from each origin, under the usual load and weather.

    Where load or ambient is missing, the plain forecast of the oil stands in.
    """
    load, ambient = series.signal("load_pu"), series.signal("ambient_c")
    coming_load, coming_air = (
        signal.values[origins, None] + signal.untrained_forecast(origins) for signal in (load, ambient)
    )
    past = series.past(origins, DAY_H + len(HORIZONS))
    steady_before = ambient.values[past] + thermal.oil_rise_k(constants, load.values[past])
    # Whatever the model missed over the last two days, from sun, wind or a stopped fan, it goes on missing.
    bias = pd.DataFrame(series.oil_c[past] - steady_before).mean(axis=1).to_numpy()[:, None]
    steady = coming_air + thermal.oil_rise_k(constants, coming_load) + bias
    change = thermal.top_oil_c(constants, steady, 60, series.oil_c[origins]) - series.oil_c[origins, None]
    return np.where(np.isnan(change), series.oil.untrained_forecast(origins), change)


def _unjudged(hours: int) -> Cooling:
    return Cooling(np.full((hours, len(FITTED)), np.nan), np.full(hours, np.nan), np.full(hours, np.nan))


def _trailing(values: np.ndarray, hours: int) -> np.ndarray:
    """The `hours` values up to each position."""
    return values[np.maximum(np.arange(len(values))[:, None] - np.arange(hours), 0)]
