"""A real Dask scheduler, two worker processes and a real PostgreSQL, all on loopback."""

import json
import shutil

import pandas as pd
import pytest
import yaml
from distributed import Client

from pipelines.instance import open_instance
from resources.home import Home
from tests.support import servers
from tests.support.driving import until


@pytest.fixture
def postgres():
    with servers.postgres() as port:
        yield f"postgresql://gridhealth@127.0.0.1:{port}/postgres"


def test_a_cluster_gives_the_same_tables_as_one_machine(owner, as_of, postgres, start, tmp_path):
    loopback = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    quiet = {"DASK_LOGGING__DISTRIBUTED": "error"}
    start("dask", "scheduler", *loopback, "--port", 0, "--scheduler-file", tmp_path / "scheduler.json", env=quiet)
    address = until(lambda: json.loads((tmp_path / "scheduler.json").read_text() or "{}").get("address"))
    alone = Home(owner.home.rename(tmp_path / "alone")).lake
    shutil.copytree(tmp_path / "alone" / "campaigns", owner.home / "campaigns")
    (owner.home / "settings.yaml").write_text(yaml.safe_dump({"cluster": {"dask": address, "postgres": postgres}}))
    assert "has no workers" in owner.call("run").err

    for _ in range(2):
        start("dask", "worker", address, *loopback, "--nthreads", 1, "--no-nanny", env=quiet)
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=600)
        owner.run(*as_of)
        steps = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(steps.values()) > 10

    lake = Home(owner.home).lake
    for key in [f"top_oil/{folder.name}" for folder in alone.root.glob("top_oil/*")] + ["fleet/health"]:
        ours, theirs = (each.read(key).drop(columns="trained_at", errors="ignore") for each in (lake, alone))
        pd.testing.assert_frame_equal(ours, theirs, obj=key)
    with open_instance(Home(owner.home)) as records:
        assert "Postgres" in type(records.run_storage).__name__
        assert records.get_runs_count() > 3


def test_a_database_that_is_down_is_named(user, free_port):
    user.campaign("any", {}, family="top_oil")
    cluster = {"dask": f"tcp://127.0.0.1:{free_port}", "postgres": f"postgresql://me:secret@127.0.0.1:{free_port}/x"}
    (user.home / "settings.yaml").write_text(yaml.safe_dump({"cluster": cluster}))
    message = user.call("run").err
    assert "the PostgreSQL named in settings.yaml" in message
    assert "secret" not in message
