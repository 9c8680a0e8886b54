"""Each unit's thermal state at its last reading, and its constants as fitted to its last weeks at their own rate."""

from dataclasses import asdict, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from models import thermal
from models.thermal import ThermalConstants, ThermalState
from models.top_oil import look_back
from models.top_oil.features import resample
from models.top_oil.features.resample import HOUR_US
from models.top_oil.rules import cooling
from models.top_oil.rules.heating import new_fits
from models.top_oil.rules.hot_spot import step_minutes
from models.top_oil.rules.nameplate import Nameplate, nameplates

_DAY_US = 24 * HOUR_US
# How far a unit may be expected to lie from its nameplate: in the share of no-load losses, and in log(oil_minutes).
_PRIOR_SPREAD = np.array([0.1, 0.5])
_INDEPENDENT_AFTER_H = 6
_MIN_RATED_RISE_K = 5


class _Course(NamedTuple):
    """One unit's rows; a value is missing where the past hour holds none, or the oil's sensor is frozen."""

    time_us: np.ndarray
    oil_c: np.ndarray
    load_pu: np.ndarray
    ambient_c: np.ndarray

    def responses(self, unit: ThermalConstants) -> tuple[np.ndarray, np.ndarray]:
        """The oil's rise over the lagged ambient temperature, and what the model makes of each kelvin of rated rise."""
        drivers = np.vstack([self.ambient_c, thermal.oil_rise_k(replace(unit, rated_oil_rise_k=1), self.load_pu)])
        air, shape = thermal.top_oil_c(unit, drivers, step_minutes(self.time_us))
        return self.oil_c - air, shape

    def scale(self, unit: ThermalConstants, rows: np.ndarray) -> tuple[ThermalConstants, np.ndarray]:
        """These constants with the rated rise that fits these rows best, and their errors there."""
        rise, shape = (values[rows] for values in self.responses(unit))
        rated_k = float(rise @ shape / (shape @ shape))
        return replace(unit, rated_oil_rise_k=rated_k), rise - rated_k * shape

    def hours(self, rows: np.ndarray) -> int:
        return len(np.unique(self.time_us[rows] // HOUR_US))

    def settled_rows(self) -> np.ndarray:
        """The rows with an oil temperature whose load and ambient have been known for half a day."""
        is_start = np.isnan(self.load_pu + self.ambient_c)
        is_start |= step_minutes(self.time_us) > 60 * (resample.LONGEST_FILL_H + 1)
        since_us = self.time_us - np.maximum.accumulate(np.where(is_start, self.time_us, self.time_us[0]))
        return np.flatnonzero((since_us >= cooling.SETTLING_H * HOUR_US) & ~np.isnan(self.oil_c))


def last_states(
    readings: pd.DataFrame, heating: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame
) -> pd.DataFrame:
    """A row for each unit with an oil temperature: all that a study of its loading starts from."""
    readings, plates, restarts = resample.derive_load(readings, equipment), nameplates(equipment), new_fits(events)
    warned = dict(list(heating[~np.isnan(resample.measured(heating, "excess_k"))].groupby("equipment_id")))
    time_us, states = resample.microseconds(readings), []
    oil, load, ambient = (resample.measured(readings, name) for name in ("top_oil_c", "load_pu", "ambient_c"))
    for name, rows in readings.groupby("equipment_id").indices.items():
        if not len(read := rows[~np.isnan(oil[rows])]):
            continue
        last_us, fresh = time_us[read[-1]], restarts.get(name, np.array([]))
        first_us = max([last_us - look_back.STATE_DAYS * _DAY_US, *fresh[fresh <= last_us]])
        rows = rows[(time_us[rows] >= first_us) & (time_us[rows] <= last_us)]
        times, is_frozen = time_us[rows], resample.is_frozen(oil[rows], time_us[rows])
        sound_oil = np.where(is_frozen, np.nan, resample.bridge_spikes(oil[rows], times))
        course = _Course(times, sound_oil, resample.latest(load[rows], times), resample.latest(ambient[rows], times))
        warned_us = resample.microseconds(warned[name]) if name in warned else np.array([], int)
        identity = {"equipment_id": name, "time": readings["time"].array[read[-1]], "is_frozen": is_frozen[-1]}
        # The last reading may be a spike, or the start of a real jump; the hotter of the two is the safe one.
        start_c = np.fmax(oil[read[-1]], sound_oil[-1])
        states.append(identity | _state(course, start_c, plates[name], warned_us))
    return pd.DataFrame(states).astype({"cooling": "str"}) if states else readings[["equipment_id", "time"]].iloc[:0]


def _state(course: _Course, top_oil_c: float, plate: Nameplate, warned_us: np.ndarray) -> dict[str, object]:
    unit, error_k, seen_pu = plate.constants, np.nan, np.nan
    settled, is_today = course.settled_rows(), course.time_us > course.time_us[-1] - _DAY_US
    is_warned = np.isin(course.time_us // HOUR_US, warned_us // HOUR_US)
    sound = settled[~is_warned[settled]]
    rows = sound if course.hours(sound) >= cooling.MIN_HOURS else settled
    if course.hours(rows) >= cooling.MIN_HOURS:
        fitted, errors = _fit(course, rows, plate)
        # Less would mean that the load is another unit's, or the sensor is not in the oil.
        if fitted.rated_oil_rise_k >= _MIN_RATED_RISE_K:
            unit, error_k, seen_pu = fitted, np.sqrt(np.mean(errors**2)), _held_load_pu(course, fitted, rows)
    is_impaired = bool(is_warned[is_today].any())
    if is_impaired and len(impaired := settled[(is_warned & is_today)[settled]]):
        unit = max(unit, course.scale(unit, impaired)[0], key=lambda each: each.rated_oil_rise_k)
    # An unknown load counts as none, after which the winding overshoots most.
    winding_k, oil_flow_k = thermal.hot_spot_terms_k(unit, np.nan_to_num(course.load_pu), step_minutes(course.time_us))
    return {
        **ThermalState(top_oil_c, winding_k[-1], oil_flow_k[-1])._asdict(),
        "load_pu": course.load_pu[-1],
        "peak_ambient_c": np.fmax.reduce(course.ambient_c[is_today]),
        **{name: float(value) for name, value in asdict(unit).items()},
        "cooling": plate.cooling,
        "size": plate.size,
        "is_upgraded": plate.is_upgraded,
        "is_fitted": not np.isnan(error_k),
        "fit_error_k": error_k,
        "fitted_up_to_pu": seen_pu,
        "is_cooling_impaired": is_impaired,
    }


def _fit(course: _Course, rows: np.ndarray, plate: Nameplate) -> tuple[ThermalConstants, np.ndarray]:
    """The constants that fit these rows best, and their errors. What the rows cannot tell stays as on the nameplate."""
    prior = np.array([1 / (1 + plate.constants.loss_ratio), np.log(plate.constants.oil_minutes)])
    weight = np.sqrt(course.hours(rows) / _INDEPENDENT_AFTER_H / len(rows))

    def fit_at(point: np.ndarray, exponent: float) -> tuple[ThermalConstants, np.ndarray]:
        shape = {"loss_ratio": 1 / point[0] - 1, "oil_minutes": np.exp(point[1]), "oil_exponent": exponent}
        return course.scale(replace(plate.constants, **shape), rows)

    def misfit(point: np.ndarray, exponent: float, noise_k: float) -> np.ndarray:
        return np.r_[weight * fit_at(point, exponent)[1] / noise_k, (point - prior) / _PRIOR_SPREAD]

    def best(exponent: float) -> tuple[ThermalConstants, np.ndarray]:
        bounds = [1e-3, np.log(10)], [0.9, np.log(3000)]
        point = np.clip(prior, *bounds)
        for _ in range(2):  # The second time, the rows weigh against the nameplate by the error that is left.
            noise_k = max(fit_at(point, exponent)[1].std(), 0.02)
            point = least_squares(misfit, point, bounds=bounds, args=(exponent, noise_k), xtol=1e-3, ftol=1e-3).x
        return fit_at(point, exponent)

    usual = best(plate.constants.oil_exponent)
    if plate.cooling:
        return usual
    pumped = best(thermal.BY_COOLING["OF"].oil_exponent)
    return pumped if pumped[1].std() < 0.9 * usual[1].std() else usual


def _held_load_pu(course: _Course, unit: ThermalConstants, rows: np.ndarray) -> float:
    """The highest load that lasted long enough for the oil to show its effect."""
    return float(thermal.top_oil_c(unit, np.abs(course.load_pu), step_minutes(course.time_us))[rows].max())
