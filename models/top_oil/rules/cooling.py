"""The IEC 60076-7 model fitted to one unit, and the hours in which its oil ran hotter than load explains."""

from dataclasses import replace
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from models import thermal
from models.thermal import ThermalConstants
from models.top_oil.features.series import DAY_H, HORIZONS, WEEK_H, HourlyArrays
from models.top_oil.limits import OilLimits

FITTED = ("rated_oil_rise_k", "loss_ratio", "oil_exponent", "oil_minutes")
# The oil is linear in the rated rise, so that is solved for, and the other constants are tried in turn.
_SHAPES = [
    ThermalConstants(rated_oil_rise_k=1, loss_ratio=ratio, oil_exponent=exponent)
    for ratio, exponent in product((1, 2.5, 4, 6, 9, 20), (0.8, 1.0))
]
_OIL_MINUTES = (90, 130, 180, 250, 350, 500, 700)
_SETTLING_H = 12
_MIN_HOURS = 72
_CONFIRMING_H = 4
_ERRORS_TO_WARN = 4.0


class Cooling(NamedTuple):
    """The constants as last fitted, and for each hour the oil expected and its excess while a warning stands."""

    constants: ThermalConstants | None
    expected_c: np.ndarray
    excess_k: np.ndarray


def fit_cooling(series: HourlyArrays, limits: OilLimits) -> Cooling:
    """The expected oil and any excess over it, with each week judged by constants fitted to all earlier ones.

    Hours under a warning are never learned from, so a lasting fault never comes to count as normal. A warning
    stands for a day after its last hot hour, because a poor cooler hides at night, when the load is low.
    """
    expected, excess = np.full((2, len(series)), np.nan)
    load, ambient = series.measured("load_pu"), series.measured("ambient_c")
    is_driven = pd.Series(~np.isnan(load + ambient)).rolling(_SETTLING_H).mean().to_numpy() > 0.7
    is_usable = is_driven & ~np.isnan(load + ambient) & (series.history_h >= _SETTLING_H) & series.is_valid
    if is_usable.sum() < _MIN_HOURS:
        return Cooling(None, expected, excess)

    load, ambient = (pd.Series(values).ffill().bfill().to_numpy() for values in (load, ambient))
    drivers = np.vstack([ambient, *(thermal.oil_rise_k(shape, load) for shape in _SHAPES)])
    lagged = np.array(
        [thermal.top_oil_c(ThermalConstants(oil_minutes=m), drivers, 60, drivers[:, 0]) for m in _OIL_MINUTES]
    )
    rise, shapes = series.oil_c - lagged[:, 0], lagged[:, 1:]  # (lag, hour), (lag, shape, hour)

    hot_k = np.full(len(series), np.nan)
    constants, hours = None, 0
    rise_rise, shape_rise, shape_shape = np.zeros((3, *shapes.shape[:2]))
    edges = [*range(0, min(len(series), WEEK_H), DAY_H), *range(WEEK_H, len(series), WEEK_H), len(series)]
    for start, stop in pairwise(edges):
        if hours >= _MIN_HOURS:
            errors = rise_rise - shape_rise**2 / shape_shape
            lag, shape = np.unravel_index(errors.argmin(), errors.shape)
            rated_k = float(shape_rise[lag, shape] / shape_shape[lag, shape])
            constants = replace(_SHAPES[shape], rated_oil_rise_k=rated_k, oil_minutes=_OIL_MINUTES[lag])
            explained = np.where(is_usable[start:stop], rated_k * shapes[lag, shape, start:stop], np.nan)
            expected[start:stop] = lagged[lag, 0, start:stop] + explained
            noise_k = _ERRORS_TO_WARN * np.sqrt(max(errors[lag, shape], 0) / hours)
            allowed = np.maximum(limits.cooling_share * explained, max(limits.cooling_k, noise_k))
            over = rise[lag, start:stop] - explained
            hot_k[start:stop] = np.where(over > allowed, over, np.nan)
            confirmed = _trailing(hot_k, max(start - DAY_H, 0), stop, _CONFIRMING_H).min(axis=1)
            excess[start:stop] = np.fmax.reduce(_trailing(confirmed, min(start, DAY_H), len(confirmed), DAY_H), axis=1)
        learned = start + np.flatnonzero(is_usable[start:stop] & np.isnan(excess[start:stop]))
        learned_rise, learned_shapes, hours = rise[:, learned, None], shapes[:, :, learned], hours + len(learned)
        rise_rise += np.square(learned_rise).sum(axis=1)
        shape_rise += (learned_shapes @ learned_rise)[..., 0]
        shape_shape += np.square(learned_shapes).sum(axis=2)
    return Cooling(constants, expected, excess)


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


def _trailing(values: np.ndarray, start: int, stop: int, hours: int) -> np.ndarray:
    """The `hours` values up to each position from `start` to `stop`."""
    return values[np.maximum(np.arange(start, stop)[:, None] - np.arange(hours), 0)]
