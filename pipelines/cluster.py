"""The Dask cluster named in `settings.yaml`. It needs the extra `cluster`, so it is imported where it is used."""

from collections.abc import Iterator
from typing import Any

import dagster as dg
from dagster_dask.executor import DaskExecutor
from distributed import Client

from data_contracts.errors import InputError
from resources.settings import SETTINGS, Cluster

_CONNECT_TIMEOUT_S = 20


def check(cluster: Cluster) -> None:
    """Raise `InputError` for a cluster that is down, has no workers, or has workers with several threads."""
    scheduler = f"The Dask scheduler at {cluster.dask}, named in {SETTINGS},"
    try:
        with Client(cluster.dask, timeout=_CONNECT_TIMEOUT_S, set_as_default=False) as client:
            threads = client.nthreads().values()
    except (OSError, ValueError):
        raise InputError(
            f"{scheduler} does not answer. Start it, or remove `cluster` to run on this machine."
        ) from None
    # Dagster is not safe for threads, and neither is a seed.
    if set(threads) != {1}:
        fault = "has workers with several threads" if threads else "has no workers"
        raise InputError(f"{scheduler} {fault}. Start each with `dask worker {cluster.dask} --nthreads 1`.")


@dg.executor(name="dask", config_schema={"address": str}, requirements=dg.multiple_process_executor_requirements())
def executor(context: dg.InitExecutorContext) -> dg.Executor:
    """Runs each step on a worker of the scheduler at `address`."""
    return _Executor("existing", context.executor_config)


class _Executor(DaskExecutor):
    def execute(self, plan_context: Any, execution_plan: Any) -> Iterator[dg.DagsterEvent]:
        """Run the plan without two tuples that Dask would iterate over, which Dagster forbids. No worker reads them."""
        run = plan_context.dagster_run._replace(run_op_concurrency=None, partitions_subset=None)
        data = plan_context.plan_data._replace(dagster_run=run)
        return super().execute(type(plan_context)(data, plan_context.log, self, None), execution_plan)
