"""The summary that ends a run: the worst equipment, the refused campaigns and the report's path."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from models.assessment.status import STATUS_NAMES
from pipelines.cli.messages import log
from pipelines.night import Outcome
from resources.home import Home

_MAX_ROWS = 8
_STYLES = {"severe": "bold red", "abnormal": "red", "attention": "yellow", "unknown": "blue", "normal": "green"}


def show(home: Home, outcome: Outcome) -> None:
    """Print the state of the fleet to standard output. The last line is the report's path alone."""
    console = Console(highlight=False, markup=False, emoji=False)
    if not outcome.is_listed:
        console.print("The list could not be brought up to date. The report, if there is one, is from an earlier run.")
        return
    for family in sorted(outcome.unassessed):
        console.print(f"Not up to date: {family}, whose rows are from an earlier run.", style="bold", soft_wrap=True)
    for note in home.notes()[:_MAX_ROWS]:
        log(note)
    health, campaigns = home.lake.read("fleet/health"), home.lake.read("fleet/campaigns")
    if health.empty:
        console.print("No equipment is assessed yet.")
    else:
        counts = health["status"].value_counts()
        tally = [Text(f"{counts[word]:,} {word}", _STYLES[word]) for word in reversed(STATUS_NAMES) if word in counts]
        origin = " (simulated)" if health["data_origin"].eq("simulated").any() else ""
        pieces = "1 piece" if len(health) == 1 else f"{len(health):,} pieces"
        console.print(Text.assemble(f"{pieces} of equipment{origin}: ", Text(", ").join(tally)), soft_wrap=True)

        not_normal = health[health["status"] != "normal"]
        table = Table.grid(padding=(0, 2), pad_edge=True)
        for is_label in (True, True, True, False):
            table.add_column(no_wrap=is_label, max_width=24 if is_label else None)
        for row in not_normal.head(_MAX_ROWS).itertuples():
            change = f" (was {row.previous_status})" if row.change in ("worse", "better", "lost") else ""
            table.add_row(Text(row.status, _STYLES[row.status]), row.equipment_id, row.family, row.reason + change)
        console.print(table)
        if len(not_normal) > _MAX_ROWS:
            console.print(f"  and {len(not_normal) - _MAX_ROWS:,} more in the report")
    if refused := [row["campaign"] for row in campaigns.to_dict("records") if row["state"] != "accepted"]:
        console.print(f"Refused: {', '.join(refused)}", style="bold", soft_wrap=True)
    if (page := home.reports / "index.html").exists():
        console.print(str(page), soft_wrap=True)
