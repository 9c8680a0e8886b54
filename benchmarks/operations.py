"""Trials of unattended work, in full: `tests/pipelines` holds a short form of each.

python -m benchmarks.operations DEMO_HOME [TRIAL ...] [--small-disk FOLDER]

The trials are night, ui, everything, kills and disk. They work on copies of the home, which `gridhealth demo` must have
made with this very code. `disk` fills the file system of FOLDER, so give it one of its own, such as a tmpfs of 50 MB.
"""

import argparse
import multiprocessing
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pandas as pd
from playwright.sync_api import sync_playwright

from pipelines import cli
from resources.home import Home
from resources.run_settings import RunSettings
from tests.support.driving import VERDICTS, Ui, files, free_port, query, read_everything, started, until

PROGRAMS = Path(sys.executable).parent
KILLS = 20
# Forked with the libraries loaded, so that kills fall in the work and not in the imports.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["pipelines.cli.runs", "great_expectations", "numba", "torch._dynamo", "lightgbm"])


def night(demo, scratch):
    """A night with nothing new, and one with another day of one campaign."""
    home = shutil.copytree(demo, scratch / "home")
    profile = query(home, "SELECT profile FROM top_oil.candidate")[0][0]
    command = [PROGRAMS / "gridhealth", "--home", home, "run", "--profile", profile]
    command += ["--as-of", pd.Timestamp.now("UTC").isoformat()]
    subprocess.run(command, check=True, capture_output=True)
    verdicts, start = query(home, VERDICTS), time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    changed = len(set(verdicts) ^ set(query(home, VERDICTS)))
    print(f"A night with nothing new: {time.perf_counter() - start:.1f} s (target 5); {changed} verdicts changed.")

    before, campaign = files(home), oil_campaign(home)
    day = oil_rows(home)[-24:]
    day.assign(time=day["time"] + pd.Timedelta(days=1)).to_csv(campaign / "next day.csv", index=False)
    start = time.perf_counter()
    command[-1] = (pd.Timestamp.now("UTC") + pd.Timedelta(days=1)).isoformat()
    subprocess.run(command, check=True, capture_output=True)
    read = [Path(path).stem for path, written in files(home).items() if "/raw/" in path and written != before.get(path)]
    print(f"One more day of {campaign.name}: {time.perf_counter() - start:.1f} s; read again: {', '.join(read)}.")


def ui(demo, scratch):
    """Each family's last table from the click, and a campaign from its drop and from its removal to the report."""
    home, port = shutil.copytree(demo, scratch / "home"), free_port()
    with started(PROGRAMS / "gridhealth", "--home", home, "ui", "--port", port), chromium() as browser:
        dagster = Ui(port)
        until(lambda: dagster.outcomes("assess_changes"))  # The sensor's first look finds every campaign new.
        for family in sorted(home.glob("lake/*")):
            for table in sorted(family.glob("table_*"))[-1:]:
                seconds, written = dagster.rematerialize(browser, home, f"{family.name}/{table.name}")
                print(f"Click to {family.name}/{table.name}: {seconds:.1f} s (target 6); {len(written)} file written.")
        figure = next(home.glob("lake/*/figure_*")).relative_to(home / "lake")
        page = dagster.open(browser, f"/assets/{figure.as_posix()}")
        page.get_by_text("Show Markdown").click()
        print(f"{figure} shows a picture {page.get_by_alt_text('figure').evaluate('e => e.naturalWidth')} pixels wide.")
        page.close()

        report, start = home / "reports" / "fleet.csv", time.perf_counter()
        dropped = drop(home, "dropped", oil_rows(home).assign(equipment_id="Newcomer"), "origin: simulated")
        until(lambda: "Newcomer" in report.read_text())
        print(f"A dropped campaign is in the report after {time.perf_counter() - start:.0f} s (target 60).")
        shutil.rmtree(dropped)
        start = time.perf_counter()
        until(lambda: "Newcomer" not in report.read_text())
        print(f"A removed one has left it after {time.perf_counter() - start:.0f} s.")


def everything(demo, scratch):
    """Plain `dagster dev` on a new home with a short campaign and a refused one; then "Materialize all"."""
    home, port, rows = scratch / "gridhealth-home", free_port(), oil_rows(demo)[-50:]
    drop(home, "sound", rows)
    drop(home, "refused", rows.drop(columns="top_oil_c"))
    for name in ("workspace.yaml", "dagster.yaml"):
        shutil.copy(Path(__file__).parents[1] / name, scratch)
    command = PROGRAMS / "dagster", "dev", "--host", "127.0.0.1", "--port", port, "--log-level", "warning"
    with started(*command, cwd=scratch, env=os.environ | {"GRIDHEALTH_HOME": str(home)}):
        dagster = Ui(port)
        until(lambda: dagster.outcomes("assess_changes"), every_s=2)
        for folder in ("lake", "reports"):
            shutil.rmtree(home / folder)
        with chromium() as browser:
            page = dagster.open(browser, "/asset-groups")
            page.get_by_role("button", name="Materialize all").click()
            with page.expect_response(lambda response: "LaunchPartitionBackfill" in response.url):
                page.get_by_role("button", name="Launch backfill").click()
        question = "{all: partitionBackfillsOrError {... on PartitionBackfills {results {status}}}}"
        start = time.perf_counter()
        (end,) = until(lambda: {b["status"] for b in dagster.ask(question)["all"]["results"]} - {"REQUESTED"}, 2)
        print(f'"Materialize all": {end} after {time.perf_counter() - start:.0f} s.')
    print(f"  Reports: {', '.join(sorted(path.name for path in home.glob('reports/*')))}.")
    print(f"  Campaigns: {query(home, 'SELECT campaign, state FROM fleet.campaigns')}.")


def kills(demo, scratch):
    """Nights that read, train, promote, assess and report, each killed at a random moment."""
    intact, chance, hits = small_home(demo, scratch / "sound"), random.Random(0), 0
    home, start = shutil.copytree(intact, scratch / "spared"), time.perf_counter()
    assert finished(home)
    seconds, expected = time.perf_counter() - start, results(home)
    while hits < KILLS:
        shutil.rmtree(home)
        victim = launched(shutil.copytree(intact, home))
        victim.join(chance.uniform(0, seconds))
        victim.kill()
        victim.join()
        hits += victim.exitcode < 0
        recovers(home, expected)
    print(f"Killed {hits} times: every table read whole, the model loaded, and the next run gave the same results.")


def disk(demo, scratch, folder):
    """The same night with ever more room, from none, until it fits."""
    intact = small_home(demo, scratch / "sound")
    spared = shutil.copytree(intact, scratch / "spared")
    assert finished(spared)
    expected, failures = results(spared), 0
    for room in [0, *(2**power for power in range(16, 30))]:
        with tempfile.TemporaryDirectory(dir=folder) as small:
            home, ballast = shutil.copytree(intact, Path(small, "home")), Path(small, "ballast")
            ballast.write_bytes(bytes(max(shutil.disk_usage(small).free - room, 0)))
            if finished(home):
                assert results(home) == expected
                break
            failures += 1
            ballast.unlink()
            recovers(home, expected)
    print(f"The disk filled in {failures} runs: every table read whole, and the next run gave the same results.")


def recovers(home, expected):
    read_everything(home)
    assert finished(home)
    assert results(home) == expected
    assert not list(home.rglob("*.draft"))


def results(home):
    return query(home, VERDICTS), query(home, "SELECT equipment_id, time, status FROM top_oil.assessments ORDER BY ALL")


def small_home(demo, home):
    """A home that serves a model of one transformer, in which a later campaign waits to be read."""
    rows = oil_rows(demo)
    drop(home, "early", rows[-1000:-300])
    assert finished(home)
    drop(home, "late", rows[-300:])
    return home


def launched(home):
    process = FORKS.Process(target=_run, args=[home])
    process.start()
    return process


def finished(home):
    (process := launched(home)).join()
    return process.exitcode == 0


def _run(home):
    sys.argv = ["gridhealth", "--home", str(home), "run", "--profile", "smoke"]
    with open(os.devnull, "w") as sys.stdout:  # noqa: PTH123
        cli.main()


def oil_campaign(home):
    return next(one.folder for one in Home(home).campaigns.open_all()[0].values() if one.manifest.family == "top_oil")


def oil_rows(home):
    """One transformer's readings."""
    readings = RunSettings(folder=str(home)).readings("top_oil")
    rows = readings.read([oil_campaign(home).name])[["equipment_id", "time", "top_oil_c"]]
    return rows[rows["equipment_id"] == rows["equipment_id"][0]]


def drop(home, name, rows, manifest=""):
    (folder := home / "campaigns" / name).mkdir(parents=True)
    (folder / "campaign.yaml").write_text(f"family: top_oil\n{manifest}")
    rows.to_csv(folder / "oil.csv", index=False)
    return folder


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("demo", type=Path)
    parser.add_argument("trials", nargs="*")
    parser.add_argument("--small-disk", type=Path)
    given, trials = parser.parse_args(), {trial.__name__: trial for trial in (night, ui, everything, kills)}
    if given.small_disk:
        trials["disk"] = partial(disk, folder=given.small_disk)
    for name in given.trials or trials:
        with tempfile.TemporaryDirectory() as scratch:
            trials[name](given.demo, Path(scratch))


if __name__ == "__main__":
    main()
