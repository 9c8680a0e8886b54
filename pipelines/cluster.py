"""The Dask cluster named in `settings.yaml`."""

from data_contracts.refusal import Refusal
from resources.settings import SETTINGS, Cluster

_PATIENCE_S = 20


def check(cluster: Cluster) -> None:
    """Refuse a cluster on which a run would wait for ever, or on which its steps would disturb each other."""
    from distributed import Client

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
