"""The thermal model of IEC 60076-7: top oil and hot spot from load and ambient temperature."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter


@dataclass(frozen=True)
class Thermal:
    """A transformer's thermal constants; exponents and time constants default to the standard's for ONAF."""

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


def oil_rise_k(unit: Thermal, load_pu: np.ndarray) -> np.ndarray:
    """Steady rise of the top oil over ambient. Losses do not depend on the direction of the power."""
    losses = (1 + unit.loss_ratio * load_pu**2) / (1 + unit.loss_ratio)
    return unit.rated_oil_rise_k * losses**unit.oil_exponent


def top_oil_c(unit: Thermal, steady_c: np.ndarray, step_minutes: float, start_c: float | np.ndarray) -> np.ndarray:
    """Top oil after each step of the last axis, as it follows `steady_c`: ambient plus the steady rise."""
    return lagged(steady_c, step_minutes / (unit.k11 * unit.oil_minutes), start_c)


def hot_spot_rise_k(unit: Thermal, load_pu: np.ndarray, step_minutes: float) -> np.ndarray:
    """Rise of the hot spot over the top oil, from a cold winding; it overshoots until the oil flow follows."""
    steady = unit.hot_spot_gradient_k * np.abs(load_pu) ** unit.winding_exponent
    winding = lagged(unit.k21 * steady, step_minutes / (unit.k22 * unit.winding_minutes), 0)
    return winding - lagged((unit.k21 - 1) * steady, step_minutes * unit.k22 / unit.oil_minutes, 0)


def ageing_rate(hot_spot_c: np.ndarray, is_upgraded: bool = False) -> np.ndarray:
    """Hours of the paper's life used in an hour: one at 98 °C, or at 110 °C for thermally upgraded paper."""
    if is_upgraded:
        return np.exp(15_000 / 383 - 15_000 / (hot_spot_c + 273))
    return 2 ** ((hot_spot_c - 98) / 6)


def lagged(target: np.ndarray, step_over_constant: float, start: float | np.ndarray) -> np.ndarray:
    """A first-order response to `target` along the last axis."""
    kept = np.exp(-step_over_constant)
    return lfilter([1 - kept], [1, -kept], target, zi=kept * np.asarray(start)[..., None])[0]
