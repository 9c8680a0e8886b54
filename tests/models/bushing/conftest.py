import numpy as np
import pandas as pd
import pytest

from models.bushing import assess
from models.bushing.features import cleaning, windows
from models.bushing.features.monitor import Monitor
from models.bushing.limits import BushingLimits
from models.bushing.ml import labels
from tests.support.verdicts import standing

START = pd.Timestamp("2026-03-01", tz="UTC")
HEALTHY = {
    "pd_pc": 5,
    "tan_delta_pct": 0.31,
    "delta_c_pct": 0.2,
    "tap_current_ma": 8.6,
    "thd_pct": 1.5,
    "h2_ppm": 20,
    "moisture_ppm": 8,
    "oil_pressure_kpa": 30,
}


class Bench:
    """Readings of healthy bushings, and the stages that they pass through."""

    @staticmethod
    def healthy(rows=720, name="B1", step_s=10, oil_every=30, seed=0):
        random = np.random.default_rng(seed)
        table = pd.DataFrame({column: value * random.normal(1, 0.01, rows) for column, value in HEALTHY.items()})
        table.loc[table.index % oil_every != 0, "h2_ppm":] = np.nan
        time = pd.date_range(START, periods=rows, freq=f"{step_s}s")
        return table.assign(equipment_id=name, time=time)

    @staticmethod
    def inputs(*units, equipment=None, events=()):
        readings = pd.concat(units, ignore_index=True)
        readings = readings.assign(campaign="c", source_file="f.csv", source_row=readings.index + 2, is_holdout=False)
        register = pd.DataFrame.from_dict(equipment or {}, orient="index")
        return readings, register, pd.DataFrame(list(events), columns=["equipment_id", "time", "event"])

    def monitor(self, *units, **registers):
        return Monitor(*self.inputs(*units, **registers))

    def cleaned(self, *units, **registers):
        return cleaning.clean(self.monitor(*units, **registers))

    def store(self, *units, **registers):
        return windows.build(self.cleaned(*units, **registers))

    def samples(self, *units):
        return labels.label_samples(self.monitor(*units), self.store(*units), BushingLimits())

    def evaluate(self, *units, model=None, **registers):
        scores = model and assess.score(self.store(*units, **registers), model, model)
        return assess.assess_readings(*self.inputs(*units, **registers), BushingLimits(), scores=scores)

    def assess(self, *units, **others):
        return self.evaluate(*units, **others).assessments

    def verdicts(self, *units, now=None, **registers):
        return standing(self.evaluate(*units, **registers), now, self.inputs(*units, **registers)[2])[1]


@pytest.fixture(scope="session")
def bench():
    return Bench()
