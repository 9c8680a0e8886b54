from functools import cached_property

import numpy as np
import pandas as pd
import pytest

from models import thermal
from models.top_oil import assess, simulator
from models.top_oil.features import resample, windows
from models.top_oil.limits import OilLimits
from models.top_oil.ml import forecaster
from models.top_oil.rules import ageing, heating, hot_spot, thermal_state

START = pd.Timestamp("2026-01-01", tz="UTC")


class Tables:
    """The family's tables of some readings, each made when it is first asked for."""

    def __init__(self, readings, events=(), limits=None, **nameplate):
        self.readings, self.limits = readings, limits or OilLimits()
        self.equipment = pd.DataFrame(nameplate, index=["T1"])
        self.events = pd.DataFrame([("T1", *event) for event in events], columns=["equipment_id", "time", "event"])

    @cached_property
    def cleaned(self):
        return resample.resample_all(resample.derive_load(self.readings, self.equipment))

    @cached_property
    def hot_spots(self):
        return hot_spot.by_reading(self.readings, self.equipment)

    @cached_property
    def heating(self):
        return heating.by_hour(self.cleaned, self.hot_spots, self.equipment, self.events, self.limits)

    @cached_property
    def thermal_state(self):
        return thermal_state.last_states(self.readings, self.heating, self.equipment, self.events)

    @cached_property
    def ageing(self):
        life = ageing.add_up(ageing.by_day(self.hot_spots, self.limits))
        return ageing.by_unit(self.hot_spots, life, self.thermal_state)

    @cached_property
    def forecasts(self):
        return forecaster.forecast_next_day(self.readings, self.cleaned.assign(**dict.fromkeys(windows.MODES, 0)), None)

    @cached_property
    def evaluation(self):
        tables = self.readings, self.hot_spots, self.heating, assess.forecast_peaks(self.forecasts)
        return assess.assess_readings(*tables, self.equipment, self.events, self.limits)

    @property
    def assessments(self):
        return self.evaluation.assessments


def as_readings(table, name="T1"):
    return table.assign(equipment_id=name, campaign="c", source_file="f", source_row=table.index + 2).reset_index(
        drop=True
    )


@pytest.fixture(scope="session")
def tables():
    return Tables


@pytest.fixture(scope="session")
def typed():
    """Readings of one transformer with these values, an hour apart unless `minutes` says otherwise."""

    def readings(minutes=60, **columns):
        table = pd.DataFrame(columns, dtype=float)
        return as_readings(table.assign(time=START + pd.to_timedelta(np.cumsum(minutes * np.ones(len(table))), "min")))

    return readings


@pytest.fixture(scope="session")
def simulated():
    """Hourly readings of one transformer that lives through a story."""

    def readings(hours, seed=1, name="T1", **story):
        time = pd.date_range(START, periods=hours, freq="h")
        return as_readings(
            simulator.transformer(time, np.random.default_rng(seed), simulator.FaultScenario(**story)), name
        )

    return readings


@pytest.fixture(scope="session")
def step_example(typed):
    """Five-minute readings of five calm days, and then of the step-load example of IEC 60076-7, which takes 149."""
    unit = thermal.ThermalConstants(rated_oil_rise_k=38.3, loss_ratio=1000)
    calm = 0.5 + 0.15 * np.sin(2 * np.pi * np.arange(1440) / 288)
    load = np.r_[calm, np.repeat([1.0, 0.6, 1.5, 0.3, 2.1, 0.0], [38, 35, 27, 41, 5, 3])]
    oil = thermal.top_oil_c(unit, 25.6 + thermal.oil_rise_k(unit, load), 5)
    noise = np.random.default_rng(0).normal(0, 0.1, len(oil))
    return typed(5, top_oil_c=oil + noise, load_pu=load, ambient_c=25.6)
