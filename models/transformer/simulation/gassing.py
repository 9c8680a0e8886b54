"""How a simulated fault makes gas, and how the oil holds it."""

import numpy as np
from scipy.signal import lfilter

from models.transformer.gases import GASES

# Shares of H2, CH4, C2H6, C2H4 and C2H2. Heat breaks ever stronger bonds: methane and ethane give way to
# ethylene, and acetylene needs an arc. Cold discharges strip hydrogen.
_BY_TEMPERATURE_C = {
    150: (22, 42, 32, 4, 0.02),
    300: (16, 48, 23, 13, 0.05),
    500: (12, 43, 16, 29, 0.2),
    700: (11, 37, 11, 40, 0.8),
    1000: (12, 23, 6, 56, 3),
}
_BY_ENERGY = {0.0: (52, 9, 2, 4, 33), 0.5: (44, 12, 2, 11, 31), 1.0: (36, 15, 2, 22, 25)}
_CORONA = (91, 7.5, 1.4, 0.1, 0.02)
_BACKGROUND_PPM = np.array([14, 8, 6, 4, 0.08, 240, 2100])
_DAYS_IN_OIL = np.array([150, 1500, 4000, 3000, 3000, 1000, 3000])
# Where each state's temperature in °C, or its energy, lies when the fault is full grown.
_GROWN = {"T1": (170, 295), "T2": (350, 690), "T3": (780, 1050), "D1": (0.05, 0.48), "D2": (0.6, 1), "PD": (0, 0)}


def grown_level(state: str, severity: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The temperature in °C, or the energy from 0 to 1, of a fault that grows as `severity` goes from 0 to 1."""
    grown = random.uniform(*_GROWN.get(state, (0, 0)))
    return 150 + (grown - 150) * severity if state.startswith("T") else grown * severity


def made_ppm(state: str, level: np.ndarray, is_in_paper: bool, random: np.random.Generator) -> np.ndarray:
    """Each gas that a fault at this level makes for each ppm of key gas, shaped (step, gas)."""
    table: dict = {"T": _BY_TEMPERATURE_C, "D": _BY_ENERGY}.get(state[0], {0: _CORONA})  # type: ignore[assignment]
    shares = np.column_stack([np.interp(level, list(table), gas) for gas in zip(*table.values(), strict=True)])
    paper = np.broadcast_to(np.array([1, 4]) * (40 if is_in_paper else 5), (len(level), 2))
    return np.asarray(np.column_stack([shares, paper]) * random.lognormal(0, 0.3, len(GASES)) / 100)


def dissolved_ppm(made: np.ndarray, step_days: float) -> np.ndarray:
    """Gas at the sampling valve: made at the fault in each step, mixed over two days, and slowly lost."""
    mixing, kept = np.exp(-step_days / 2), np.exp(-step_days / _DAYS_IN_OIL)
    mixed = lfilter([1 - mixing], [1, -mixing], made, axis=0)
    return np.column_stack([lfilter([1], [1, -share], gas) for share, gas in zip(kept, mixed.T, strict=True)])


def background_ppm(random: np.random.Generator) -> np.ndarray:
    """The gases of one sound unit."""
    return np.asarray(_BACKGROUND_PPM * random.lognormal(0, 0.45, len(GASES)))
