"""An asset's inputs, cut to the context of some unit-days."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from assets.factory.context import Context, Timeline
from assets.factory.inputs import Inputs, is_model
from assets.factory.versioning import digest
from resources.lake import layout, unit_days


@dataclass(frozen=True)
class Cut:
    """What one call of a function reads. It holds no rows of a large table, so it is cheap to send to a worker.

    Attributes:
        ids, units: The unit-days that the call is for, and their equipment.
        days: The stored unit-days to read of each daily input.
        values: The other inputs, except models.
    """

    ids: np.ndarray
    units: list[str]
    days: Mapping[str, pd.DataFrame]
    values: Mapping[str, Any]

    def read(self, inputs: Inputs) -> Inputs:
        """The inputs, with those of this cut read."""
        tables = {name: inputs.read_days(name, days) for name, days in self.days.items()}
        return replace(inputs, given={**self.values, **tables})


class Cutter:
    """Cuts the inputs of these names, and tells what went into each unit-day."""

    def __init__(self, inputs: Inputs, names: Collection[str], context: Context) -> None:
        inputs.require(["readings", *names])
        self._inputs, self._context = inputs, context
        self._days = {name: inputs.days(name).sort_values("id") for name in names if inputs.is_daily(name)}
        self._values = inputs.gather([name for name in names if name not in self._days and not is_model(name)])
        registers = inputs.gather(["equipment", "events"])
        if context.kin:
            kin = inputs.gather([context.kin])[context.kin]
            registers["equipment"] = kin.groupby("equipment_id").agg(transformer=("kin", "first"))
        upstream = [days["id"][days["rows"] > 0] for name, days in self._days.items() if name != "readings"]
        self.timeline = Timeline(
            context,
            inputs.days("readings"),
            registers["equipment"],
            registers["events"],
            np.concatenate([np.arange(0), *upstream]),
        )

    def cut(self, ids: np.ndarray) -> Cut:
        """The inputs of one call, for these unit-days of the timeline."""
        needed = self.timeline.context_of(ids)
        units = self.timeline.units_of(needed)
        tables = {name: _with_ids(held, needed) for name, held in self._days.items()}
        values = {name: _of_units(value, units) for name, value in self._values.items()}
        return Cut(ids, self.timeline.units_of(ids), tables, values)

    def cuts(self, days: pd.DataFrame) -> list[Cut]:
        """The inputs of as many calls as it takes to compute these unit-days in bounded memory."""
        return [self.cut(lot["id"].to_numpy()) for lot in layout.packs(days, self._overheads)]

    def keys(self) -> np.ndarray:
        """For each unit-day of the timeline, a digest of the code and of all the inputs in its context."""
        timeline, common = self.timeline, [self._inputs.code_version, self._context]
        total = np.zeros(len(timeline.days), np.uint64)
        for name, held in self._days.items():
            total += unit_days.mix(timeline.digests_in_context(held), name)
        for name, value in self._values.items():
            if name == "limits":
                common.append(value.model_dump(exclude={"units"}))
                value = pd.DataFrame({"equipment_id": list(value.units), "own": list(map(repr, value.units.values()))})
            if (rows := _by_unit(value)) is None:
                common.append(value)
            else:
                total += unit_days.mix(timeline.digests_so_far(_digests(rows)), name)
        return unit_days.mix(timeline.shared_by_sisters(total), digest(*common))

    @cached_property
    def _overheads(self) -> pd.Series:
        """For each unit, about how many readings a call reads beside those that it is for."""
        context, days = self._context, self.timeline.days
        by_unit = days.groupby("equipment_id")["rows"]
        beside = by_unit.mean() * (context.days_back + context.days_ahead + context.baseline_days)
        # Half, so that a long look back does not cut the work into many calls that are all look back.
        return np.minimum(beside + context.rows_back + context.baseline_rows, by_unit.sum()) / 2


def _with_ids(held: pd.DataFrame, ids: np.ndarray) -> pd.DataFrame:
    start, stop = (held["id"].searchsorted(ids, side) for side in ("left", "right"))
    days = held.iloc[unit_days.positions(start, stop - start)].filter(["id", "rows", "part", "precedence"])
    return days.assign(part=days["part"].cat.remove_unused_categories())


def _by_unit(value: object) -> pd.DataFrame | None:
    """A table whose every row belongs to a unit, with the column `equipment_id`; None for any other value."""
    if not isinstance(value, pd.DataFrame):
        return None
    rows = value.reset_index() if value.index.name == "equipment_id" else value
    return rows if "equipment_id" in rows and rows["equipment_id"].notna().all() else None


def _of_units(value: Any, units: Collection[str]) -> Any:
    if (rows := _by_unit(value)) is None:
        return value
    chosen = value[rows["equipment_id"].isin(units).to_numpy()]
    return chosen if value.index.name else chosen.reset_index(drop=True)


def _digests(rows: pd.DataFrame) -> pd.DataFrame:
    """The `id` and `digest` of each row. One without a time counts from its unit's first day on."""
    days = unit_days.days_of(rows["time"]) if "time" in rows else np.full(len(rows), unit_days.UNDATED)
    ids = unit_days.unit_ids(rows["equipment_id"]) + np.where(days == unit_days.UNDATED, unit_days.FIRST_DAY, days)
    return pd.DataFrame({"id": ids, "digest": unit_days.row_digests(rows)})
