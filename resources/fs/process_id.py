"""Process ids that include the host, by which the leftovers of a killed process are recognised."""

import os
import signal
import socket
import sys
import time

import psutil

# Windows has no Ctrl-C for a single process.
INTERRUPT_KILLS = sys.platform == "win32"
_REMOTE_TIMEOUT_S = 24 * 3600
_CLOCK_SLACK_S = 5


def current() -> str:
    """This process, as `pid@host`."""
    return f"{os.getpid()}@{socket.gethostname()}"


def is_dead(process_id: str, since: float) -> bool:
    """Whether the process that had this id at the Unix time `since` has ended.

    A process on another machine cannot be checked, and counts as dead after a day.
    """
    pid, _, host = process_id.partition("@")
    if host != socket.gethostname():
        return time.time() - since > _REMOTE_TIMEOUT_S
    try:
        process = psutil.Process(int(pid))
        # A process that started later only bears the same number.
        return process.status() == psutil.STATUS_ZOMBIE or process.create_time() > since + _CLOCK_SLACK_S
    except psutil.NoSuchProcess:
        return True


def is_here(process_id: str, since: float) -> bool:
    """Whether the process that had this id at the Unix time `since` is still running on this machine."""
    return process_id.partition("@")[2] == socket.gethostname() and not is_dead(process_id, since)


def interrupt(process_id: str) -> None:
    """Do to a process on this machine what Ctrl-C does; or kill it, where `INTERRUPT_KILLS`."""
    os.kill(int(process_id.partition("@")[0]), signal.SIGINT)
