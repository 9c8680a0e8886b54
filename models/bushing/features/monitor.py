"""The readings of a fleet of bushings as arrays: when each was energized, and its reference values."""

from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from models.bushing.features import sensor_health
from models.bushing.features.sensor_health import SensorState, SensorTimeouts
from models.bushing.indicators import ELECTRICAL, INDICATORS

_MINUTE, _HOUR = 60, 3600
_ELECTRICAL_TIMEOUTS = SensorTimeouts(silent_s=_MINUTE, first_s=_HOUR, frozen_s=15 * _MINUTE, constant_s=_HOUR)
_OIL_TIMEOUTS = SensorTimeouts(silent_s=15 * _MINUTE, first_s=24 * _HOUR, frozen_s=_HOUR, constant_s=24 * _HOUR)
# In a healthy bushing these may never move the sensor's last digit.
_MAY_STAY_CONSTANT = ("delta_c_pct", "h2_ppm", "c2h2_ppm")
_REFERENCE_READINGS = 9
# The smallest bushings draw about 2 mA. One that is switched out shows only what its neighbours induce.
_LIVE_MA = 0.2
_LIVE_PF = 20
_LIVE_SHARE = 0.1
# Healthy oil-paper has 0.2% or more. A tenth of that is a dead input, or a fraction that was not made a percentage.
HEALTHY_TAN_DELTA_PCT, MIN_TAN_DELTA_PCT = 0.2, 0.02


def seconds_of(time: pd.Series) -> np.ndarray:
    """Times as seconds since 1970."""
    return time.to_numpy("datetime64[us]").astype(np.int64) / 1e6


def is_first_row(equipment_id: pd.Series) -> np.ndarray:
    """Whether each row is the first of its bushing."""
    return equipment_id.ne(equipment_id.shift()).to_numpy(bool, copy=True)


def spans(starts: np.ndarray) -> list[slice]:
    """The rows from each start to the next."""
    return [slice(start, stop) for start, stop in pairwise([*np.flatnonzero(starts), len(starts)])]


class Monitor:
    """Readings by equipment and time, with `equipment.csv` and `events.csv`. Arrays have an entry a reading."""

    def __init__(self, readings: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame) -> None:
        self.readings, self.equipment, self.events = readings, equipment, events
        if "capacitance_pf" in readings:
            self.readings = readings.assign(delta_c_pct=self._capacitance_change_pct())

    @cached_property
    def seconds(self) -> np.ndarray:
        return seconds_of(self.readings["time"])

    @cached_property
    def units(self) -> dict[str, slice]:
        """The rows of each bushing."""
        names = self.readings["equipment_id"]
        return {names.iloc[rows.start]: rows for rows in spans(is_first_row(names))}

    @cached_property
    def files(self) -> np.ndarray:
        """A number for the file that each reading came from."""
        return self.readings.groupby(["campaign", "source_file"], sort=False).ngroup().to_numpy()

    @cached_property
    def transformers(self) -> pd.Series:
        """The transformer of each bushing that has one, in `equipment.csv` or else in its readings."""
        named = self.readings.get("transformer", pd.Series(dtype="str")).dropna()
        return self.register_column("transformer").combine_first(named.groupby(self.readings["equipment_id"]).last())

    @cached_property
    def starts(self) -> np.ndarray:
        """Where a bushing's history begins: at its first reading, a replacement or a change of sensor."""
        return self._starts(self.events[self.events["event"] != "oil_processing"])

    @cached_property
    def tap_reference_ma(self) -> np.ndarray:
        """The tap current on the nameplate, or else that of the first live readings."""
        tap = self.values("tap_current_ma")
        return self._reference("tap_current_ma", np.where(tap >= _LIVE_MA, tap, np.nan), self.starts)

    @cached_property
    def pressure_reference_kpa(self) -> np.ndarray:
        """The oil pressure on the nameplate, or else that of the first readings."""
        return self._reference("oil_pressure_kpa", self.values("oil_pressure_kpa"), self._starts(self.events))

    @cached_property
    def first_tan_delta_pct(self) -> np.ndarray:
        """The tan delta of the first live readings, for the bushings that have none on the nameplate."""
        first = self._first_readings(self._plausible_values("tan_delta_pct"), self.starts)
        return np.where(np.isnan(self.nameplate("tan_delta_pct")), np.maximum(first, HEALTHY_TAN_DELTA_PCT), np.nan)

    @cached_property
    def is_energized(self) -> np.ndarray:
        """False while no current flows from the tap. A monitor may show that as no capacitance, or as all zeros."""
        is_de_energized = self.ffill("tap_current_ma") < np.fmax(_LIVE_MA, _LIVE_SHARE * self.tap_reference_ma)
        is_de_energized |= self.ffill("delta_c_pct") < 100 * (_LIVE_SHARE - 1)
        if (is_zero := self.ffill("tan_delta_pct") == 0).any():
            is_de_energized |= is_zero & ~np.any([np.abs(self.ffill(name)) > 0 for name in ELECTRICAL], axis=0)
        return ~is_de_energized | self.flag("is_offline")

    def ffill(self, name: str) -> np.ndarray:
        """A column as read, filled forward."""
        return sensor_health.ffill_within(self.values(name), self.starts)

    def values(self, name: str) -> np.ndarray:
        """A column as read. A bound such as `<5` proves no more than zero, and so can break no limit."""
        if name not in self.readings:
            return np.full(len(self.readings), np.nan, np.float32)
        return np.where(self.flag(f"{name}_is_bound"), np.float32(0), self.readings[name].to_numpy(np.float32))

    def flag(self, name: str) -> np.ndarray:
        """A column of true and false; false where it is absent."""
        if name not in self.readings:
            return np.zeros(len(self.readings), bool)
        return self.readings[name].to_numpy(bool, na_value=False)

    def sensor(self, name: str) -> SensorState:
        """The state of one indicator's sensor at each row."""
        values, is_bound = self._plausible_values(name), self.flag(f"{name}_is_bound")
        starts = self.starts if name in ELECTRICAL else self._starts(self.events)
        timeouts = _ELECTRICAL_TIMEOUTS if name in ELECTRICAL else _OIL_TIMEOUTS
        if name in _MAY_STAY_CONSTANT:
            timeouts = timeouts._replace(constant_s=np.inf)
        is_offline, jump = self.flag("is_offline"), INDICATORS[name].jump
        return sensor_health.track_sensor(values, self.seconds, starts, is_offline, is_bound, jump, timeouts)

    def register_column(self, column: str) -> pd.Series:
        """A column of `equipment.csv`, for the bushings that have readings and an entry in it."""
        entries = self.equipment.get(column, pd.Series(dtype=float)).dropna()
        return entries[entries.index.isin(list(self.units))]

    def nameplate(self, name: str) -> np.ndarray:
        """The nameplate's value at each row; missing where there is none."""
        rated = np.full(len(self.readings), np.nan, np.float32)
        for unit, value in pd.to_numeric(self.register_column(name), errors="coerce").items():
            rated[self.units[str(unit)]] = value if value > 0 else np.nan
        return rated

    def _plausible_values(self, name: str) -> np.ndarray:
        """A column, missing where the bushing was de-energized or the value is physically impossible."""
        values = self.values(name)
        if name in ELECTRICAL:
            values[~self.is_energized] = np.nan
        if name == "tan_delta_pct":
            values[values < MIN_TAN_DELTA_PCT] = np.nan
        return values

    def _capacitance_change_pct(self) -> np.ndarray:
        """As the monitor gives it, or else from the capacitance and its reference."""
        given, measured = self.values("delta_c_pct"), self.values("capacitance_pf")
        reference = self._reference("capacitance_pf", np.where(measured >= _LIVE_PF, measured, np.nan), self.starts)
        change = np.where(measured < _LIVE_PF, -100, 100 * (measured - reference) / reference)
        return np.where(np.isnan(given), change, given)

    def _starts(self, events: pd.DataFrame) -> np.ndarray:
        starts = np.zeros(len(self.readings), bool)
        starts[[rows.start for rows in self.units.values()]] = True
        for unit, time in zip(events["equipment_id"], events["time"], strict=True):
            if rows := self.units.get(unit):
                starts[rows][np.searchsorted(self.seconds[rows], time.timestamp()) :][:1] = True
        return starts

    def _reference(self, name: str, values: np.ndarray, starts: np.ndarray) -> np.ndarray:
        rated = self.nameplate(name)
        return np.where(np.isnan(rated), self._first_readings(values, starts), rated)

    def _first_readings(self, values: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """The median of a monitor's first readings, as far as they have come. An offline test is believed at once."""
        reference, is_offline = np.full(len(values), np.nan, np.float32), self.flag("is_offline")
        for rows in spans(starts):
            first = np.flatnonzero(~np.isnan(values[rows]))[:_REFERENCE_READINGS] + rows.start
            first = first[:1] if is_offline[first[:1]].any() else first
            reference[first[::2]] = [np.median(values[first[: count + 1]]) for count in range(0, len(first), 2)]
        return sensor_health.ffill_within(reference, starts)
