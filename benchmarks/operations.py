"""Trials of unattended work on the demo's fleet: the unchanged night, the UI and its daemon, kills, a full disk.

python benchmarks/operations.py [TRIAL ...] [--home DEMO_HOME] [--small-disk FOLDER]

The home is copied, never changed; without one, a demo is run first. The tests hold a short form of each trial.
"""

import argparse
import os
import random
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd
import requests
import yaml

from data_contracts.families import FAMILIES
from resources import sql
from resources.home import Home

PATIENCE_S = 600
GRIDHEALTH = Path(sys.executable).with_name("gridhealth")
VERDICTS = "SELECT family, equipment_id, status, reason FROM fleet.health ORDER BY ALL"


@contextmanager
def started(*command, **options):
    """A program, which is killed at the end of the block with all that it has started."""
    process = subprocess.Popen(list(map(str, command)), start_new_session=True, **options)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def until(question, every_s=0.25):
    """Wait until a function gives something true, and give that. A refused connection counts as not yet."""
    deadline = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline:
        with suppress(OSError):
            if answer := question():
                return answer
        time.sleep(every_s)
    raise TimeoutError(f"Still waiting at line {question.__code__.co_firstlineno} after {PATIENCE_S} s.")


def query(home, text):
    return sql.connect(home / "lake").sql(text).fetchall()


def read_everything(home):
    """Raise unless every table reads whole, every served model loads and no reading or verdict stands twice."""
    store = Home(home)
    for folder in home.glob("lake/*/*/"):
        store.lake.read(folder.relative_to(home / "lake").as_posix())
    for registry in map(store.registry, FAMILIES):
        if registry.served():
            registry.load(registry.served())
    assert not store.lake.read("fleet/health").duplicated(["family", "equipment_id"]).any()
    assert not store.lake.read("top_oil/assessments").duplicated(["equipment_id", "time"]).any()


def files(home):
    return {path.relative_to(home).as_posix(): path.stat().st_mtime_ns for path in home.glob("lake/*/*/*.parquet")}


class Ui:
    """A running Dagster webserver on loopback, through its API and through a browser."""

    def __init__(self, port):
        self.address = f"http://127.0.0.1:{port}"
        until(lambda: self.ask("{assetNodes {id}}")["assetNodes"], every_s=1)

    def ask(self, text):
        return requests.post(f"{self.address}/graphql", json={"query": text}, timeout=PATIENCE_S).json()["data"]

    def runs(self):
        """Every run, the newest first."""
        fields = "id jobName status stepKeysToExecute tags {key value}"
        return self.ask(f"{{runsOrError {{... on Runs {{results {{{fields}}}}}}}}}")["runsOrError"]["results"]

    def is_idle(self):
        return all(run["status"] in ("SUCCESS", "FAILURE", "CANCELED") for run in self.runs())

    def open(self, browser, path):
        page = browser.new_page(viewport={"width": 1500, "height": 1000})
        page.set_default_timeout(1000 * PATIENCE_S)
        page.route(re.compile(f"^(?!{re.escape(self.address)})"), lambda route: route.abort())
        page.goto(self.address + path)
        return page

    def rematerialize(self, browser, home, key):
        """Press an asset's button; give the seconds until the page shows the new result, and the files written."""
        page, before = self.open(browser, f"/assets/{key}?view=events"), files(home)
        button = page.get_by_role("button", name="Materialize").first
        button.click(trial=True)
        known, start = {run["id"] for run in self.runs()}, time.perf_counter()
        button.click()
        (run,) = until(lambda: {run["id"] for run in self.runs()} - known)
        until(lambda: files(home) != before, every_s=0.1)
        until(self.is_idle)
        page.reload()
        page.get_by_text(run[:8]).first.wait_for()
        seconds = time.perf_counter() - start
        page.close()
        return seconds, [path for path, written in files(home).items() if written != before.get(path)]
