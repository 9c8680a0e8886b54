"""A first load of one family, and one study's search, on one single-threaded Dask worker and on two.

python -m benchmarks.spreading [load] [search] [--days N] [--kill]

With --kill, a third run loses a worker halfway. Every run must give the same tables.
"""

import argparse
import logging
import os
import shutil
import signal
import tempfile
import threading
from pathlib import Path

import numpy as np
import pandas as pd
from distributed import Client, LocalCluster

from assets.factory.discovery import FAMILIES
from benchmarks.timing import command
from models.bushing import simulator
from models.profile import Profile
from resources.campaigns import demo
from resources.home import Home

TARGET = 1.7
BUSHINGS = 200
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


def load(home, days):
    """A file for each day of bushings read every minute. Gives the command to time, and the tables to compare."""
    (folder := home / "campaigns" / "monitors").mkdir(parents=True)
    (folder / "campaign.yaml").write_text("family: bushing\norigin: simulated\ntimezone: UTC\n")
    random, defects, start = np.random.default_rng(0), list(simulator.DEFECTS.values()), pd.Timestamp("2026-01-01")
    rows = pd.concat(
        simulator.specimen(start, 24 * days, defects[n % len(defects)], random)[::6].assign(equipment_id=f"B{n:03}")
        for n in range(BUSHINGS)
    )
    for day, of_day in rows.groupby(rows["time"].dt.date):
        of_day.to_csv(folder / f"{day}.csv", index=False, float_format="%.5g")
    print(f"First load of {len(rows):,} readings, from files to the report:")
    arguments = "--family", "bushing", "--no-train", "--as-of", rows["time"].max().isoformat()
    return arguments, ["bushing/readings", "bushing/windows", "bushing/assessments"]


def search(home, days):
    """The demo's arresters, read. Gives the command to time, and the tables to compare."""
    demo.write(Home(home), {"arrester": FAMILIES["arrester"].simulate(pd.Timestamp.now("UTC"), 0, Profile.QUICK)})
    command(home, "run", "--family", "arrester", "--no-train")
    print("The arresters' search:")
    return ("--select", "arrester/search_trials"), ["arrester/search_trials", "arrester/search_calls"]


def run_on(workers, prepared, arguments, keys, kill_after_s=None):
    """The seconds that the command takes on new workers, their imports included, and a digest of each table."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": 0, "silence_logs": logging.CRITICAL}
    with (
        tempfile.TemporaryDirectory() as scratch,
        LocalCluster(n_workers=workers, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        home = shutil.copytree(prepared, Path(scratch, "home"))
        (home / "settings.yaml").write_text(f"gpu: false\ncluster: {{dask: '{cluster.scheduler_address}'}}")
        if kill_after_s:
            victim = min(client.run(os.getpid).values())
            threading.Timer(kill_after_s, os.kill, [victim, signal.SIGKILL]).start()
        seconds = command(home, "run", *arguments).seconds
        return seconds, [pd.util.hash_pandas_object(Home(home).lake.read(key), index=False).sum() for key in keys]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trials", nargs="*", default=["load", "search"])
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--kill", action="store_true")
    given = parser.parse_args()
    os.environ.update(ONE_THREAD)
    for name in given.trials:
        with tempfile.TemporaryDirectory() as home:
            work = Path(home), *{"load": load, "search": search}[name](Path(home), given.days)
            (one_s, expected), (two_s, tables) = run_on(1, *work), run_on(2, *work)
            assert tables == expected, "Two workers gave other tables than one."
            print(f"  {one_s:.1f} s on one worker, {two_s:.1f} s on two: {one_s / two_s:.2f} times (target {TARGET})")
            if given.kill:
                assert run_on(2, *work, kill_after_s=two_s / 2)[1] == expected, "A killed worker changed a table."
                print("  The same tables with a worker killed halfway.")


if __name__ == "__main__":
    main()
