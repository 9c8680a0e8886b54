"""Write simulated fleets into a home, as the ordinary files that a user would have."""

import shutil
from collections.abc import Mapping

import pandas as pd

from data_contracts.errors import InputError
from data_contracts.families import FAMILIES
from models.simulation import SimulatedFleet
from resources.fs import atomic
from resources.home import Home
from resources.lake import history
from resources.lake.readings import stored_campaigns


def write(home: Home, fleets: Mapping[str, SimulatedFleet]) -> None:
    """Replace the simulated campaigns of these families. A home with other data is refused."""
    valid, invalid = home.campaigns.open_all()
    measured = [name for name, campaign in valid.items() if campaign.manifest.origin == "measured"]
    own_registers = [] if valid else [path.name for path in home.root.glob("e*.csv")]
    if foreign := [*measured, *invalid, *own_registers, *_measured_results(home)]:
        raise InputError(
            f"{home.root} holds your own data ({foreign[0]}). Give the demo a home of its own with --home."
        )
    for family, fleet in fleets.items():
        for campaign in fleet.campaigns:
            shutil.rmtree(home.campaigns.root / campaign.name, ignore_errors=True)
            keys = {"family": family, "origin": "simulated", **campaign.manifest}
            with home.campaigns.create(campaign.name, keys) as folder:
                for name, content in campaign.files.items():
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_bytes(
                        content if isinstance(content, bytes) else content.to_csv(index=False).encode()
                    )
        _update_register(home, "equipment.csv", fleet.equipment)
        _update_register(home, "events.csv", fleet.events)


def _measured_results(home: Home) -> list[str]:
    """The names of measured campaigns whose tables or history remain, though their folders may be gone."""
    left = [
        name
        for family in FAMILIES
        for name, metadata in stored_campaigns(home.lake, family).items()
        if metadata.origin == "measured"
    ]
    origins = home.lake.read(history.KEY, columns=["data_origin"])
    return left + ["past verdicts"] * bool(origins.eq("measured").any(axis=None))


def _update_register(home: Home, name: str, rows: pd.DataFrame) -> None:
    if rows.empty:
        return
    if (home.root / name).exists():
        earlier = pd.read_csv(home.root / name, dtype="str")
        rows = pd.concat([earlier[~earlier["equipment_id"].isin(rows["equipment_id"])], rows])
    atomic.write_text(home.root / name, rows.to_csv(index=False))
