"""From spectra as read to baseline-corrected ones with their quality, and on to the feature store."""

import numpy as np
import pandas as pd

from models.insulator.features import bands, quality

RATIOS = [area.replace("area", "ratio") for area in bands.AREAS if area != "area_si_o_si"]


def clean(readings: pd.DataFrame) -> pd.DataFrame:
    """Each spectrum on the common grid, with its quality and its areas, which come from its own points."""
    rows = []
    for wavenumber_per_cm, absorbance in zip(readings["wavenumber_per_cm"], readings["absorbance"], strict=True):
        sections = {name: bands.cut_band(wavenumber_per_cm, absorbance, band) for name, band in bands.BANDS.items()}
        corrected = bands.subtract_baseline(wavenumber_per_cm, absorbance)
        spacing = (wavenumber_per_cm[-1] - wavenumber_per_cm[0]) / (len(absorbance) - 1)
        areas = [part.area if part else np.nan for part in sections.values()]
        rows.append((*areas, *quality.check(sections, corrected), spacing, corrected))
    names = [*bands.AREAS, "quality", "defect", "spacing_per_cm", "absorbance"]
    measured = pd.DataFrame(rows, readings.index, names)
    return readings.drop(columns=["wavenumber_per_cm", "absorbance"]).join(measured)


def build(cleaned: pd.DataFrame) -> pd.DataFrame:
    """The feature store: each area, and its ratio to the backbone's, which cancels the pressure on the crystal."""
    backbone = cleaned["area_si_o_si"].where(cleaned["quality"] == quality.OK)
    return cleaned.drop(columns="absorbance").assign(
        **{ratio: cleaned[ratio.replace("ratio", "area")] / backbone for ratio in RATIOS}
    )
