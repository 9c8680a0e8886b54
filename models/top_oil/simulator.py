"""Transformers under daily, weekly and seasonal load and weather, seen through imperfect sensors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from models import thermal
from models.profile import Profile
from models.simulation import SimulatedCampaign, SimulatedFleet, red_noise

_DAYS = {Profile.SMOKE: 30, Profile.QUICK: 120, Profile.FULL: 354}


@dataclass(frozen=True)
class FaultScenario:
    """What happens to a unit. Each condition lasts for its number of hours, up to the end of the series.

    Attributes:
        overload_h: Its sister is out and it carries both loads, a works that draws 1.6 per unit day and night.
        lost_cooling_h: A bank of fans stands still, which raises the oil's rise over ambient by `lost_cooling_share`.
        heat_wave_h: The air warms by 12 K over two days, and air conditioning adds 15% to the load.
        solar_pu: Noon output of solar plants behind it, which turns the flow of power round.
    """

    overload_h: int = 0
    lost_cooling_h: int = 0
    lost_cooling_share: float = 0.4
    heat_wave_h: int = 0
    solar_pu: float = 0.0


_UNEVENTFUL = FaultScenario()
_SCENARIOS = {
    "TX-101": _UNEVENTFUL,
    "TX-102": FaultScenario(solar_pu=1.3),
    "TX-103": FaultScenario(lost_cooling_h=60),
    "TX-104": FaultScenario(overload_h=40),
    "TX-105": _UNEVENTFUL,
    "TX-106": FaultScenario(heat_wave_h=120),
}
_SILENT = "TX-105"


def fleet(end: pd.Timestamp, seed: int, profile: Profile) -> SimulatedFleet:
    """Six transformers up to `end`: one is overloaded, one has lost fans, and one's feed went silent four days ago."""
    random = np.random.default_rng(seed)
    time = pd.date_range(end=end.floor("h"), periods=24 * _DAYS[profile], freq="h")
    units = {name: transformer(time, random, scenario) for name, scenario in _SCENARIOS.items()}
    units[_SILENT] = units[_SILENT].iloc[: -4 * 24]
    files = {f"{name}.csv": unit.assign(equipment_id=name) for name, unit in units.items()}
    sites = 3 * ["Northgate"] + 3 * ["Eastfield"]
    equipment = pd.DataFrame({"equipment_id": list(units), "site": sites, "cooling": "ONAF"})
    return SimulatedFleet([SimulatedCampaign("top-oil-monitors", files)], equipment)


def outlook(
    readings: pd.DataFrame,
    random: np.random.Generator,
    name: str = "ambient_c",
    miss: float = 1.5,
    memory_h: float = 12,
) -> pd.DataFrame:
    """An outlook on one unit's column `name`, issued each midnight for two days.

    Args:
        miss: Its root-mean-square error, in the column's unit.
        memory_h: How long an error lasts; a weather service that is too warm at noon is so at one as well.
    """
    truth, issues = readings.set_index("time")[name], []
    for issued in truth.index.floor("D").unique():
        coming = truth[issued : issued + pd.Timedelta(days=2)]
        issues.append((coming + miss * red_noise(random, len(coming), memory_h)).reset_index().assign(issued=issued))
    return pd.concat(issues, ignore_index=True)


def transformer(
    time: pd.DatetimeIndex, random: np.random.Generator, scenario: FaultScenario = _UNEVENTFUL
) -> pd.DataFrame:
    """Hourly readings of one unit with constants of its own."""
    unit = thermal.ThermalConstants(
        rated_oil_rise_k=random.uniform(48, 56),
        loss_ratio=random.uniform(4, 8),
        oil_minutes=random.uniform(150, 210),
    )
    hours = len(time)
    hours_left = np.arange(hours)[::-1]
    day, year = 2 * np.pi * time.hour.to_numpy() / 24, 2 * np.pi * time.day_of_year.to_numpy() / 365
    heat = np.clip((scenario.heat_wave_h - hours_left) / 48, 0, 1)
    ambient = 16 - 9 * np.cos(year - 0.3) - 4 * np.cos(day - 0.8) + 3 * red_noise(random, hours, 72) + 12 * heat
    demand = 1 - 0.18 * np.cos(day - 0.9) - 0.08 * np.cos(2 * day - 2.4) + 0.08 * np.cos(2 * year) + 0.15 * heat
    load = random.uniform(0.5, 0.65) * demand * np.where(time.day_of_week < 5, 1, 0.88)
    load = np.where(hours_left < scenario.overload_h, 1.6, load) + 0.04 * red_noise(random, hours, 8)
    sunshine = np.maximum(-np.cos(day), 0) * np.clip(0.8 + 0.25 * red_noise(random, hours, 24), 0.1, 1)
    load -= scenario.solar_pu * sunshine

    # The standard's model knows neither sun on the tank nor wind through the radiators.
    hindrance = (
        1 + scenario.lost_cooling_share * (hours_left < scenario.lost_cooling_h) + 0.02 * red_noise(random, hours, 12)
    )
    steady = ambient + thermal.oil_rise_k(unit, load) * hindrance + 1.5 * sunshine
    oil = thermal.top_oil_c(unit, steady, 60, steady[0])

    measured = oil + random.normal(0, 0.2, hours) + 0.3 * red_noise(random, hours, 500)
    measured += 30 * (random.random(hours) < 0.001) * random.choice([-1, 1], hours)
    readings = pd.DataFrame(
        {
            "time": time,
            "top_oil_c": measured.round(1),
            "ambient_c": (ambient + random.normal(0, 0.3, hours)).round(1),
            "load_pu": (load + random.normal(0, 0.005, hours)).round(3),
            "winding_c": (oil + thermal.hot_spot_rise_k(unit, load, 60) + random.normal(0, 0.5, hours)).round(1),
        }
    )
    return readings[(random.random(hours) > 0.003) | (hours_left % (hours - 1 or 1) == 0)]
