"""The gases of a set of readings, as the arrays that the rules work on."""

from typing import NamedTuple

import numpy as np
import pandas as pd

NAMES = {
    "h2_ppm": "hydrogen",
    "ch4_ppm": "methane",
    "c2h6_ppm": "ethane",
    "c2h4_ppm": "ethylene",
    "c2h2_ppm": "acetylene",
    "co_ppm": "carbon monoxide",
    "co2_ppm": "carbon dioxide",
}
GASES = list(NAMES)
# The five that the oil gives off, on which every diagnosis rests; the carbon oxides come from the paper.
KEY_GASES = GASES[:5]
H2, CH4, C2H6, C2H4, C2H2, CO, CO2 = range(len(GASES))


class Gases(NamedTuple):
    """The lower and upper bound of each gas in ppm, shaped (reading, gas); missing where it was not measured.

    The two differ for `<1`. Of `ND` we know only that it is too little to count.
    """

    lower: np.ndarray
    upper: np.ndarray

    @property
    def midpoint(self) -> np.ndarray:
        """The value for shares and ratios: the value itself, or half the limit for a cell such as `<1`."""
        return (self.lower + self.upper) / 2


def to_array(readings: pd.DataFrame, names: list[str]) -> np.ndarray:
    """These columns as an array; one that the readings lack is missing throughout."""
    return readings.reindex(columns=names).to_numpy(dtype=float, na_value=np.nan)


def from_readings(readings: pd.DataFrame) -> Gases:
    """The bounds of the seven gases that have limits, in the order of `GASES`."""
    values = to_array(readings, GASES)
    is_under = to_array(readings, [f"{gas}_is_bound" for gas in GASES]) == 1
    for index, gas in enumerate(GASES):
        if f"{gas}_text" in readings:
            is_under[:, index] &= ~readings[f"{gas}_text"].astype("str").str.startswith(">").to_numpy()
    return Gases(np.where(is_under, 0, values), np.where(is_under, np.nan_to_num(values), values))


def is_sample(readings: pd.DataFrame) -> np.ndarray:
    """Whether a reading holds any of these gases."""
    return ~np.isnan(from_readings(readings).upper).all(axis=1)
