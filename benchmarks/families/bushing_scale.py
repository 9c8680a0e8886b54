"""A fleet of bushings read each minute, a file a day, through the command line: time and peak memory of each night.

python -m benchmarks.families.bushing_scale [BUSHINGS [DAYS]]     (1,500 and 30 by default: about 10 GB of disk)
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.timing import command
from models.bushing import simulator
from models.profile import Profile
from resources.campaigns import demo
from resources.home import Home

START, ROWS_A_DAY = pd.Timestamp("2026-01-01"), 1440
# Each indicator's value in a sound bushing, and the decimals that its monitor gives.
SOUND = {
    "pd_pc": (6, 1),
    "tan_delta_pct": (0.31, 3),
    "delta_c_pct": (0.4, 2),
    "tap_current_ma": (8.6, 2),
    "thd_pct": (1.5, 2),
    "h2_ppm": (22, 1),
    "moisture_ppm": (9, 1),
    "oil_pressure_kpa": (31, 1),
}


def names(bushings):
    return [f"TX{number // 3:03}-{'ABC'[number % 3]}" for number in range(bushings)]


def write_day(folder, bushings, day):
    """One day's file, in order of time as a historian writes it. One bushing in fifty discharges."""
    random, unit = np.random.default_rng(day), np.tile(np.arange(bushings), ROWS_A_DAY)
    time = pd.date_range(START + pd.Timedelta(days=day), periods=ROWS_A_DAY, freq="min", unit="s").repeat(bushings)
    values = {name: value * random.normal(1, 0.02, len(unit)) for name, (value, _) in SOUND.items()}
    values["pd_pc"] *= np.where(unit % 50, 1, 20)
    columns = {"equipment_id": pa.array(names(bushings)).take(unit), "time": time}
    columns |= {name: column.round(SOUND[name][1]) for name, column in values.items()}
    pyarrow.csv.write_csv(pa.table(columns), folder / f"{day:03}.csv", pyarrow.csv.WriteOptions(quoting_style="none"))


def write_fleet(home, bushings, days):
    folder = home / "campaigns" / "monitors"
    folder.mkdir(parents=True)
    (folder / "campaign.yaml").write_text("family: bushing\norigin: simulated\ntimezone: UTC\n")
    register = pd.DataFrame({"equipment_id": names(bushings)})
    register.assign(transformer=register["equipment_id"].str[:-2]).to_csv(home / "equipment.csv", index=False)
    for day in range(days):
        write_day(folder, bushings, day)
    return folder


def add_specimens(home):
    """The demo's labelled specimens, from which a model that serves can be learned."""
    fleet = simulator.fleet(START.tz_localize("UTC"), 0, Profile.QUICK)
    specimens = [campaign for campaign in fleet.campaigns if campaign.name != "bushing-monitors"]
    with tempfile.TemporaryDirectory(dir=home.parent) as other:
        demo.write(Home(Path(other)), {"bushing": type(fleet)(specimens, fleet.equipment)})
        for folder in Path(other, "campaigns").iterdir():
            folder.rename(home / "campaigns" / folder.name)


def main(bushings=1500, days=30):
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        folder, rows = write_fleet(home, bushings, days), bushings * ROWS_A_DAY
        cost = command(home, "run", "--no-train")
        print(f"First load of {days * rows:,} rows: {cost}, {days * rows / cost.seconds:,.0f} rows a second")
        print("  Target: 300,000 rows a second, in 4 GB.")
        add_specimens(home)
        command(home, "run")
        print(f"Served:\n{command(home, 'models', 'list').messages}")
        write_day(folder, bushings, days)
        print(f"One more day of {rows:,} rows: {command(home, 'run', '--no-train')}. Target: 300 s and 4 GB.")
        write_day(folder, bushings, days + 1)
        print(f"One more, with retraining: {command(home, 'run')}. Target: 900 s.")
        print(f"An idle night: {command(home, 'run')}. Target: 5 s.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
