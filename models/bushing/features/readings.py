"""The readings of a fleet of bushings as arrays, with their nameplates, their sisters and the events that part them."""

import re
from collections import defaultdict
from functools import cached_property

import numpy as np
import pandas as pd

from models import runs
from models.bushing.features.look_back import DAY_S, MEMORY_S, is_first_row, is_new_day, seconds_of

# Healthy oil-paper has 0.2% or more. A tenth of that is a dead input, or a fraction that was not made a percentage.
HEALTHY_TAN_DELTA_PCT, MIN_TAN_DELTA_PCT = 0.2, 0.02

_OUTAGES_APART_S = 14 * DAY_S
_NEUTRAL = re.compile(r"(?:[HXYZ]0)+|\d?N|NEUTR.*")
_WINDING = re.compile(r"([HXYZ])[1-4]|([1-3])[UVW]")


def is_offline_test(readings: pd.DataFrame) -> np.ndarray:
    """Whether each reading is an offline test or a sample.

    Where its file could not show the spacing, it is one if the bushing has no other reading on that day, and no
    monitor's or such reading in the two weeks before.
    """
    fleet = Readings(readings, pd.DataFrame(), pd.DataFrame())
    is_test, is_lone = fleet.flag("is_offline").copy(), fleet.flag("is_lone")
    if is_lone.any():
        others = np.flatnonzero(~is_test)
        seconds, is_first = fleet.seconds[others], is_first_row(readings["equipment_id"].iloc[others])
        is_first_lately = is_first | (np.diff(seconds, prepend=0) >= _OUTAGES_APART_S)
        is_last_that_day = np.roll(is_first | is_new_day(seconds), -1)
        is_test[others] = is_lone[others] & is_first_lately & is_last_that_day
    return is_test


class Readings:
    """Readings by equipment and time, with `equipment.csv` and `events.csv`. Arrays have an entry a reading."""

    def __init__(self, readings: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame) -> None:
        self.readings, self.equipment, self.events = readings, equipment, events

    def __len__(self) -> int:
        return len(self.readings)

    @cached_property
    def seconds(self) -> np.ndarray:
        return seconds_of(self.readings["time"])

    @cached_property
    def is_first(self) -> np.ndarray:
        """Whether each row is the first of its bushing."""
        return is_first_row(self.readings["equipment_id"])

    @cached_property
    def units(self) -> dict[str, slice]:
        """The rows of each bushing."""
        firsts = np.flatnonzero(self.is_first)
        names = self.readings["equipment_id"].iloc[firsts].tolist()
        return dict(zip(names, map(slice, firsts, [*firsts[1:], len(self)]), strict=True))

    def era_days(self, *events: str) -> np.ndarray:
        """The day of the bushing's last event of these kinds up to each row; minus infinity if there is none."""
        return runs.last_event_days(self.readings, self.events, *events)

    def starts_of(self, era_days: np.ndarray) -> np.ndarray:
        """Where a history begins: at a bushing's first reading, and where `era_days` change."""
        return self.is_first | (era_days != np.roll(era_days, 1))

    def values(self, name: str) -> np.ndarray:
        """A column as read. A bound such as `<5` proves no more than zero, and so can break no limit."""
        if name not in self.readings:
            return np.full(len(self), np.nan)
        values = self.readings[name].to_numpy(float, na_value=np.nan)
        return np.where(self.flag(f"{name}_is_bound"), 0, values) if f"{name}_is_bound" in self.readings else values

    def corrected(self, name: str) -> np.ndarray:
        """A power factor as corrected to 20 °C where the file gives that, and else as measured."""
        column = name.replace("tan_delta", "corrected_tan_delta")
        return or_else(self.values(column), self.values(name)) if column in self.readings else self.values(name)

    def flag(self, name: str) -> np.ndarray:
        """A column of true and false; false where it is absent."""
        if name not in self.readings:
            return np.zeros(len(self), bool)
        return self.readings[name].to_numpy(bool, na_value=False)

    def registered(self, name: str) -> pd.Series:
        """A column of `equipment.csv`, with an entry for each bushing of these readings."""
        return self.equipment.get(name, pd.Series(dtype=float)).reindex(list(self.units))

    def for_each_row(self, of_units: np.ndarray) -> np.ndarray:
        """Each bushing's value at each of its rows."""
        return np.repeat(of_units, np.diff(np.flatnonzero(self.is_first), append=len(self)))

    def nameplate(self, name: str) -> np.ndarray:
        """The nameplate's value at each row, from the row itself or else from `equipment.csv`; missing if none."""
        rated = pd.to_numeric(self.registered(name), errors="coerce")
        registered = self.for_each_row(rated.where(rated > 0).to_numpy(float))
        column = re.sub(r"^(c2_)?", r"\g<0>nameplate_", name)
        return (
            np.where(self.values(column) > 0, self.values(column), registered)
            if column in self.readings
            else registered
        )

    def like_sisters(self, tan_delta: np.ndarray, rated: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        """The tan delta that each bushing would have if it were like the highest other phase of its winding.

        Temperature and the grid move all phases alike. Where both have a nameplate value, two phases are compared by
        their ratios to it.

        Args:
            tan_delta: The values that can be trusted.
            rated: The nameplate's at each row.
            seconds: The times by which to pair the rows.
        """
        expected = np.full(len(self), np.nan)
        for phases in self._sisters():
            for other in phases:
                known = np.flatnonzero(~np.isnan(tan_delta[other])) + other.start
                for own in (own for own in phases if own != other and len(known)):
                    last = known[np.maximum(np.searchsorted(seconds[known], seconds[own], "right") - 1, 0)]
                    age_s, scale = seconds[own] - seconds[last], or_else(rated[own] / rated[last], 1)
                    alike = np.where((age_s >= 0) & (age_s <= MEMORY_S), tan_delta[last] * scale, np.nan)
                    expected[own] = np.fmax(expected[own], alike)
        return np.maximum(expected, HEALTHY_TAN_DELTA_PCT)

    @cached_property
    def windings(self) -> pd.Series:
        """For each bushing that has sisters in name, its transformer and winding. A neutral bushing has none."""
        lasts = self.readings.filter(["transformer", "phase"]).iloc[np.flatnonzero(np.roll(self.is_first, -1))]
        lasts = lasts.reindex(columns=["transformer", "phase"]).set_axis(list(self.units))
        names = {}
        for unit, stated, read, phase in zip(self.units, self.registered("transformer"), *lasts.T.values, strict=True):
            winding = _WINDING.fullmatch(str(phase))
            if (pd.notna(stated) or pd.notna(read)) and not _NEUTRAL.fullmatch(str(phase)):
                names[unit] = f"{stated if pd.notna(stated) else read} {(winding[1] or winding[2]) if winding else ''}"
        return pd.Series(names, dtype="str")

    def _sisters(self) -> list[list[slice]]:
        groups = defaultdict(list)
        for unit, winding in self.windings.items():
            groups[winding].append(self.units[str(unit)])
        return [phases for phases in groups.values() if len(phases) > 1]


def or_else(values: np.ndarray, others: np.ndarray | float) -> np.ndarray:
    """The values, with the others where they are missing."""
    return np.where(np.isnan(values), others, values)
