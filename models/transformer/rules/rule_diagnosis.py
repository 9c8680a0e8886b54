"""The fault that the gases point to by the standards' methods alone, without any label."""

import numpy as np

from models.transformer.faults import D1, D2, NONE, PD, STATES, T1, T2, T3, N
from models.transformer.gases import C2H2, C2H4, C2H6, CH4, H2
from models.transformer.rules import duval, ratios

# Under these levels (C57.104, Table 1, breathing) a gas is background, and its share means little.
_BACKGROUND_PPM = np.array([40, 20, 15, 50, 2])
# Acetylene that is no trace, and acetylene that mild overheating cannot give off at any level of the other gases.
PLAIN_ACETYLENE_PPM, MUCH_ACETYLENE_PPM = 7, 35
_CORONA_SHARE = 0.8
# A laboratory's scatter: a share of each gas, and ppm near the limit of detection.
_SCATTER, _SCATTER_PPM, _DRAWS = 0.2, np.array([3, 1, 1, 1, 0.3]), 48


def is_raised(ppm: np.ndarray) -> np.ndarray:
    """Whether any key gas stands above the background."""
    return np.asarray((ppm[:, :5] > _BACKGROUND_PPM).any(axis=1))


def votes(ppm: np.ndarray) -> np.ndarray:
    """Each state's share of the diagnoses by triangle, pentagon and IEC ratios, under simulated measurement error.

    A sample near a border, or with gases near detection, spreads its votes. All samples get the same errors,
    so that none depends on the others.
    """
    counts = np.zeros((len(ppm), len(STATES)))
    for share, offset in np.random.default_rng(0).normal(size=(_DRAWS, 2, 5)):
        again = np.maximum(ppm * np.exp(_SCATTER * share) + _SCATTER_PPM * offset, 0.01)
        for codes in (_by_zones(again), duval.pentagon(again), ratios.iec_60599(again)):
            counts[:, N + 1 :] += codes[:, None] == np.arange(N + 1, len(STATES))
    return counts / counts.sum(axis=1, keepdims=True)


def diagnose(ppm: np.ndarray) -> np.ndarray:
    """Each sample's state by Duval's zones, except that acetylene is never put down to mild overheating.

    Acetylene forms only in a discharge or above about 700 °C. Much ethane or methane beside it, from a second fault
    or from stray gassing, draws the zones towards overheating. The discharge is named, as the graver of the two.
    """
    state, acetylene = _by_zones(ppm), ppm[:, C2H2]
    is_mixed = (duval.triangle(ppm) == duval.DT) & np.isin(state, [T1, T2]) & (acetylene > PLAIN_ACETYLENE_PPM)
    is_masked = is_mixed | ((state == T1) & (acetylene > MUCH_ACETYLENE_PPM))
    return np.where(is_masked, np.where(duval.triangle_shares(ppm)[:, 1] >= 23, D2, D1), state)


def _by_zones(ppm: np.ndarray) -> np.ndarray:
    """Each sample's state by Duval's triangle, as in a hand calculation, with the pentagon for its mixed zone.

    The triangle cannot see hydrogen or ethane, so where its own three gases are background, or one was not measured,
    the key gas decides. And heat never yields hydrogen alone: that is partial discharge, whatever the zone.
    """
    zone = duval.triangle(ppm)
    mixed = np.flatnonzero(zone == duval.DT)
    second = duval.pentagon(ppm[mixed])
    _, ethylene, acetylene = duval.triangle_shares(ppm[mixed]).T
    nearest = np.select(
        [acetylene < 8.5, ethylene < 23], [np.select([ethylene < 20, ethylene < 50], [T1, T2], T3), D1], D2
    )
    zone[mixed] = np.where((second == NONE) | (second == duval.S), nearest, second)

    level = np.nan_to_num(ppm[:, :5] / _BACKGROUND_PPM)
    is_quiet = (level[:, [CH4, C2H4, C2H2]] <= [1, 1, 0.5]).all(axis=1) & ~np.isnan(ppm[:, [CH4, C2H2]]).all(axis=1)
    by_key_gas = {
        D2: (level[:, C2H2] > 0.5) & (ppm[:, C2H4] >= 0.4 * ppm[:, C2H2]) & (ppm[:, C2H4] <= 5 * ppm[:, C2H2]),
        D1: (level[:, C2H2] > 0.5) & ~(ppm[:, C2H4] > 5 * ppm[:, C2H2]),
        # The triangle's thermal borders, were there no acetylene.
        T3: (level[:, C2H4] > 1) & ~(ppm[:, C2H4] < ppm[:, CH4]),
        T2: (level[:, CH4] > 1) & (4 * ppm[:, C2H4] >= ppm[:, CH4]),
        T1: (level[:, [CH4, C2H6]] > 1).any(axis=1),
    }
    zone = np.where(zone == NONE, np.select(list(by_key_gas.values()), list(by_key_gas), NONE), zone)
    is_hydrogen = (level[:, H2] > 1) & (ppm[:, H2] > _CORONA_SHARE * np.nansum(ppm[:, :5], axis=1))
    zone[is_hydrogen & np.isin(zone, [T1, T2, T3])] = PD
    is_outside = is_quiet & (level[:, [H2, C2H6]] > 1).any(axis=1)
    return np.where(is_outside, np.where(level[:, H2] > level[:, C2H6], PD, T1), zone)
