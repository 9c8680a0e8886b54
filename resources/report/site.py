"""Writes the report: the fleet page, the week's plan, their spreadsheets, and the pages that they link."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from resources.fs import atomic
from resources.home import Home
from resources.report.fleet_tables import FleetTables
from resources.report.pages import Pages
from resources.report.views import equipment, fleet_page, methods, plan, spreadsheet, workbook


def write(home: Home, families: Sequence[str]) -> Path:
    """Write the report from the tables under `fleet`, as of their time. Returns the fleet page's path."""
    pages = Pages(home.reports)
    with pages.lock():
        fleet, is_simulated = FleetTables.read(home), methods.is_simulated(home, families)
        # One family's queries and files leave the interpreter free to draw another's pages.
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(partial(equipment.write, pages, home.lake, fleet), fleet.units["family"].unique()))
        methods.write(pages, home, families)

        week = plan.for_week(fleet, home.settings().visits)
        pages.write("plan.html", "plan.html", plan=week, now=fleet.now, is_simulated=is_simulated)
        files = {
            "plan.xlsx": workbook.as_xlsx(week, fleet.now, is_simulated),
            "fleet.csv": spreadsheet.as_csv(fleet.listed),
        }
        page = fleet_page.write(pages, home, fleet, is_simulated)
        pages.keep_only("equipment", list(fleet.units["path"]))
        _write_spreadsheets(home.reports, files)
    return page


def _write_spreadsheets(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write each that can be. One that was left open in Excel cannot, and must hold up nothing else."""
    locked = []
    for name, content in files.items():
        try:
            with atomic.atomic_path(folder / name, durable=False) as temporary:
                temporary.write_bytes(content)
        except PermissionError as error:
            locked.append(str(error))
    if locked:
        raise PermissionError(f"{' '.join(locked)} The rest of the report is up to date.")
