"""The ratio methods: IEC 60599, Rogers, and the paper's expert rule. Each may give no diagnosis."""

import numpy as np

from models.transformer.faults import D1, D2, NONE, PD, STATES, T1, T2, T3, N
from models.transformer.gases import C2H2, C2H4, C2H6, CH4, H2

# Beside the states: where IEC's two discharges overlap, and overheating that no temperature grades.
CALLS = [*STATES, "D1/D2", "T"]
EITHER_DISCHARGE, THERMAL = len(STATES), len(STATES) + 1
T3_ETHYLENE_TO_ETHANE = 4
# Ours: between the surface rises of the paper's typical T1, T2 and T3, and its typical D1 and PD charges.
_T2_RISE_K, _T3_RISE_K, _DISCHARGE_PC = 60, 100, 500


def basic(ppm: np.ndarray) -> np.ndarray:
    """C2H2/C2H4, CH4/H2 and C2H4/C2H6, one under another. x/0 is infinite, and 0/0 missing."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return (ppm[:, [C2H2, CH4, C2H4]] / ppm[:, [C2H4, H2, C2H6]]).T.round(9)


def iec_60599(ppm: np.ndarray) -> np.ndarray:
    """The diagnosis of each sample, as a place in `CALLS`."""
    arc, heat, ethylene = basic(ppm)
    is_d1 = (arc > 1) & _within(heat, 0.1, 0.5) & (ethylene > 1)
    is_d2 = _within(arc, 0.6, 2.5) & _within(heat, 0.1, 1) & (ethylene > 2)
    calls = {
        PD: (heat < 0.1) & (ethylene < 0.2),
        EITHER_DISCHARGE: is_d1 & is_d2,
        D1: is_d1,
        D2: is_d2,
        T1: (heat > 1) & (ethylene < 1),
        T2: (arc < 0.1) & (heat > 1) & _within(ethylene, 1, T3_ETHYLENE_TO_ETHANE),
        T3: (arc < 0.2) & (heat > 1) & (ethylene > T3_ETHYLENE_TO_ETHANE),
    }
    return np.select(list(calls.values()), list(calls), NONE)


def rogers(ppm: np.ndarray) -> np.ndarray:
    """The diagnosis of each sample, as a place in `CALLS`."""
    arc, heat, ethylene = basic(ppm)
    calls = {
        N: (arc < 0.1) & _within(heat, 0.1, 1) & (ethylene < 1),
        PD: (arc < 0.1) & (heat < 0.1) & (ethylene < 1),
        D2: _within(arc, 0.1, 3) & _within(heat, 0.1, 1) & (ethylene > 3),
        T1: (arc < 0.1) & _within(heat, 0.1, 1) & _within(ethylene, 1, 3),
        T2: (arc < 0.1) & (heat > 1) & _within(ethylene, 1, 3),
        T3: (arc < 0.1) & (heat > 1) & (ethylene > 3),
    }
    return np.select(list(calls.values()), list(calls), NONE)


def expert(ppm: np.ndarray, surface_rise_k: np.ndarray, pd_pc: np.ndarray) -> np.ndarray:
    """The expert rule (PI-Transformer, Eq. 1), as a place in `CALLS`.

    The paper names the four inputs and no function. Ours cuts the two ratios where IEC 60599 does, lets
    the discharge sensor speak for partial discharge, and grades overheating by the surface's rise.
    """
    arc, heat, _ = basic(ppm)
    calls = {
        D1: arc > 2.5,
        D2: (arc >= 0.6) | ((arc >= 0.2) & _within(heat, 0.1, 1)),
        PD: (heat < 0.1) | (pd_pc >= _DISCHARGE_PC),
        T3: surface_rise_k >= _T3_RISE_K,
        T2: surface_rise_k >= _T2_RISE_K,
        NONE: np.isnan(heat),
        T1: surface_rise_k < _T2_RISE_K,
    }
    return np.select(list(calls.values()), list(calls), THERMAL)


def _within(ratio: np.ndarray, low: float, high: float) -> np.ndarray:
    return (ratio >= low) & (ratio <= high)
