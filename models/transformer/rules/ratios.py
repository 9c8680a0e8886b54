"""Fault diagnosis from ratios of gases: IEC 60599, Rogers, and the transformer paper's expert rule.

Each may give no diagnosis. docs/references.md says how the ranges were checked.
"""

import numpy as np

from models.transformer.faults import D1, D2, NONE, PD, STATES, T1, T2, T3, N
from models.transformer.gases import C2H2, C2H4, C2H6, CH4, H2

# Beside the states: where IEC's two discharges overlap, and overheating that no temperature grades.
DIAGNOSES = [*STATES, "D1/D2", "T"]
EITHER_DISCHARGE, THERMAL = len(STATES), len(STATES) + 1
T3_ETHYLENE_TO_ETHANE = 4
# Ours: between the surface rises of the paper's typical T1, T2 and T3, and its typical D1 and PD charges.
_T2_RISE_K, _T3_RISE_K, _DISCHARGE_PC = 60, 100, 500


def basic_ratios(ppm: np.ndarray) -> np.ndarray:
    """The three basic gas ratios of IEC 60599.

    Args:
        ppm: Dissolved gas in ppm, shaped (sample, gas). The first five columns are H2, CH4, C2H6, C2H4 and C2H2.

    Returns:
        C2H2/C2H4, CH4/H2 and C2H4/C2H6, shaped (ratio, sample). x/0 is infinite, and 0/0 missing.

    Example:
        >>> basic_ratios(np.array([[100.0, 120, 30, 300, 15]])).ravel().tolist()
        [0.05, 1.2, 10.0]
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        return (ppm[:, [C2H2, CH4, C2H4]] / ppm[:, [C2H4, H2, C2H6]]).T.round(9)


def iec_60599(ppm: np.ndarray) -> np.ndarray:
    """The fault of each sample by the ranges that IEC 60599 gives for the three basic ratios.

    Args:
        ppm: As for `basic_ratios`.

    Returns:
        An index into `DIAGNOSES`, or `NONE` where no range matches.

    Example:
        >>> ppm = np.array([[100.0, 120, 30, 300, 15], [100, 30, 10, 40, 60]])
        >>> [DIAGNOSES[fault] for fault in iec_60599(ppm)]
        ['T3', 'D1/D2']
    """
    arc, heat, ethylene = basic_ratios(ppm)
    is_d1 = (arc > 1) & _within(heat, 0.1, 0.5) & (ethylene > 1)
    is_d2 = _within(arc, 0.6, 2.5) & _within(heat, 0.1, 1) & (ethylene > 2)
    diagnoses = {
        PD: (heat < 0.1) & (ethylene < 0.2),
        EITHER_DISCHARGE: is_d1 & is_d2,
        D1: is_d1,
        D2: is_d2,
        T1: (heat > 1) & (ethylene < 1),
        T2: (arc < 0.1) & (heat > 1) & _within(ethylene, 1, T3_ETHYLENE_TO_ETHANE),
        T3: (arc < 0.2) & (heat > 1) & (ethylene > T3_ETHYLENE_TO_ETHANE),
    }
    return np.select(list(diagnoses.values()), list(diagnoses), NONE)


def rogers(ppm: np.ndarray) -> np.ndarray:
    """The fault of each sample by Rogers' ratios, as IEEE C57.104 gives them.

    Args:
        ppm: As for `basic_ratios`.

    Returns:
        An index into `DIAGNOSES`, or `NONE` where no range matches.

    Example:
        >>> ppm = np.array([[100.0, 120, 30, 300, 15], [20, 10, 8, 4, 0]])
        >>> [DIAGNOSES[fault] for fault in rogers(ppm)]
        ['T3', 'N']
    """
    arc, heat, ethylene = basic_ratios(ppm)
    diagnoses = {
        N: (arc < 0.1) & _within(heat, 0.1, 1) & (ethylene < 1),
        PD: (arc < 0.1) & (heat < 0.1) & (ethylene < 1),
        D2: _within(arc, 0.1, 3) & _within(heat, 0.1, 1) & (ethylene > 3),
        T1: (arc < 0.1) & _within(heat, 0.1, 1) & _within(ethylene, 1, 3),
        T2: (arc < 0.1) & (heat > 1) & _within(ethylene, 1, 3),
        T3: (arc < 0.1) & (heat > 1) & (ethylene > 3),
    }
    return np.select(list(diagnoses.values()), list(diagnoses), NONE)


def expert(ppm: np.ndarray, surface_rise_k: np.ndarray, pd_pc: np.ndarray) -> np.ndarray:
    """The fault of each sample by the expert rule of the transformer paper (Eq. 1).

    The paper names the four inputs and no function. Ours cuts the two ratios where IEC 60599 does, takes partial
    discharge from the discharge sensor too, and grades overheating by the rise of the surface temperature.

    Args:
        ppm: As for `basic_ratios`.
        surface_rise_k: The hottest point of the tank over ambient, in K; may be missing.
        pd_pc: Apparent charge of partial discharges, in pC; may be missing.

    Returns:
        An index into `DIAGNOSES`, or `NONE`.

    Example:
        >>> fault = expert(np.array([[100.0, 120, 30, 300, 15]]), np.array([70.0]), np.array([np.nan]))
        >>> DIAGNOSES[fault[0]]
        'T2'
    """
    arc, heat, _ = basic_ratios(ppm)
    diagnoses = {
        D1: arc > 2.5,
        D2: (arc >= 0.6) | ((arc >= 0.2) & _within(heat, 0.1, 1)),
        PD: (heat < 0.1) | (pd_pc >= _DISCHARGE_PC),
        T3: surface_rise_k >= _T3_RISE_K,
        T2: surface_rise_k >= _T2_RISE_K,
        NONE: np.isnan(heat),
        T1: surface_rise_k < _T2_RISE_K,
    }
    return np.select(list(diagnoses.values()), list(diagnoses), THERMAL)


def _within(ratio: np.ndarray, low: float, high: float) -> np.ndarray:
    return (ratio >= low) & (ratio <= high)
