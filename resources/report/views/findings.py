"""A unit's findings as pictures, and its measurements against their limits. No finding needs code of its own."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from models.assessment.evaluator import NOT_MEASURED
from models.assessment.rules import Kind
from resources.report import formatting
from resources.report.queries import EquipmentView
from resources.report.svg import axes, charts
from resources.report.svg.charts import Level, Trace
from resources.report.views import tables
from resources.report.views.tables import Table

Row = Mapping[str, Any]
_MONITOR_DAYS = 10


def trends(unit: EquipmentView, findings: Sequence[Row], evidence: Sequence[Row]) -> list[Markup]:
    """A chart for each quantity with a finding: its history, with each finding's value and limit."""
    by_quantity: dict[tuple[str, str], list[Row]] = {}
    for row in findings:
        if row["status"] != "unknown" and np.isfinite(row["value"]) and pd.notna(row["last_seen"]):
            name = row["quantity"] if pd.notna(row["quantity"]) else row["finding"]
            by_quantity.setdefault((name, row["kind"]), []).append(row)
    return [_trend(unit, name, rows, evidence) for (name, _), rows in by_quantity.items()]


def limits_table(unit: EquipmentView, evidence: Sequence[Row]) -> Table | None:
    """The newest value of everything that is judged, beside the limit that it has passed or else the first one."""
    own = unit.limits.get("units", {}).get(unit.id, {})
    newest = {(row["finding"], row["kind"]): row for row in evidence if row["finding"] != NOT_MEASURED}
    rows = [
        (
            formatting.heading(row["finding"]),
            f"{formatting.measure(row['value'])} {row['unit']}",
            f"{'at least ' * row['is_floor']}{formatting.measure(row['limit'])}",
            row["status"],
            formatting.day(row["time"], unit.zone),
            ", ".join(f"{status} {limit:g}" for status, limit in own.get(row["finding"], {}).items()),
            row["finding"],
        )
        for row in sorted(newest.values(), key=lambda row: row["priority"])
        if np.isfinite(row["limit"])
    ]
    return tables.from_rows(["Judged", "Newest", "Limit", "Status", "Measured", "This unit's own limits", "Name"], rows)


def _trend(unit: EquipmentView, name: str, findings: Sequence[Row], evidence: Sequence[Row]) -> Markup:
    history = _history(unit, findings[0], evidence)
    if len(history.x) < 2:
        return Markup()
    found = [
        Trace("", np.array([row["last_seen"].timestamp()]), np.array([row["value"]]), row["status"], "dots")
        for row in findings[::-1]
        if not row["has_ended"]
    ]
    levels = [_level(row, is_named=len(findings) > 1) for row in findings if np.isfinite(row["limit"])]
    shown = np.array([*(row["value"] for row in findings), *(level.y for level in levels)])
    times = np.concatenate([history.x, *(trace.x for trace in found)])
    title = formatting.heading(name) if name != findings[0]["finding"] else _title(findings[0])
    x, y = axes.times(times.min(), times.max(), unit.zone), charts.fit_y_axis([history.y, shown])
    return charts.plot(title, [history, *found], x=x, y=y, levels=levels, marks=unit.events)


def _history(unit: EquipmentView, finding: Row, evidence: Sequence[Row]) -> Trace:
    """The trend of the finding's quantity or, failing that, the samples that the evidence keeps."""
    is_monitor, quantity = finding["kind"] == Kind.MONITOR, finding["quantity"]
    for table in ("readings", "assessments") if pd.notna(quantity) else ():
        trend = unit.trends(table, [quantity], _MONITOR_DAYS * axes.DAY if is_monitor else np.inf)[quantity]
        if len(trend.x) > 1:
            return trend
    series = finding["finding"], finding["kind"]
    rows = [row for row in evidence if (row["finding"], row["kind"]) == series and not is_monitor]
    points = np.array([(row["time"].timestamp(), row["value"]) for row in rows if pd.notna(row["time"])]).reshape(-1, 2)
    times, values = points[np.isfinite(points[:, 1])].T
    return Trace("", times, values, style="dots")


def _level(finding: Row, is_named: bool) -> Level:
    """The finding's limit. Where several share a chart, the last word of its name tells them apart."""
    name = f" ({finding['finding'].rpartition('_')[2]})" * is_named
    return Level(f"limit {formatting.measure(finding['limit'])}{name}", finding["limit"], finding["status"])


def _title(finding: Row) -> str:
    return formatting.heading(finding["finding"]) + f" ({finding['unit']})" * bool(finding["unit"])
