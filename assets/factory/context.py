"""Which of a family's unit-days an asset must read to compute others, and so which a change touches."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from resources.lake import unit_days


@dataclass(frozen=True)
class Context:
    """What an asset's function needs beside the days that it is asked for. It gets at least that, and often more.

    A day that holds an offline test is always given.

    Attributes:
        days_back, rows_back: The days before, and at least so many of the unit's readings before.
        rows_before: So many more readings before those days, however long the gap to them.
        before_events: The same look back also before each of the unit's events.
        days_ahead: The days after.
        baseline_days, baseline_rows: The unit's first days with readings, and at least so many readings; likewise
            after each of its events.
        sisters: All of that also of the other units on the same `transformer`.
        kin: A table upstream of the inputs, whose column `kin` takes the place of `transformer`.
    """

    days_back: int = 0
    rows_back: int = 0
    days_ahead: int = 0
    baseline_days: int = 0
    baseline_rows: int = 0
    sisters: bool = False
    kin: str = ""
    rows_before: int = 0
    before_events: bool = False


# A context, or a function that gives one for the family's limits.
ContextOf = Context | Callable[[Any], Context]


class Timeline:
    """The unit-days that an asset is computed for, each with its context.

    Args:
        readings: The unit-days of the readings, perhaps once for each campaign that holds them.
        upstream_ids: Those of the asset's other inputs, which may reach a day past the readings.
    """

    def __init__(
        self,
        context: Context,
        readings: pd.DataFrame,
        equipment: pd.DataFrame,
        events: pd.DataFrame,
        upstream_ids: np.ndarray,
    ) -> None:
        self._context, self._equipment, self._upstream_ids = context, equipment, upstream_ids
        self._readings = readings.sort_values(["id", "rows"]).drop_duplicates("id", keep="last", ignore_index=True)
        self._readings["is_sampled"] = self._readings["id"].isin(readings["id"][readings["is_sampled"]])
        self._ids, self._event_ids = self._readings["id"].to_numpy(), unit_days.ids_of(events)
        self._event_units = self._event_ids - unit_days.days_of(events["time"])
        self._rows_before = np.append(0, self._readings["rows"].cumsum())

    @cached_property
    def days(self) -> pd.DataFrame:
        """In order of `id`: the `equipment_id`, `day`, `kin` and `rows` of readings, and the look back's `first` id.

        Units of the same kin are sisters. Each has all the days that any of them has, and `team` numbers those days.
        """
        held = self._readings[["id", "equipment_id", "day"]]
        later = [held.assign(day=held["day"] + ahead) for ahead in range(1, self._context.days_ahead + 1)]
        later = later or [held[(held["id"] + 1).isin(self._upstream_ids)].assign(day=lambda days: days["day"] + 1)]
        dated = pd.concat([held, *(days[days["day"] < unit_days.UNDATED] for days in later)])
        kin = self._kin()
        teams = pd.DataFrame({"kin": dated["equipment_id"].map(kin), "day": dated["day"]}).drop_duplicates()
        days = teams.assign(team=np.arange(len(teams))).merge(kin.rename("kin").reset_index(), on="kin")
        days["id"] = unit_days.unit_ids(days["equipment_id"]) + days["day"].to_numpy()
        days = days.sort_values("id", ignore_index=True)
        ids = days["id"].to_numpy()
        reach = pd.Series(ids - self._look_back_start(ids, ids - days["day"].to_numpy()))
        return days.assign(rows=self.rows_of(ids), first=ids - reach.groupby(days["team"]).transform("max"))

    @cached_property
    def anchors(self) -> np.ndarray:
        """The rising ids of the days that are given however long ago they were: baselines, offline tests and events."""
        context, ids = self._context, self._ids
        found = ids[self._readings["is_sampled"]]
        if context.baseline_days or context.baseline_rows:
            units = np.unique(ids - self._readings["day"].to_numpy())
            start = ids.searchsorted(np.append(units + unit_days.FIRST_DAY, self._event_ids))
            unit_end = ids.searchsorted(np.append(units, self._event_units) + unit_days.UNDATED)
            # The first day may hold a single reading, so it counts for nothing.
            by_rows = self._rows_before.searchsorted(
                self._rows_before.take(start + 1, mode="clip") + context.baseline_rows
            )
            stop = np.minimum(np.maximum(start + 1 + context.baseline_days, by_rows), unit_end)
            found = np.append(found, ids[unit_days.positions(start, np.maximum(stop - start, 0))])
        if context.before_events:
            start = ids.searchsorted(self._look_back_start(self._event_ids, self._event_units))
            found = np.append(
                found, ids[unit_days.positions(start, ids.searchsorted(self._event_ids, "right") - start)]
            )
        # A table on a grid may put a day's last readings under the next midnight.
        return np.unique(np.append(found, found + 1) if len(self._upstream_ids) else found)

    def context_of(self, ids: np.ndarray) -> np.ndarray:
        """The rising ids of all that must be read to compute these of `days`."""
        days = self._with_sisters(ids)
        own, ahead = days["id"].to_numpy(), self._context.days_ahead
        start, stop = self._all_ids.searchsorted(days["first"]), self._all_ids.searchsorted(own + ahead, "right")
        start = np.maximum(start, np.append(0, stop[:-1]))
        newest = days.drop_duplicates("equipment_id", keep="last")
        first = self.anchors.searchsorted(newest["id"] - newest["day"] + unit_days.FIRST_DAY)
        anchors = self.anchors[unit_days.positions(first, self.anchors.searchsorted(newest["id"] + ahead) - first)]
        return np.union1d(self._all_ids[unit_days.positions(start, stop - start)], anchors)

    def units_of(self, ids: np.ndarray) -> list[str]:
        """The equipment of these of `days`."""
        return list(self.days["equipment_id"].iloc[self._all_ids.searchsorted(ids, "right") - 1].unique())

    def rows_of(self, ids: np.ndarray) -> np.ndarray:
        """The number of readings in each of these unit-days."""
        return self._rows_before[self._ids.searchsorted(ids, "right")] - self._rows_before[self._ids.searchsorted(ids)]

    def digests_in_context(self, held: pd.DataFrame) -> np.ndarray:
        """For each of `days`, the sum of the digests of those unit-days of a table that lie in its unit's context."""
        ids, ahead = self._all_ids, self._context.days_ahead
        anchored = self.digests_so_far(held[held["id"].isin(self.anchors)])
        return _sums(held, self.days["first"].to_numpy(), ids + ahead) + unit_days.mix(anchored)

    def digests_so_far(self, held: pd.DataFrame) -> np.ndarray:
        """For each of `days`, the sum of the digests of its unit's days in a table, up to that day's context."""
        start = self._all_ids - self.days["day"].to_numpy() + unit_days.FIRST_DAY
        return _sums(held, start, self._all_ids + self._context.days_ahead)

    def shared_by_sisters(self, digests: np.ndarray) -> np.ndarray:
        """For each of `days`, the sum of these digests over its team."""
        team = self.days["team"].to_numpy()
        totals = np.zeros(len(team), np.uint64)
        np.add.at(totals, team, digests)
        return totals[team]

    @cached_property
    def _all_ids(self) -> np.ndarray:
        return self.days["id"].to_numpy()

    def _with_sisters(self, ids: np.ndarray) -> pd.DataFrame:
        asked = self._all_ids.searchsorted(np.sort(ids))
        if self._context.sisters:
            team = self.days["team"].to_numpy()
            asked = np.flatnonzero(np.isin(team, team[asked], kind="table"))
        return self.days.iloc[asked]

    def _kin(self) -> pd.Series:
        """For each unit its transformer, if it has one and sisters count, else its own name."""
        named = self._readings.groupby("equipment_id")["transformer"].last()
        own = named.index.to_series()
        if not self._context.sisters:
            return own
        registered = self._equipment.reindex(index=named.index, columns=["transformer"])["transformer"].astype("str")
        return registered.fillna(named).fillna(own)

    def _look_back_start(self, ids: np.ndarray, units: np.ndarray) -> np.ndarray:
        start = np.minimum(ids - self._context.days_back, self._reach(ids, units, self._context.rows_back))
        return self._reach(start, units, self._context.rows_before)

    def _reach(self, ids: np.ndarray, units: np.ndarray, rows: int) -> np.ndarray:
        """The id of the latest day from which each unit has so many readings before each of these, or of its first."""
        if not rows or not len(self._ids):
            return ids
        own = self._ids.searchsorted(ids)
        enough = self._rows_before.searchsorted(self._rows_before[own] - rows, "right") - 1
        enough = np.maximum(enough, self._ids.searchsorted(units + unit_days.FIRST_DAY))
        return np.where(enough < own, self._ids.take(enough, mode="clip"), ids)


def _sums(held: pd.DataFrame, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """The sums of the digests of the unit-days whose ids lie from each `first` to its `last`."""
    order = np.argsort(held["id"].to_numpy())
    ids, totals = held["id"].to_numpy()[order], np.append(np.uint64(0), held["digest"].to_numpy()[order].cumsum())
    return totals[ids.searchsorted(last, "right")] - totals[ids.searchsorted(first)]
