import os
import signal
from functools import partial

from pipelines import workers
from pipelines.workers import Outcome, Task


def test_tasks_wait_for_their_needs_and_outlive_a_failure():
    tasks = {
        "report": Task(partial(Outcome, ["report"], []), after=["bushing", "arrester", "not planned"]),
        "bushing": Task(partial(divmod, 1, 0)),
        "arrester": Task(partial(Outcome, ["arrester"], [])),
    }
    failed, *others = workers.run_tasks(tasks, workers=1)
    assert failed.failures == ["bushing failed: integer division or modulo by zero"]
    assert [outcome.messages for outcome in others] == [["arrester"], ["report"]]


def test_workers_divide_the_cores(monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: 7)
    tasks = {name: Task(partial(os.getenv, name)) for name in ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS")}
    assert list(workers.run_tasks(tasks, workers=2)) == ["3", "3"]


def test_a_killed_worker_costs_one_task():
    tasks = {name: Task(partial(signal.raise_signal, signal.SIGKILL)) for name in ("one", "two")}
    *lost, last = workers.run_tasks(tasks | {"last": Task(partial(Outcome, ["done"], []), list(tasks))}, workers=2)
    assert ["was killed" in outcome.failures[0] for outcome in lost] == [True, True]
    assert last.messages == ["done"]
