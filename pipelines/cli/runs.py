"""The `run` and `demo` commands."""

import shlex
from pathlib import Path

import pandas as pd

from assets.factory.discovery import FAMILIES
from data_contracts.errors import InputError
from data_contracts.families import schema_of
from models.profile import Profile
from pipelines import partitions
from pipelines.cli import summary
from pipelines.cli.messages import log
from pipelines.instance import open_instance
from pipelines.night import NightlyRun, Plan
from resources.home import Home
from resources.run_settings import RunSettings


def run(
    folder: Path,
    families: list[str] | None,
    studies: bool,
    train: bool,
    select: list[str] | None,
    profile: Profile,
    seed: int,
    as_of: str | None,
) -> int:
    """Run the nightly work, or only the selected assets. Returns the exit status."""
    home, plan = Home(folder), Plan(_family_names(families), train, studies)
    if not (home.campaigns.root.is_dir() or studies or select):
        raise InputError(f"{folder} holds no campaigns. Make one with `gridhealth add`, or name a home with --home.")
    if as_of is not None and pd.isna(pd.to_datetime(as_of, format="ISO8601", errors="coerce")):
        raise InputError(f"--as-of {as_of!r} is no time. Write it as 2026-03-31 or 2026-03-31T18:00+01:00.")
    run_settings = RunSettings(folder=str(folder), profile=profile, seed=seed, as_of=as_of)
    if not select:
        return _run_nightly(run_settings, plan)
    with open_instance(home) as instance:
        return _exit_status(NightlyRun(run_settings, instance, log).select(select))


def demo(folder: Path, families: list[str] | None, profile: Profile) -> int:
    """Write simulated campaigns that end now, then run everything on them."""
    from resources.campaigns import demo as simulated  # It brings SciPy, which a night may not need.

    now, plan = pd.Timestamp.now("UTC"), Plan(_family_names(families), studies=True, reports_early=True)
    log(f"Simulating a fleet in {folder}")
    simulated.write(Home(folder), {name: FAMILIES[name].simulate(now, 0, profile) for name in plan.families})
    status = _run_nightly(RunSettings(folder=str(folder), profile=profile), plan)
    log(f"To see the assets and their lineage: gridhealth --home {shlex.quote(str(folder))} ui")
    return status


def _run_nightly(run_settings: RunSettings, plan: Plan) -> int:
    with open_instance(run_settings.home) as instance:
        failures = NightlyRun(run_settings, instance, log).run(plan)
    others = FAMILIES.keys() - plan.families
    refused = [row for row in partitions.refused_campaigns(run_settings.home) if row["family"] not in others]
    status = _exit_status([*(f"{row['campaign']} was refused.\n{row['message']}" for row in refused), *failures])
    summary.show(run_settings.home)
    return status


def _exit_status(problems: list[str]) -> int:
    for problem in problems:
        log(problem)
    return int(bool(problems))


def _family_names(families: list[str] | None) -> list[str]:
    return list(dict.fromkeys(schema_of(name, "--family").family for name in families or FAMILIES))
