"""Which process began a piece of work, so that what a killed one left behind can be cleared."""

import os
import socket
import time

import psutil

_ELSEWHERE_S = 24 * 3600
_CLOCK_SLACK_S = 5


def mark() -> str:
    """This process, as `pid@host`."""
    return f"{os.getpid()}@{socket.gethostname()}"


def is_gone(owner: str, since: float) -> bool:
    """Whether the process that was at work at the time `since` has ended.

    One on another machine cannot be asked, and is given up after a day.
    """
    pid, _, host = owner.partition("@")
    if host != socket.gethostname():
        return time.time() - since > _ELSEWHERE_S
    try:
        process = psutil.Process(int(pid))
        # A process that started later only bears the same number.
        return process.status() == psutil.STATUS_ZOMBIE or process.create_time() > since + _CLOCK_SLACK_S
    except psutil.NoSuchProcess:
        return True
