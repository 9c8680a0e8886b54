"""Dask workers: processes on this machine, started when first needed, or the cluster named in `settings.yaml`."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from functools import partial
from typing import TYPE_CHECKING, Any

import cloudpickle
import psutil

from data_contracts.errors import InputError
from models.ml import devices
from models.parallel import spread_by
from models.profile import Profile
from models.progress import progress_bar
from resources.settings import SETTINGS, Settings

if TYPE_CHECKING:
    from distributed import Client

# The Dask resource of a worker that has a GPU.
GPU = "GPU"
_MAX_DEFAULT_WORKERS = 8
_BYTES_PER_WORKER = 2 * 2**30
_CONNECT_TIMEOUT_S = 20
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_LOCAL_CONFIG: dict[str, Any] = {
    "distributed.admin.large-graph-warning-threshold": "1 TB",
    "distributed.scheduler.http.routes": [],
    "distributed.scheduler.work-stealing-interval": "100ms",
    # Compiled code may hold a worker's interpreter for minutes; a worker that dies is noticed all the same.
    "distributed.scheduler.worker-ttl": None,
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
}

_lent = ContextVar["Workers | None"]("workers", default=None)
_turn = ContextVar["threading.Lock | None"]("turn", default=None)


class Workers:
    """The workers of one run.

    Attributes:
        count: The processes to start on this machine. With one, all work stays in this process.
        take_steps: Whole steps go to the workers too, and not only what they hand to `parallel_map`.
    """

    def __init__(self, settings: Settings, profile: Profile) -> None:
        self.settings = settings
        self.count = settings.workers or (1 if profile is Profile.SMOKE else _default_count())
        self.take_steps = False
        self._client: Client | None = None
        self._is_closed = False
        self._stack, self._starting, self._undeclared_gpu = ExitStack(), threading.Lock(), threading.Lock()

    @staticmethod
    def current() -> "Workers | None":
        """The workers that are lent to the running code, if any."""
        return _lent.get()

    @property
    def are_several(self) -> bool:
        return self.settings.cluster is not None or self.count > 1

    @contextmanager
    def lend(self) -> Iterator["Workers"]:
        """Within the block, steps and `parallel_map` use these workers. They are let go at its end."""
        token = _lent.set(self)
        try:
            with spread_by(self._map if self.are_several else None):
                yield self
        finally:
            _lent.reset(token)
            self.close()

    def side_by_side(self, pieces: Sequence[Callable[[], None]]) -> None:
        """Do these in order; or, if the workers take the steps, let each go on while the others wait for them.

        Each has a thread, but only one of these runs at a time: Dagster is not safe for threads.
        """

        def take_turns(piece: Callable[[], None]) -> None:
            with turn:
                _turn.set(turn)
                piece()

        if not self.take_steps:
            for piece in pieces:
                piece()
            return
        turn = threading.Lock()
        with ThreadPoolExecutor(len(pieces) or 1) as threads:
            try:
                for future in [threads.submit(copy_context().run, take_turns, piece) for piece in pieces]:
                    future.result()
            except BaseException:
                self.close()
                raise

    def run_step(self, work: Callable[[], None], trains: bool = False) -> None:
        """Do one step's work. Training on a GPU waits for its turn, and keeps all of its work in that turn."""
        on_gpu = trains and self.settings.gpu
        if on_gpu:
            work = partial(_with_gpu, work)
        if not self.take_steps:
            with spread_by(None) if on_gpu else nullcontext():
                work()
            return
        if not on_gpu:
            self._submit([work])
        elif any(GPU in worker["resources"] for worker in _describe(self.client())):
            self._submit([work], may_spread=False, resources={GPU: 1})
        else:
            self._submit([work], self._undeclared_gpu, may_spread=False)

    def client(self) -> "Client":
        """The connection to the workers. Raises `InputError` for a cluster that cannot be used."""
        with self._starting:
            if self._is_closed:
                raise KeyboardInterrupt
            if self._client is None:
                cluster = self.settings.cluster
                self._client = self._connect(cluster.dask) if cluster else self._start()
            return self._client

    def close(self) -> None:
        """Stop the work under way, which interrupts every thread that waits for it."""
        with self._starting:
            self._is_closed = True
            self._stack.close()

    def _map(self, function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        return self._submit([partial(function, item) for item in items])

    def _submit(self, calls: Sequence[Callable[[], Any]], lock: Any = None, **options: Any) -> list[Any]:
        from distributed import KilledWorker

        client = self.client()
        try:
            with _turn_given_up(), lock or nullcontext():
                return _gather(client, calls, **options)
        except KilledWorker:
            raise InputError(
                f"its process was killed again and again. If memory ran out, set `workers: 1` in {SETTINGS}."
            ) from None
        finally:
            if self._is_closed:
                raise KeyboardInterrupt

    def _start(self) -> "Client":
        import dask
        from distributed import Client, Nanny, Scheduler, Security, SpecCluster

        threads = dict.fromkeys(_THREAD_VARIABLES, str(_threads_each(self.count)))
        # Dask runs whatever it is sent, so other users of this machine are kept out by a key of this run's own.
        security = Security.temporary()
        shared = {"host": "127.0.0.1", "protocol": "tls", "security": security, "dashboard_address": "127.0.0.1:0"}
        worker = shared | {"nthreads": 1, "memory_limit": 0, "env": threads, "silence_logs": logging.CRITICAL}
        worker |= {"preload": [__name__]}
        specs = {
            number: {"cls": Nanny, "options": worker | {"resources": {} if number else {GPU: 1}}}
            for number in range(self.count)
        }
        # These are read as a process starts. Numba's is not, and Numba fails if it changes in this process.
        inherited = {name: value for name, value in threads.items() if not name.startswith("NUMBA")}
        self._stack.enter_context(dask.config.set(_LOCAL_CONFIG | {"distributed.nanny.pre-spawn-environ": inherited}))
        scheduler = {"cls": Scheduler, "options": shared | {"dashboard": False}}
        with _environment_restored(inherited):
            cluster = SpecCluster(specs, scheduler, security=security, silence_logs=logging.CRITICAL)
        self._stack.enter_context(cluster)
        return self._stack.enter_context(Client(cluster, security=security, set_as_default=False))

    def _connect(self, address: str) -> "Client":
        from distributed import Client

        scheduler = f"The Dask scheduler at {address}, named in {SETTINGS},"
        try:
            client = self._stack.enter_context(Client(address, timeout=_CONNECT_TIMEOUT_S, set_as_default=False))
        except (OSError, ValueError):
            raise InputError(
                f"{scheduler} does not answer. Start it, or remove `cluster` to run on this machine."
            ) from None
        # The threads of one process would share torch's seed.
        if (threads := {worker["nthreads"] for worker in _describe(client)}) != {1}:
            fault = "has workers with several threads" if threads else "has no workers"
            raise InputError(f"{scheduler} {fault}. Start each with `dask worker {address} --nthreads 1`.")
        return client


def _with_gpu(work: Callable[[], None]) -> None:
    with devices.gpu_allowed():
        work()


@contextmanager
def _turn_given_up() -> Iterator[None]:
    """Let the other threads of `side_by_side` go on during the block."""
    with ExitStack() as afterwards:
        if turn := _turn.get():
            turn.release()
            afterwards.callback(turn.acquire)
        yield


def dask_setup(_worker: object) -> None:
    """Called by Dask in each local worker. Ctrl-C reaches it too, but it is the run that ends it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _gather(
    client: "Client",
    calls: Sequence[Callable[[], Any]],
    may_spread: bool = True,
    resources: dict[str, int] | None = None,
) -> list[Any]:
    """The result of each call. They travel as bytes, in which Dask looks for no tasks of its own."""
    futures = [
        client.submit(_call, cloudpickle.dumps(call), may_spread, pure=False, resources=resources) for call in calls
    ]
    try:
        return [cloudpickle.loads(future.result()) for future in progress_bar(futures, "waiting for workers")]
    finally:
        for future in futures:
            future.release()


def _call(call: bytes, may_spread: bool) -> bytes:
    with spread_by(_map_from_worker if may_spread else None):
        return bytes(cloudpickle.dumps(cloudpickle.loads(call)()))


def _map_from_worker(function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
    """A map within a task. Its worker takes other tasks while this one waits, and never runs two at once."""
    from distributed import worker_client

    with worker_client() as client:
        return _gather(client, [partial(function, item) for item in items])


def _describe(client: "Client") -> list[dict[str, Any]]:
    return list(client.scheduler_info(n_workers=-1)["workers"].values())


@contextmanager
def _environment_restored(names: dict[str, str]) -> Iterator[None]:
    """Dask sets its workers' variables in this process, for them to inherit."""
    before = {name: os.environ[name] for name in names if name in os.environ}
    try:
        yield
    finally:
        for name in names:
            os.environ.pop(name, None)
        os.environ.update(before)


def _cores() -> int:
    """The cores that we may use: as with `nproc`, `OMP_NUM_THREADS` limits them, but on macOS it is always 1."""
    import joblib

    limit = "" if sys.platform == "darwin" else os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(joblib.cpu_count(), int(limit))) if limit.isdigit() else joblib.cpu_count()


def _threads_each(workers: int) -> int:
    """One on macOS, where several OpenMP runtimes share each process."""
    return 1 if sys.platform == "darwin" else max(1, _cores() // workers)


def _default_count() -> int:
    return max(1, min(_cores(), _MAX_DEFAULT_WORKERS, psutil.virtual_memory().total // _BYTES_PER_WORKER))
