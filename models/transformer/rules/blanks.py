"""Blank gases. A chromatograph measures all gases at once, and many laboratories leave "not detected" blank."""

import numpy as np
import pandas as pd

from models import runs
from models.transformer.gases import GASES, Gases

# A row with fewer gases is some other test than a chromatograph's.
_LEAST_GASES = 3
# The habit shows in a gas that is blank this often, and written as zero or a bound a tenth as often at most.
_LEAST_BLANKS, _LEAST_BLANK_SHARE, _MOST_ZEROS = 8, 0.1, 0.1


def is_analysis(gases: Gases) -> np.ndarray:
    """Whether a reading has enough gases to be a chromatograph's."""
    return np.asarray((~np.isnan(gases.upper)).sum(axis=1) >= _LEAST_GASES)


def not_detected(readings: pd.DataFrame, gases: Gases, is_laboratory: np.ndarray) -> np.ndarray:
    """Which blank gases mean "not detected", shaped (reading, gas).

    The manifest's `blank_gases` decides, or else the habit of the file or its campaign up to the sample's date.
    """
    in_file = readings["gases_in_file"].fillna(-1).to_numpy(dtype=int) if "gases_in_file" in readings else None
    has_column = (
        [gas in readings for gas in GASES] if in_file is None else in_file[:, None] >> np.arange(len(GASES)) & 1
    )
    is_full = is_laboratory & is_analysis(gases)
    is_blank = np.isnan(gases.upper) & is_full[:, None] & np.asarray(has_column, dtype=bool)
    if not is_blank.any():
        return is_blank
    rows = np.flatnonzero(is_full)
    days, is_zero = np.nan_to_num(runs.days_of(readings["time"])[rows]), gases.lower[rows] == 0
    has_habit = np.zeros(len(readings), dtype=bool)
    for keys in (["campaign"], ["campaign", "source_file"]):
        group = readings.iloc[rows].groupby(keys, sort=False, dropna=False).ngroup().to_numpy()
        has_habit[rows] |= _shows_habit(group, days, is_blank[rows], is_zero)
    if "blank_gases" in readings:
        has_habit = np.where(readings["blank_gases"].notna(), readings["blank_gases"].eq("not_detected"), has_habit)
    return np.asarray(is_blank & has_habit[:, None])


def _shows_habit(group: np.ndarray, days: np.ndarray, is_blank: np.ndarray, is_zero: np.ndarray) -> np.ndarray:
    by_day = pd.DataFrame(np.column_stack([np.ones(len(days)), is_blank, is_zero])).groupby([group, days])
    so_far = by_day.sum().groupby(level=0).cumsum().to_numpy()
    analyses, blanks, zeros = np.hsplit(so_far, [1, 1 + len(GASES)])
    shows = (blanks >= np.maximum(_LEAST_BLANKS, _LEAST_BLANK_SHARE * analyses)) & (zeros <= _MOST_ZEROS * blanks)
    return np.asarray(shows.any(axis=1)[by_day.ngroup()])
