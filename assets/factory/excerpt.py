"""Tables that are computed from each unit's newest stretch: forecasts, and bounded samples to train on."""

from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from assets.factory.context import Context
from assets.factory.cuts import Cut, Cutter
from assets.factory.daily import concat
from assets.factory.inputs import Inputs
from models.parallel import parallel_map
from resources.lake import unit_days


def compute(
    inputs: Inputs,
    names: Collection[str],
    call: Callable[[Inputs], pd.DataFrame],
    context: Context,
    max_rows: int | None,
    min_days: int | None,
) -> pd.DataFrame:
    """What `call` makes of the context of each unit's newest day: a group of units at a time, or one bounded sample.

    `max_rows` counts readings or, where `call` takes none, the rows of its first daily input.
    """
    inputs.require(["readings", *names])
    readings = inputs.days("readings")
    counted = readings if "readings" in names else inputs.days(next(filter(inputs.is_daily, names)))
    if max_rows and min_days:
        counted = counted[counted["equipment_id"].isin(readings["equipment_id"])]
        context = replace(context, days_back=_days_that_fit(counted, max_rows, min_days, context.days_back))
    # A table on a grid may put a day's last readings under the next midnight.
    cutter = Cutter(inputs, names, replace(context, days_ahead=1))
    days = cutter.timeline.days
    newest = days[days["rows"] > 0].drop_duplicates("equipment_id", keep="last")
    if max_rows:
        return call(cutter.cut(_sample(cutter, newest, readings, counted, max_rows)).read(inputs))
    light = inputs.afresh()

    def of_own_units(cut: Cut) -> pd.DataFrame:
        rows = call(cut.read(light))
        return rows[rows["equipment_id"].isin(cut.units)]

    cuts = cutter.cuts(newest)
    rows = concat(parallel_map(of_own_units, cuts, "newest days", is_small=len(cuts) < 4))
    return rows.sort_values("equipment_id", kind="stable", ignore_index=True)


def _days_that_fit(days: pd.DataFrame, max_rows: int, min_days: int, max_days: int) -> int:
    """The longest look back within these bounds at which all units together have at most `max_rows` rows."""
    age = days.groupby("equipment_id")["day"].transform("max") - days["day"]
    totals = days["rows"].groupby(age).sum().cumsum()
    return int(np.clip(min(totals.index[totals > max_rows] - 1, default=max_days), min_days, max_days))


def _sample(
    cutter: Cutter, newest: pd.DataFrame, readings: pd.DataFrame, counted: pd.DataFrame, max_rows: int
) -> np.ndarray:
    """The newest unit-days of as many units as fit, taken from the campaigns in turn, and the same every night."""
    timeline = cutter.timeline
    needed = timeline.days[timeline.days["id"].isin(timeline.context_of(newest["id"].to_numpy()))]
    needed = needed.assign(rows=needed["id"].map(counted.groupby("id")["rows"].max()).fillna(0))
    kin = needed.groupby("kin").agg(rows=("rows", "sum"), unit=("equipment_id", "first"))
    campaign = readings.groupby("equipment_id")["precedence"].min()
    kin = kin.assign(campaign=kin["unit"].map(campaign), lot=unit_days.unit_ids(kin.index)).sort_values("lot")
    kin = kin.assign(turn=kin.groupby("campaign").cumcount()).sort_values(["turn", "lot"])
    is_taken = (kin["rows"].cumsum() <= max_rows) | (np.arange(len(kin)) == 0)
    return newest["id"][newest["kin"].isin(kin.index[is_taken])].to_numpy()
