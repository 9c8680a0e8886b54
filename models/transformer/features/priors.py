"""The network's physical priors: two biases of its attention, and the targets of two of its losses.

All follow from measurements alone. Taken from the true state, as the paper allows, they would leak the label.
"""

import numpy as np

from models.thermal import ThermalConstants, oil_rise_k
from models.transformer.faults import N
from models.transformer.gases import C2H2, C2H4, C2H6, CH4, H2

# The paper gives no values. With an epsilon under 1 K the diagonal would swamp every other weight.
_LOSS_SPREAD, _EPSILON_K, _OTHER_FAULT_PENALTY = 0.25, 1.0, 1.0
# C2H2/C2H4, CH4/H2 and C2H4/C2H6 inside IEC 60599's range for each state; the first row is unused.
_STANDARD_RATIOS = np.log10(
    [(1, 1, 1), (0.1, 0.05, 0.1), (3, 0.22, 3), (1.2, 0.32, 5), (0.02, 2, 0.4), (0.02, 2, 2), (0.04, 2, 7)]
)
_FLOOR_PPM = 0.2


def hot_spot_c(load_pu: np.ndarray, top_oil_c: np.ndarray, ambient_c: np.ndarray) -> np.ndarray:
    """The steady hot spot of IEC 60076-7; where the oil was not measured, from ambient and load."""
    unit = ThermalConstants()
    oil = np.where(np.isnan(top_oil_c), ambient_c + oil_rise_k(unit, load_pu), top_oil_c)
    return oil + unit.hot_spot_gradient_k * np.abs(load_pu) ** unit.winding_exponent


def log_ratios(ppm: np.ndarray) -> np.ndarray:
    """The three basic ratios as logarithms, along the last axis."""
    logs = np.log10(ppm + _FLOOR_PPM)
    return logs[..., [C2H2, CH4, C2H4]] - logs[..., [C2H4, H2, C2H6]]


def standard_ratios(measured: np.ndarray, fault: np.ndarray) -> np.ndarray:
    """The target ratios of Eq. 20: those of the indicated fault or, for healthy gas, the sample's own."""
    return np.where((fault > N)[..., None], _STANDARD_RATIOS[fault], measured)


def thermal_bias(load_pu: np.ndarray, temperature_c: np.ndarray) -> np.ndarray:
    """Steps with like losses and like temperatures attend to each other (Eq. 12). Shaped (window, step, step)."""
    losses, heat = (np.abs(values[:, :, None] - values[:, None]) for values in (load_pu**2, temperature_c))
    return np.nan_to_num(np.exp(-losses / _LOSS_SPREAD) / (heat + _EPSILON_K))


def gas_bias(measured: np.ndarray, fault: np.ndarray) -> np.ndarray:
    """The cosine of two steps' ratios where they point to one fault, and a penalty where not (Eq. 13)."""
    direction = np.nan_to_num(measured / (np.linalg.norm(measured, axis=-1, keepdims=True) + 1e-9))
    return np.where(fault[:, :, None] == fault[:, None], direction @ direction.mT, -_OTHER_FAULT_PENALTY)
