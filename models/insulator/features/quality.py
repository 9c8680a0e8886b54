"""Whether a spectrum can be assessed. Only the bands count: real files have artefacts elsewhere."""

from collections.abc import Mapping

import numpy as np

from models.insulator.features.bands import BANDS, GRID_PER_CM, Band, BandSection, cut_band

OK = "ok"
MISSING_BAND, SATURATED = "range misses a band", "saturated"
POOR_CONTACT, NOT_SILICONE, NOISY = "poor contact", "not silicone", "noisy"

# At 2.5, a three-hundredth of the light is left and a detector is no longer linear.
_SATURATION = 2.5
_FLAT_TOP_PER_CM = 8
# Silicone's backbone reaches 0.5 to 1 on diamond, and about 0.2 on germanium.
_MIN_HEIGHT = 0.08
# An area hangs on its band's two end points. Noise of 1% of the backbone moves the loss of methyl groups by about
# ten points, which is most of the way to the first limit.
_MAX_NOISE = 0.01
_METHYL = Band("Si-CH3 deformation", 1236, 1284)
_ORGANIC = ((GRID_PER_CM >= 1300) & (GRID_PER_CM <= 1800)) | ((GRID_PER_CM >= 2800) & (GRID_PER_CM <= 3100))


def check(sections: Mapping[str, BandSection | None], corrected: np.ndarray) -> tuple[str, str]:
    """`ok` or the defect, and the evidence for a defect in words.

    Args:
        sections: The spectrum inside each band.
        corrected: The whole of it on the common grid, less its baseline.
    """
    covered = {name: part for name, part in sections.items() if part}
    if missed := [BANDS[name] for name in sections if name not in covered]:
        return MISSING_BAND, "nothing was measured in part of " + ", ".join(map(_describe_band, missed))
    if saturation := _saturation(covered):
        return SATURATED, saturation

    backbone, rocking = covered["area_si_o_si"], covered["area_si_ch3"]
    strength, organic = backbone.height.max(), np.ptp(corrected[_ORGANIC])
    is_weak = max(strength, rocking.height.max()) < _MIN_HEIGHT
    if is_weak and organic < _MIN_HEIGHT / 2:
        return POOR_CONTACT, f"the Si-O-Si band is {abs(strength):.3f} high, where contact gives at least {_MIN_HEIGHT}"
    if is_weak or not strength > organic / 2 or not _has_silicone_peaks(backbone, rocking, corrected):
        return NOT_SILICONE, "it lacks the peaks near 790, 1010 and 1260 cm-1"
    if (noise := _noise(covered["area_oh"]) / strength) > _MAX_NOISE:
        return NOISY, f"noise is {noise:.1%} of the Si-O-Si band's height, against a limit of {_MAX_NOISE:.0%}"
    return OK, ""


def _saturation(sections: Mapping[str, BandSection]) -> str | None:
    """The evidence that a band is too dark for the detector or is clipped, if one is."""
    for name, part in sections.items():
        top, band = part.absorbance.max(), _describe_band(BANDS[name])
        if top >= _SATURATION:
            return f"absorbance reaches {top:.1f} in {band}, against a limit of {_SATURATION}"
        if name != "area_oh" and part.height.max() > _MIN_HEIGHT and _is_cut_off(part):
            return f"{band} is cut off flat at an absorbance of {top:.2f}"
    return None


def _has_silicone_peaks(backbone: BandSection, rocking: BandSection, corrected: np.ndarray) -> bool:
    strength = backbone.height.max()
    return (
        _peaks_within(backbone, 985, 1120, strength)
        and _peaks_within(rocking, 775, 820, 0.05 * strength)
        and _peaks_within(cut_band(GRID_PER_CM, corrected, _METHYL), 1250, 1272, 0.02 * strength)
    )


def _noise(part: BandSection) -> float:
    """The standard deviation of the noise on a broad band, from the median of its second differences."""
    steps = np.abs(np.diff(part.absorbance, 2))
    return float(np.partition(steps, len(steps) // 2)[len(steps) // 2]) / (0.6745 * 6**0.5)


def _describe_band(band: Band) -> str:
    return f"the {band.title} band ({band.low:g}-{band.high:g} cm-1)"


def _is_cut_off(part: BandSection) -> bool:
    """A coarse or rounded spectrum may repeat its top value twice or thrice; a clipped one does for longer."""
    top = np.flatnonzero(part.absorbance >= part.absorbance.max() - 1e-6)
    is_run = len(top) > 3 and top[-1] - top[0] < 2 * len(top)
    return bool(is_run and np.ptp(part.wavenumber_per_cm[top]) >= _FLAT_TOP_PER_CM)


def _peaks_within(part: BandSection | None, low: float, high: float, min_height: float) -> bool:
    return bool(
        part and part.height.max() >= min_height and low <= part.wavenumber_per_cm[part.height.argmax()] <= high
    )
