"""Duval's triangle 1 and pentagon 1, which name the fault in mineral oil from the shares of its gases.

Neither has a healthy zone, so use them only where the gas level is raised. The triangle is in IEC 60599. The
borders of both agree with independent open implementations; docs/references.md says how far they were checked.
"""

import numpy as np

from models.transformer.faults import D1, D2, NONE, PD, STATES, T1, T2, T3
from models.transformer.gases import C2H2, C2H4, C2H6, CH4, H2

# Beside the faults, the triangle has a zone of mixed ones and the pentagon one of stray gassing.
ZONES = [*STATES, "DT", "S"]
DT, S = len(STATES), len(STATES) + 1

# The corners of each zone, as percentages of (CH4, C2H4, C2H2).
TriangleZones = dict[str, list[tuple[float, float, float]]]
# The percentages of C2H4 that part D1 from D2, T1 from T2, and T2 from T3.
Borders = tuple[float, float, float]
MINERAL_BORDERS = (23, 20, 50)
# Corners as (x, y). Each gas's axis ends 40 from the centre, at its angle in degrees.
PENTAGON_ZONES: dict[str, list[tuple[float, float]]] = {
    "PD": [(0, 33), (-1, 33), (-1, 24.5), (0, 24.5)],
    "D1": [(0, 40), (38, 12), (32, -6.1), (4, 16), (0, 1.5)],
    "D2": [(4, 16), (32, -6.1), (24.3, -30), (0, -3), (0, 1.5)],
    "T3": [(0, -3), (24.3, -30), (23.5, -32.4), (1, -32.4), (-6, -4)],
    "T2": [(-6, -4), (1, -32.4), (-22.5, -32.4)],
    "T1": [(-6, -4), (-22.5, -32.4), (-23.5, -32.4), (-35, 3.1), (0, 1.5), (0, -3)],
    "S": [(0, 1.5), (-35, 3.1), (-38, 12.4), (0, 40), (0, 33), (-1, 33), (-1, 24.5), (0, 24.5)],
}
PENTAGON_AXES = {"H2": 90, "C2H6": 162, "CH4": 234, "C2H4": 306, "C2H2": 18}
# Without two neighbouring gases the polygon has no area. A trace of each gives the centroid's limit.
_TRACE_PCT = 1e-6


def triangle_shares(ppm: np.ndarray) -> np.ndarray:
    """Percentages of CH4, C2H4 and C2H2 in their sum, rounded so that a point on a border stays on it."""
    return percentages(ppm[:, [CH4, C2H4, C2H2]]).round(9)


def triangle(ppm: np.ndarray, borders: Borders = MINERAL_BORDERS) -> np.ndarray:
    """The zone of Duval's triangle 1 for each sample.

    Args:
        ppm: Dissolved gas in ppm, shaped (sample, gas). The first five columns are H2, CH4, C2H6, C2H4 and C2H2.
        borders: The percentages of C2H4 that part D1 from D2, T1 from T2, and T2 from T3; by default mineral oil's.

    Returns:
        An index into `ZONES`, or `NONE` where CH4, C2H4 or C2H2 is missing or all three are zero.

    Example:
        >>> ppm = np.array([[100.0, 120, 30, 300, 5], [60, 10, 1, 5, 40]])
        >>> [ZONES[zone] for zone in triangle(ppm)]
        ['T3', 'D1']
    """
    ch4, c2h4, c2h2 = triangle_shares(ppm).T
    d2_from, t2_from, t3_from = borders
    zones = {
        NONE: np.isnan(ch4),
        PD: ch4 >= 98,
        T1: (c2h4 < t2_from) & (c2h2 < 4),
        T2: (c2h4 < t3_from) & (c2h2 < 4),
        T3: (c2h4 >= t3_from) & (c2h2 < 15),
        D1: (c2h4 < d2_from) & (c2h2 >= 13),
        D2: (c2h2 >= 29) | ((c2h4 < 40) & (c2h2 >= 13)),
    }
    return np.select(list(zones.values()), list(zones), DT)


def triangle_zones(borders: Borders = MINERAL_BORDERS) -> TriangleZones:
    """The zones of `triangle`, for drawing."""
    d2, t2, t3 = borders
    by_c2h4_and_c2h2: dict[str, list[tuple[float, float]]] = {
        "PD": [(0, 0), (2, 0), (0, 2)],
        "T1": [(2, 0), (t2, 0), (t2, 4), (0, 4), (0, 2)],
        "T2": [(t2, 0), (t3, 0), (t3, 4), (t2, 4)],
        "T3": [(t3, 0), (100, 0), (85, 15), (t3, 15)],
        "D1": [(0, 13), (d2, 13), (d2, 100 - d2), (0, 100)],
        "D2": [(d2, 13), (40, 13), (40, 29), (71, 29), (d2, 100 - d2)],
        "DT": [(0, 4), (t3, 4), (t3, 15), (85, 15), (71, 29), (40, 29), (40, 13), (0, 13)],
    }
    return {name: [(100 - x - y, x, y) for x, y in corners] for name, corners in by_c2h4_and_c2h2.items()}


def pentagon_point(ppm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The point of each sample in Duval's pentagon: the centroid of the polygon that its gas shares span.

    Args:
        ppm: As for `triangle`.

    Returns:
        x and y, in percent of the sum of the five gases. H2 lies along +y.

    Example:
        >>> np.round(pentagon_point(np.array([[31.0, 192, 130, 31, 0]])), 1).ravel()
        array([-17.3,  -9.1])
    """
    reach = np.maximum(percentages(ppm[:, [H2, C2H6, CH4, C2H4, C2H2]]), _TRACE_PCT)
    angle = np.radians(list(PENTAGON_AXES.values()))
    x, y = reach * np.cos(angle), reach * np.sin(angle)
    area = reach * np.roll(reach, -1, axis=1)
    weight = (area + np.roll(area, 1, axis=1)) / (3 * area.sum(axis=1, keepdims=True))
    return (x * weight).sum(axis=1), (y * weight).sum(axis=1)


def pentagon(ppm: np.ndarray) -> np.ndarray:
    """The zone of Duval's pentagon 1 for each sample.

    Args:
        ppm: As for `triangle`.

    Returns:
        An index into `ZONES`, or `NONE` where one of the five gases is missing or all are zero.

    Example:
        >>> ZONES[pentagon(np.array([[31.0, 192, 130, 31, 0]]))[0]]
        'T1'
    """
    x, y = pentagon_point(ppm)
    zones = {NONE: np.isnan(x)} | {
        ZONES.index(name): is_inside(x, y, corners) for name, corners in PENTAGON_ZONES.items()
    }
    return np.select(list(zones.values()), list(zones), S)


def percentages(ppm: np.ndarray) -> np.ndarray:
    """Each column as a percentage of its row's sum."""
    with np.errstate(invalid="ignore"):
        return 100 * ppm / ppm.sum(axis=1, keepdims=True)


def is_inside(x: np.ndarray, y: np.ndarray, corners: list[tuple[float, float]]) -> np.ndarray:
    """Whether each point lies inside a polygon."""
    inside = np.zeros(len(x), dtype=bool)
    for (x0, y0), (x1, y1) in zip(corners, [*corners[1:], corners[0]], strict=True):
        if y0 != y1:
            inside ^= ((y0 > y) != (y1 > y)) & (x <= x0 + (y - y0) * ((x1 - x0) / (y1 - y0)))
    return inside
