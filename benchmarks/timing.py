"""What a piece of work or a command costs, as every benchmark measures it."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import pandas as pd
import psutil

from assets.factory.discovery import FAMILIES
from models.profile import Profile
from resources.campaigns import demo
from resources.home import Home


class Cost(NamedTuple):
    """Seconds on the clock and on the processors; for a command also its peak memory, and what it printed."""

    seconds: float
    cpu_seconds: float
    gigabytes: float = 0
    messages: str = ""

    def __str__(self):
        memory = f", {self.gigabytes:.2f} GB" if self.gigabytes else ""
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.2f} s of CPU){memory}"


def timed(work, repeats=1):
    """A function's last result, and its median cost with that of the processes that it has waited for."""
    spent = []
    for _ in range(repeats):
        before, start = sum(os.times()[:4]), time.perf_counter()
        result = work()
        spent.append((time.perf_counter() - start, sum(os.times()[:4]) - before))
    return result, Cost(*map(median, zip(*spent, strict=True)))


def command(home, *arguments, may_fail=False, listen=lambda messages: None):
    """The cost of a gridhealth command, start-up included. `listen` is given, as it runs, all that it has printed."""
    line = [sys.executable, "-m", "pipelines", "--home", *map(str, [home, *arguments])]
    with tempfile.NamedTemporaryFile() as log:
        read = partial(Path(log.name).read_text, errors="replace")
        (status, peak), cost = timed(lambda: _watch(psutil.Popen(line, stdout=log, stderr=log), lambda: listen(read())))
        messages = read()
    if status and not may_fail:
        raise subprocess.SubprocessError(f"{arguments} failed:\n{messages}")
    return cost._replace(gigabytes=peak / 1e9, messages=messages)


def study(family, target_s):
    """Print what a family's part of the demo costs: its night, then its quick study."""
    with tempfile.TemporaryDirectory() as home:
        demo.write(Home(Path(home)), {family: FAMILIES[family].simulate(pd.Timestamp.now("UTC"), 0, Profile.QUICK)})
        print(f"Demo read, trained and assessed: {command(home, 'run', '--family', family)}")
        print(f"Quick study: {command(home, 'run', '--family', family, '--studies')}; target {target_s} s")


def _watch(process, meanwhile):
    """The exit status, and the most that the process and its workers held together, seen ten times a second."""
    peak = 0
    while True:
        meanwhile()
        with suppress(psutil.Error):
            peak = max(peak, sum(one.memory_info().rss for one in [process, *process.children(recursive=True)]))
        with suppress(psutil.TimeoutExpired):
            return process.wait(0.1), peak
