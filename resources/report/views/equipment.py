"""A page for each piece of equipment: its findings, its family's charts, its notes, and the source of the verdict."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from data_contracts.families import schema_of
from models.assessment.status import STATUS_NAMES
from resources.fs.names import shell_word
from resources.lake.readings import ReadingsView
from resources.lake.store import Lake, PartMetadata
from resources.report import family_charts, formatting
from resources.report.family_charts import Section
from resources.report.fleet_tables import FleetTables, by_unit, records
from resources.report.pages import Pages
from resources.report.queries import EquipmentView, FamilyTables
from resources.report.svg.axes import Axis
from resources.report.svg.charts import Mark, Trace
from resources.report.svg.gauge import gauge
from resources.report.views import findings

_LANES = Axis(-0.5, len(STATUS_NAMES) - 0.5, list(enumerate(STATUS_NAMES)))
_NOT_NAMEPLATE = ["site", "family", "state_since", "was_measured"]
_EVIDENCE = ["equipment_id", "finding", "kind", "time", "status", "value", "limit", "unit", "is_floor", "priority"]


def write(pages: Pages, lake: Lake, fleet: FleetTables, family: str) -> None:
    """Write those of a family's pages whose content has changed. They show no age and no rank, so they last."""
    charts, contents = family_charts.for_family(family), _contents(fleet, family)

    def write_pages(paths: Sequence[str]) -> None:
        ids = [contents[path]["row"]["equipment_id"] for path in paths]
        tables = FamilyTables(lake, family, ReadingsView(lake, family, fleet.now).in_service, fleet.now, ids)
        limits = json.loads((lake.metadata(f"{family}/verdicts") or PartMetadata()).limits or "{}")
        verdicts = {row["equipment_id"]: row for row in records(_rows_of(lake, f"{family}/verdicts", ids))}
        evidence = _rows_of(lake, f"{family}/current_evidence", ids).reindex(columns=_EVIDENCE)
        measured = by_unit(evidence.sort_values("time", kind="stable").assign(family=family))
        for path, name in zip(paths, ids, strict=True):
            content = contents[path]
            marks = [Mark(event["event"].replace("_", " "), event["time"].timestamp()) for event in content["events"]]
            verdict = _without_missing(verdicts.get(name, {}))
            unit = EquipmentView(name, tables, verdict, limits, marks, content["row"]["zone"])
            _write_page(pages, path, unit, content, measured.get((family, name), []), charts)

    names = ("readings", "assessments", "verdicts", "current_evidence", *charts.TABLES)
    shared = [lake.metadata_by_part(f"{family}/{table}") for table in names]
    pages.refresh_each(f"{family} equipment", contents, shared, write_pages)


def _write_page(
    pages: Pages, path: str, unit: EquipmentView, content: Mapping[str, Any], evidence: Sequence[dict], charts: Any
) -> None:
    try:
        trends = findings.trends(unit, content["findings"], evidence)
        sections, failure = [*charts.sections(unit), _status_section(unit)], None
    except Exception as error:  # Whatever spoils a picture must not leave yesterday's verdict on the page.
        trends, sections, failure = [], [], f"{type(error).__name__}: {error}"
    pages.write(
        path,
        "equipment.html",
        **content,
        gauge=gauge,
        trends=list(filter(None, trends)),
        sections=[section for section in sections if any(section.parts)],
        failure=failure,
        rule=charts.RULE,
        limits=findings.limits_table(unit, evidence),
        is_simulated=content["row"]["data_origin"] == "simulated",
    )


def _contents(fleet: FleetTables, family: str) -> dict[str, dict[str, Any]]:
    """What each of a family's pages shows of the fleet's tables, by the page's path."""
    units = fleet.units[fleet.units["family"] == family].drop(columns=["rank", "age_days"])
    events = fleet.events.assign(family=fleet.events["family"].fillna(family)).drop(
        columns="source_row", errors="ignore"
    )
    tables = {"findings": fleet.findings, "measurements": fleet.measurements, "events": events}
    rows_by_table = {name: by_unit(table[table["family"] == family]) for name, table in tables.items()}
    register = fleet.register[fleet.register.index.isin(units["equipment_id"])]
    nameplates = register.drop(columns=_NOT_NAMEPLATE).to_dict("index")
    until = (fleet.now + pd.offsets.QuarterEnd(2)).date()
    return {
        row["path"]: {
            "row": row,
            "nameplate": _without_missing(nameplates.get(row["equipment_id"], {})),
            "commands": _commands(row, until.isoformat()),
            **{name: rows.get((family, row["equipment_id"]), []) for name, rows in rows_by_table.items()},
        }
        for row in records(units)
    }


def _commands(row: Mapping[Any, Any], until: str) -> dict[str, str]:
    """The `gridhealth note` lines that fit this unit, by what they are for."""
    name, family = shell_word(row["equipment_id"]), f" --family {row['family']}" * row["is_shared"]

    def line(event: str, options: str) -> str:
        if row["equipment_id"].startswith("-"):
            return f"gridhealth note{options}{family} -- {name} {event}"
        return f"gridhealth note {name} {event}{options}{family}"

    if row["section"] == "retired":
        return {"It is back in service": line("returned", "")}
    label = " --label LABEL" * bool(schema_of(row["family"], "").labels)
    lines = {
        "We know of it": line("acknowledged", f' --until {until} --text "WHY"'),
        "It was inspected": line("inspection", f'{label} --text "WHAT WAS FOUND"'),
        "It was repaired": line("repair", ' --text "WHAT WAS DONE"'),
        "It is out of service for good": line("retired", ""),
    }
    return dict(list(lines.items())[row["status"] == "normal" :])


def _rows_of(lake: Lake, key: str, ids: Sequence[str]) -> pd.DataFrame:
    table = lake.read(key)
    return table[table["equipment_id"].isin(ids)] if len(table) else table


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
    return Section("Record", [chart], "Every reading, judged by the present limits.")
