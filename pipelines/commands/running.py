"""`run` and `demo`."""

from pathlib import Path

import pandas as pd

from assets.families import FAMILIES
from data_contracts.families import schema_of
from data_contracts.refusal import Refusal
from models.profile import Profile
from pipelines.commands import tell
from pipelines.instance import open_instance
from pipelines.night import Night
from resources import demo as simulated
from resources.home import Home
from resources.workspace import Workspace


def run(
    folder: Path,
    families: list[str] | None,
    studies: bool,
    train: bool,
    select: str | None,
    profile: Profile,
    as_of: str | None,
) -> int:
    """Do the night's work, or a selection of it; give the exit status."""
    home, chosen = Home(folder), _chosen(families)
    if not home.campaigns.root.is_dir():
        raise Refusal(f"{folder} holds no campaigns. Make one with `gridhealth add`, or name a home with --home.")
    if as_of is not None and pd.isna(pd.to_datetime(as_of, format="ISO8601", errors="coerce")):
        raise Refusal(f"--as-of {as_of!r} is no time. Write it as 2026-03-31 or 2026-03-31T18:00+01:00.")
    home.settings()
    workspace = Workspace(folder=str(folder), profile=profile, as_of=as_of, reuse=select is None)
    with open_instance(home) as instance:
        night = Night(workspace, instance, tell)
        if select is None:
            night.run(chosen, train, studies)
        else:
            night.select(select)

    campaigns = home.lake.read("fleet/campaigns").to_dict("records") if select is None else []
    refused = [row for row in campaigns if row["state"] == "refused" and row["family"] not in FAMILIES.keys() - chosen]
    for problem in [
        *(f"{row['campaign']} was refused.\n{row['message']}" for row in refused),
        *night.failures,
    ]:
        tell(problem)
    if select is None:
        print(home.reports / "index.html")
    return int(bool(refused or night.failures))


def demo(folder: Path, families: list[str] | None, profile: Profile) -> int:
    """Write simulated campaigns that end now, then run everything on them."""
    now = pd.Timestamp.now("UTC")
    tell(f"Simulating a fleet in {folder}")
    simulated.write(Home(folder), {name: FAMILIES[name].simulate(now, 0, profile) for name in _chosen(families)})
    return run(folder, families, studies=True, train=True, select=None, profile=profile, as_of=None)


def _chosen(families: list[str] | None) -> list[str]:
    return [schema_of(name, "--family").family for name in families or FAMILIES]
