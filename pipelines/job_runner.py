"""One Dagster run of a few assets, in this process or on the home's Dask cluster."""

import re
import uuid
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import dagster as dg

from pipelines import graph
from pipelines.instance import plain_database_errors
from resources.fs import process_id
from resources.run_settings import OWNER_TAG, Workspace


@dataclass(frozen=True)
class Launcher:
    """What a run needs, in a form that can be sent to another process.

    Attributes:
        choices: The configuration of the `Workspace`.
        instance: Where Dagster keeps its records.
    """

    choices: dict[str, Any]
    instance: Any

    @classmethod
    def of(cls, workspace: Workspace, instance: dg.DagsterInstance) -> "Launcher":
        return cls(workspace.model_dump() | {"folder": str(workspace.home.root)}, instance.get_ref())

    @property
    def workspace(self) -> Workspace:
        return Workspace(**self.choices)

    def materialize(self, title: str, keys: Collection[dg.AssetKey], campaign: str | None = None) -> list[str]:
        """Run the steps that make these assets; give a message for each failure."""
        if not keys:
            return []
        workspace, names = self.workspace, tuple(key.to_user_string() for key in keys)
        title, cluster = re.sub(r"\W+", "_", title), workspace.home.settings().cluster
        config: dict[str, Any] = {
            "resources": {"workspace": {"config": workspace.run_config()}},
            "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
        }
        tags = {OWNER_TAG: process_id.mark()} | ({"dagster/partition": campaign} if campaign else {})
        result: dg.ExecuteInProcessResult | dg.JobExecutionResult
        with plain_database_errors(), dg.DagsterInstance.from_ref(self.instance) as instance:
            if cluster is None:
                result = job(title, names).execute_in_process(config, instance, raise_on_error=False, tags=tags)
            else:
                # Dask knows a task by the names of job and step, and would answer with another run's result.
                arguments: Any = (f"{title}_{uuid.uuid4().hex[:8]}", list(names), True)
                recipe = dg.build_reconstructable_job(__name__, "job", arguments, None, str(Path(__file__).parents[1]))
                config["execution"] = {"config": {"address": cluster.dask}}
                result = dg.execute_job(recipe, instance, config, tags)
        if any(event.is_step_failure and _is_interrupt(event) for event in result.all_events):
            raise KeyboardInterrupt
        failures = [_told(event) for event in result.get_step_failure_events()]
        return failures or [_told(event) for event in result.all_events if event.is_job_failure]


def job(name: str, keys: Collection[str], on_dask: bool = False) -> dg.JobDefinition:
    """A job of only these assets. Cutting one out of the whole graph would cost more than most steps do."""
    executor, wanted = dg.in_process_executor, set(map(dg.AssetKey.from_user_string, keys))
    if on_dask:
        from pipelines.cluster import executor

    chosen = [asset for asset in graph.all_assets() if not wanted.isdisjoint(asset.keys)]
    resources = {"workspace": Workspace()}
    jobs = [dg.define_asset_job(name, chosen, executor_def=executor)]
    return dg.Definitions(chosen, jobs=jobs, resources=resources).resolve_job_def(name)


def _is_interrupt(event: dg.DagsterEvent) -> bool:
    error = event.step_failure_data.error
    return error is not None and error.cls_name in ("DagsterExecutionInterruptedError", "KeyboardInterrupt")


def _told(event: dg.DagsterEvent) -> str:
    """A user's mistake or the machine's in one line; ours with its traceback."""
    data = event.step_failure_data if event.is_step_failure else event.job_failure_data
    place = event.step_key.replace("__", "/") if event.step_key else event.job_name
    if event.is_step_failure and (failure := event.step_failure_data.user_failure_data):
        return f"{place} failed: {failure.description}"
    error = data.error and (data.error.cause or data.error)
    if error is None:
        return f"{place} failed: {event.message}"
    is_ours = event.is_step_failure and error.cls_name not in ("OSError", "PermissionError", "Refusal")
    return f"{place} failed: {(error.to_string() if is_ours else error.message).strip()}"
