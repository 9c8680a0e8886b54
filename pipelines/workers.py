"""Runs tasks in dependency order, in this process or in several that divide the cores among them."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from multiprocessing.connection import Connection
from typing import NamedTuple

from tqdm import tqdm

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class Outcome(NamedTuple):
    """A task's progress messages and failures."""

    messages: list[str]
    failures: list[str]


class Task(NamedTuple):
    """A picklable function, and the names of the tasks that must have ended before it, successfully or not."""

    work: Callable[[], Outcome]
    after: Collection[str] = ()


def cores() -> int:
    """The cores that we may use: as with `nproc`, `OMP_NUM_THREADS` limits them."""
    import joblib

    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(joblib.cpu_count(), int(limit))) if limit.isdigit() else joblib.cpu_count()


def run_tasks(tasks: Mapping[str, Task], workers: int) -> Iterator[Outcome]:
    """Run every task and yield its outcome. Of those that are ready, the first listed starts first."""
    waiting, running = dict(tasks), dict[Future[Outcome], tuple[str, _Worker | None]]()
    bar_format = "{n_fmt}/{total_fmt} {bar:20} {elapsed} {desc}"
    with tqdm(total=len(tasks), bar_format=bar_format, disable=None, leave=False) as bar, ExitStack() as stack:
        threads = max(1, cores() // workers) if workers > 1 else 0
        idle: list[_Worker | None] = [_Worker(threads, stack) for _ in range(workers)] if threads else [None]
        while waiting or running:
            unfinished = {*waiting, *(name for name, _ in running.values())}
            for name in [name for name in waiting if unfinished.isdisjoint(waiting[name].after)][: len(idle)]:
                bar.set_description_str(", ".join([*(other for other, _ in running.values()), name]))
                worker, work = idle.pop(), waiting.pop(name).work
                running[worker.submit(name, work) if worker else _run_in_process(name, work)] = name, worker
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                name, worker = running.pop(future)
                idle.append(worker)
                bar.update()
                is_lost = isinstance(future.exception(), BrokenProcessPool)
                with bar.external_write_mode(sys.stderr):
                    yield _killed_outcome(name) if is_lost else future.result()
            bar.refresh()


class _Worker:
    """One process, so that its death loses only one task. It exits when this process does, even if that is killed."""

    def __init__(self, threads: int, stack: ExitStack) -> None:
        self.threads, self.stack = threads, stack
        self.pool: ProcessPoolExecutor | None = None

    def submit(self, name: str, work: Callable[[], Outcome]) -> Future[Outcome]:
        if self.pool is None:
            lifeline, ours = multiprocessing.Pipe(duplex=False)
            # Spawned, not forked: a fork of a process that has run OpenMP hangs.
            self.pool = ProcessPoolExecutor(
                1, multiprocessing.get_context("spawn"), _start_worker, (self.threads, lifeline)
            )
            self.stack.enter_context(self.pool)
            self.stack.enter_context(ours)
        try:
            return self.pool.submit(_run_safely, name, work)
        except BrokenProcessPool:
            self.pool = None
            return self.submit(name, work)


def _start_worker(threads: int, lifeline: Connection) -> None:
    def watch() -> None:
        lifeline.poll(None)
        os._exit(0)

    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(threads)))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The progress bars of several workers would garble the terminal.
    sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: PTH123, SIM115
    tqdm.set_lock(threading.RLock())  # Its own is a semaphore, which a sudden end would leak.
    threading.Thread(target=watch, daemon=True).start()


def _run_in_process(name: str, work: Callable[[], Outcome]) -> Future[Outcome]:
    future = Future[Outcome]()
    future.set_result(_run_safely(name, work))
    return future


def _run_safely(name: str, work: Callable[[], Outcome]) -> Outcome:
    try:
        return work()
    except Exception as error:  # Such as Dagster's own database on a full disk.
        return Outcome([], [f"{name} failed: {str(error).partition(chr(10))[0] or type(error).__name__}"])


def _killed_outcome(name: str) -> Outcome:
    return Outcome(
        [], [f"{name} failed: its process was killed. If memory ran out, set `workers: 1` in settings.yaml."]
    )
