import numpy as np
import pandas as pd
import pytest

from models.transformer.faults import STATES
from models.transformer.features import windows
from models.transformer.gases import KEY_GASES
from models.transformer.simulation import simulator

START = pd.Timestamp("2024-01-01", tz="UTC")
HEALTHY = dict(zip(KEY_GASES, (10.0, 5.0, 4.0, 3.0, 0.0), strict=True))


def samples_of(every="90D", **columns):
    """One transformer's readings, healthy but for these columns; undated cases if `every` is None."""
    count = max(map(np.size, columns.values()), default=1)
    time = pd.date_range(START, periods=count, freq=every or "D")
    identity = {"campaign": "lab", "equipment_id": "T1", "time": time.where([bool(every)] * count)}
    return pd.DataFrame(identity | {"source_file": "a.csv", "source_row": np.arange(count) + 2} | HEALTHY | columns)


@pytest.fixture(scope="session")
def samples():
    return samples_of


@pytest.fixture(scope="session")
def readings():
    """Fourteen simulated transformers with every source but images, two in each state."""
    random, frames = np.random.default_rng(0), []
    for number in range(14):
        fault = simulator.Fault(STATES[number % 7], 40, 5, location=("core", "lead")[number % 2])
        sources = simulator.transformer(START, 16, 12, fault, random)
        frames += [frame.assign(equipment_id=f"T{number:02}") for name, frame in sources.items() if name != "images"]
    rows = pd.concat(frames).sort_values(["equipment_id", "time"], ignore_index=True)
    rows["known_location"] = rows["known_location"].replace("", None)
    return rows.assign(campaign="records", source_file="a.csv", source_row=rows.index + 2)


@pytest.fixture(scope="session")
def store(readings):
    return windows.build(windows.clean(readings))
