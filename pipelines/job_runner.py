"""Launches the registered jobs in this process, and says which of them have nothing to do."""

import uuid
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

import dagster as dg

from assets import sources
from assets.factory.asset_def import AssetDef
from assets.factory.versioning import digest
from assets.steps.campaigns import REFUSED
from assets.steps.computed import asset_keys
from data_contracts.errors import InputError
from pipelines import jobs
from pipelines.instance import PARTITION_TAG, database_errors_as_messages
from pipelines.jobs import Job
from resources.fs import process_id
from resources.run_settings import PROCESS_TAG, RunSettings

# The UI shows this tag under "Launched by".
LAUNCHED_BY_TAG = "user"
_SOURCES_TAG = "gridhealth/sources"
# The UI lists a job's runs by this tag, which it gives only to those that it has launched itself.
_LOCATION_TAG = {".dagster/repository": "__repository__@gridhealth"}
_MAX_RUNS_SEARCHED = 100


@dataclass(frozen=True)
class JobRunner:
    """Launches runs in one home.

    Attributes:
        tags: Of every run; they say what launched it.
        announce: Is given the title and the id of each run that is about to start.
    """

    run_settings: RunSettings
    instance: dg.DagsterInstance
    tags: Mapping[str, str] = field(default_factory=dict)
    announce: Callable[[str, str], None] = lambda title, run_id: None

    def launch(self, job: Job, keys: Collection[dg.AssetKey] | None = None, campaign: str | None = None) -> list[str]:
        """Run a job, or its steps that make these assets. Returns a message for each failure."""
        run_id = str(uuid.uuid4())
        config = {
            "resources": {"workspace": {"config": self.run_settings.run_config()}},
            "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
        }
        tags = {**self.tags, **_LOCATION_TAG, PROCESS_TAG: process_id.current()}
        tags |= {PARTITION_TAG: campaign} if campaign else {}
        tags |= {_SOURCES_TAG: self._sources_digest()} if job is jobs.OBSERVE else {}
        definition = jobs.asset_definitions().resolve_job_def(job.name)
        is_whole = keys is None or set(keys) == set(job.keys)
        self.announce(f"{job.name} for {campaign}" if campaign else job.name, run_id)
        with database_errors_as_messages():
            result = definition.execute_in_process(
                config,
                self.instance,
                raise_on_error=False,
                asset_selection=None if is_whole else list(keys or ()),
                run_id=run_id,
                tags=tags,
            )
        if any(map(_is_interrupt, result.all_events)):
            raise KeyboardInterrupt
        failed = result.get_step_failure_events() or [event for event in result.all_events if event.is_job_failure]
        return [_failure_message(event) for event in failed if not _is_refusal(event)]

    def observe_sources(self) -> list[str]:
        """Record the sources' versions if they have changed. Returns a message for each failure."""
        last = self._last_success(jobs.OBSERVE, jobs.OBSERVE.keys)
        return [] if last and last.tags.get(_SOURCES_TAG) == self._sources_digest() else self.launch(jobs.OBSERVE)

    def refresh(self, job: Job, may_train: bool = True) -> list[str]:
        """Launch a job if it is due. Returns a message for each failure."""
        return self.launch(job, asset_keys(_allowed(job, may_train))) if self.is_due(job, may_train) else []

    def is_due(self, job: Job, may_train: bool = True) -> bool:
        """Whether one of a job's tables is out of date, or Dagster's records may say so."""
        if not (asset_defs := _allowed(job, may_train)):
            return False
        if self._is_behind(job, asset_keys(asset_defs)):
            return True
        readings = self.run_settings.readings(asset_defs[0].family)
        return not all(asset_def.is_current(self.run_settings, readings) for asset_def in asset_defs)

    def _is_behind(self, job: Job, keys: Collection[dg.AssetKey]) -> bool:
        """Whether an upstream job or a click has run since this job did, which can mark its assets as unsynced."""
        if (last := self._last_success(job, keys)) is None:
            return True
        succeeded = dg.RunsFilter(statuses=[dg.DagsterRunStatus.SUCCESS])
        later = self.instance.get_run_records(succeeded, _MAX_RUNS_SEARCHED, ascending=True, cursor=last.run_id)
        runs, ours = [record.dagster_run for record in later], {each.name for each in jobs.ALL}
        return len(runs) == _MAX_RUNS_SEARCHED or any(
            run.job_name in job.after or (run.job_name not in ours and run.asset_selection) for run in runs
        )

    def _last_success(self, job: Job, keys: Collection[dg.AssetKey]) -> dg.DagsterRun | None:
        """The newest of the job's last few successful runs that made all of these assets."""
        succeeded = dg.RunsFilter(job_name=job.name, statuses=[dg.DagsterRunStatus.SUCCESS])
        runs = (record.dagster_run for record in self.instance.get_run_records(succeeded, limit=5))
        return next((run for run in runs if not run.asset_selection or run.asset_selection >= set(keys)), None)

    def _sources_digest(self) -> str:
        return digest(*sources.versions(self.run_settings.home).values())


def _allowed(job: Job, may_train: bool) -> list[AssetDef]:
    return [asset_def for asset_def in job.asset_defs if may_train or not asset_def.trains]


def _is_interrupt(event: dg.DagsterEvent) -> bool:
    error = event.step_failure_data.error if event.is_step_failure else None
    is_stopped = error is not None and error.cls_name in ("DagsterExecutionInterruptedError", "KeyboardInterrupt")
    return is_stopped or event.event_type is dg.DagsterEventType.RUN_CANCELED


def _is_refusal(event: dg.DagsterEvent) -> bool:
    """Whether a step failed for a refused campaign, which `fleet/campaigns` reports."""
    failure = event.step_failure_data.user_failure_data if event.is_step_failure else None
    return failure is not None and REFUSED in failure.metadata


def _failure_message(event: dg.DagsterEvent) -> str:
    """One line for bad input or a system error; for a bug of ours, its traceback too."""
    data = event.step_failure_data if event.is_step_failure else event.job_failure_data
    failed = event.step_key.replace("__", "/") if event.step_key else event.job_name
    if event.is_step_failure and (failure := event.step_failure_data.user_failure_data):
        return f"{failed} failed: {failure.description}"
    error = data.error and (data.error.cause or data.error)
    if error is None:
        return f"{failed} failed: {event.message}"
    if error.cls_name in ("OSError", "XGBoostError") and "libomp.dylib" in error.message:
        return f"{failed} failed: the tree models need OpenMP on macOS. Install it with `brew install libomp`."
    is_bug = event.is_step_failure and error.cls_name not in ("OSError", "PermissionError", InputError.__name__)
    return f"{failed} failed: {(error.to_string() if is_bug else error.message).strip()}"
