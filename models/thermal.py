"""The thermal model of IEC 60076-7: top oil and hot spot from load and ambient temperature.

Its differential equations are solved exactly for a load that is constant over each step. Time is the last axis
of every array. docs/references.md says how the model was checked.
"""

from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter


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
    unit: ThermalConstants, steady_c: np.ndarray, step_minutes: float, start_c: float | np.ndarray
) -> np.ndarray:
    """The top-oil temperature at the end of each step, in °C.

    Args:
        unit: The transformer's constants.
        steady_c: The temperature that each step's load would lead to: ambient plus `oil_rise_k`.
        step_minutes: The length of a step.
        start_c: The top oil before the first step.

    Example:
        After one time constant, 75 minutes here, the oil has come 63% of the way.

        >>> top_oil_c(ThermalConstants(), np.array([120.0, 120.0]), 75, 20).round(1)
        array([ 83.2, 106.5])
    """
    return first_order_lag(steady_c, step_minutes / (unit.k11 * unit.oil_minutes), start_c)


def hot_spot_rise_k(unit: ThermalConstants, load_pu: np.ndarray, step_minutes: float) -> np.ndarray:
    """Rise of the hot spot over the top oil at the end of each step, in K, starting from a cold winding.

    Args:
        unit: The transformer's constants.
        load_pu: Current over rated current, during each step.
        step_minutes: The length of a step.

    Example:
        It overshoots its steady 26 K until the oil's flow has caught up.

        >>> hot_spot_rise_k(ThermalConstants(), np.ones(12), 60)[[0, -1]].round(1)
        array([37., 26.])
    """
    steady = unit.hot_spot_gradient_k * np.abs(load_pu) ** unit.winding_exponent
    winding = first_order_lag(unit.k21 * steady, step_minutes / (unit.k22 * unit.winding_minutes), 0)
    return winding - first_order_lag((unit.k21 - 1) * steady, step_minutes * unit.k22 / unit.oil_minutes, 0)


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


def first_order_lag(target: np.ndarray, step_over_constant: float, start: float | np.ndarray) -> np.ndarray:
    """A first-order response to `target` along the last axis."""
    decay = np.exp(-step_over_constant)
    return lfilter([1 - decay], [1, -decay], target, zi=decay * np.asarray(start)[..., None])[0]
