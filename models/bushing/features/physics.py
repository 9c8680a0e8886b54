"""The two physical trends to which PGAE-NN's risk is tied: thermal ageing and the migration of moisture."""

from typing import NamedTuple

import numpy as np

ACTIVATION_J_MOL = 110e3
GAS_CONSTANT_J_MOL_K = 8.314462
REFERENCE_C = 65.0
_ZERO_C_K = 273.15


def ageing_rate(oil_c: np.ndarray) -> np.ndarray:
    """The rate at which paper ages by Arrhenius's law (the bushing paper, Eq. 9), as a multiple of that at 65 °C.

    The ratio needs no pre-exponential factor.

    Args:
        oil_c: The temperature of the oil, in °C.

    Example:
        >>> ageing_rate(np.array([65.0, 71.0])).round(1)
        array([1., 2.])
    """
    return np.exp(ACTIVATION_J_MOL / GAS_CONSTANT_J_MOL_K * (1 / (REFERENCE_C + _ZERO_C_K) - 1 / (oil_c + _ZERO_C_K)))


def saturation(amount: np.ndarray) -> np.ndarray:
    """`tanh(amount / 2)`, from 0 to 1. Eq. 10-11 use the logistic function, which gives a new bushing 0.5."""
    return np.tanh(amount / 2)


class PhysicsProxies(NamedTuple):
    """The scales of the two trends, which the paper does not give."""

    per_ageing_h: float
    per_moisture_ppm_h: float

    @classmethod
    def fit(cls, ageing_h: np.ndarray, moisture_rise_ppm_h: np.ndarray, risk: np.ndarray) -> "PhysicsProxies":
        """The scales that bring each trend closest to the risk of training rows, by least squares."""

        def scale(amount: np.ndarray) -> float:
            scales = np.logspace(-2, 2, 41) / (amount.mean() or 1)
            return float(min(scales, key=lambda each: np.mean((saturation(each * amount) - risk) ** 2)))

        return cls(scale(ageing_h), scale(moisture_rise_ppm_h))

    def targets(self, ageing_h: np.ndarray, moisture_rise_ppm_h: np.ndarray) -> np.ndarray:
        """The risk that each trend implies, shaped (row, trend): Arrhenius first, then Fick."""
        amounts = [self.per_ageing_h * ageing_h, self.per_moisture_ppm_h * moisture_rise_ppm_h]
        return saturation(np.column_stack(amounts)).astype(np.float32)
