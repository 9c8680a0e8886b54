"""What a night costs on the reference fleet, and whether that grows with the history. All through the command line.

python -m benchmarks.nights reference [--share 1] [--days 30]     (about 15 GB of disk at these defaults)
python -m benchmarks.nights growth FAMILY [--units N] [--days N]  (then again after twelve times the days)

The reference fleet has 1,500 bushings read each minute, 500 transformers' top oil each quarter hour and 200 gas
monitors every four hours. Each family's readings come as a file a day.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from benchmarks.families import bushing_scale, transformer_scale
from benchmarks.timing import command

START = bushing_scale.START
UNITS = {"bushing": 1500, "top_oil": 500, "transformer": 200}
ROWS_A_DAY = {"bushing": 1440, "top_oil": 96, "transformer": 6}
# Units and days of the shorter history, which is longer than the family's look back and baseline together.
GROWTH = {"bushing": (150, 10), "top_oil": (100, 60), "transformer": (200, 90)}


def write_oil(folder, units, day):
    """The oil follows a daily load with a lag of three hours. The day before is simulated too, to warm it."""
    random, hours = np.random.default_rng(day), np.arange(-96, 96)[:, None] / 4
    own = np.random.default_rng(0).uniform(0.5, 0.8, units)
    load = own * (1 + 0.3 * np.sin(2 * np.pi * (hours - 12) / 24) + 0.1 * np.sin(2 * np.pi * (day + hours / 24) / 7))
    ambient = 12 + 5 * np.sin(2 * np.pi * (hours - 9) / 24) - 8 * np.cos(2 * np.pi * (day + hours / 24) / 365) + 0 * own
    oil = lfilter([0.08], [1, -0.92], ambient + 52 * ((1 + 6 * load**2) / 7) ** 0.8, axis=0)
    values = {"top_oil_c": (oil, 0.3), "ambient_c": (ambient, 0.3), "load_pu": (load, 0.02)}
    time = pd.date_range(START + pd.Timedelta(days=day), periods=96, freq="15min").repeat(units)
    rows = pd.DataFrame({name: random.normal(true[96:], noise).ravel() for name, (true, noise) in values.items()})
    rows = rows.round(2).assign(equipment_id=[f"TX{number:03}" for number in range(units)] * 96, time=time)
    rows.to_csv(folder / f"{day:03}.csv", index=False)


def write_gases(folder, units, day):
    transformer_scale.write_day(folder, units, day + (START - transformer_scale.START).days)


class Fleet:
    """A home with so many units of each family, which gains a day at a time."""

    def __init__(self, home, units, days):
        self.home, self.units, self.days = home, units, 0
        self.folders = {family: home / "campaigns" / family for family in units}
        for family, folder in self.folders.items():
            if family == "bushing":
                self.folders[family] = bushing_scale.write_fleet(home, units[family], 0)
            else:
                folder.mkdir(parents=True)
                (folder / "campaign.yaml").write_text(f"family: {family}\norigin: simulated\ntimezone: UTC\n")
        self.rows_a_day = sum(ROWS_A_DAY[family] * count for family, count in units.items())
        for _ in range(days):
            self.add_day()

    def add_day(self):
        writers = {"bushing": bushing_scale.write_day, "top_oil": write_oil, "transformer": write_gases}
        for family, folder in self.folders.items():
            writers[family](folder, self.units[family], self.days)
        self.days += 1
        return self

    def run(self, *arguments):
        return command(self.home, "run", "--as-of", (START + pd.Timedelta(days=self.days)).isoformat(), *arguments)

    def serve_models(self):
        if "bushing" in self.units:
            bushing_scale.add_specimens(self.home)
        if "transformer" in self.units:
            transformer_scale.add_records(self.home)
        self.run()
        served = (f"SELECT '{family}' AS family, served_version FROM {family}.model" for family in self.units)
        print(command(self.home, "sql", " UNION ALL ".join(served)).messages)


def reference(home, share, days):
    fleet = Fleet(home, {family: round(share * count) for family, count in UNITS.items()}, days)
    cost, rows = fleet.run("--no-train"), days * fleet.rows_a_day
    print(
        f"First load of {rows:,} rows: {cost}, {rows / cost.seconds:,.0f} a second. Target: 300,000 a second, in 4 GB."
    )
    fleet.serve_models()
    print(f"One more day, {fleet.rows_a_day:,} rows: {fleet.add_day().run('--no-train')}. Target: 300 s and 4 GB.")
    print(f"One more, with retraining: {fleet.add_day().run()}. Target: 900 s.")
    print(f"An idle night: {fleet.run()}. Target: 5 s.")


def one_more_day(home, family, units, days):
    fleet = Fleet(home, {family: units}, days)
    print(f"First load of {days} days: {fleet.run('--no-train')}")
    fleet.serve_models()
    cost = fleet.add_day().run("--no-train")
    print(f"One more day: {cost}; one more, with retraining: {fleet.add_day().run()}; an idle night: {fleet.run()}")
    return cost


def growth(home, family, units, days):
    short, long = (one_more_day(home / str(times), family, units, times * days) for times in (1, 12))
    ratios = (
        f"{long.seconds / short.seconds:.2f} times the time, {long.gigabytes / short.gigabytes:.2f} times the memory"
    )
    print(f"{family}: one more day takes {ratios}. Target: 1.3 in both.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trial", choices=["reference", "growth"])
    parser.add_argument("family", nargs="?", choices=list(GROWTH), default="bushing")
    parser.add_argument("--share", type=float, default=1)
    parser.add_argument("--units", type=int)
    parser.add_argument("--days", type=int)
    parser.add_argument("--home", type=Path, help="a new folder, which is kept")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home, (units, days) = options.home or Path(scratch, "home"), GROWTH[options.family]
        if options.trial == "reference":
            reference(home, options.share, options.days or 30)
        else:
            growth(home, options.family, options.units or units, options.days or days)


if __name__ == "__main__":
    main()
