"""The week's plan: whom to visit, what to sample, and what has changed."""

from typing import NamedTuple

import pandas as pd

from models.assessment.rules import Kind
from models.fleet.ranking import concern
from resources.report import formatting
from resources.report.fleet_tables import FleetTables

_WEEK = pd.Timedelta(days=7)
_NEWS = ["better", "new", "left", "lost", "rose", "worse"]


class Plan(NamedTuple):
    """Each table has a unit's `equipment_id`, `site`, `description`, `status` and `path`.

    Attributes:
        visits: The top of the list, site by site; the site of the first unit comes first.
        samples: The measurements that are due within a week, in order of rank, with `what` to order.
        changes: Those of the last week, worst first, with `what` changed.
        open_count: How many units have an open finding.
        old_count: How many stand apart because their findings are old.
    """

    visits: pd.DataFrame
    samples: pd.DataFrame
    changes: pd.DataFrame
    open_count: int
    old_count: int


def for_week(fleet: FleetTables, visits: int) -> Plan:
    """The plan for the seven days from the fleet's time, with this many visits at most."""
    is_open, is_old = (fleet.listed["section"] == section for section in ("open", "old"))
    top = fleet.listed[is_open].head(visits)
    top = top.assign(first=top.groupby("site")["rank"].transform("min")).sort_values(["first", "rank"])
    return Plan(top, _samples(fleet), _changes(fleet), int(is_open.sum()), int(is_old.sum()))


def _samples(fleet: FleetTables) -> pd.DataFrame:
    due = fleet.measurements.drop(columns="status")
    due = due[due["kind"].ne(Kind.MONITOR.value) & (due["due"] <= fleet.now + _WEEK)]
    never = fleet.listed.loc[fleet.listed["campaign"].isna(), ["family", "equipment_id"]]
    table = fleet.with_units(pd.concat([due, never]), "rank", "site", "description", "status", "path")
    table["what"] = [formatting.evidence(kind) if pd.notna(kind) else "First measurement" for kind in table["kind"]]
    return table.sort_values(["rank", "due"])


def _changes(fleet: FleetTables) -> pd.DataFrame:
    table = fleet.with_units(fleet.changes[fleet.changes["period"] == "week"], "rank", "site", "description", "path")
    table = table.assign(
        what=[formatting.change(row) for row in table.to_dict("records")],
        news=table["change"].map(_NEWS.index),
        level=concern(table["status"].fillna(table["previous_status"])),
    )
    return table.sort_values(["level", "news", "rank"], ascending=[False, False, True])
