"""The nightly schedule, and the sensor that watches the campaign folders."""

import json
from pathlib import Path

import dagster as dg

from assets import ingestion
from assets.factory.discovery import FAMILIES
from assets.factory.versioning import digest
from data_contracts.errors import InputError
from pipelines import instance, partitions
from pipelines.night import NightlyRun, Plan
from resources.home import Home
from resources.run_settings import RunSettings
from resources.settings import Schedule

_SENSOR_INTERVAL_S = 10


class Scope(dg.Config):
    """How much a nightly run does; see `Plan`."""

    train: bool = True
    studies: bool = False
    unsettled: list[str] = []  # noqa: RUF012


@dg.op
def night(context: dg.OpExecutionContext, config: Scope, workspace: RunSettings) -> None:
    """Launches a run for each thing that is out of date. One job cannot span five families' partitions."""
    try:
        failures = NightlyRun(workspace, context.instance, context.log.info).run(Plan(**config.model_dump()))
    except InputError as error:
        failures = [str(error)]
    for row in partitions.refused_campaigns(workspace.home):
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
    """The schedule in `settings.yaml`, or the default if that file is invalid, so that the UI still loads."""
    schedule = _schedule_or_default(RunSettings().home)

    @dg.schedule(
        cron_schedule=schedule.cron,
        execution_timezone=schedule.timezone,
        job=nightly,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def every_night(workspace: RunSettings) -> dg.RunRequest:
        """Retrains on whatever has changed."""
        tonight = _schedule_or_default(workspace.home)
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
def campaign_folders(context: dg.SensorEvaluationContext, workspace: RunSettings) -> dg.RunRequest | dg.SkipReason:
    """Starts a run when a campaign is added, changed or removed, once its files are the same on two ticks in a row."""
    home = workspace.home
    instance.fail_orphaned_runs(context.instance, home)
    family_of = {name: f for f, names in partitions.sync(home, context.instance).items() for name in names}
    if context.instance.get_runs(dg.RunsFilter(job_name=assess_changes.name, statuses=[dg.DagsterRunStatus.QUEUED])):
        return dg.SkipReason("A run is waiting already.")

    moving, changed = _scan_folders(context, home)
    # Sizes and times only say where to look; the content decides.
    due = [name for name in changed if name not in family_of or not ingestion.is_ingested(home, family_of[name], name)]
    if not due:
        return dg.SkipReason(f"Waiting for the files of {', '.join(moving)}." if moving else "Nothing has changed.")
    # No run key: a file that is changed and changed back must be read each time.
    return dg.RunRequest(run_config={"ops": {"night": {"config": {"train": False, "unsettled": moving}}}})


def _scan_folders(context: dg.SensorEvaluationContext, home: Home) -> tuple[list[str], set[str]]:
    """The campaigns that changed since the last tick, and those that changed before it and are not yet handled.

    The cursor holds each folder's digest as last seen, and as last handled. The second kind counts as handled now.
    """
    in_lake = {name: "" for family in FAMILIES for name in home.lake.parts(f"{family}/intake")}
    cursor: list[dict[str, str]] = json.loads(context.cursor) if context.cursor else [{}, in_lake]
    seen, handled = cursor
    present = {name: _folder_digest(home.campaigns.root / name) for name in home.campaigns.names()}
    moving = _differing(present, seen)
    changed = _differing(present, handled) - moving
    handled = {name: handled[name] for name in handled if name not in changed}
    context.update_cursor(json.dumps([present, handled | {name: present[name] for name in changed & present.keys()}]))
    return sorted(moving), changed


def _differing(one: dict[str, str], other: dict[str, str]) -> set[str]:
    return {name for name in {*one, *other} if one.get(name) != other.get(name)}


def _schedule_or_default(home: Home) -> Schedule:
    try:
        return home.settings().schedule
    except InputError:
        return Schedule()


def _folder_digest(folder: Path) -> str:
    try:
        states = {path: path.stat() for path in sorted(folder.rglob("*")) if path.is_file()}
    except FileNotFoundError as vanished:
        return str(vanished)
    return digest([(str(path), state.st_size, state.st_mtime_ns, state.st_ctime_ns) for path, state in states.items()])
