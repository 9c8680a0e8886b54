"""The fault that the gases point to by physics alone, before any label has been seen."""

import numpy as np

from models.transformer import duval
from models.transformer.faults import D1, D2, NONE, PD, T1, T2, T3
from models.transformer.gases import C2H2, C2H4, C2H6, CH4, H2

# Under these levels (C57.104, Table 1, breathing) a gas is background, and its share means little.
_BACKGROUND_PPM = np.array([40, 20, 15, 50, 2])


def call(ppm: np.ndarray) -> np.ndarray:
    """Duval's triangle, so that it matches a hand calculation; the pentagon settles its mixed zone.

    The triangle cannot see hydrogen or ethane, so where its own three gases are background, or one was not measured,
    the key gas decides.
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
        T3: level[:, C2H4] > 1,
        T1: (level[:, [CH4, C2H6]] > 1).any(axis=1),
    }
    zone = np.where(zone == NONE, np.select(list(by_key_gas.values()), list(by_key_gas), NONE), zone)
    is_outside = is_quiet & (level[:, [H2, C2H6]] > 1).any(axis=1)
    return np.where(is_outside, np.where(level[:, H2] > level[:, C2H6], PD, T1), zone)
