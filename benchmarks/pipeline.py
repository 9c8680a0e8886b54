"""Each command, and each family's stages, as a user calls them: at the demo's size and at ten times it.

python -m benchmarks.pipeline [--family F] [--copies N]
"""

import argparse
import sys
import tempfile
from pathlib import Path

import pandas as pd

from assets.factory.discovery import FAMILIES
from benchmarks.timing import command
from models.profile import Profile
from models.simulation import SimulatedCampaign, SimulatedFleet
from resources.campaigns import demo
from resources.home import Home

# The columns and manifest keys that name a unit, or its neighbours.
NAMES = ["equipment_id", "group"]


def renamed(content, suffix):
    if isinstance(content, bytes):
        return content
    return content.assign(**{name: content[name] + suffix for name in NAMES if name in content})


def another(fleet, suffix):
    """The fleet under other names, so that it can stand beside one like it."""
    campaigns = []
    for campaign in fleet.campaigns:
        files = {name: renamed(content, suffix) for name, content in campaign.files.items()}
        manifest = {key: value + suffix if key in NAMES else value for key, value in campaign.manifest.items()}
        campaigns.append(SimulatedCampaign(campaign.name + suffix, files, manifest))
    return SimulatedFleet(campaigns, renamed(fleet.equipment, suffix), renamed(fleet.events, suffix))


def stages(home, family):
    """Every asset of a family's night, in three selections."""
    windows, model, verdicts = (f'+key:"{family}/{name}"' for name in ("windows", "model", "verdicts"))
    yield f"{family}: ingestion", command(home, "run", "--select", windows)
    yield f"{family}: training", command(home, "run", "--select", f"{model} and not {windows}")
    yield f"{family}: scoring", command(home, "run", "--select", f"{verdicts} and not {model}")


def commands(home, family):
    folder = next(one.folder for one in Home(home).campaigns.open_all()[0].values() if one.manifest.family == family)
    command(home, "run", "--no-train")
    yield "run, with nothing new", command(home, "run")
    yield "run --select one asset", command(home, "run", "--select", f"{family}/verdicts")
    yield "run --select the report", command(home, "run", "--select", "fleet/report")
    yield "sql", command(home, "sql", "select status, count(*) from fleet.health group by all")
    yield "models list", command(home, "models", "list")
    yield "check", command(home, "check", folder)
    yield "add", command(home.with_name("new"), "add", folder, "--family", family, "--name", "copy")
    yield "--help", command(home, "--help")


def measure(families, copies):
    now, rows = pd.Timestamp.now("UTC"), {}
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        for seed in range(copies):
            fleets = {name: FAMILIES[name].simulate(now, seed, Profile.QUICK) for name in families}
            demo.write(Home(home), {name: another(fleet, f"-{seed}") for name, fleet in fleets.items()})
        for steps in [*(stages(home, family) for family in families), commands(home, families[0])]:
            for name, cost in steps:
                rows[name] = {"s": cost.seconds, "GB": cost.gigabytes}
                print(f"{copies} x {name}: {cost}", file=sys.stderr)
        readings = sum(Home(home).lake.rows(f"{family}/readings") for family in families)
    print(f"{copies} x the demo: {readings:,} readings")
    return pd.DataFrame(rows).T


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--family", action="append", choices=list(FAMILIES))
    parser.add_argument("--copies", type=int, default=10)
    options = parser.parse_args()
    small, large = (measure(options.family or list(FAMILIES), copies) for copies in (1, options.copies))
    table = small.add_suffix(" at 1 x").join(large.add_suffix(f" at {options.copies} x"))
    print(table.assign(growth=large["s"] / small["s"]).round(2).to_string())


if __name__ == "__main__":
    main()
