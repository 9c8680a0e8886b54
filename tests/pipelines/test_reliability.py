"""Kills, a full disk, rival runs and the GPU's pool. `benchmarks/operations.py` has the long forms."""

import resource
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import dagster as dg
import pytest

from assets.factory.dagster_asset import GPU_POOL
from pipelines.instance import fail_orphaned_runs, open_instance
from resources.fs import process_id as processes
from resources.home import Home
from resources.run_settings import PROCESS_TAG
from tests.support.driving import VERDICTS, files, query, read_everything, until


@pytest.fixture
def night(owner, unit, as_of):
    """The arguments of a night that has a new campaign to read."""
    owner.campaign("new", {"n.csv": unit[-200:].assign(equipment_id="T2")}, family="top_oil")
    return "run", "--profile", "smoke", *as_of


def is_complete(owner, unit):
    counts = owner.sql("SELECT count(*) AS n FROM top_oil.assessments GROUP BY equipment_id ORDER BY equipment_id")
    return counts["n"].tolist() == [len(unit), 200] and len(query(owner.home, VERDICTS)) == 2


def test_a_killed_run_leaves_everything_whole_and_is_buried(owner, unit, night, start):
    victim = start("gridhealth", "--home", owner.home, *night)
    until((owner.home / "lake/top_oil/raw/new.parquet").exists, every_s=0.01)
    victim.kill()
    victim.wait()
    read_everything(owner.home)
    owner.succeed(*night)
    assert is_complete(owner, unit)
    with open_instance(Home(owner.home)) as records:
        assert {run.status.value for run in records.get_runs()} == {"SUCCESS", "FAILURE"}


@pytest.mark.parametrize("is_first_run", [False, True])
def test_a_disk_that_takes_no_more_loses_nothing(owner, unit, night, start, is_first_run):
    if is_first_run:
        shutil.rmtree(owner.home / "dagster")
    before = files(owner.home)
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (2000, 2000))
    process = start("gridhealth", "--home", owner.home, *night, preexec_fn=limit, stderr=subprocess.PIPE, text=True)
    message = process.communicate()[1]
    assert process.returncode == 1
    assert "disk" in message
    assert "Traceback" not in message
    assert "sqlite3" not in message
    assert files(owner.home) == before
    read_everything(owner.home)


def test_two_runs_and_a_reader_at_once(owner, unit, night, start):
    rival = start("gridhealth", "--home", owner.home, *night, "--no-train")
    until((owner.home / "lake/top_oil/raw/new.parquet").exists, every_s=0.01)

    def reader():
        doubled = "SELECT count(*) - count(DISTINCT (equipment_id, time)) FROM top_oil.assessments"
        assert query(owner.home, doubled) == [(0,)]
        return rival.poll() is not None

    with ThreadPoolExecutor() as threads:
        reading = threads.submit(until, reader, every_s=1)
        owner.succeed(*night, "--no-train")
        reading.result()
    assert rival.returncode == 0
    assert is_complete(owner, unit)
    assert not owner.sql("FROM fleet.history").duplicated(["equipment_id", "status", "reason"]).any()


def test_training_waits_for_the_gpu_and_takes_it_from_the_dead(owner, as_of):
    home = Home(owner.home)
    (home.root / "settings.yaml").write_text("gpu: true")
    with (
        open_instance(home) as records,
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as holder,
        ThreadPoolExecutor() as threads,
    ):
        pool, mark = records.event_log_storage, f"{holder.pid}@{processes.current().partition('@')[2]}"
        run = records.add_run(dg.DagsterRun("training", status=dg.DagsterRunStatus.STARTED, tags={PROCESS_TAG: mark}))
        assert pool.claim_concurrency_slot(GPU_POOL, run.run_id, "fit").is_claimed

        def meanwhile():
            until(lambda: pool.get_concurrency_info(GPU_POOL).pending_step_count)
            versions = home.registry("top_oil").versions()
            holder.kill()
            holder.wait()
            fail_orphaned_runs(records, home)
            return versions

        while_held = threads.submit(meanwhile)
        owner.run("--select", "top_oil/candidate", *as_of)
        assert (while_held.result(), home.registry("top_oil").versions()) == ([1], [1, 2])

    (home.root / "settings.yaml").write_text("gpu: false")
    with open_instance(home) as records:
        assert not records.event_log_storage.get_concurrency_keys()
