"""The `run` and `demo` commands."""

from pathlib import Path

import pandas as pd

from assets.factory.discovery import FAMILIES
from assets.steps.campaigns import refused_campaigns
from data_contracts.errors import InputError
from data_contracts.families import schema_of
from models.profile import Profile
from pipelines import night
from pipelines.cli import summary
from pipelines.cli.messages import log, progress
from pipelines.instance import open_instance
from pipelines.job_runner import LAUNCHED_BY_TAG, JobRunner
from pipelines.night import Night, Scope
from resources.fs.names import shell_word
from resources.home import Home
from resources.run_settings import RunSettings, parse_time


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
    home, scope = Home(folder), Scope(_family_names(families), train, studies)
    if not (home.campaigns.root.is_dir() or studies or select):
        raise InputError(f"{folder} holds no campaigns. Make one with `gridhealth add`, or name a home with --home.")
    if as_of is not None:
        parse_time(as_of, "--as-of")
    run_settings = RunSettings(folder=str(folder), profile=profile, seed=seed, as_of=as_of)
    if not select:
        return _run_night(run_settings, scope, "gridhealth run")
    with open_instance(home) as instance:
        runner = JobRunner(run_settings, instance, {LAUNCHED_BY_TAG: "gridhealth run"})
        return _exit_status(night.materialize(runner, select))


def demo(folder: Path, families: list[str] | None, profile: Profile) -> int:
    """Write simulated campaigns that end now, then run everything on them."""
    from resources.campaigns import demo as simulated  # It brings SciPy, which a night may not need.

    now, scope = pd.Timestamp.now("UTC"), Scope(_family_names(families), studies=True, reports_early=True)
    log(f"Simulating a fleet in {folder}")
    simulated.write(Home(folder), {name: FAMILIES[name].simulate(now, 0, profile) for name in scope.families})
    status = _run_night(RunSettings(folder=str(folder), profile=profile), scope, "gridhealth demo")
    log(f"To see the assets and their lineage: gridhealth --home {shell_word(str(folder))} ui")
    return status


def _run_night(run_settings: RunSettings, scope: Scope, command: str) -> int:
    with open_instance(run_settings.home) as instance, progress() as announce:
        outcome = Night(JobRunner(run_settings, instance, {LAUNCHED_BY_TAG: command}, announce), scope, log).run()
    for note in run_settings.home.notes() if outcome.is_listed else ():
        log(note)
    others = FAMILIES.keys() - scope.families
    refused = [row for row in refused_campaigns(run_settings.home) if row["family"] not in others]
    status = _exit_status(
        [*(f"{row['campaign']} was refused.\n{row['message']}" for row in refused), *outcome.failures]
    )
    summary.show(run_settings.home, outcome)
    return status


def _exit_status(problems: list[str]) -> int:
    for problem in problems:
        log(problem)
    return int(bool(problems))


def _family_names(families: list[str] | None) -> list[str]:
    return list(dict.fromkeys(schema_of(name, "--family").family for name in families or FAMILIES))
