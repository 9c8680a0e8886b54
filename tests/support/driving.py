"""Start, watch and click the real programs: what `operations.py` and the tests of unattended work share."""

import os
import re
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import requests

from data_contracts.families import FAMILIES
from resources.home import Home
from resources.lake import sql

PATIENCE_S = 600
_ENDED = ("SUCCESS", "FAILURE", "CANCELED")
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


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def until(question, every_s=0.5):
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
        return self.ask("{runsOrError {... on Runs {results {id jobName status}}}}")["runsOrError"]["results"]

    def outcomes(self, job):
        return [run["status"] for run in self.runs() if run["jobName"] == job and run["status"] in _ENDED]

    def is_idle(self):
        return all(run["status"] in _ENDED for run in self.runs())

    def open(self, browser, path):
        page = browser.new_page(viewport={"width": 1500, "height": 1000})
        page.set_default_timeout(1000 * PATIENCE_S)
        page.route(re.compile(f"^(?!{re.escape(self.address)})"), lambda route: route.abort())
        page.goto(self.address + path)
        return page

    def rematerialize(self, browser, home, key):
        """Press an asset's button; give the seconds until its run has succeeded, and the files that it wrote."""
        page, before = self.open(browser, f"/assets/{key}?view=events"), files(home)
        button = page.get_by_role("button", name="Materialize").first
        button.click(trial=True)
        known, start = {run["id"] for run in self.runs()}, time.perf_counter()
        button.click()
        (run,) = until(lambda: [run for run in self.runs() if run["id"] not in known and run["status"] in _ENDED])
        seconds = time.perf_counter() - start
        assert run["status"] == "SUCCESS"
        page.reload()
        page.get_by_text(run["id"][:8]).first.wait_for()
        page.close()
        return seconds, [path for path, written in files(home).items() if written != before.get(path)]

    def stop_schedule(self):
        found = self.ask("{all: repositoriesOrError {... on RepositoryConnection {nodes {schedules {id}}}}}")
        (schedule,) = found["all"]["nodes"][0]["schedules"]
        self.ask(f'mutation {{stopRunningSchedule(id: "{schedule["id"]}") {{__typename}}}}')
