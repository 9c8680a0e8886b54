"""Arrester monitors, a file a day, through the command line: one more night after a short and a long history.

python -m benchmarks.families.arrester_scale [ARRESTERS [DAYS]]     (150 and 30 by default, and 12 times the days)
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import command

START, HOURS = pd.Timestamp("2025-01-01"), 24
SOUND = {"total_current_ma": 1.2, "resistive_current_ma": 0.1, "third_harmonic_ma": 0.03, "voltage_kv": 127}


def names(arresters):
    return [f"SA{number // 3:03}-{'ABC'[number % 3]}" for number in range(arresters)]


def write_day(folder, arresters, day):
    """One day's hourly readings. One arrester in fifty is past its limit."""
    random, unit = np.random.default_rng(day), np.tile(np.arange(arresters), HOURS)
    time = pd.date_range(START + pd.Timedelta(days=day), periods=HOURS, freq="h").repeat(arresters)
    values = {name: value * random.normal(1, 0.01, len(unit)) for name, value in SOUND.items()}
    values["resistive_current_ma"] *= np.where(unit % 50, 1, 6)
    table = pd.DataFrame({"equipment_id": np.array(names(arresters))[unit], "time": time, **values})
    table.to_csv(folder / f"{day:04}.csv", index=False, float_format="%.4f")


def write_fleet(home, arresters, days):
    folder = home / "campaigns" / "arrester-monitors"
    folder.mkdir(parents=True)
    (folder / "campaign.yaml").write_text("family: arrester\norigin: simulated\ntimezone: UTC\n")
    for day in range(days):
        write_day(folder, arresters, day)
    return folder


def one_more_night(arresters, days):
    """The cost of the second night after the first load, when the parts have settled."""
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        folder = write_fleet(home, arresters, days)
        print(f"First load of {days} days, {days * arresters * HOURS:,} rows: {command(home, 'run')}")
        for day in (days, days + 1):
            write_day(folder, arresters, day)
            cost = command(home, "run")
            print(f"  One more day: {cost}")
        return cost


def main(arresters=150, days=30):
    short, long = (one_more_night(arresters, each) for each in (days, 12 * days))
    time, cpu, memory = np.divide(long[:3], short[:3])
    print(f"After 12 times the history: {time:.2f} times the time ({cpu:.2f} of CPU), {memory:.2f} times the memory")
    print("  Target: 1.3 in time and in memory.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
