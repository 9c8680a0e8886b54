"""A fleet that a laboratory has sampled for years, large and old enough for the risk model and for hindsight.

Faults begin at random, and are active in spells. The utility samples a gassing unit more often, and in the end takes
it out, mends the fault or fails to, and processes the oil.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from models.profile import Profile
from models.simulation import red_noise
from models.transformer.gases import C2H6, GASES, KEY_GASES
from models.transformer.simulation import gassing

# Transformers, and years of samples.
SIZES = {Profile.SMOKE: (12, 5), Profile.QUICK: (150, 10), Profile.FULL: (400, 15)}
_STEP_DAYS, _YEAR_STEPS = 10, 36
_FAULTS_A_YEAR = 0.035
_ODDS = {"PD": 0.1, "D1": 0.15, "D2": 0.05, "T1": 0.25, "T2": 0.25, "T3": 0.2}
_SCATTER, _DETECTION_PPM = 0.12, 0.5
# The utility's own habits: the gases at which it samples more often, and at which it takes the unit out.
_WATCH_PPM, _OUTAGE_PPM = np.array([150, 120, 200, 80, 4]), np.array([1500, 800, 1500, 600, 30])
_SITES = ["Ashby", "Brookfield", "Carrow", "Dunmore", "Elmstead", "Fenwick", "Greyhill", "Harlow", "Ironbridge"]


class LaboratoryFleet(NamedTuple):
    """The laboratory's file, and the rows of `equipment.csv` and `events.csv`."""

    samples: pd.DataFrame
    equipment: pd.DataFrame
    events: pd.DataFrame


def fleet(end: pd.Timestamp, random: np.random.Generator, profile: Profile) -> LaboratoryFleet:
    """A fleet whose newest samples are from the days before `end`."""
    count, years = SIZES[profile]
    names, samples, events = [f"PT-{number + 1:03}" for number in range(count)], [], []
    for name in names:
        last = end.floor("D") - pd.Timedelta(days=int(random.integers(3, 3 + _STEP_DAYS)))
        time = pd.date_range(end=last, periods=years * _YEAR_STEPS, freq=f"{_STEP_DAYS}D").strftime("%Y-%m-%d")
        steps, ppm, outages = _history(len(time), random)
        oil = {"moisture_ppm": (random.lognormal(np.log(11), 0.4) * random.lognormal(0, 0.2, len(steps))).round()}
        air = {"o2_ppm": random.choice([3000, 20000]) * random.lognormal(0, 0.15, len(steps)), "n2_ppm": 60000}
        rows = pd.DataFrame(ppm, columns=GASES).mask(ppm < _DETECTION_PPM).assign(**oil, **air).round(1)
        samples.append(rows.assign(equipment_id=name, time=time[steps]))
        events += [{"equipment_id": name, "time": time[step], "event": "oil_processing"} for step in outages]
    equipment = {
        "equipment_id": names,
        "site": random.choice(_SITES, count),
        "commissioned": [f"{end.year - age}-06-01" for age in random.integers(years + 1, 45, count)],
        "voltage_kv": random.choice([66, 132, 400], count, p=[0.3, 0.6, 0.1]),
    }
    return LaboratoryFleet(pd.concat(samples), pd.DataFrame(equipment), pd.DataFrame(events))


def _history(count: int, random: np.random.Generator) -> tuple[list[int], np.ndarray, list[int]]:
    """The steps at which one unit was sampled, the gases that the laboratory reported, and the steps of its outages."""
    state, onset = random.choice(list(_ODDS), p=list(_ODDS.values())), random.exponential(_YEAR_STEPS / _FAULTS_A_YEAR)
    severity = np.clip((np.arange(count) - onset) / (random.uniform(1, 5) * _YEAR_STEPS), 0, 1)
    spells = np.exp(1.2 * red_noise(random, count, _YEAR_STEPS / 2))
    ppm_day = random.lognormal(np.log(0.1 if state.startswith("D") else 0.4), 0.8)
    made = gassing.made_ppm(state, gassing.grown_level(state, severity, random), False, random)
    made *= (severity * spells * ppm_day * _STEP_DAYS)[:, None]
    background = gassing.background_ppm(random)
    background[C2H6] *= 15 if random.random() < 0.15 else 1  # Some oils give off stray ethane.

    steps, reported, outages = [], [], []
    step, dissolved = int(random.integers(_YEAR_STEPS)), gassing.dissolved_ppm(made, _STEP_DAYS)
    while step < count:
        steps.append(step)
        reported.append((dissolved[step] + background) * random.lognormal(0, _SCATTER, len(GASES)))
        key = reported[-1][: len(KEY_GASES)]
        wait = _YEAR_STEPS // 4 if (key > _WATCH_PPM).any() else int(_YEAR_STEPS * random.uniform(0.5, 1.1))
        if (key > _OUTAGE_PPM).any() and (outage := step + wait - 1) < count:
            outages.append(outage)
            made[:outage], made[outage:] = 0, made[outage:] * (random.random() < 0.4)
            dissolved = gassing.dissolved_ppm(made, _STEP_DAYS)
        step += wait
    return steps, np.array(reported), outages
