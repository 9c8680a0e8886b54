import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from models.top_oil import simulator

CHECKOUT = Path(__file__).parents[2]
PATIENCE_S = 300


@pytest.fixture(scope="session")
def unit():
    hours = pd.date_range("2026-01-01", periods=800, freq="h", tz="UTC")
    return simulator.transformer(hours, np.random.default_rng(2)).assign(equipment_id="007")


@pytest.fixture(scope="session")
def as_of(unit):
    return "--as-of", unit["time"].max().isoformat()


@pytest.fixture
def owner(user, unit, as_of, tmp_path_factory):
    """A user whose one transformer, in two overlapping campaigns, has been through a night."""
    first = tmp_path_factory.getbasetemp() / "after one night"
    if first.exists():
        shutil.copytree(first, user.home)
    else:
        user.campaign("early", {"a.csv": unit[:500]}, family="top_oil")
        user.campaign("late", {"b.csv": unit[490:]}, family="top_oil")
        user.run(*as_of)
        shutil.copytree(user.home, first)
    return user


@pytest.fixture
def start(tmp_path):
    """Starts a program in a folder that has a `models.py` and an `assets/` of its own; ends it after the test."""
    folder, started = tmp_path / "my work", []
    (folder / "assets").mkdir(parents=True)
    for name in ("models.py", "assets/__init__.py"):
        (folder / name).write_text("raise SystemExit('The wrong module was imported.')")

    def start(program, *arguments, **options):
        command = [Path(sys.executable).with_name(program), *map(str, arguments)]
        options = {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(CHECKOUT)}} | options
        started.append(subprocess.Popen(command, start_new_session=True, **options))
        return started[-1]

    yield start
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture
def until():
    """Waits until a function gives something true, and gives that. A refused connection counts as not yet."""

    def until(question, every_s=0.5):
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            with suppress(OSError):
                if answer := question():
                    return answer
            time.sleep(every_s)
        pytest.fail(f"Still waiting at line {question.__code__.co_firstlineno} after {PATIENCE_S} s.")

    return until
