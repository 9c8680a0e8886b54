"""The five infrared bands of silicone rubber (the insulator paper's Table 2), their areas, and the baseline."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np


class Band(NamedTuple):
    """A functional group's range of wavenumbers, in cm-1."""

    title: str
    low: float
    high: float


BANDS = {
    "area_oh": Band("-OH", 3200, 3700),
    "area_ch_stretch": Band("C-H stretch", 2950, 2975),
    "area_ch_bend": Band("C-H bend", 1200, 1270),
    "area_si_o_si": Band("Si-O-Si", 900, 1168),
    "area_si_ch3": Band("Si-CH3", 765, 870),
}
AREAS = list(BANDS)
GRID_PER_CM = np.arange(550.0, 4001.0, 2.0)

_WIDEST_GAP_PER_CM = 20
# Silicone, its fillers and the air are all silent here. No band holds one, so the baseline is straight under each.
_SILENT = ((1850, 1950), (2450, 2650), (3750, 3900))


class BandSection(NamedTuple):
    """A spectrum inside one band: its own points and the band's two ends.

    Attributes:
        height: Absorbance above the line that joins the ends.
    """

    wavenumber_per_cm: np.ndarray
    absorbance: np.ndarray
    height: np.ndarray

    @property
    def area(self) -> float:
        """In absorbance x cm-1."""
        return float(np.dot(np.diff(self.wavenumber_per_cm), self.height[1:] + self.height[:-1])) / 2


def cut_band(wavenumber_per_cm: np.ndarray, absorbance: np.ndarray, band: Band) -> BandSection | None:
    """The part of a spectrum inside a band; None if its wavenumbers, which must rise, do not cover the band."""
    first, last = wavenumber_per_cm.searchsorted(band.low, "right") - 1, wavenumber_per_cm.searchsorted(band.high)
    if first < 0 or last == len(wavenumber_per_cm):
        return None
    x, y = wavenumber_per_cm[first : last + 1].astype(float), absorbance[first : last + 1].astype(float)
    if (x[1:] - x[:-1]).max() > _WIDEST_GAP_PER_CM:
        return None
    y[0], y[-1] = np.interp((band.low, band.high), x, y)
    x[0], x[-1] = band.low, band.high
    return BandSection(x, y, y - y[0] - (x - band.low) * ((y[-1] - y[0]) / (band.high - band.low)))


def areas(wavenumber_per_cm: np.ndarray, absorbance: np.ndarray, bands: Iterable[Band] = BANDS.values()) -> np.ndarray:
    """The area of each band above the straight line that joins its ends, by the trapezoid rule.

    Args:
        wavenumber_per_cm: In cm-1, rising.
        absorbance: At each wavenumber.
        bands: By default -OH, C-H stretch, C-H bend, Si-O-Si and Si-CH3, the order of `AREAS`.

    Returns:
        An area for each band, in absorbance x cm-1; missing where the spectrum does not cover the band.

    Example:
        A triangle 100 cm-1 wide and 0.2 high, in the -OH band of a spectrum that stops at 3000 cm-1:

        >>> wavenumber = np.arange(3000.0, 4001.0)
        >>> areas(wavenumber, np.interp(wavenumber, [3400, 3450, 3500], [0.1, 0.3, 0.1])).round(6)
        array([10., nan, nan, nan, nan])
    """
    parts = (cut_band(wavenumber_per_cm, absorbance, band) for band in bands)
    return np.array([part.area if part else np.nan for part in parts])


def subtract_baseline(wavenumber_per_cm: np.ndarray, absorbance: np.ndarray) -> np.ndarray:
    """The spectrum on the common grid, less a baseline through its silent ranges; missing outside its own range."""
    gridded = np.interp(GRID_PER_CM, wavenumber_per_cm, absorbance, left=np.nan, right=np.nan)
    levels = {(low + high) / 2: gridded[slice(*GRID_PER_CM.searchsorted((low, high)))].mean() for low, high in _SILENT}
    anchors = [(centre, level) for centre, level in levels.items() if np.isfinite(level)] or [
        (0, np.nanmin(absorbance))
    ]
    return (gridded - np.interp(GRID_PER_CM, *zip(*anchors, strict=True))).astype(np.float32)
