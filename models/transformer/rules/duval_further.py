"""Duval's further figures: triangle 2 for tap changers, 3 for other liquids; 4, 5 and pentagon 2 for mild heat.

Each function takes gas in ppm shaped (sample, gas), with H2, CH4, C2H6, C2H4 and C2H2 first, and returns an index into
`ZONES`, or `NONE` where a gas that it needs is missing. docs/references.md says how far the borders were checked.
"""

import numpy as np

from models.transformer.faults import D1, D2, NONE, PD, T1, T2, T3, N
from models.transformer.gases import C2H4, C2H6, CH4, H2
from models.transformer.rules import apparatus, duval
from models.transformer.rules.duval import S

MEANINGS = {
    "X1": "abnormal arcing, or mild heating",
    "X3": "coking under way, or heavy arcing",
    "O": "overheating under 250 °C",
    "C": "heat that may have carbonized paper",
    "T3-H": "overheating above 700 °C, in the oil only",
    "ND": "not determined",
}
ZONES = [*duval.ZONES, *MEANINGS]
X1, X3, MILD, CARBON, T3_IN_OIL, UNDETERMINED = range(len(duval.ZONES), len(ZONES))

TRIANGLE_2_ZONES: duval.TriangleZones = {
    "N": [(2, 6, 92), (19, 6, 75), (19, 23, 58), (2, 23, 75)],
    "D1": [(0, 0, 100), (19, 0, 81), (19, 6, 75), (2, 6, 92), (2, 23, 75), (0, 23, 77)],
    "X1": [(19, 0, 81), (100, 0, 0), (77, 23, 0), (19, 23, 58)],
    "X3": [(0, 23, 77), (62, 23, 15), (0, 85, 15)],
    "T2": [(62, 23, 15), (77, 23, 0), (50, 50, 0), (35, 50, 15)],
    "T3": [(35, 50, 15), (50, 50, 0), (0, 100, 0), (0, 85, 15)],
}
ETHYLENE_BORDERS = {
    apparatus.MINERAL: duval.MINERAL_BORDERS,
    apparatus.SOYBEAN: (25, 43, 63),
    apparatus.SUNFLOWER: (20, 52, 82),
    apparatus.SYNTHETIC: (26, 39, 68),
    apparatus.SILICONE: (9, 16, 46),
}
_PENTAGON_2_ZONES: dict[int, list[tuple[float, float]]] = {
    MILD: [(-3.5, -3), (-11, -8), (-21.5, -32.4), (-23.5, -32.4), (-35, 3.1), (0, 1.5), (0, -3)],
    CARBON: [(-3.5, -3), (2.5, -32.4), (-21.5, -32.4), (-11, -8)],
}


def triangle_2(ppm: np.ndarray) -> np.ndarray:
    """The zone of a tap changer that breaks arcs in oil. `N` is normal switching.

    Example:
        >>> ZONES[triangle_2(np.array([[0.0, 2342, 0, 3518, 12]]))[0]]
        'T3'
    """
    ch4, c2h4, c2h2 = duval.triangle_shares(ppm).T
    zones = {
        NONE: np.isnan(ch4),
        T3: (c2h4 >= 50) & (c2h2 < 15),
        T2: (c2h4 >= 23) & (c2h2 < 15),
        X3: c2h4 >= 23,
        X1: ch4 >= 19,
        N: (ch4 >= 2) & (c2h4 >= 6),
    }
    return np.select(list(zones.values()), list(zones), D1)


def triangle_3(ppm: np.ndarray, fluid: str) -> np.ndarray:
    """The zone in one of `apparatus.FLUIDS`: triangle 1 with its three ethylene lines moved.

    Example:
        >>> ppm = np.array([[0.0, 45, 0, 55, 0]])
        >>> ZONES[triangle_3(ppm, "mineral oil")[0]], ZONES[triangle_3(ppm, "soybean ester")[0]]
        ('T3', 'T2')
    """
    return duval.triangle(ppm, ETHYLENE_BORDERS[fluid])


def triangle_4(ppm: np.ndarray) -> np.ndarray:
    """The zone that refines a PD, T1 or T2 of triangle 1. `S` is stray gassing of the oil.

    Example:
        >>> ZONES[triangle_4(np.array([[72, 21.9, 6.1, 0, 0]]))[0]]
        'S'
    """
    h2, ch4, c2h6 = duval.percentages(ppm[:, [H2, CH4, C2H6]]).round(9).T
    zones = {
        NONE: np.isnan(h2),
        PD: (c2h6 < 1) & (ch4 >= 2) & (ch4 < 15),
        UNDETERMINED: (c2h6 >= 46) & (h2 >= 9),
        MILD: (c2h6 >= 30) & (h2 < 9),
        CARBON: ((c2h6 < 24) & (ch4 >= 36)) | ((c2h6 >= 24) & (c2h6 < 30) & (h2 < 15)),
    }
    return np.select(list(zones.values()), list(zones), S)


def triangle_5(ppm: np.ndarray) -> np.ndarray:
    """The zone that refines a T2 or T3 of triangle 1.

    Example:
        >>> ZONES[triangle_5(np.array([[0, 42.6, 20.4, 37, 0]]))[0]]
        'C'
    """
    _, c2h4, c2h6 = duval.percentages(ppm[:, [CH4, C2H4, C2H6]]).round(9).T
    zones = {
        NONE: np.isnan(c2h4),
        PD: (c2h4 < 1) & (c2h6 >= 2) & (c2h6 < 15),
        S: (c2h4 < 10) & (c2h6 >= 15) & (c2h6 < 54),
        MILD: c2h4 < 10,
        T2: (c2h4 < 35) & (c2h6 < 12),
        UNDETERMINED: (c2h4 < 35) & (c2h6 >= 30),
        CARBON: (c2h6 < 30) & (((c2h4 < 50) & (c2h6 >= 12)) | ((c2h4 < 70) & (c2h6 >= 14))),
    }
    return np.select(list(zones.values()), list(zones), T3)


def pentagon_2(ppm: np.ndarray, first: np.ndarray) -> np.ndarray:
    """The zone of pentagon 2, which divides the thermal zones of pentagon 1 anew. `first` is that pentagon's zone.

    Example:
        >>> ppm = np.array([[29.0, 204, 264, 17, 0], [555, 1050, 489, 3520, 29], [754, 2647, 1127, 2590, 6]])
        >>> [ZONES[zone] for zone in pentagon_2(ppm, duval.pentagon(ppm))]
        ['O', 'T3-H', 'C']
    """
    zone, hot = first.copy(), np.flatnonzero(np.isin(first, [T1, T2, T3]))
    x, y = duval.pentagon_point(ppm[hot])
    is_inside = [duval.is_inside(x, y, corners) for corners in _PENTAGON_2_ZONES.values()]
    zone[hot] = np.select(is_inside, list(_PENTAGON_2_ZONES), T3_IN_OIL)
    return zone


def refine(ppm: np.ndarray, first: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The zones of triangles 4 and 5, each only where `first`, the zone of triangle 1, allows its use."""
    return (
        np.where(np.isin(first, [PD, T1, T2]), triangle_4(ppm), NONE),
        np.where(np.isin(first, [T2, T3]), triangle_5(ppm), NONE),
    )


def is_stray(fourth: np.ndarray, fifth: np.ndarray, pentagon: np.ndarray) -> np.ndarray:
    """Whether the gas is what oil gives off by itself or under mild heat: a figure says so, and none says worse."""
    zones = np.array([fourth, fifth, pentagon])
    return np.asarray(np.isin(zones, [S, MILD]).any(axis=0) & ~np.isin(zones, [PD, D1, D2, T3, CARBON]).any(axis=0))
