"""What starts a night without a person: the schedule, and the sensor that watches the campaign folders."""

import json
from pathlib import Path

import dagster as dg

from assets.factory.discovery import FAMILIES
from assets.factory.versioning import digest
from data_contracts.errors import Refusal
from pipelines import instance, partitions
from pipelines.night import Night, Plan
from resources.home import Home
from resources.run_settings import Workspace
from resources.settings import Schedule

_SENSOR_INTERVAL_S = 10


class Scope(dg.Config):
    """How much a night does; see `Plan`."""

    train: bool = True
    studies: bool = False
    unsettled: list[str] = []  # noqa: RUF012


@dg.op
def night(context: dg.OpExecutionContext, config: Scope, workspace: Workspace) -> None:
    """Launches a run for each thing that is out of date. One job cannot span five families' partitions."""
    try:
        failures = Night(workspace, context.instance, context.log.info).run(Plan(**config.model_dump()))
    except Refusal as refusal:
        failures = [str(refusal)]
    for row in partitions.refusals(workspace.home):
        context.log.warning(f"{row['campaign']} was refused.\n{row['message']}")
    if failures:
        raise dg.Failure("\n".join(failures))


@dg.job(tags={instance.NIGHT_TAG: "nightly"}, executor_def=dg.in_process_executor)
def nightly() -> None:
    """Read what changed, retrain, assess and report, as `gridhealth run` does."""
    night()


@dg.job(
    tags={instance.NIGHT_TAG: "sensor"},
    executor_def=dg.in_process_executor,
    config={"ops": {"night": {"config": {"train": False}}}},
)
def assess_changes() -> None:
    """Read what changed, and assess it with the served models."""
    night()


def nightly_schedule() -> dg.ScheduleDefinition:
    """The schedule in `settings.yaml`. A slip there must not stop the UI from loading: the night will tell it."""
    schedule = _schedule(Workspace().home)

    @dg.schedule(
        cron_schedule=schedule.cron,
        execution_timezone=schedule.timezone,
        job=nightly,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def every_night(workspace: Workspace) -> dg.RunRequest:
        """Retrains on whatever has changed."""
        tonight = _schedule(workspace.home)
        return dg.RunRequest(
            run_config={
                "ops": {"night": {"config": {"studies": tonight.studies}}},
                "resources": {"workspace": {"config": workspace.run_config() | {"profile": tonight.profile.name}}},
            }
        )

    return every_night


@dg.sensor(
    job=assess_changes, minimum_interval_seconds=_SENSOR_INTERVAL_S, default_status=dg.DefaultSensorStatus.RUNNING
)
def campaign_folders(context: dg.SensorEvaluationContext, workspace: Workspace) -> dg.RunRequest | dg.SkipReason:
    """Has a new, changed or removed campaign assessed, once its files have stood still from one look to the next."""
    home = workspace.home
    instance.bury_dead_runs(context.instance, home)
    family_of = {name: f for f, names in partitions.register(home, context.instance).items() for name in names}
    if context.instance.get_runs(dg.RunsFilter(job_name=assess_changes.name, statuses=[dg.DagsterRunStatus.QUEUED])):
        return dg.SkipReason("A run is waiting already.")

    in_lake = {name: "" for family in FAMILIES for name in home.lake.parts(f"{family}/intake")}
    memory: list[dict[str, str]] = json.loads(context.cursor) if context.cursor else [{}, in_lake]
    seen, handled = memory
    listings = {name: _listing(home.campaigns.root / name) for name in home.campaigns.names()}
    moving = sorted(name for name in {*listings, *seen} if listings.get(name) != seen.get(name))
    touched = {name for name in {*listings, *handled} if listings.get(name) != handled.get(name)}.difference(moving)
    # Sizes and times only say where to look; the content decides.
    due = sorted(
        name for name in touched if name not in family_of or not partitions.is_read(home, family_of[name], name)
    )
    handled = {name: handled[name] for name in handled if name not in touched}
    context.update_cursor(
        json.dumps([listings, handled | {name: listings[name] for name in touched & listings.keys()}])
    )
    if not due:
        return dg.SkipReason(f"Waiting for the files of {', '.join(moving)}." if moving else "Nothing has changed.")
    # No run key: a file that is changed and changed back must be read each time.
    return dg.RunRequest(run_config={"ops": {"night": {"config": {"train": False, "unsettled": moving}}}})


def _schedule(home: Home) -> Schedule:
    try:
        return home.settings().schedule
    except Refusal:
        return Schedule()


def _listing(folder: Path) -> str:
    try:
        states = {path: path.stat() for path in sorted(folder.rglob("*")) if path.is_file()}
    except FileNotFoundError as vanished:
        return str(vanished)
    return digest([(str(path), state.st_size, state.st_mtime_ns, state.st_ctime_ns) for path, state in states.items()])
