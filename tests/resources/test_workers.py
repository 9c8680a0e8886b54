"""Real Dask workers on loopback."""

import os
import signal
import time
from functools import partial
from unittest import mock

import psutil
import pytest

from data_contracts.errors import InputError
from models.parallel import parallel_map
from models.profile import Profile
from resources.settings import Settings
from resources.workers import Workers
from tests.support.driving import until


@pytest.fixture(scope="module")
def workers():
    with Workers(Settings(workers=2, gpu=True), Profile.QUICK).lend() as lent:
        with mock.patch("resources.workers._cores", return_value=7):
            lent.client().wait_for_workers(2)
        yield lent


def test_workers_divide_the_cores_and_this_process_keeps_its_own(workers):
    names = ["OMP_NUM_THREADS", "NUMBA_NUM_THREADS"]
    assert parallel_map(os.getenv, names) == ["3", "3"]
    assert "3" not in map(os.getenv, names)


def test_a_small_map_and_the_smoke_profile_start_no_process():
    with Workers(Settings(workers=2), Profile.QUICK).lend():
        assert parallel_map(lambda _: os.getpid(), "ab", is_small=True) == [os.getpid()] * 2
    with Workers(Settings(), Profile.SMOKE).lend():
        assert parallel_map(lambda _: os.getpid(), "ab") == [os.getpid()] * 2


def test_maps_keep_their_order_and_may_nest_deeper_than_there_are_workers(workers):
    def row(count):
        return parallel_map(lambda number: (count * number, os.getpid()), range(count))

    rows = parallel_map(row, [2, 3, 4])
    assert [[product for product, _ in each] for each in rows] == [[0, 2], [0, 3, 6], [0, 4, 8, 12]]
    assert os.getpid() not in {pid for each in rows for _, pid in each}
    assert workers.client().scheduler.address.startswith("tls://127.0.0.1:")


def test_an_error_comes_back_as_itself(workers):
    def refuse(name):
        raise InputError(f"Mend {name}.", "And that.")

    with pytest.raises(InputError) as raised:
        parallel_map(refuse, "ab")
    assert raised.value.problems == ("Mend a.", "And that.")


def test_two_steps_never_overlap_on_the_gpu_and_other_steps_do(workers, tmp_path):
    def stay(name):
        start = time.time()
        parallel_map(time.sleep, [0.3, 0.3], is_small=not name.startswith("gpu"))
        (tmp_path / name).write_text(f"{start} {time.time()}")

    def meet(name, other):
        (tmp_path / name).touch()
        while not (tmp_path / other).exists():
            time.sleep(0.01)

    def side_by_side(trains, *steps):
        workers.side_by_side([partial(workers.run_step, step, trains) for step in steps])

    workers.take_steps = True
    side_by_side(True, partial(stay, "gpu 1"), partial(stay, "gpu 2"))
    first, second = sorted(list(map(float, path.read_text().split())) for path in tmp_path.glob("gpu *"))
    assert first[1] <= second[0]
    side_by_side(False, partial(meet, "a", "b"), partial(meet, "b", "a"))


def test_a_worker_that_is_killed_midway_changes_no_result(workers, tmp_path):
    def square(number):
        if number == 3 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number**2

    assert parallel_map(square, range(6)) == [0, 1, 4, 9, 16, 25]
    assert (tmp_path / "killed").exists()


def test_an_interrupt_ends_the_steps_that_wait_and_the_workers(workers, tmp_path):
    def endless():
        (tmp_path / "pid").write_text(str(os.getpid()))
        time.sleep(600)

    def interrupt():
        workers.run_step(lambda: until(lambda: (tmp_path / "pid").read_text(), every_s=0.05))
        raise KeyboardInterrupt

    workers.take_steps = True
    with pytest.raises(KeyboardInterrupt):
        workers.side_by_side([interrupt, partial(workers.run_step, endless)])
    until(lambda: not psutil.pid_exists(int((tmp_path / "pid").read_text())))
