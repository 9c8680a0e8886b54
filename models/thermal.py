"""The thermal model of IEC 60076-7: top oil and hot spot from load and ambient temperature.

Its differential equations are solved exactly for a load that is constant over each step. Time is the last axis
of every array. docs/references.md says how the model was checked.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numba
import numpy as np


@dataclass(frozen=True)
class ThermalConstants:
    """A transformer's thermal constants; exponents and time constants default to the standard's for ONAF.

    Attributes:
        rated_oil_rise_k: Steady rise of the top oil over ambient at rated load.
        loss_ratio: R, load losses at rated current over no-load losses.
        hot_spot_gradient_k: Steady rise of the hot spot over the top oil at rated load.
        oil_minutes: The oil's time constant.
        winding_minutes: The winding's time constant.
        oil_exponent: x.
        winding_exponent: y.
        k11: Scales the oil's time constant.
        k21: Sets how far the hot spot overshoots after a step in load.
        k22: Scales both time constants of that overshoot.
    """

    rated_oil_rise_k: float = 52.0
    loss_ratio: float = 6.0
    hot_spot_gradient_k: float = 26.0
    oil_minutes: float = 150.0
    winding_minutes: float = 7.0
    oil_exponent: float = 0.8
    winding_exponent: float = 1.3
    k11: float = 0.5
    k21: float = 2.0
    k22: float = 2.0


# The standard's exponents and time constants for each type of cooling. Its rises are only examples, so those stay.
BY_COOLING = {
    "distribution": ThermalConstants(oil_minutes=180, winding_minutes=4, winding_exponent=1.6, k11=1, k21=1),
    "ONAN": ThermalConstants(oil_minutes=210, winding_minutes=10),
    "ONAF": ThermalConstants(),
    "OF": ThermalConstants(oil_minutes=90, oil_exponent=1, k11=1, k21=1.3, k22=1),
    "OD": ThermalConstants(oil_minutes=90, oil_exponent=1, winding_exponent=2, k11=1, k21=1, k22=1),
}


class ThermalState(NamedTuple):
    """What a transformer remembers of its past load.

    Attributes:
        top_oil_c: The top oil's temperature.
        winding_k: The hot spot's rise over the top oil, as it would be if the oil's flow did not follow the load.
        oil_flow_k: What that flow takes off it.
    """

    top_oil_c: float
    winding_k: float
    oil_flow_k: float


def oil_rise_k(unit: ThermalConstants, load_pu: np.ndarray) -> np.ndarray:
    """Steady rise of the top oil over ambient, in K.

    Args:
        unit: The transformer's constants.
        load_pu: Current over rated current. Its sign does not matter.

    Example:
        >>> oil_rise_k(ThermalConstants(), np.array([0.0, 1.0, 1.5])).round(1)
        array([11. , 52. , 93.1])
    """
    losses = (1 + unit.loss_ratio * load_pu**2) / (1 + unit.loss_ratio)
    return unit.rated_oil_rise_k * losses**unit.oil_exponent


def top_oil_c(
    unit: ThermalConstants, steady_c: np.ndarray, step_minutes: float | np.ndarray, start_c: float | np.ndarray = np.nan
) -> np.ndarray:
    """The top-oil temperature at the end of each step, in °C.

    Args:
        unit: The transformer's constants.
        steady_c: The temperature that each step's load would lead to: ambient plus `oil_rise_k`.
        step_minutes: The length of a step, or of each.
        start_c: The top oil before the first step; by default it is steady.

    Example:
        After one time constant, 75 minutes here, the oil has come 63% of the way.

        >>> top_oil_c(ThermalConstants(), np.array([120.0, 120.0]), 75, 20).round(1)
        array([ 83.2, 106.5])
    """
    return first_order_lag(steady_c, step_minutes / (unit.k11 * unit.oil_minutes), start_c)


def hot_spot_rise_k(unit: ThermalConstants, load_pu: np.ndarray, step_minutes: float | np.ndarray) -> np.ndarray:
    """Rise of the hot spot over the top oil at the end of each step, in K, from a winding steady at the first load.

    Args:
        unit: The transformer's constants.
        load_pu: Current over rated current, during each step.
        step_minutes: The length of a step, or of each.

    Example:
        Switched on, it overshoots its steady 26 K until the oil's flow has caught up.

        >>> hot_spot_rise_k(ThermalConstants(), np.r_[0, np.ones(12)], 60)[[1, -1]].round(1)
        array([37., 26.])
    """
    winding_k, oil_flow_k = hot_spot_terms_k(unit, load_pu, step_minutes)
    return winding_k - oil_flow_k


def hot_spot_terms_k(
    unit: ThermalConstants, load_pu: np.ndarray, step_minutes: float | np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The two terms of `hot_spot_rise_k`, which `ThermalState` names `winding_k` and `oil_flow_k`."""
    winding, oil_flow = (first_order_lag(steady, step_minutes / minutes) for steady, minutes in _terms(unit, load_pu))
    return winding, oil_flow


def hold_load(
    unit: ThermalConstants, state: ThermalState, load_pu: np.ndarray, ambient_c: float, minutes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The top oil and the hot spot, in °C, after so many minutes under a constant load.

    Args:
        unit: The transformer's constants.
        state: At minute 0.
        load_pu: Current over rated current; broadcast against `minutes`.
        ambient_c: The air's temperature.
        minutes: The times asked for.

    Example:
        The first step of the standard's own example:

        >>> unit = ThermalConstants(rated_oil_rise_k=38.3, loss_ratio=1000, hot_spot_gradient_k=20.3)
        >>> np.round(hold_load(unit, ThermalState(38.3, 0, 0), np.array(1.0), 25.6, np.array(190)), 1)
        array([61.9, 83.8])
    """
    courses = [(ambient_c + oil_rise_k(unit, load_pu), unit.k11 * unit.oil_minutes), *_terms(unit, load_pu)]
    oil, winding, oil_flow = (
        steady + (start - steady) * np.exp(-minutes / constant)
        for start, (steady, constant) in zip(state, courses, strict=True)
    )
    return oil, oil + winding - oil_flow


def ageing_rate(hot_spot_c: np.ndarray, is_upgraded: bool = False) -> np.ndarray:
    """Hours of the paper insulation's life that an hour at each hot-spot temperature uses.

    Args:
        hot_spot_c: In °C.
        is_upgraded: Whether the paper is thermally upgraded. Its rate is then one at 110 °C, not at 98 °C.

    Example:
        >>> ageing_rate(np.array([92.0, 98.0, 110.0])).tolist()
        [0.5, 1.0, 4.0]
    """
    if is_upgraded:
        return np.exp(15_000 / 383 - 15_000 / (hot_spot_c + 273))
    return 2 ** ((hot_spot_c - 98) / 6)


def first_order_lag(
    target: np.ndarray, step_over_constant: float | np.ndarray, start: float | np.ndarray = np.nan
) -> np.ndarray:
    """A first-order response to `target` along the last axis. Without a start, and after a NaN, it is on target."""
    rows = np.array(target, float, order="C").reshape(-1, target.shape[-1])
    decay = np.exp(-step_over_constant) * np.ones(target.shape[-1])
    return _lag(rows, decay, np.ravel(start) * np.ones(len(rows))).reshape(target.shape)


def _terms(unit: ThermalConstants, load_pu: np.ndarray) -> list[tuple[np.ndarray, float]]:
    """The steady value and the time constant of each term of the hot spot's rise."""
    steady = unit.hot_spot_gradient_k * np.abs(load_pu) ** unit.winding_exponent
    return [
        (unit.k21 * steady, unit.k22 * unit.winding_minutes),
        ((unit.k21 - 1) * steady, unit.oil_minutes / unit.k22),
    ]


@numba.njit(cache=True)
def _lag(rows: np.ndarray, decay: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Overwrites each row of targets with the response to it."""
    for row in range(len(rows)):
        value = starts[row]
        for step in range(len(decay)):
            target = rows[row, step]
            value = target if np.isnan(value) else target + (value - target) * decay[step]
            rows[row, step] = value
    return rows
