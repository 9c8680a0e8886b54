"""Launches one Dagster run of a few assets, in this process or on the home's Dask cluster."""

import re
import uuid
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import dagster as dg

from data_contracts.errors import InputError
from pipelines import graph
from pipelines.instance import database_errors_as_messages
from resources.fs import process_id
from resources.run_settings import PROCESS_TAG, RunSettings


@dataclass(frozen=True)
class JobRunner:
    """Launches runs in one home. It can be pickled, and so sent to a worker process.

    Attributes:
        run_config: The fields of the `RunSettings`.
        instance: A reference to the Dagster instance.
    """

    run_config: dict[str, Any]
    instance: Any

    @classmethod
    def for_instance(cls, run_settings: RunSettings, instance: dg.DagsterInstance) -> "JobRunner":
        return cls(run_settings.model_dump() | {"folder": str(run_settings.home.root)}, instance.get_ref())

    @property
    def run_settings(self) -> RunSettings:
        return RunSettings(**self.run_config)

    def materialize(self, title: str, keys: Collection[dg.AssetKey], campaign: str | None = None) -> list[str]:
        """Run the steps that make these assets. Returns a message for each failure."""
        if not keys:
            return []
        run_settings, names = self.run_settings, tuple(key.to_user_string() for key in keys)
        title, cluster = re.sub(r"\W+", "_", title), run_settings.home.settings().cluster
        config: dict[str, Any] = {
            "resources": {"workspace": {"config": run_settings.run_config()}},
            "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
        }
        tags = {PROCESS_TAG: process_id.current()} | ({"dagster/partition": campaign} if campaign else {})
        result: dg.ExecuteInProcessResult | dg.JobExecutionResult
        with database_errors_as_messages(), dg.DagsterInstance.from_ref(self.instance) as instance:
            if cluster is None:
                result = job(title, names).execute_in_process(config, instance, raise_on_error=False, tags=tags)
            else:
                # Dask knows a task by the names of job and step, and would answer with another run's result.
                arguments: Any = (f"{title}_{uuid.uuid4().hex[:8]}", list(names), True)
                reconstructable = dg.build_reconstructable_job(
                    __name__, "job", arguments, None, str(Path(__file__).parents[1])
                )
                config["execution"] = {"config": {"address": cluster.dask}}
                result = dg.execute_job(reconstructable, instance, config, tags)
        if any(event.is_step_failure and _is_interrupt(event) for event in result.all_events):
            raise KeyboardInterrupt
        failures = [_failure_message(event) for event in result.get_step_failure_events()]
        return failures or [_failure_message(event) for event in result.all_events if event.is_job_failure]


def job(name: str, keys: Collection[str], on_dask: bool = False) -> dg.JobDefinition:
    """A job of only these assets. Cutting one out of the whole graph would cost more than most steps do."""
    executor, wanted = dg.in_process_executor, set(map(dg.AssetKey.from_user_string, keys))
    if on_dask:
        from pipelines.cluster import executor

    chosen = [asset for asset in graph.all_assets() if not wanted.isdisjoint(asset.keys)]
    resources = {"workspace": RunSettings()}
    jobs = [dg.define_asset_job(name, chosen, executor_def=executor)]
    return dg.Definitions(chosen, jobs=jobs, resources=resources).resolve_job_def(name)


def _is_interrupt(event: dg.DagsterEvent) -> bool:
    error = event.step_failure_data.error
    return error is not None and error.cls_name in ("DagsterExecutionInterruptedError", "KeyboardInterrupt")


def _failure_message(event: dg.DagsterEvent) -> str:
    """One line for bad input or a system error; for a bug of ours, its traceback too."""
    data = event.step_failure_data if event.is_step_failure else event.job_failure_data
    failed = event.step_key.replace("__", "/") if event.step_key else event.job_name
    if event.is_step_failure and (failure := event.step_failure_data.user_failure_data):
        return f"{failed} failed: {failure.description}"
    error = data.error and (data.error.cause or data.error)
    if error is None:
        return f"{failed} failed: {event.message}"
    is_bug = event.is_step_failure and error.cls_name not in ("OSError", "PermissionError", InputError.__name__)
    return f"{failed} failed: {(error.to_string() if is_bug else error.message).strip()}"
