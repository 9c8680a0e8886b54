"""Arresters that differ, in six states: laboratory specimens to learn from, and a fleet that is surveyed yearly."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from models.arrester.features import leakage
from models.arrester.simulation import instruments
from models.arrester.simulation import varistor_ladder as physics
from models.arrester.simulation.instruments import Pulse
from models.arrester.simulation.varistor_ladder import ELEMENTS, OPERATING_KV, SECTION_OF, SECTIONS, Arrester
from models.profile import Profile
from models.simulation import SimulatedCampaign, SimulatedFleet

MINUTES = np.array([1, 6, 12, 18, 23, 30, 38])
_SESSIONS = {Profile.SMOKE: 6, Profile.QUICK: 40, Profile.FULL: 60}
_BAYS = {"Northgate": ("NTH-L1", "NTH-T1"), "Southgate": ("STH-L2", "STH-T2")}
_YEARS = 6
_SURFACE_SHARE = 0.6
# A short discharges only where the field at a terminal adds to its own: through the insulation at the live end,
# from floating metal at the earthed end. That it is these two sections, and these kinds, is the paper's Table 9.
_DISCHARGES = {1: Pulse(0.55, 0.72, 15.0), SECTIONS: Pulse(1.1, 0.36, 40.0)}
_INCEPTION_KV = 7.0


@dataclass
class _Bench:
    """Collects the files of full acquisitions: leakage record, UHF record and probe temperatures."""

    random: np.random.Generator
    rows: list[dict[str, Any]] = field(default_factory=list)
    probes: list[pd.DataFrame] = field(default_factory=list)
    files: dict[str, pd.DataFrame | bytes] = field(default_factory=dict)

    def acquire(self, name: str, time: pd.Timestamp, arrester: Arrester, air_c: np.ndarray, **cells: object) -> None:
        """Energize an arrester for 38 minutes, as the paper does, and save what the instruments see."""
        random, voltage_kv = self.random, OPERATING_KV * self.random.normal(1, 0.01)
        celsius = arrester.warm_up_c(voltage_kv, air_c, MINUTES[-1])[MINUTES]
        measured = celsius + random.normal(0, 0.15, ELEMENTS) + random.normal(0, 0.08, celsius.shape)
        probes = {
            "section": np.tile(SECTION_OF, len(MINUTES)),
            "point": np.tile(np.arange(ELEMENTS, 0, -1), len(MINUTES)),
            "minute": MINUTES.repeat(ELEMENTS),
            "temperature_c": measured.ravel().round(1),
        }
        table = pd.DataFrame({"equipment_id": name, "time": time.isoformat(), **probes})
        self.probes.append(table[random.random(len(table)) > 0.003])

        distances_m = np.array([random.uniform(5, 8.5), random.uniform(2, 3.5)]).round(1)
        files = {"current_file": f"leakage/{name}.cff", "uhf_file": f"uhf/{name}.csv"}
        record = instruments.leakage_record(arrester, voltage_kv, celsius[-1], random)
        self.files[files["current_file"]] = instruments.comtrade_file(*record, time)
        uhf = instruments.uhf_record(discharge(arrester, voltage_kv, random), distances_m, random)
        self.files[files["uhf_file"]] = instruments.scope_file(uhf)
        geometry = {"uhf_1_distance_m": distances_m[0], "uhf_2_distance_m": distances_m[1]}
        self.rows.append({"equipment_id": name, "time": time, **cells, **files, **geometry})

    def to_files(self) -> dict[str, pd.DataFrame | bytes]:
        return {"acquisitions.csv": pd.DataFrame(self.rows), "temperatures.csv": pd.concat(self.probes), **self.files}


def fleet(end: pd.Timestamp, seed: int, profile: Profile) -> SimulatedFleet:
    """Laboratory specimens, and twelve arresters in service, of which three are failing."""
    random = np.random.default_rng(seed)
    sites = [(f"{bay}-SA-{phase}", site) for site, bays in _BAYS.items() for bay in bays for phase in "ABC"]
    campaigns = [surveys(end, random), laboratory(end, random, _SESSIONS[profile])]
    return SimulatedFleet(campaigns, equipment=pd.DataFrame(sites, columns=["equipment_id", "site"]))


def specimen(state: int, random: np.random.Generator) -> Arrester:
    """An arrester of its own, sound (0) or with this section degraded, less or more than the paper's."""
    (arrester,) = physics.manufacture(random)
    if state == 0:
        return arrester
    return physics.degrade(arrester, state, random.uniform(0.06, 0.2), random.uniform(1.2, 1.9), random.random())


def laboratory(end: pd.Timestamp, random: np.random.Generator, sessions: int) -> SimulatedCampaign:
    """On each day, six new arresters in one hall, one in each state, in random order."""
    bench = _Bench(random)
    for session, day in enumerate(pd.date_range(end=end.floor("D") - pd.Timedelta(days=30), periods=sessions)):
        air_c = _air_c(random.uniform(12, 26), random.uniform(0, 2.5))
        for index, state in enumerate(random.permutation(SECTIONS + 1)):
            name, time = f"LAB-{session + 1:02}{index + 1}", day + pd.Timedelta(hours=8 + index)
            cells = {"group": f"day {session + 1}", "label": state}
            bench.acquire(name, time, specimen(state, random), air_c + random.normal(0, 0.1), **cells)
    return SimulatedCampaign("arrester-laboratory", bench.to_files(), {"use": "learn"})


def surveys(end: pd.Timestamp, random: np.random.Generator) -> SimulatedCampaign:
    """Yearly leakage-current and infrared surveys. One bay's last visit was a full test on re-energization."""
    bench, rows = _Bench(random), []
    for number, bay in enumerate(bay for bays in _BAYS.values() for bay in bays):
        arresters = {f"{bay}-SA-{phase}": new for phase, new in zip("ABC", physics.manufacture(random, 3), strict=True)}
        for year in range(_YEARS):
            day = end.floor("D") - pd.Timedelta(days=3 + 2 * number + 365 * (_YEARS - 1 - year))
            air_c = _air_c(random.normal(14, 2), 0)
            for index, (name, new) in enumerate(arresters.items()):
                arrester, time = _in_service(name, new, year), day + pd.Timedelta(hours=9, minutes=15 * index)
                if bay == "STH-L2" and year == _YEARS - 1:
                    bench.acquire(name, time, arrester, air_c, group=bay)
                else:
                    rows.append(
                        {"equipment_id": name, "time": time, "group": bay} | _survey_values(arrester, air_c, random)
                    )
    return SimulatedCampaign("arrester-surveys", {"surveys.csv": pd.DataFrame(rows), **bench.to_files()})


def _in_service(name: str, arrester: Arrester, year: int) -> Arrester:
    """Every arrester ages a little; one ages fast, one takes in moisture, and one has had blocks flash over."""
    worn = year / (_YEARS - 1)
    arrester = replace(
        arrester, leakiness=arrester.leakiness * (1 + (1.2 if name == "STH-T2-SA-C" else 0.04) * worn**2)
    )
    if name == "NTH-L1-SA-B":
        return physics.degrade(arrester, 2, shorted=0, leakier=1 + 0.9 * worn**3)
    if name == "STH-L2-SA-A" and worn == 1:
        return physics.degrade(arrester, 5, shorted=0.138, leakier=1.5)
    return arrester


def _survey_values(arrester: Arrester, air_c: np.ndarray, random: np.random.Generator) -> dict[str, float]:
    voltage_kv = OPERATING_KV * random.normal(0.97, 0.008)
    celsius = arrester.warm_up_c(voltage_kv, air_c, minutes=360, step=10)[-1]
    meter = leakage.measure(*instruments.leakage_record(arrester, voltage_kv, celsius, random), instruments.RATE_HZ)
    surface_c = (air_c + _SURFACE_SHARE * (celsius - air_c)).reshape(SECTIONS, -1).mean(axis=1)
    return {
        "voltage_kv": round(meter.voltage_kv),
        "total_current_ma": round(meter.total_current_ma, 3),
        "resistive_current_ma": round(meter.resistive_current_ma, 3),
        "ambient_c": round(air_c.mean(), 1),
        **{f"section_{n}_c": round(value + random.normal(0, 0.08), 1) for n, value in enumerate(surface_c, 1)},
    }


def _air_c(mean_c: float, warmer_aloft_k: float) -> np.ndarray:
    return mean_c + warmer_aloft_k * np.linspace(0.5, -0.5, ELEMENTS)


def discharge(arrester: Arrester, voltage_kv: float, random: np.random.Generator) -> Pulse | None:
    """A pulse, if blocks at an end of the column are shorted and the voltage that they shed passes inception."""
    shed_kv = (1 - arrester.live) * arrester.stress(voltage_kv) * voltage_kv / ELEMENTS
    inception_kv = _INCEPTION_KV * random.lognormal(0, 0.3)
    for section, pulse in _DISCHARGES.items():
        if (kilovolts := shed_kv[section == SECTION_OF].sum()) > inception_kv:
            size, pitch, decay = random.lognormal(0, [0.3, 0.08, 0.2])
            return Pulse(pulse.size_v * size * kilovolts / 18, pulse.frequency_ghz * pitch, pulse.decay_ns * decay)
    return None
