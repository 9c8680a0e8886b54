"""A page for each piece of equipment: its verdict, its family's picture, and where the verdict comes from."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pandas as pd

from models.assessment.status import WORDS
from resources.lake.readings import Published
from resources.lake.store import Lake, Tag
from resources.report import family_charts, formatting
from resources.report.family_charts import Section
from resources.report.pages import Pages, render
from resources.report.queries import Evidence, Unit
from resources.report.svg.axes import Axis
from resources.report.svg.charts import Mark, Trace

_LANES = Axis(-0.5, len(WORDS) - 0.5, list(enumerate(WORDS)))


def write(
    pages: Pages,
    lake: Lake,
    family: str,
    fleet: pd.DataFrame,
    register: pd.DataFrame,
    events: pd.DataFrame,
    now: pd.Timestamp,
) -> None:
    """Write the pages of one family's rows of the fleet. They show no age, so they last until a table changes."""
    picture, published = family_charts.of(family), Published(lake, family, now)
    past = events[events["time"] <= now] if len(events) else events

    def write_all() -> None:
        evidence = Evidence(lake, family, published.in_service, now)
        limits = json.loads((lake.tag(f"{family}/verdicts") or Tag()).facts.get("limits") or "{}")
        listed_limits = render("limits.html", limits=limits)
        verdicts = {row["equipment_id"]: row for row in lake.read(f"{family}/verdicts").to_dict("records")}
        nameplates, marks = register.to_dict("index"), defaultdict(list)
        for event in past.itertuples():
            marks[event.equipment_id].append(Mark(event.event.replace("_", " "), event.time.timestamp()))
        for row in fleet.to_dict("records"):
            name = row["equipment_id"]
            verdict, nameplate = _known(verdicts.get(name, {})), _known(nameplates.get(name, {}))
            unit = Unit(name, evidence, verdict, limits, nameplate, marks[name], row["zone"])
            try:
                sections, failure = [*picture.sections(unit), _statuses(unit)], None
            except Exception as error:  # Whatever spoils a picture must not leave yesterday's verdict on the page.
                sections, failure = [], f"{type(error).__name__}: {error}"
            pages.write(
                row["path"],
                "equipment.html",
                row=row,
                unit=unit,
                failure=failure,
                rule=picture.RULE,
                limits=listed_limits,
                sections=[section for section in sections if any(section.parts)],
                is_simulated=row["data_origin"] == "simulated",
            )

    tables = [lake.tags(f"{family}/{table}") for table in ("readings", "assessments", "verdicts", *picture.TABLES)]
    frames = [fleet.drop(columns=["rank", "age_days"]).sort_values("equipment_id").set_index("path"), register, past]
    pages.refresh(f"{family} equipment", list(fleet["path"]), (tables, [f.to_csv() for f in frames]), write_all)


def _known(row: Mapping[Any, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if not formatting.is_missing(value)}


def _statuses(unit: Unit) -> Section:
    _, time, concern, *_ = unit.trends("assessments", ["status"])["status"]
    lanes = [Trace("", time[concern == at], concern[concern == at], word, "blocks") for at, word in enumerate(WORDS)]
    if len(time) < 2 or time[0] == time[-1]:
        return Section("", [])
    chart = unit.plot("Status of each reading", lanes, y=_LANES, height=100, is_wide=True)
    return Section("Record", [chart], "Every reading, judged by the present limits and model.")
