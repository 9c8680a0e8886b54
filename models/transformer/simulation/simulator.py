"""Transformers whose hidden fault grows, gasses the oil and shows on five other kinds of imperfect sensor."""

import io
from dataclasses import dataclass

import numpy as np
import pandas as pd
from PIL import Image

from models import thermal
from models.profile import Profile
from models.simulation import SimulatedCampaign, SimulatedFleet, red_noise
from models.transformer.faults import STATES
from models.transformer.gases import GASES
from models.transformer.simulation import gassing, laboratory

# Transformers, labelled samples, and the hours between readings of the fastest sensors.
SIZES = {Profile.SMOKE: (21, 336, 12), Profile.QUICK: (76, 3000, 8), Profile.FULL: (76, 3000, 1)}

# How much of a fault's heat reaches the surface, and where on the image.
_LOCATIONS = {"winding": (0.2, 0.55, 0.3), "core": (0.35, 0.6, 0.7), "lead": (1.0, 0.15, 0.5)}
_LEAD_IN_DAYS = 30


@dataclass(frozen=True)
class Fault:
    """The hidden truth of one unit. Days count back from the end of its record."""

    state: str = "N"
    began_days_ago: float = 0
    growth_days: float = 20
    ppm_day: float = 10
    location: str = "winding"
    degassed_days_ago: int | None = None


def fleet(end: pd.Timestamp, seed: int, profile: Profile) -> SimulatedFleet:
    """A labelled record to learn from, a laboratory's large fleet, and ten more transformers in service.

    Of those ten, one has begun to arc, one overheats, and one was degassed after sparking.
    """
    random = np.random.default_rng(seed)
    count, samples, hours = SIZES[profile]
    record = {}
    for number in range(count):
        days = 2 * (samples // count + (number < samples % count))
        state = STATES[number % len(STATES)]
        odds = [0.25, 0.4, 0.35] if state.startswith("T") else [0.55, 0.1, 0.35]
        began, growth = random.uniform(0.75, 1.3) * days, random.uniform(0.1, 0.4) * days
        fault = Fault(state, began, growth, random.lognormal(np.log(8), 0.7), random.choice(list(_LOCATIONS), p=odds))
        ended = end - pd.Timedelta(days=int(random.integers(30, 100)))
        record[f"CASE-{number + 1:02}"] = transformer(ended, days, hours, fault, random)

    watched = {"GSU-1": Fault(), "GSU-2": Fault("D2", 9, 5, 14, "lead"), "GSU-3": Fault()}
    monitors = {name: transformer(end, 60, hours, fault, random) for name, fault in watched.items()}
    sampled = {f"TX-{number}": Fault() for number in range(201, 208)}
    sampled["TX-203"] = Fault("T3", 420, 300, 1.6, "core")
    sampled["TX-206"] = Fault("D1", 500, 200, 0.25, degassed_days_ago=80)
    quarterly = pd.concat([_laboratory(name, end, fault, random) for name, fault in sampled.items()])

    names = [*watched, *sampled]
    equipment = pd.DataFrame(
        {
            "equipment_id": names,
            "site": ["Riverside"] * len(watched) + list(random.choice(["Northgate", "Eastfield"], len(sampled))),
            "commissioned": [f"{end.year - age}-06-01" for age in random.integers(12, 40, len(names))],
        }
    )
    processed = (end - pd.Timedelta(days=100)).strftime("%Y-%m-%d")
    events = pd.DataFrame([{"equipment_id": "TX-206", "time": processed, "event": "oil_processing"}])
    large = laboratory.fleet(end, random, profile)
    return SimulatedFleet(
        [
            SimulatedCampaign("transformer-fault-records", _files(record), {"use": "learn"}),
            SimulatedCampaign("transformer-monitors", _files(monitors, is_labelled=False), {"use": "assess"}),
            SimulatedCampaign("transformer-laboratory", {"samples.csv": quarterly}, {"use": "assess"}),
            SimulatedCampaign("transformer-fleet", {"samples.csv": large.samples}),
        ],
        pd.concat([equipment, large.equipment]),
        pd.concat([events, large.events]),
    )


def transformer(
    end: pd.Timestamp, days: int, hours: int, fault: Fault, random: np.random.Generator
) -> dict[str, pd.DataFrame]:
    """The readings of each source: gases and infrared daily, an image in ten days, oil quarterly, the rest faster."""
    a_day = 24 // hours
    time = pd.date_range(end=end.floor("h"), periods=(days + _LEAD_IN_DAYS) * a_day, freq=f"{hours}h")
    count = len(time)
    ago = np.arange(count)[::-1] / a_day
    clock, year = 2 * np.pi * time.hour.to_numpy() / 24, 2 * np.pi * time.day_of_year.to_numpy() / 365
    ambient = 16 - 9 * np.cos(year - 0.3) - 4 * np.cos(clock - 0.8) + 3 * red_noise(random, count, 3 * a_day)
    load = random.uniform(0.5, 0.85) * (1 - 0.18 * np.cos(clock - 0.9)) + 0.06 * red_noise(random, count, 2 * a_day)
    steady = ambient + thermal.oil_rise_k(unit := thermal.ThermalConstants(random.uniform(44, 54)), load)
    oil = thermal.top_oil_c(unit, steady, 60 * hours, steady[0])

    severity = np.clip((fault.began_days_ago - ago) / fault.growth_days, 0, 1) * (fault.state != "N")
    is_thermal = fault.state.startswith("T")
    level = gassing.grown_level(fault.state, severity, random)
    label = np.full(count, fault.state)
    if is_thermal:
        label = np.array(["T1", "T2", "T3"])[np.digitize(level, [300, 700])]
    elif fault.state in ("D1", "D2"):
        label = np.where(level < 0.5, "D1", "D2")
    ppm = _dissolved_ppm(fault, level, severity * (load / load.mean()) ** (2 * is_thermal), ago, random)

    def measure(values: np.ndarray, share: float) -> np.ndarray:
        """Through a sensor with a gain of its own, drift and noise."""
        return values * np.exp(
            share * (random.normal() + 0.5 * red_noise(random, count, 20 * a_day) + random.normal(size=count))
        )

    reach, *spot = _LOCATIONS[fault.location]
    hot_k = reach * random.uniform(0.02, 0.06) * (level * is_thermal + 150 * (label == "D2")) * severity
    surface = ambient + 0.8 * (oil - ambient) + random.normal(0, 1.5, count)
    peak_k = measure(4 + hot_k, 0.25)
    charge = {"PD": 700, "D1": 450, "D2": 900}.get(fault.state, 0) * random.lognormal(0, 0.8) * severity
    burst = 1 + 10 * (random.random(count) < 0.02)
    loose = severity * random.uniform(0, 1)
    age = random.uniform(0, 1) + 0.2 * severity
    sources = {
        "gases": {
            **{
                gas: np.abs(measure(ppm[:, index], 0.04) + random.normal(0, 0.1, count))
                for index, gas in enumerate(GASES)
            },
            "o2_ppm": measure(np.full(count, 2500), 0.1),
            "n2_ppm": measure(np.full(count, 60000), 0.03),
            "label": np.where(severity > 0, label, "N"),
            "known_severity": severity,
            "known_location": np.where(severity > 0, fault.location, ""),
        },
        "infrared": {"ir_max_c": surface + peak_k, "ir_mean_c": surface, "ir_gradient_k_m": measure(4 * peak_k, 0.2)},
        "discharge": {
            "pd_pc": measure(45 + charge, 0.35) * burst,
            "pd_rate_hz": measure(15 + severity * {"PD": 250, "D1": 60, "D2": 25}.get(fault.state, 0), 0.5),
            "pd_phase_deg": np.where(
                charge > 45, random.normal(45 if fault.state == "PD" else 75, 20, count), random.uniform(0, 180, count)
            )
            % 180,
        },
        "vibration": {
            "vibration_100hz_mm_s": measure(
                0.2 + 0.7 * load**2 * (1 + 2 * loose * (fault.location == "winding")), 0.15
            ),
            "vibration_200hz_mm_s": measure(0.2 * (1 + 3 * loose * (fault.location == "core")), 0.15),
        },
        "oil": {
            "breakdown_kv": measure(70 - 18 * age, 0.04),
            "moisture_ppm": measure(6 + 12 * age, 0.1),
            "acidity_mg_g": measure(0.02 + 0.08 * age, 0.1),
        },
        "operation": {
            "load_pu": load + random.normal(0, 0.005, count),
            "top_oil_c": oil + random.normal(0, 0.3, count),
            "ambient_c": ambient + random.normal(0, 0.3, count),
            "cooling_stage": np.digitize(oil, [50, 65]),
        },
    }
    every = {"gases": a_day, "infrared": a_day, "oil": 91 * a_day}
    frames = {}
    for minutes, (name, columns) in enumerate(sources.items()):
        first = _LEAD_IN_DAYS * a_day + (a_day - 1) * (name in every)
        frame = pd.DataFrame(
            {
                "time": time - pd.Timedelta(minutes=minutes),
                **{column: _round_floats(values) for column, values in columns.items()},
            }
        )
        frame = frame.iloc[first :: every.get(name, 1)]
        frames[name] = frame if name in ("gases", "oil") else frame[random.random(len(frame)) > 0.03]
    imaged = frames["infrared"].index[random.integers(10) :: 10]
    frames["images"] = pd.DataFrame({"png": [_image(hot_k[row], spot, random) for row in imaged]}, index=imaged)
    return frames


def _dissolved_ppm(
    fault: Fault, level: np.ndarray, activity: np.ndarray, ago: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    step = ago[0] - ago[1]
    made = gassing.made_ppm(fault.state, level, fault.location == "winding", random)
    ppm = gassing.dissolved_ppm(made * activity[:, None] * fault.ppm_day * step, step)
    if fault.degassed_days_ago is not None:
        ppm[ago < fault.degassed_days_ago] *= 0.01
    return ppm + gassing.background_ppm(random)


def _laboratory(name: str, end: pd.Timestamp, fault: Fault, random: np.random.Generator) -> pd.DataFrame:
    """Three years of quarterly samples, the last of them 20 days ago."""
    sources = transformer(end - pd.Timedelta(days=20), 12 * 91 + 1, 24, fault, random)
    samples = sources["gases"].iloc[::91][["time", *GASES, "o2_ppm", "n2_ppm"]].round(dict.fromkeys(GASES, 1))
    samples["c2h2_ppm"] = samples["c2h2_ppm"].astype("str").mask(samples["c2h2_ppm"] < 0.5, "<0.5")
    return samples.join(sources["oil"].drop(columns="time")).assign(equipment_id=name)


def _image(hot_k: float, spot: list[float], random: np.random.Generator) -> bytes:
    down, across = np.mgrid[0:1:32j, 0:1:32j]
    row, column = spot + random.normal(0, 0.06, 2)
    kelvin = 8 * (1 - down) + hot_k * np.exp(-((down - row) ** 2 + (across - column) ** 2) / 0.02)
    png = io.BytesIO()
    Image.fromarray(np.clip(3 * (kelvin + random.normal(5, 0.7, down.shape)), 0, 255).astype(np.uint8)).save(png, "PNG")
    return png.getvalue()


def _round_floats(values: np.ndarray) -> np.ndarray:
    return values.round(2) if values.dtype.kind == "f" else values


def _files(units: dict[str, dict[str, pd.DataFrame]], is_labelled: bool = True) -> dict[str, pd.DataFrame | bytes]:
    """A file for each source, and the images. Where there are labels, every second sample has one."""
    files: dict[str, pd.DataFrame | bytes] = {}
    truth_columns = ["label", "known_severity", "known_location"]
    for name, sources in units.items():
        images = sources.pop("images")["png"]
        paths = pd.Series([f"images/{name}-{row}.png" for row in images.index], index=images.index)
        files |= dict(zip(paths, images, strict=True))
        sources["infrared"] = sources["infrared"].assign(ir_image=paths)
        unknown = sources["gases"].drop(columns=truth_columns)
        sources["gases"] = unknown.join(sources["gases"][truth_columns].iloc[1::2]) if is_labelled else unknown
    for source in next(iter(units.values())):
        files[f"{source}.csv"] = pd.concat(unit[source].assign(equipment_id=name) for name, unit in units.items())
    return files
