"""The report of 2,000 pieces of equipment: time to build, to rebuild unchanged and to open; size; a chart's cost.

The fleet is the demo's, copied under new names. Name a demo home to use it; otherwise a small one is made.
"""

import io
import resource
import shutil
import sys
import tempfile
from itertools import count
from pathlib import Path

import dagster as dg
import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from assets import fleet
from assets.factory.discovery import FAMILIES
from benchmarks.timing import timed
from models.evaluation import plotting
from models.profile import Profile
from pipelines.cli.app import app
from resources.campaigns import demo
from resources.home import Home
from resources.report import family_charts
from resources.report.svg import charts
from resources.run_settings import RunSettings

UNITS = 2000


def make_demo(home: Home) -> None:
    """Every family judged by its rules, and top oil trained, since its pages show the backtest."""
    now = pd.Timestamp.now("UTC")
    demo.write(home, {name: family.simulate(now, 0, Profile.SMOKE) for name, family in FAMILIES.items()})
    for choice in (["--no-train"], ["--family", "top_oil"]):
        app(["--home", str(home.root), "run", "--profile", "smoke", *choice], standalone_mode=False)


def enlarge(home: Home) -> int:
    """Copy each family's equipment until it is a fifth of the fleet; give the number of readings."""
    lake, health, readings = home.lake, home.lake.read("fleet/health"), 0
    for family, names in health.groupby("family")["equipment_id"]:
        wanted = UNITS // health["family"].nunique() - len(names)
        for table in ("readings", "assessments", "verdicts", *family_charts.for_family(family).TABLES):
            rows, parts = lake.read(f"{family}/{table}"), lake.metadata_by_part(f"{family}/{table}")
            if rows.empty:
                continue
            for copy in count():
                chosen = names[: max(wanted - copy * len(names), 0)]
                if chosen.empty:
                    break
                part = rows[rows["equipment_id"].isin(chosen)]
                part = part.assign(equipment_id=part["equipment_id"] + f" #{copy}")
                lake.write(f"{family}/{table}", part, next(iter(parts.values())), f"copy-{copy}")
        readings += lake.rows(f"{family}/readings")
    return readings


def materialize(home: Home, *assets: dg.AssetsDefinition) -> None:
    """Run assets as a night does."""
    quiet = {"loggers": {"console": {"config": {"log_level": "ERROR"}}}}
    dg.materialize(assets, resources={"workspace": RunSettings(folder=str(home.root))}, run_config=quiet)


def opening_s(page: Path) -> float:
    """From the start of navigation to the first frame drawn after loading, in headless Chromium."""
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.goto(page.as_uri())
        drawn = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
        return tab.evaluate(drawn) / 1000


def chart_costs_ms(repeats: int = 20) -> tuple[float, float]:
    """One trend of 480 points as SVG, by our kit and by Matplotlib."""
    x, y = np.arange(480) * 3600.0, np.random.default_rng(0).normal(size=480)

    def ours() -> None:
        charts.plot("trend", [charts.Trace("", x, y)])

    def theirs() -> None:
        figure, (panel,) = plotting.panels()
        figure.set_layout_engine("none")
        panel.plot(x, y)
        figure.savefig(io.StringIO(), format="svg")

    return timed(ours, repeats)[1].seconds * 1000, timed(theirs, repeats)[1].seconds * 1000


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        if sys.argv[1:]:
            for name in ("campaigns", "lake", "registry"):
                shutil.copytree(Path(sys.argv[1]) / name, home.root / name)
        else:
            make_demo(home)
        readings = enlarge(home)
        steps = {
            "ranking and history": timed(lambda: materialize(home, fleet.health)),
            "building the report (target 20 s)": timed(lambda: materialize(home, fleet.report)),
            "again, with nothing new": timed(lambda: materialize(home, fleet.report)),
        }
        pages, index = list(home.reports.glob("equipment/*/*.html")), home.reports / "index.html"
        print(f"{len(pages):,} equipment pages over {readings:,} readings")
        for name, (_, cost) in steps.items():
            print(f"{name}: {cost}")
        print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")
        print(f"fleet page: {index.stat().st_size / 1e6:.2f} MB (target 3 MB)")
        print(f"opening it: {opening_s(index):.2f} s (target 1 s)")
        print(f"equipment page: {np.mean([page.stat().st_size for page in pages]) / 1e3:.0f} kB on average")
    ours, theirs = chart_costs_ms()
    print(f"one chart: {ours:.2f} ms against Matplotlib's {theirs:.0f} ms, {theirs / ours:.0f} times as fast")


if __name__ == "__main__":
    main()
