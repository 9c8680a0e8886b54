import numpy as np
import pandas as pd
import pytest

from models.top_oil import simulator


@pytest.fixture(scope="session")
def simulated():
    """Hourly readings of one transformer that lives through a story."""

    def readings(hours, seed=1, name="T1", **story):
        time = pd.date_range("2026-01-01", periods=hours, freq="h", tz="UTC")
        unit = simulator.transformer(time, np.random.default_rng(seed), simulator.FaultScenario(**story))
        unit = unit.assign(equipment_id=name, campaign="c", source_file="f", source_row=unit.index + 2)
        return unit.reset_index(drop=True)

    return readings
