"""The fleet page, its spreadsheet, and the pages that it links."""

from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from data_contracts.errors import InputError
from models.assessment.status import STATUS_NAMES
from resources.fs import atomic
from resources.home import Home
from resources.lake.store import PartMetadata
from resources.report.pages import Pages, equipment_path
from resources.report.views import equipment, methods, spreadsheet

_TRANSFORMER_FAMILIES = ("top_oil", "transformer")
_MAX_RELATED = 12


def write(home: Home, families: Sequence[str]) -> Path:
    """Write the report from `fleet/health`, as of the time of that table. Returns the fleet page's path."""
    pages = Pages(home.reports)
    with pages.lock():
        now = pd.Timestamp((home.lake.metadata("fleet/health") or PartMetadata()).as_of)
        fleet, campaigns = home.lake.read("fleet/health"), home.lake.read("fleet/campaigns").to_dict("records")
        try:
            register, events, problem = home.equipment(), home.events(), None
        except InputError as error:
            register, events, problem = pd.DataFrame(columns=["site"]), pd.DataFrame(), str(error)
        zones = {name: campaign.manifest.timezone for name, campaign in home.campaigns.open_all()[0].items()}
        fleet = fleet.assign(
            zone=[zones.get(name) or "UTC" for name in fleet["campaign"]],
            site=fleet["equipment_id"].map(register["site"]).astype("str").fillna(""),
            age_days=(now - fleet["last_seen"]) / pd.Timedelta(days=1),
            path=list(map(equipment_path, fleet["family"], fleet["equipment_id"])),
        )
        fleet["related"] = _related(fleet, register)
        for family, rows in fleet.groupby("family"):
            equipment.write(pages, home.lake, str(family), rows, register, events, now)
        methods.write(pages, home, families)

        with atomic.atomic_path(home.reports / "fleet.csv") as temporary:
            temporary.write_bytes(spreadsheet.as_csv(fleet))
        page = pages.write(
            "index.html",
            "fleet.html",
            now=now,
            is_simulated=methods.is_simulated(home, families),
            rows=fleet.to_dict("records"),
            counts={word: int(fleet["status"].eq(word).sum()) for word in reversed(STATUS_NAMES)},
            worse=fleet.loc[fleet["change"] == "worse", "status"].value_counts().to_dict(),
            campaigns=campaigns,
            register_problem=problem,
        )
        pages.keep_only("equipment", list(fleet["path"]))
    return page


def _related(fleet: pd.DataFrame, register: pd.DataFrame) -> list[list[dict[Hashable, Any]]]:
    """For each row, the worst others of its transformer, so that good oil does not hide a bad bushing."""
    hosts = fleet["equipment_id"].map(register.reindex(columns=["transformer"])["transformer"].dropna().astype("str"))
    hosts = hosts.astype("str").fillna(fleet["equipment_id"].where(fleet["family"].isin(_TRANSFORMER_FAMILIES)))
    rows = fleet[["family", "equipment_id", "status", "reason", "path"]].to_dict("records")
    members = hosts.groupby(hosts).indices
    return [
        [rows[other] for other in members.get(host, [])[:_MAX_RELATED] if other != at] for at, host in enumerate(hosts)
    ]
