"""The gas monitors of `benchmarks.nights`: read every four hours, with a file a day."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from models.profile import Profile
from models.transformer.simulation import simulator
from resources.campaigns import demo
from resources.home import Home

START, ROWS_A_DAY = pd.Timestamp("2025-01-01"), 6
SOUND_PPM = {"h2": 20, "ch4": 10, "c2h6": 8, "c2h4": 12, "c2h2": 0.2, "co": 300, "co2": 2500}


def write_day(folder, monitors, day):
    """One day's file. One transformer in twenty makes 2 ppm of ethylene a day."""
    random, unit = np.random.default_rng(day), np.tile(np.arange(monitors), ROWS_A_DAY)
    time = pd.date_range(START + pd.Timedelta(days=day), periods=ROWS_A_DAY, freq="4h").repeat(monitors)
    ppm = {f"{gas}_ppm": level * random.normal(1, 0.04, len(unit)) for gas, level in SOUND_PPM.items()}
    ppm["c2h4_ppm"] += np.where(unit % 20, 0, 2 * day)
    rows = pd.DataFrame(ppm).round(1).assign(equipment_id=[f"TX{number:03}" for number in unit], time=time)
    rows.to_csv(folder / f"{day:03}.csv", index=False)


def add_records(home):
    """The demo's labelled records and its laboratory, from which a diagnosis and a risk model can be learned."""
    fleet = simulator.fleet(START.tz_localize("UTC"), 0, Profile.QUICK)
    records = [campaign for campaign in fleet.campaigns if campaign.name != "transformer-monitors"]
    with tempfile.TemporaryDirectory(dir=home.parent) as other:
        demo.write(Home(Path(other)), {"transformer": type(fleet)(records, fleet.equipment)})
        for folder in Path(other, "campaigns").iterdir():
            folder.rename(home / "campaigns" / folder.name)
