"""Deletes what is older than `keep_days` and of no further use: Dagster's runs, and weights that never served."""

import dagster as dg
import pandas as pd

from data_contracts.families import FAMILIES
from pipelines.instance import PARTITION_TAG
from resources.home import Home
from resources.registry import upkeep


def prune(home: Home, instance: dg.DagsterInstance) -> None:
    """The newest successful run of each job and campaign stays, or the UI would show its assets as never made."""
    before = pd.Timestamp.now("UTC") - pd.Timedelta(days=home.settings().keep_days)
    for main in map(home.registry, FAMILIES):
        for output in main.outputs():
            upkeep.prune(main.of(output), before)
    for record in instance.get_run_records(dg.RunsFilter(updated_before=before.to_pydatetime())):
        run = record.dagster_run
        if run.is_finished and not (run.is_success and _is_newest(instance, run)):
            instance.delete_run(run.run_id)


def _is_newest(instance: dg.DagsterInstance, run: dg.DagsterRun) -> bool:
    tags = {tag: run.tags[tag] for tag in [PARTITION_TAG] if tag in run.tags}
    alike = dg.RunsFilter(job_name=run.job_name, tags=tags, statuses=[dg.DagsterRunStatus.SUCCESS])
    return not instance.get_run_records(alike, limit=1, ascending=True, cursor=run.run_id)
