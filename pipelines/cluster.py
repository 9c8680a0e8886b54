"""The Dask cluster named in `settings.yaml`. It needs the extra `cluster`, so it is imported where it is used."""

from collections.abc import Iterator
from typing import Any

import dagster as dg
from dagster_dask.executor import DaskExecutor
from distributed import Client

from data_contracts.errors import Refusal
from resources.settings import SETTINGS, Cluster

_PATIENCE_S = 20


def check(cluster: Cluster) -> None:
    """Refuse a cluster on which a run would wait for ever, or on which its steps would disturb each other."""
    place = f"The Dask scheduler at {cluster.dask}, named in {SETTINGS},"
    try:
        with Client(cluster.dask, timeout=_PATIENCE_S, set_as_default=False) as client:
            threads = client.nthreads().values()
    except (OSError, ValueError):
        raise Refusal(f"{place} does not answer. Start it, or remove `cluster` to run on this machine.") from None
    # Dagster is not safe for threads, and neither is a seed.
    if set(threads) != {1}:
        fault = "has workers with several threads" if threads else "has no workers"
        raise Refusal(f"{place} {fault}. Start each with `dask worker {cluster.dask} --nthreads 1`.")


@dg.executor(name="dask", config_schema={"address": str}, requirements=dg.multiple_process_executor_requirements())
def executor(context: dg.InitExecutorContext) -> dg.Executor:
    """Runs each step on a worker of the scheduler at `address`."""
    return _Executor("existing", context.executor_config)


class _Executor(DaskExecutor):
    def execute(self, plan_context: Any, execution_plan: Any) -> Iterator[dg.DagsterEvent]:
        """Dask looks into every tuple that it is handed, and two in a run forbid that. No worker reads them."""
        run = plan_context.dagster_run._replace(run_op_concurrency=None, partitions_subset=None)
        data = plan_context.plan_data._replace(dagster_run=run)
        return super().execute(type(plan_context)(data, plan_context.log, self, None), execution_plan)
