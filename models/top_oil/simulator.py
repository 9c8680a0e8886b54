"""Transformers under daily, weekly and seasonal load and weather, seen through imperfect sensors."""

import numpy as np
import pandas as pd

from models.profile import Profile
from models.simulation import SimulatedCampaign, SimulatedFleet, wander
from models.top_oil import thermal

_DAYS = {Profile.SMOKE: 45, Profile.QUICK: 120, Profile.FULL: 354}


def fleet(end: pd.Timestamp, seed: int, profile: Profile) -> SimulatedFleet:
    """Five transformers up to `end`: one is ever more overloaded, and one's feed went silent a week ago."""
    random = np.random.default_rng(seed)
    time = pd.date_range(end=end.floor("h"), periods=24 * _DAYS[profile], freq="h")
    units = {f"TX-{number}": transformer(time, random) for number in (101, 102, 103)}
    units["TX-104"] = transformer(time, random, overload_pu=0.8)
    units["TX-105"] = transformer(time, random).iloc[: -7 * 24]
    files = {f"{name}.csv": unit.assign(equipment_id=name) for name, unit in units.items()}
    return SimulatedFleet([SimulatedCampaign("top-oil-monitors", files)])


def transformer(time: pd.DatetimeIndex, random: np.random.Generator, overload_pu: float = 0.0) -> pd.DataFrame:
    """Hourly readings of one unit with constants of its own; `overload_pu` builds up over the last ten days."""
    unit = thermal.Thermal(
        rated_oil_rise_k=random.uniform(48, 56),
        loss_ratio=random.uniform(4, 8),
        oil_minutes=random.uniform(150, 210),
    )
    hours = len(time)
    day, year = 2 * np.pi * time.hour.to_numpy() / 24, 2 * np.pi * time.day_of_year.to_numpy() / 365
    ambient = 16 - 9 * np.cos(year - 0.3) - 4 * np.cos(day - 0.8) + 3 * wander(random, hours, 72)
    demand = 1 - 0.18 * np.cos(day - 0.9) - 0.08 * np.cos(2 * day - 2.4) + 0.08 * np.cos(2 * year)
    load = random.uniform(0.55, 0.75) * demand * np.where(time.day_of_week < 5, 1, 0.88)
    load += 0.04 * wander(random, hours, 8) + overload_pu * np.clip(1 - np.arange(hours)[::-1] / 240, 0, 1)
    steady = ambient + thermal.oil_rise_k(unit, load)
    oil = thermal.top_oil_c(unit, steady, 60, steady[0])

    seen = oil + random.normal(0, 0.2, hours) + 0.3 * wander(random, hours, 500)
    seen += 30 * (random.random(hours) < 0.001) * random.choice([-1, 1], hours)
    readings = pd.DataFrame(
        {
            "time": time,
            "top_oil_c": seen.round(1),
            "ambient_c": (ambient + random.normal(0, 0.3, hours)).round(1),
            "load_pu": (load + random.normal(0, 0.005, hours)).round(3),
        }
    )
    return readings[random.random(hours) > 0.003]
