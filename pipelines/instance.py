"""The Dagster instance, which keeps its runs in the home or in the cluster's PostgreSQL."""

import importlib.util
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import dagster as dg
import yaml
from sqlalchemy.exc import DBAPIError

from data_contracts.errors import InputError
from pipelines.alerts import Notifier
from resources.fs import atomic, process_id
from resources.home import Home
from resources.run_settings import PROCESS_TAG
from resources.settings import SETTINGS, Settings

NIGHT_TAG = "gridhealth/night"
PARTITION_TAG = "dagster/partition"
_CLOCK_SLACK_S = 600
_END_OF_TIME = 2.0**37
CONFIG: dict[str, Any] = {
    "telemetry": {"enabled": False},
    "nux": {"enabled": False},
    # Capturing a step's output would take the terminal from its progress bars. Dagster offers this path alone.
    "compute_logs": {"module": "dagster._core.storage.noop_compute_log_manager", "class": "NoOpComputeLogManager"},
    "python_logs": {"python_log_level": "INFO"},
    "run_launcher": {"module": "pipelines.run_launcher", "class": "InterruptingRunLauncher"},
    "run_queue": {"dequeue_interval_seconds": 1},
    "run_monitoring": {"enabled": True},
    "retention": {"sensor": {"purge_after_days": {"skipped": 1}}},
    "concurrency": {
        "runs": {"tag_concurrency_limits": [{"key": NIGHT_TAG, "limit": 1}, {"key": "dagster/backfill", "limit": 2}]},
    },
}


@contextmanager
def open_instance(home: Home) -> Iterator[dg.DagsterInstance]:
    """The home's instance, which the commands and the UI share."""
    with database_errors_as_messages(), _open(home) as instance:
        yield instance


@contextmanager
def database_errors_as_messages() -> Iterator[None]:
    """Turn a failure of Dagster's database, the first sign of a full disk, into a one-line error."""
    try:
        yield
    except (sqlite3.Error, DBAPIError) as error:
        raise InputError(
            f"Dagster cannot write its records ({_cause(error)}). Check that their disk has room."
        ) from error


def fail_orphaned_runs(instance: dg.DagsterInstance, home: Home) -> None:
    """Mark as failed the runs whose processes were killed, which Dagster cannot see."""
    status = dg.DagsterRunStatus
    unfinished = dg.RunsFilter(statuses=[status.NOT_STARTED, status.STARTED, status.CANCELING])
    for record in instance.get_run_records(unfinished):
        run, since = record.dagster_run, record.update_timestamp.timestamp()
        if PROCESS_TAG in run.tags and process_id.is_dead(run.tags[PROCESS_TAG], since):
            instance.report_run_failed(run, "The process of this run was killed.")
            Notifier(home).report_failure("A run failed: its process was killed. The next run takes up its work.")


def forget_future_ticks(instance: dg.DagsterInstance) -> None:
    """Reset a schedule or sensor that ticked while the clock was ahead. Dagster would wait for that time to return."""
    for state in instance.all_instigator_state():
        ids = state.instigator_origin_id, state.selector_id
        looked_at = getattr(state.instigator_data, "last_iteration_timestamp", None) or 0
        if looked_at > time.time() + _CLOCK_SLACK_S or instance.get_ticks(*ids, after=time.time() + _CLOCK_SLACK_S):
            instance.purge_ticks(*ids, before=_END_OF_TIME)
            instance.delete_instigator_state(*ids)


def _open(home: Home) -> dg.DagsterInstance:
    settings = home.settings()
    config = yaml.safe_dump(CONFIG | _storage_config(settings))
    with home.lock("dagster"):
        if not home.dagster.exists():
            # Built under a temporary name: a kill in the middle of creating SQLite's tables would leave them unusable.
            with atomic.atomic_path(home.dagster) as temporary:
                atomic.write_text(temporary / "dagster.yaml", yaml.safe_dump(CONFIG))
                dg.DagsterInstance.from_config(str(temporary)).dispose()
        atomic.write_text(home.dagster / "dagster.yaml", config)
        try:
            instance = dg.DagsterInstance.from_config(str(home.dagster))
            instance.get_runs_count()
        except Exception as error:  # Each database's driver has errors of its own.
            location = f"the PostgreSQL named in {SETTINGS}" if _storage_config(settings) else home.dagster
            raise InputError(f"Dagster cannot open its records in {location}: {_cause(error)}") from error
    return instance


def _cause(error: Exception) -> str:
    return str(error.__cause__ or error).strip().partition("\n")[0]


def _storage_config(settings: Settings) -> dict[str, Any]:
    if settings.cluster is None or settings.cluster.postgres is None:
        return {}
    if not importlib.util.find_spec("dagster_postgres"):
        raise InputError(f'`cluster.postgres` in {SETTINGS} needs an extra: pip install "gridhealth[cluster]"')
    # SQLAlchemy would choose a driver other than the one that Dagster installs.
    url = f"postgresql+psycopg2://{settings.cluster.postgres.partition('://')[2]}"
    return {"storage": {"postgres": {"postgres_url": url}}}
