"""The report of 2,000 pieces of equipment: time to build, to rebuild unchanged and to open; the time of one note.

The fleet is the demo's, copied under new names. Name a demo home to use it; otherwise a small one is made. The note is
timed on 2,000 transformers with ten random gas samples each.
"""

import io
import resource
import shutil
import sys
import tempfile
from pathlib import Path

import dagster as dg
import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from assets import fleet
from assets.factory.discovery import FAMILIES
from benchmarks.timing import Cost, command, timed
from models.evaluation import plotting
from models.profile import Profile
from pipelines.cli.app import app
from resources.campaigns import demo
from resources.home import Home
from resources.lake import unit_days
from resources.lake.store import Lake
from resources.report import family_charts
from resources.report.pages import equipment_path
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
        tables = ("readings", "assessments", "verdicts", "current_evidence", *family_charts.for_family(family).TABLES)
        for key in (f"{family}/{table}" for table in tables):
            if not (rows := lake.read(key)).empty:
                add_copies(lake, key, rows, names, wanted)
        readings += lake.rows(f"{family}/readings")
    return readings


def add_copies(lake: Lake, key: str, rows: pd.DataFrame, names: pd.Series, wanted: int) -> None:
    """Add `wanted` copies of these units' rows to a table, twenty sets to a part."""
    metadata, is_daily = lake.metadata_by_part(key), lake.is_daily(key)
    copies = []
    for copy, start in enumerate(range(0, wanted, len(names))):
        part = rows[rows["equipment_id"].isin(names[: wanted - start])]
        copies.append(part.assign(equipment_id=part["equipment_id"] + f" #{copy}"))
    for start in range(0, len(copies), 20):
        part = pd.concat(copies[start : start + 20], ignore_index=True)
        part = unit_days.in_order(part) if is_daily else part
        days = unit_days.describe(part).assign(key=np.uint64(0)) if is_daily else None
        first, stored = next((name, each) for name, each in metadata.items() if each.use != "learn")
        lake.write(key, part, stored, f"{first} copy {start}", days)


def note_cost(folder: Path) -> Cost:
    """The cost of the run that follows one acknowledgement, start-up included."""
    random, now = np.random.default_rng(0), pd.Timestamp.now("UTC").floor("D")
    dates = pd.date_range(end=now - pd.Timedelta(days=30), periods=10, freq="180D")
    samples = pd.MultiIndex.from_product([[f"T{n}" for n in range(UNITS)], dates], names=["equipment_id", "time"])
    medians = {"h2": 20, "ch4": 10, "c2h6": 8, "c2h4": 6, "c2h2": 0.2, "co": 300, "co2": 2500}
    levels = np.repeat(random.lognormal(np.log(list(medians.values())), 1, (UNITS, len(medians))), len(dates), axis=0)
    table = pd.DataFrame(levels * random.lognormal(0, 0.1, levels.shape), samples, [f"{gas}_ppm" for gas in medians])
    home = Home(folder)
    with home.campaigns.create("laboratory", {"family": "transformer"}) as campaign:
        table.round(2).to_csv(campaign / "samples.csv")
    command(folder, "run")
    worst = home.lake.read("fleet/health")["equipment_id"][0]
    command(folder, "note", worst, "acknowledged", "--text", "A spare is ordered.")
    cost = command(folder, "run")
    assert "A spare is ordered." in (home.reports / equipment_path("transformer", worst)).read_text()
    return cost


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
            "building the report (target 10 s)": timed(lambda: materialize(home, fleet.report)),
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
    with tempfile.TemporaryDirectory() as folder:
        print(f"from one note to its page (target 5 s): {note_cost(Path(folder))}")
    ours, theirs = chart_costs_ms()
    print(f"one chart: {ours:.2f} ms against Matplotlib's {theirs:.0f} ms, {theirs / ours:.0f} times as fast")


if __name__ == "__main__":
    main()
