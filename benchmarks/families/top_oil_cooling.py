"""How soon lost cooling is warned of, for how long, and how often a sound unit is. All units are simulated.

python -m benchmarks.families.top_oil_cooling
"""

import numpy as np
import pandas as pd

from models.top_oil import simulator
from models.top_oil.features import resample
from models.top_oil.features.series import HourlyArrays
from models.top_oil.limits import OilLimits
from models.top_oil.rules import cooling

UNITS, DAYS, FAULT_H = 50, 365, 24 * 200


def thick_oil(rows):
    """A rise that grows by 1% for each kelvin by which the days get colder."""
    return (rows["top_oil_c"] - rows["ambient_c"]) * 0.01 * (16 - rows["ambient_c"].ewm(span=24).mean())


def summer_sun(rows):
    """Up to 6 K more at noon in summer."""
    day, year = 2 * np.pi * rows["time"].dt.hour / 24, 2 * np.pi * rows["time"].dt.day_of_year / 365
    return np.maximum(-np.cos(day), 0) * 3 * (1 - np.cos(year))


def warnings(extra_k=lambda rows: 0, **story):
    """For each unit, whether each hour is warned of, indexed by the hours left. Their years begin in all seasons."""
    for seed in range(UNITS):
        time = pd.date_range(pd.Timestamp("2026", tz="UTC") + pd.Timedelta(weeks=seed), periods=24 * DAYS, freq="h")
        rows = simulator.transformer(time, np.random.default_rng(seed), simulator.FaultScenario(**story))
        hours = resample.resample_all(
            rows.assign(top_oil_c=rows["top_oil_c"] + extra_k(rows), equipment_id="T", campaign="c")
        )
        excess_k = cooling.fit_cooling(HourlyArrays(hours), OilLimits()).excess_k
        yield pd.Series(~np.isnan(excess_k), hours["hour"].iloc[-1] - hours["hour"])


if __name__ == "__main__":
    for share in (0.4, 0.25, 0.15):
        faulty = [each[each.index < FAULT_H] for each in warnings(lost_cooling_h=FAULT_H, lost_cooling_share=share)]
        delays = [FAULT_H - each.idxmax() for each in faulty if each.iloc[:24].any()]
        held = pd.concat(faulty).mean()
        print(f"Rise up by {share:.0%}: {len(delays)} of {UNITS} within {max(delays)} h, {held:.0%} of 200 days")
    stories = (
        {"heat_wave_h": 120},
        {"solar_pu": 1.3},
        {"overload_h": 40},
        {"extra_k": thick_oil},
        {"extra_k": summer_sun},
    )
    for story in stories:
        sound = list(warnings(**story))
        name = next(getattr(value, "__name__", key) for key, value in story.items())
        print(f"Sound, {name}: {sum(map(any, sound))} of {UNITS} units, {pd.concat(sound).mean():.2%} of the hours")
