"""The fleet page: the list, and what the reader should know before trusting it."""

from pathlib import Path

from models.assessment.status import STATUS_NAMES
from models.fleet import ranking
from resources.home import Home
from resources.report.fleet_tables import FleetTables, by_unit, records
from resources.report.pages import Pages


def write(pages: Pages, home: Home, fleet: FleetTables, is_simulated: bool) -> Path:
    """Write `index.html`."""
    listed, changes = fleet.listed, fleet.changes
    changed = by_unit(changes[changes["change"] != "left"])
    findings = by_unit(fleet.findings[[*ranking.IDENTITY, "finding"]])
    rows = records(listed)
    for row in rows:
        key = row["family"], row["equipment_id"]
        row["changes"], row["findings"] = changed.get(key, []), [each["finding"] for each in findings.get(key, [])]

    this_week = changes[changes["period"] == "week"]
    left = changes[changes["period"].eq("month") & changes["detail"].eq("withdrawn")]
    return pages.write(
        "index.html",
        "fleet.html",
        now=fleet.now,
        is_simulated=is_simulated,
        rows=rows,
        counts={word: int(listed["status"].eq(word).sum()) for word in reversed(STATUS_NAMES)},
        worse=this_week.loc[this_week["change"].isin(["worse", "rose"]), "status"].value_counts().to_dict(),
        withdrawn=left.sort_values("previous_status", key=ranking.concern, ascending=False).to_dict("records"),
        retired=fleet.units[fleet.units["section"] == "retired"].sort_values("retired_on")[::-1].to_dict("records"),
        campaigns=home.lake.read("fleet/campaigns").to_dict("records"),
        register_problem=fleet.problem,
        notes=[] if fleet.problem else home.notes(),
        ranking=ranking,
    )
