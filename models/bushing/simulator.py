"""Oil-paper bushings with a hidden state of insulation, in the test hall and in service.

The state runs from 0, healthy, to 1, about to fail; its quarters are the four levels. Each defect turns it into
discharge, loss, capacitance, gas and water in a way of its own, and each bushing a little differently.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from models import thermal
from models.bushing.features import physics
from models.bushing.indicators import ELECTRICAL, LEVELS
from models.profile import Profile
from models.simulation import SimulatedCampaign, SimulatedFleet, red_noise

_STEP_S = {Profile.SMOKE: 60, Profile.QUICK: 10, Profile.FULL: 10}
_OIL_STEP_S = 300
_STAGES = 5
_TOP_VOLTAGE_PU = 1.25
# 432 pF at 110 kV and 50 Hz, the paper's specimens.
_RATED_TAP_MA = 2 * np.pi * 50 * 432e-12 * 110e3 / np.sqrt(3) * 1e3


class Defect(NamedTuple):
    """What a defect adds to each indicator when the state is 1, and the hours for which the paper ran it."""

    pd_pc: float = 0
    tan_delta_pct: float = 0
    delta_c_pct: float = 0
    thd_pct: float = 0
    moisture_ppm: float = 0
    arcing: float = 0
    hours: int = 0


DEFECTS = {
    "moisture ingress": Defect(120, 1.1, 3, 0.8, moisture_ppm=45, hours=33),
    "conductor surface": Defect(1200, 0.35, 0.5, 2, arcing=0.3, hours=15),
    "porcelain creepage": Defect(700, 0.6, 1, 3, moisture_ppm=4, arcing=0.5, hours=12),
    "ground-shield loss": Defect(900, 0.4, -13, 6, arcing=1, hours=5),
}


def fleet(end: pd.Timestamp, seed: int, profile: Profile) -> SimulatedFleet:
    """The paper's four test series, nine further specimens to test on, and nine bushings in service up to `end`."""
    random, step_s = np.random.default_rng(seed), _STEP_S[profile]
    start = end.floor("D") - pd.Timedelta(days=60)
    campaigns = [
        SimulatedCampaign(
            f"bushing-{name.replace(' ', '-')}",
            {"monitor.csv": specimen(start, defect.hours, defect, random, step_s)},
            {"use": "learn", "defect": name, "equipment_id": f"SPECIMEN-{number}"},
        )
        for number, (name, defect) in enumerate(DEFECTS.items(), 1)
    ]
    further = {
        f"SPECIMEN-{number}.csv": specimen(start, 4, defect, random, step_s).assign(
            equipment_id=f"SPECIMEN-{number}", defect=name
        )
        for number, (name, defect) in enumerate([*DEFECTS.items(), *DEFECTS.items(), ("none", Defect())], 5)
    }
    campaigns.append(SimulatedCampaign("bushing-unseen-specimens", further, {"use": "learn", "holdout": True}))
    files, equipment = _in_service(end, random, max(step_s * 5, 60))
    return SimulatedFleet([*campaigns, SimulatedCampaign("bushing-monitors", files, {"use": "assess"})], equipment)


def specimen(
    start: pd.Timestamp, hours: float, defect: Defect, random: np.random.Generator, step_s: int = 10
) -> pd.DataFrame:
    """Labelled readings of a bushing whose voltage is raised in stages, dropped, and raised again.

    The state follows the stress with a delay, so levels fall as well as rise, and damage makes each round worse.
    """
    time = pd.date_range(start, periods=round(hours * 3600 / step_s), freq=f"{step_s}s")
    ends_s = np.cumsum(random.uniform(20, 45, round(3 * hours) + 2) * 60)
    stress = np.searchsorted(ends_s, np.arange(len(time)) * step_s) % _STAGES / (_STAGES - 1)
    load = np.clip(0.8 + 0.12 * red_noise(random, len(time), 7200 / step_s), 0, None)
    oil_c = _lag(45 + 28 * load**2, 3600 / step_s)
    damage = 1 - np.exp(-np.cumsum(physics.ageing_rate(oil_c) * stress**2) * step_s / 3600 / 4)
    weakness = random.uniform(0.8, 1.05) * (defect != Defect())
    drive = 0.05 + weakness * (0.85 + 0.25 * damage) * stress**1.2 + 0.03 * red_noise(random, len(time), 1200 / step_s)
    state = np.clip(_lag(drive, random.uniform(8, 14) * 60 / step_s), 0, 1.1)
    voltage = _lag(1 + (_TOP_VOLTAGE_PU - 1) * stress, 30 / step_s)
    readings = _monitor_readings(time, state, defect, voltage, load, oil_c, random.normal(0.31, 0.02), random)
    readings["label"] = np.array(LEVELS)[np.minimum(4 * state, 3).astype(int)]
    return readings


def _in_service(
    end: pd.Timestamp, random: np.random.Generator, step_s: int
) -> tuple[dict[str, pd.DataFrame], pd.DataFrame]:
    """A day of three transformers: one bushing is taking in water, one discharges, and one loses a foil."""
    time = pd.date_range(end=end.floor("5min"), periods=24 * 3600 // step_s + 1, freq=f"{step_s}s")
    day, ramp = 2 * np.pi * (time.hour + time.minute / 60).to_numpy() / 24, np.linspace(0, 1, len(time))
    ailing = {"TX-102-HV-B": ("moisture ingress", 0.62), "TX-103-HV-C": ("conductor surface", 0.42)}
    files, plates = {}, []
    for transformer in ("TX-101", "TX-102", "TX-103"):
        load = random.uniform(0.6, 0.8) - 0.12 * np.cos(day - 0.9) + 0.03 * red_noise(random, len(time), 3600 / step_s)
        voltage, oil_c = (
            1 + 0.01 * red_noise(random, len(time), 1800 / step_s),
            _lag(35 + 40 * load**2, 7200 / step_s),
        )
        for name in (f"{transformer}-HV-{phase}" for phase in "ABC"):
            kind, worst = ailing.get(name, ("", 0.05))
            rated = round(random.normal(0.31, 0.02), 2)
            state = 0.05 + (worst - 0.05) * ramp**2
            readings = _monitor_readings(time, state, DEFECTS.get(kind, Defect()), voltage, load, oil_c, rated, random)
            if name == "TX-101-HV-C":
                readings.loc[ramp > 0.7, "delta_c_pct"] += 6
                readings.loc[ramp > 0.7, "tap_current_ma"] *= 1.06
            files[f"{name}.csv"] = readings.assign(equipment_id=name)
            plates.append({"equipment_id": name, "transformer": transformer, "tan_delta_pct": rated})
    return files, pd.DataFrame(plates).assign(site="Northgate")


def _monitor_readings(
    time: pd.DatetimeIndex,
    state: np.ndarray,
    defect: Defect,
    voltage_pu: np.ndarray,
    load_pu: np.ndarray,
    oil_c: np.ndarray,
    rated_tan_delta_pct: float,
    random: np.random.Generator,
) -> pd.DataFrame:
    """The twelve indicators as a monitor reports them: with noise, drift, spikes and dropouts."""
    rows, step_s = len(time), (time[1] - time[0]).total_seconds()

    def noise(white: float, drift: float) -> np.ndarray:
        return random.normal(0, white, rows) + drift * red_noise(random, rows, 3600 / step_s)

    def effect(size: float, power: float) -> np.ndarray:
        return size * random.lognormal(0, 0.2) * state**power

    discharge = effect(defect.pd_pc, 2.7) * np.exp(0.15 * red_noise(random, rows, 120 / step_s))
    charge = np.cumsum(discharge) * step_s / 3600  # Gas stays in the oil when the discharge stops.
    hydrogen = random.uniform(10, 40) + _lag(0.08 * charge, 900 / step_s)
    water = _lag(effect(defect.moisture_ppm, 1.3), 1200 / step_s)
    delta_c = effect(defect.delta_c_pct, 1.8)
    tap = _RATED_TAP_MA * random.normal(1, 0.02) * voltage_pu * (1 + delta_c / 100)
    loss = rated_tan_delta_pct + effect(defect.tan_delta_pct, 1.7)
    readings = pd.DataFrame(
        {
            "pd_pc": (random.uniform(3, 6) + discharge) * np.exp(noise(0.2, 0.1)),
            "tan_delta_pct": loss * np.exp(0.002 * (oil_c - 55)) + noise(0.008, 0.01),
            "delta_c_pct": delta_c + random.normal(0, 0.15) + noise(0.05, 0.08),
            "tap_current_ma": tap + noise(0.02, 0.02),
            "thd_pct": np.abs(random.uniform(1, 2) + effect(defect.thd_pct, 2) + noise(0.1, 0.2)),
            "h2_ppm": hydrogen * (1 + noise(0.02, 0.02)),
            "moisture_ppm": (random.uniform(6, 11) + water) * np.exp(0.01 * (oil_c - 55) + noise(0.02, 0.02)),
            "oil_pressure_kpa": random.uniform(25, 40) + 0.4 * (oil_c - 55) + 0.02 * hydrogen + noise(0.1, 0.2),
            "c2h2_ppm": np.abs(_lag(1.5e-3 * defect.arcing * charge, 900 / step_s) + noise(0.03, 0.02)),
            "oil_temp_c": oil_c + noise(0.1, 0.2),
            "ambient_c": 18 - 4 * np.cos(2 * np.pi * (time.hour.to_numpy() - 3) / 24) + noise(0.2, 1),
            "load_pu": load_pu + noise(0.005, 0),
        }
    )
    electrical = readings[ELECTRICAL].to_numpy(copy=True)
    electrical *= np.where(random.random(electrical.shape) < 4e-4, random.uniform(3, 12, electrical.shape), 1)
    readings[ELECTRICAL] = np.where(random.random(electrical.shape) < 5e-4, np.nan, electrical)
    readings.loc[np.arange(rows) * step_s % _OIL_STEP_S != 0, readings.columns.drop(ELECTRICAL)] = np.nan
    readings.insert(0, "time", time)
    return readings.round(dict.fromkeys(readings.columns[1:], 3))


def _lag(drive: np.ndarray, steps: float) -> np.ndarray:
    """A first-order response with a time constant of `steps`, from rest."""
    return thermal.first_order_lag(drive, 1 / steps, drive[0])
