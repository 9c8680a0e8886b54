"""`reports/index.html` and `reports/fleet.csv`."""

from pathlib import Path

import pandas as pd
from jinja2 import Environment, PackageLoader

from resources import atomic


def write(folder: Path, health: pd.DataFrame, campaigns: pd.DataFrame, now: pd.Timestamp) -> Path:
    """Write the fleet page and its spreadsheet; give the page's path."""
    templates = Environment(loader=PackageLoader("resources.report"), autoescape=True)
    page = templates.get_template("fleet.html").render(
        rows=health.to_dict("records"),
        refused=campaigns[campaigns["state"] == "refused"].to_dict("records"),
        is_simulated=health["data_origin"].eq("simulated").any(),
        now=now,
    )
    # A spreadsheet runs a cell that starts like a formula.
    atomic.write_text(folder / "fleet.csv", health.replace(r"^([=+\-@\t\r])", r"'\1", regex=True).to_csv(index=False))
    atomic.write_text(folder / "index.html", page)
    return folder / "index.html"
