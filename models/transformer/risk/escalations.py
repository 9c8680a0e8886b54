"""Escalations: what was known of each unit at a date, and whether its gases then escalated.

A unit escalates after a date if, within 400 days, a laboratory sample holds hydrogen, methane, ethylene or acetylene
past its level, and risen by more than its margin over the unit's last sample up to that date.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from models import runs
from models.transformer.gases import C2H2, C2H4, C2H6, CH4, H2, KEY_GASES
from models.transformer.rules.samples import Samples

WATCHED = [H2, CH4, C2H4, C2H2]
LEVEL_PPM, MARGIN_PPM = np.array([200, 150, 100, 7.0]), np.array([100, 60, 50, 5.0])
HORIZON_DAYS, RECENT_DAYS = 400, 548
LARGEST_GAS, ENERGY = "largest gas", "energy intensity"
# The enthalpy of formation from oil in kJ/mol (Jakob and Dukarm), and the millilitres in a mole of gas.
_ENTHALPY, _ML_MOL = {CH4: 77.7, C2H6: 93.5, C2H4: 104.1, C2H2: 278.3}, 22_400
_YEAR_DAYS = 365


def energy_intensity(ppm: np.ndarray) -> np.ndarray:
    """The normalized energy intensity in kJ/kL: the energy that it took to make a sample's hydrocarbons.

    Args:
        ppm: Shaped (sample, gas), with H2, CH4, C2H6, C2H4 and C2H2 first.

    Example:
        >>> energy_intensity(np.array([[0.0, 100, 50, 100, 10]])).round(3).tolist()
        [1.145]
    """
    return np.asarray(ppm[:, list(_ENTHALPY)] @ np.array([*_ENTHALPY.values()]) / _ML_MOL)


def threshold_ppm(last_ppm: np.ndarray, scale: float = 1) -> np.ndarray:
    """The level past which each watched gas has escalated; with a `scale` under 1, a lesser rise of the same kind."""
    return np.maximum(scale * LEVEL_PPM, last_ppm + scale * MARGIN_PPM)


def log_level(ppm: np.ndarray) -> np.ndarray:
    """The watched gases on one scale: the logarithm of their share of the escalation level, with traces as nothing."""
    return np.log(ppm / LEVEL_PPM + 0.1)


class Outcomes(NamedTuple):
    """The units that were sampled in the 548 days before a date, and again after it.

    Attributes:
        day: The date, in days since 1970.
        last: The index in `GasHistory` of the unit's last sample up to the date.
        highest: The highest of each watched gas in the 400 days after the date, as far as those are known.
        seen_share: The share of those 400 days that is known.
        has_escalated: Whether the unit escalated in them.
    """

    day: np.ndarray
    last: np.ndarray
    highest: np.ndarray
    seen_share: np.ndarray
    has_escalated: np.ndarray


class GasHistory:
    """The main tanks' laboratory samples that hold a key gas, and each monitor's newest reading.

    Each array has a row for each of these. No value at a row rests on a later one.

    Attributes:
        rows: Their positions among the readings.
        ppm: The newest value of each gas, and 0 for one that was never detected.
        is_laboratory: It is a dated laboratory sample. Only those can be learned from, or be given a risk.
    """

    def __init__(self, samples: Samples) -> None:
        has_gas = samples.is_tank & ~np.isnan(samples.gases.lower[:, : len(KEY_GASES)]).all(axis=1)
        is_newest = np.zeros(len(has_gas), dtype=bool)
        is_newest[has_gas] = np.diff(samples.life[has_gas], append=-1) != 0
        self.rows = np.flatnonzero(has_gas & (~samples.is_monitor | is_newest))
        ppm = np.nan_to_num(runs.ffill_within(samples.gases.lower, samples.life, samples.days, np.inf))
        self.ppm, self.life, days = ppm[self.rows], samples.life[self.rows], samples.days[self.rows]
        self.is_laboratory, self.days = ~samples.is_monitor[self.rows] & ~np.isnan(days), np.nan_to_num(days)
        self.identity = samples.readings[["campaign", "equipment_id"]].iloc[self.rows]

    @cached_property
    def span(self) -> tuple[float, float]:
        """The days of the first and of the last laboratory sample; missing if there is none."""
        days = pd.Series(self.days[self.is_laboratory])
        return days.min(), days.max()

    @cached_property
    def watched(self) -> np.ndarray:
        return self.ppm[:, WATCHED]

    @cached_property
    def plain_rankings(self) -> dict[str, np.ndarray]:
        """What each ranking that needs no model sorts by."""
        return {LARGEST_GAS: (self.watched / LEVEL_PPM).max(axis=1), ENERGY: energy_intensity(self.ppm)}

    @cached_property
    def usual_level(self) -> np.ndarray:
        """The mean `log_level` so far, in which a sample's weight falls to a third in a year."""
        first = runs.last_where(np.diff(self.life, prepend=-1) != 0, self.life)
        weight = np.exp((self.days - self.days[first]) / _YEAR_DAYS)[:, None]
        sums = (
            pd.DataFrame(np.hstack([weight, weight * log_level(self.watched)])).groupby(self.life).cumsum().to_numpy()
        )
        return np.asarray(sums[:, 1:] / sums[:, :1])

    @cached_property
    def peak_level(self) -> np.ndarray:
        """The highest `log_level` of the last two years."""
        seconds = pd.to_timedelta((runs.clock(self.days, self.life) * 86400).astype(np.int64), unit="s")
        return pd.DataFrame(log_level(self.watched), seconds).rolling(f"{2 * _YEAR_DAYS}D").max().to_numpy()

    def last_samples(self, day: float) -> np.ndarray:
        """The index of each unit's last laboratory sample up to a date, where that is at most 548 days old."""
        known = np.flatnonzero(self.is_laboratory & (self.days <= day))
        last = known[np.diff(self.life[known], append=-1) != 0]
        return last[self.days[last] >= day - RECENT_DAYS]

    def outcomes(self, dates: np.ndarray, until: float) -> Outcomes:
        """What followed each of these dates, as far as the samples up to `until` show it."""
        return Outcomes(*map(np.concatenate, zip(*(self._outcomes_after(day, until) for day in dates), strict=True)))

    def _outcomes_after(self, day: float, until: float) -> Outcomes:
        end = min(day + HORIZON_DAYS, until)
        later, last = (
            np.flatnonzero(self.is_laboratory & (self.days > day) & (self.days <= end)),
            self.last_samples(day),
        )
        lives, starts = np.unique(self.life[later], return_index=True)
        _, of_last, of_later = np.intersect1d(self.life[last], lives, assume_unique=True, return_indices=True)
        last, highest = last[of_last], np.maximum.reduceat(self.watched[later], starts)[of_later]
        has_escalated = np.asarray((highest > threshold_ppm(self.watched[last])).any(axis=1))
        seen_share = np.full(len(last), (end - day) / HORIZON_DAYS)
        return Outcomes(np.full(len(last), day), last, highest, seen_share, has_escalated)
