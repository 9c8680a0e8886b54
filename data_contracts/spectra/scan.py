"""One spectrum as its file holds it, and the way from there to absorbance against rising wavenumber."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

import numpy as np

Ordinate = Literal["absorbance", "transmittance"]

MIN_POINTS = 50
MAX_POINTS = 500_000
_DARKEST = 1e-6
_QUIET_PER_CM = (1850, 2650)
# An ATR accessory's transmittance may be saved as reflectance, and its absorbance as log(1/R).
_ORDINATES: dict[Ordinate, re.Pattern[str]] = {
    "absorbance": re.compile(r"(?i)absorb[ae]n|absorptivity|\babs\b|extinktion|log ?\(?1/[RT]|\batr\b|base 10"),
    "transmittance": re.compile(r"(?i)transmittance|reflectance|% ?[RT]\b|\b[RT] ?[(\[]?%"),
}
_OTHERS = re.compile(r"(?i)single.?(beam|channel)|interferogram|raman|kubelka.?munk|photoacoustic")


class UnusableSpectrum(Exception):
    """A file holds no spectrum that can be assessed. The message says why; the campaign's other files go on."""


class NoSampleSpectrum(UnusableSpectrum):
    """A valid file that holds something else, such as a background."""

    def __init__(self, holds: str) -> None:
        super().__init__(f"no sample spectrum: it holds {holds}, not infrared absorbance or transmittance")


@dataclass(frozen=True)
class Scan:
    """A spectrum in the file's own order and ordinate.

    Attributes:
        wavenumber_per_cm: The abscissa.
        values: The ordinate; missing where the file has a gap.
        ordinate: What the file says that the values are, if it says.
        name: What tells it from the file's other spectra.
        time: When it was taken, where the file states the offset from UTC.
        notes: What a table of many spectra says of this one, by heading.
    """

    wavenumber_per_cm: np.ndarray
    values: np.ndarray
    ordinate: Ordinate | None = None
    name: str = ""
    time: datetime | None = None
    notes: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        points = np.count_nonzero(_is_point(self.wavenumber_per_cm, self.values))
        if points < MIN_POINTS or len(self.values) > MAX_POINTS:
            raise UnusableSpectrum(f"{points:,} points, where a spectrum has {MIN_POINTS} to {MAX_POINTS:,}")


def stated_ordinate(words: str) -> Ordinate | None:
    """Whether a file's label for its values means absorbance or transmittance; None if it says neither."""
    if other := _OTHERS.search(words):
        raise NoSampleSpectrum(other[0].lower() + " values")
    return next((ordinate for ordinate, spelling in _ORDINATES.items() if spelling.search(words)), None)


def as_wavenumbers(abscissa: np.ndarray, unit: str) -> np.ndarray:
    """Wavenumbers from an abscissa in `nm`, in `um`, or in wavenumbers already."""
    per_cm = {"nm": 1e7, "um": 1e4}.get(unit)
    return per_cm / np.where(abscissa > 0, abscissa, np.nan) if per_cm else abscissa


def as_absorbance(
    wavenumber_per_cm: np.ndarray, values: np.ndarray, ordinate: Ordinate | None
) -> tuple[np.ndarray, np.ndarray, Ordinate]:
    """Rising wavenumbers, the absorbance at each, and what the values were, told from them if not stated.

    Few materials absorb between 1850 and 2650 cm-1, so the baseline shows there. Bands rise from it in absorbance
    and hang from it in transmittance. The extreme 2% are left out, since detectors fail at the ends of their range.
    """
    kept = np.flatnonzero(_is_point(wavenumber_per_cm, values))
    kept = kept[np.argsort(wavenumber_per_cm[kept], kind="stable")]
    wavenumber_per_cm, values = wavenumber_per_cm[kept], values[kept]
    low, high = np.sort(values)[[len(values) // 50, -1 - len(values) // 50]]
    if ordinate is None:
        quiet = values[slice(*wavenumber_per_cm.searchsorted(_QUIET_PER_CM))]
        quiet = np.sort(quiet if len(quiet) else values)
        baseline = quiet[len(quiet) // 2]
        hangs = baseline - low > high - baseline and baseline > 0.25 and high < 1.6
        ordinate = "transmittance" if hangs or baseline > 10 else "absorbance"
    if ordinate == "transmittance":
        values = -np.log10(np.maximum(values / (100 if high > 2 else 1), _DARKEST))
    return wavenumber_per_cm, values, ordinate


def _is_point(wavenumber_per_cm: np.ndarray, values: np.ndarray) -> np.ndarray:
    # Programs mark a deleted point with a huge number, such as -1.23e34.
    return (np.abs(wavenumber_per_cm) < 1e9) & (np.abs(values) < 1e9)
