"""The readings of bushings' monitors: when each was energized, the state of its sensors, and its reference values."""

from functools import cached_property

import numpy as np
import pandas as pd

from models import outliers
from models.bushing.features import references, sensor_health
from models.bushing.features.look_back import ffill_from
from models.bushing.features.readings import (
    HEALTHY_TAN_DELTA_PCT,
    MIN_TAN_DELTA_PCT,
    Readings,
    is_offline_test,
    or_else,
)
from models.bushing.features.references import LIVE_MA, LIVE_PF, LIVE_SHARE, OIL_RESTARTS, RESTARTS
from models.bushing.features.sensor_health import SensorState, SensorTimeouts, oldest_remembered
from models.bushing.indicators import ELECTRICAL, INDICATORS

_MINUTE, _HOUR = 60, 3600
_ELECTRICAL_TIMEOUTS = SensorTimeouts(silent_s=_MINUTE, first_s=_HOUR, frozen_s=15 * _MINUTE, constant_s=_HOUR)
_OIL_TIMEOUTS = SensorTimeouts(silent_s=15 * _MINUTE, first_s=30 * _HOUR, frozen_s=_HOUR, constant_s=24 * _HOUR)
# In a healthy bushing these may never move the sensor's last digit.
_MAY_STAY_CONSTANT = ("delta_c_pct", "h2_ppm", "c2h2_ppm")


class Monitor(Readings):
    """The monitors' rows among some readings.

    Args:
        first_readings: From `references.earliest`. By default the readings are taken for the whole history.

    Attributes:
        is_test: Which of the given readings are offline tests, and so are left out.
    """

    def __init__(
        self,
        readings: pd.DataFrame,
        equipment: pd.DataFrame,
        events: pd.DataFrame,
        first_readings: pd.DataFrame | None = None,
    ) -> None:
        self.is_test = is_offline_test(readings)
        super().__init__(readings[~self.is_test] if self.is_test.any() else readings, equipment, events)
        if first_readings is None:
            first_readings = references.earliest(references.first_of_each_day(readings, equipment, events))
        self._first_readings = first_readings
        self._eras, self._oil_eras = self.era_days(*RESTARTS), self.era_days(*OIL_RESTARTS)
        self._plausible: dict[str, np.ndarray] = {}

    @cached_property
    def starts(self) -> np.ndarray:
        """Where a bushing's history begins: at its first reading, a replacement, a repair or a change of sensor."""
        return self.starts_of(self._eras)

    @cached_property
    def elapsed_h(self) -> np.ndarray:
        """The hours since that start."""
        return (self.seconds - self._first("seconds")) / _HOUR

    @cached_property
    def tap_reference_ma(self) -> np.ndarray:
        """The tap current on the nameplate, or else that of the first live readings."""
        return or_else(self.nameplate("tap_current_ma"), self._first("tap_current_ma"))

    @cached_property
    def pressure_reference_kpa(self) -> np.ndarray:
        """The oil pressure on the nameplate, or else that of the first readings."""
        return or_else(self.nameplate("oil_pressure_kpa"), self._first("oil_pressure_kpa"))

    @cached_property
    def first_tan_delta_pct(self) -> np.ndarray:
        """The tan delta of the first live readings, for the bushings that have none on the nameplate."""
        first = np.maximum(self._first("tan_delta_pct"), HEALTHY_TAN_DELTA_PCT)
        return np.where(np.isnan(self.nameplate("tan_delta_pct")), first, np.nan)

    @cached_property
    def is_energized(self) -> np.ndarray:
        """False while no current flows from the tap. A monitor may show that as no capacitance, or as all zeros."""

        def latest(name: str) -> np.ndarray:
            return ffill_from(self.as_read(name), self.oldest(name))

        is_de_energized = latest("tap_current_ma") < np.fmax(LIVE_MA, LIVE_SHARE * self.tap_reference_ma)
        is_de_energized |= latest("delta_c_pct") < 100 * (LIVE_SHARE - 1)
        if (self.as_read("tan_delta_pct") == 0).any():
            is_all_zero = ~np.any([np.abs(latest(name)) > 0 for name in ELECTRICAL], axis=0)
            is_de_energized |= is_all_zero & (latest("tan_delta_pct") == 0)
        return ~is_de_energized

    def as_read(self, name: str) -> np.ndarray:
        """An indicator in the rows that report it."""
        if name == "delta_c_pct":
            return self._capacitance_change_pct
        return self.corrected(name) if name == "tan_delta_pct" else self.values(name)

    def plausible(self, name: str) -> np.ndarray:
        """An indicator, missing too where the bushing was de-energized or the value is physically impossible."""
        if name not in self._plausible:
            values = self.as_read(name)
            if name in ELECTRICAL and not self.is_energized.all():
                values = np.where(self.is_energized, values, np.nan)
            self._plausible[name] = (
                np.where(values < MIN_TAN_DELTA_PCT, np.nan, values) if name == "tan_delta_pct" else values
            )
        return self._plausible[name]

    def oldest(self, name: str) -> np.ndarray:
        """For each row, the position of the earliest that an indicator's sensor remembers."""
        return self._oldest if name in ELECTRICAL else self._oldest_of_oil

    def is_young(self, name: str) -> np.ndarray:
        """Whether an indicator's sensor still remembers, at each row, the start of its history."""
        return (self.oldest(name) == np.arange(len(self)))[self.oldest(name)]

    def sensor(self, name: str) -> SensorState:
        """The state of one indicator's sensor at each row."""
        timeouts = _ELECTRICAL_TIMEOUTS if name in ELECTRICAL else _OIL_TIMEOUTS
        if name in _MAY_STAY_CONSTANT:
            timeouts = timeouts._replace(constant_s=np.inf)
        is_bound = self.flag(f"{name}_is_bound")
        return sensor_health.track_sensor(self.plausible(name), self.seconds, self.oldest(name), is_bound, timeouts)

    def spikes(self, name: str) -> outliers.Spikes:
        """The spikes of one indicator."""
        rule = outliers.SpikeRule(INDICATORS[name].jump, jump_share=0.3, min_history=3, fence_readings=60)
        return outliers.find_spikes(self.plausible(name), rule, oldest=self.oldest(name))

    @cached_property
    def _oldest(self) -> np.ndarray:
        return oldest_remembered(self.seconds, self.starts)

    @cached_property
    def _oldest_of_oil(self) -> np.ndarray:
        starts = self.starts_of(self._oil_eras)
        return self._oldest if np.array_equal(starts, self.starts) else oldest_remembered(self.seconds, starts)

    @cached_property
    def _capacitance_change_pct(self) -> np.ndarray:
        """As the monitor gives it, or else from the capacitance and its reference."""
        given = self.values("delta_c_pct")
        if "capacitance_pf" not in self.readings:
            return given
        measured = self.values("capacitance_pf")
        reference = or_else(self.nameplate("capacitance_pf"), self._first("capacitance_pf"))
        return or_else(given, np.where(measured < LIVE_PF, -100, 100 * (measured - reference) / reference))

    def _first(self, quantity: str) -> np.ndarray:
        eras = self._oil_eras if quantity == "oil_pressure_kpa" else self._eras
        return references.at_each_row(self._first_readings, quantity, self, eras)
