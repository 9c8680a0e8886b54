"""A page for each piece of equipment: its verdict, its family's charts, and the source of the verdict."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pandas as pd

from models.assessment.status import STATUS_NAMES
from resources.lake.readings import ReadingsView
from resources.lake.store import Lake, PartMetadata
from resources.report import family_charts, formatting
from resources.report.family_charts import Section
from resources.report.pages import Pages, render
from resources.report.queries import EquipmentView, FamilyTables
from resources.report.svg.axes import Axis
from resources.report.svg.charts import Mark, Trace

_LANES = Axis(-0.5, len(STATUS_NAMES) - 0.5, list(enumerate(STATUS_NAMES)))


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
    charts, readings = family_charts.for_family(family), ReadingsView(lake, family, now)
    past = events[events["time"] <= now] if len(events) else events

    def write_all() -> None:
        tables_in_service = FamilyTables(lake, family, readings.in_service, now)
        limits = json.loads((lake.metadata(f"{family}/verdicts") or PartMetadata()).limits or "{}")
        listed_limits = render("limits.html", limits=limits)
        verdicts = {row["equipment_id"]: row for row in lake.read(f"{family}/verdicts").to_dict("records")}
        nameplates, marks = register.to_dict("index"), defaultdict(list)
        for event in past.itertuples():
            marks[event.equipment_id].append(Mark(event.event.replace("_", " "), event.time.timestamp()))
        for row in fleet.to_dict("records"):
            name = row["equipment_id"]
            verdict, nameplate = _without_missing(verdicts.get(name, {})), _without_missing(nameplates.get(name, {}))
            unit = EquipmentView(name, tables_in_service, verdict, limits, nameplate, marks[name], row["zone"])
            try:
                sections, failure = [*charts.sections(unit), _status_section(unit)], None
            except Exception as error:  # Whatever spoils a picture must not leave yesterday's verdict on the page.
                sections, failure = [], f"{type(error).__name__}: {error}"
            pages.write(
                row["path"],
                "equipment.html",
                row=row,
                unit=unit,
                failure=failure,
                rule=charts.RULE,
                limits=listed_limits,
                sections=[section for section in sections if any(section.parts)],
                is_simulated=row["data_origin"] == "simulated",
            )

    tables = [
        lake.metadata_by_part(f"{family}/{table}") for table in ("readings", "assessments", "verdicts", *charts.TABLES)
    ]
    frames = [fleet.drop(columns=["rank", "age_days"]).sort_values("equipment_id").set_index("path"), register, past]
    pages.refresh(f"{family} equipment", list(fleet["path"]), (tables, [f.to_csv() for f in frames]), write_all)


def _without_missing(row: Mapping[Any, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if not formatting.is_missing(value)}


def _status_section(unit: EquipmentView) -> Section:
    _, time, concern, *_ = unit.trends("assessments", ["status"])["status"]
    lanes = [
        Trace("", time[concern == at], concern[concern == at], word, "blocks") for at, word in enumerate(STATUS_NAMES)
    ]
    if len(time) < 2 or time[0] == time[-1]:
        return Section("", [])
    chart = unit.plot("Status of each reading", lanes, y=_LANES, height=100, is_wide=True)
    return Section("Record", [chart], "Every reading, judged by the present limits and model.")
