import os
import shutil
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from models.top_oil import simulator
from tests.support.driving import started

CHECKOUT = Path(__file__).parents[2]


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
    folder = tmp_path / "my work"
    (folder / "assets").mkdir(parents=True)
    for name in ("models.py", "assets/__init__.py"):
        (folder / name).write_text("raise SystemExit('The wrong module was imported.')")

    def start(program, *arguments, env=(), **options):
        options = {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(CHECKOUT)} | dict(env)} | options
        return stack.enter_context(started(Path(sys.executable).parent / program, *arguments, **options))

    with ExitStack() as stack:
        yield start
