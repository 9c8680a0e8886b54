"""The process that does one pull. It reads a `Request` from standard input, and answers with one line.

Its argument is the id of the process that started it.
"""

import faulthandler
import os
import pickle
import sys
import time
from collections.abc import Callable

from filelock import FileLock

from data_contracts.errors import InputError
from resources.fs import process_id
from resources.sources import secrets
from resources.sources.request import Pulled, Request

_MAX_MESSAGE = 600


def main() -> None:
    """Answer `NOUN NEW KNOWN`, or `failed CAUSE` with the secrets masked."""
    request: Request = pickle.load(sys.stdin.buffer)
    answer = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # What a driver prints is no part of the answer.
    try:
        with FileLock(request.lock):
            pulled = _pull(request, _watchdog(request.source.timeout_s, sys.argv[1]))
        line = f"{pulled.noun} {pulled.new} {pulled.known}"
    except Exception as error:  # Each driver has errors of its own.
        line = "failed " + " ".join(secrets.mask(_cause(error), request.source).split())[:_MAX_MESSAGE]
    os.write(answer, line.encode(errors="replace"))
    os._exit(0)  # A driver's threads may wait for a server that is gone.


def _pull(request: Request, on_progress: Callable[[], None]) -> Pulled:
    if request.source.url:
        from resources.sources.remote_files import pull
    else:
        from resources.sources.database import pull
    on_progress()
    return pull(request, on_progress)


def _watchdog(timeout_s: float, parent: str) -> Callable[[], None]:
    """A function to call at each sign of progress. The process ends if the next is late, or its parent is gone."""
    started_at = time.time()

    def on_progress() -> None:
        if process_id.is_dead(parent, started_at):  # On Windows, `os.getppid` would not show it.
            os._exit(1)
        # Unlike a timer in Python, this one fires even if a driver hangs while it holds the interpreter.
        faulthandler.dump_traceback_later(timeout_s, exit=True)

    return on_progress


def _cause(error: BaseException) -> str:
    """Our own message, or that of the library which first met the problem."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error.__cause__, InputError) or (error.__cause__ and _hides_cause(error)):
        return _cause(error.__cause__)
    return f"{type(error).__name__}: {error}"


def _hides_cause(error: BaseException) -> bool:
    """SQLAlchemy adds the whole statement to a driver's error, and fsspec calls every HTTP error a missing file."""
    return hasattr(error, "orig") or isinstance(error, FileNotFoundError)


if __name__ == "__main__":
    main()
