"""One gas's measurements over time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models import runs
from models.transformer.gases import Gases

MONTH_DAYS = 30
# The other sources' readings count towards a gas reading for this long.
FRESH_DAYS = 7
_CARRY_DAYS = 2


def fill_short_gaps(gases: Gases, run: np.ndarray, days: np.ndarray) -> Gases:
    """A monitor's gases with short gaps bridged: a historian stamps each gas with a time of its own."""
    return Gases(*(runs.ffill_within(values, run, days, _CARRY_DAYS) for values in gases))


@dataclass(frozen=True)
class GasSeries:
    """The measurements of one gas, by unit and time. Each array has an item for each measurement.

    Attributes:
        gas: Its index in `gases.GASES`.
        count: The number of all readings, whether or not they measure it.
        rows: Each measurement's position among those readings.
        lower, upper: Its bounds in ppm. A level is judged by the lower one, and a rise is taken from the upper one.
        run: A number shared by the measurements of one unit between two events. No rise spans two runs.
        days: Its time; 0 for an undated case, which is a run of its own.
    """

    gas: int
    count: int
    rows: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    run: np.ndarray
    days: np.ndarray

    @classmethod
    def of(cls, gases: Gases, gas: int, is_wanted: np.ndarray, run: np.ndarray, days: np.ndarray) -> "GasSeries":
        """The measurements of this gas among the wanted readings."""
        rows = np.flatnonzero(is_wanted & ~np.isnan(gases.upper[:, gas]))
        lower, upper = (bound[rows, gas] for bound in gases)
        return cls(gas, len(run), rows, lower, upper, run[rows], np.nan_to_num(days[rows]))

    @cached_property
    def first(self) -> np.ndarray:
        """The index of the first measurement of each one's run."""
        return runs.last_where(np.diff(self.run, prepend=-1) != 0, self.run)

    @cached_property
    def clock(self) -> np.ndarray:
        return runs.clock(self.days, self.run)

    def previous(self, values: np.ndarray) -> np.ndarray:
        """Each measurement's value at the one before it; missing at the start of a run."""
        return runs.previous(values, self.run)

    def spread(self, values: np.ndarray, fill: float | bool = np.nan) -> np.ndarray:
        """A value for each measurement, as one for each reading."""
        spread = np.full(self.count, fill)
        spread[self.rows] = values
        return spread
