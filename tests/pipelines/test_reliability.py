"""Kills, a full disk, and rival runs. `benchmarks/operations.py` has the long forms."""

import resource
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial

import pytest

from assets.steps.running import CORES_LOCK
from pipelines.instance import open_instance
from resources.home import Home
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


def test_training_on_its_own_waits_for_whatever_holds_the_cores(owner, as_of):
    home = Home(owner.home)
    with ThreadPoolExecutor() as threads, open_instance(home) as records:
        runs = records.get_runs_count()
        with home.lock(CORES_LOCK):
            training = threads.submit(owner.run, "--select", "top_oil/candidate", *as_of)
            until(lambda: records.get_runs_count() > runs, every_s=0.05)
            assert not wait([training], timeout=2).done
            assert home.registry("top_oil").versions() == [1]
        training.result()
    assert home.registry("top_oil").versions() == [1, 2]
