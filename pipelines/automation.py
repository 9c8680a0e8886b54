"""The night as a job that the UI can launch, and its schedule."""

import itertools

import dagster as dg

from assets.steps.campaigns import refused_campaigns
from data_contracts.errors import InputError
from pipelines import instance
from pipelines.job_runner import LAUNCHED_BY_TAG, JobRunner
from pipelines.night import Night, Scope
from resources.home import Home
from resources.run_settings import RunSettings
from resources.settings import Schedule

_INHERITED_TAGS = ("dagster/schedule_name", "dagster/sensor_name")


class NightConfig(dg.Config):
    """How much a night does; see `Scope`."""

    train: bool = True
    studies: bool = False
    pull: bool = True
    unsettled: list[str] = []  # noqa: RUF012


@dg.op
def night(context: dg.OpExecutionContext, config: NightConfig, workspace: RunSettings) -> None:
    """Launches each asset job that is due, and links to its run. One job cannot span five families' partitions."""
    context.log.info(f"Bringing {workspace.home.root} up to {workspace.now:%Y-%m-%d %H:%M} UTC.")
    numbers = itertools.count(1)

    def announce(title: str, run_id: str) -> None:
        link = {"run": dg.MetadataValue.dagster_run(run_id)}
        context.log_event(dg.ExpectationResult(True, "launched", f"Run {next(numbers)}: {title}", link))

    tags = {tag: context.run.tags[tag] for tag in _INHERITED_TAGS if tag in context.run.tags}
    runner = JobRunner(workspace, context.instance, tags or {LAUNCHED_BY_TAG: context.job_name}, announce)
    try:
        failures = Night(runner, Scope(**config.model_dump()), context.log.info).run().failures
    except InputError as error:
        failures = [str(error)]
    for note in [] if failures else workspace.home.notes():
        context.log.warning(note)
    for row in refused_campaigns(workspace.home):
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
    config={"ops": {"night": {"config": {"train": False, "pull": False}}}},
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
        description="Reads what has changed, retrains, assesses and reports. Its time is `schedule` in settings.yaml.",
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def every_night(workspace: RunSettings) -> dg.RunRequest:
        tonight = _schedule_or_default(workspace.home)
        return dg.RunRequest(
            run_config={
                "ops": {"night": {"config": {"studies": tonight.studies}}},
                "resources": {"workspace": {"config": workspace.run_config() | {"profile": tonight.profile.name}}},
            }
        )

    return every_night


def _schedule_or_default(home: Home) -> Schedule:
    try:
        return home.settings().schedule
    except InputError:
        return Schedule()
