"""The family's findings: the oil, the hot spot, the current, the cooling, the forecast and the sensor."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from models import runs
from models.assessment.evaluator import Evaluation, evaluate
from models.assessment.rules import Grade, Kind, Reach, Rule
from models.assessment.sentences import format_numbers
from models.assessment.status import Status
from models.top_oil import look_back, rules
from models.top_oil.features import resample
from models.top_oil.limits import LOADINGS, OilLimits
from models.top_oil.rules import cooling
from models.top_oil.rules.nameplate import nameplates

_CHECK_LOAD = "Check the cooling and the planned load."
_SHED_LOAD = "Plan to shed load; inspect fans and pumps."
_REDUCE_LOAD = "Reduce the load now."
_CHECK_COOLERS = "Inspect fans, pumps and radiator valves."
_CHECK_SENSOR = "Check the temperature sensor and its feed."
_NO_TEMPERATURE = Grade(Status.UNKNOWN, None, "The oil sensor gives no temperature.", _CHECK_SENSOR)
_OVERLOADS = {Status.ATTENTION: _CHECK_LOAD, Status.ABNORMAL: _REDUCE_LOAD, Status.SEVERE: _REDUCE_LOAD}
_ENDED_BY = ("replacement", "repair", "sensor_change")
_PEAKS = ["forecast_c", "upper_c"]
_MAX_HEATING_AGE_US = 2 * resample.HOUR_US


def forecast_peaks(forecasts: pd.DataFrame) -> pd.DataFrame:
    """The highest `forecast_c` and `upper_c` of each forecast, with its origin as `time`."""
    return forecasts.rename(columns={"origin": "time"}).groupby(["equipment_id", "time"], as_index=False)[_PEAKS].max()


def assess_by_rules(
    readings: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame, limits: OilLimits
) -> pd.DataFrame:
    """The assessments of whole histories, with no model and no lake."""
    hot_spots = rules.hot_spot.by_reading(readings, equipment)
    cleaned = resample.resample_all(resample.derive_load(readings, equipment))
    by_hour = rules.heating.by_hour(cleaned, hot_spots, equipment, events, limits)
    no_forecasts = readings[["equipment_id", "time"]].head(0).assign(**dict.fromkeys(_PEAKS, np.nan))
    return assess_readings(readings, hot_spots, by_hour, no_forecasts, equipment, events, limits).assessments


def assess_readings(
    readings: pd.DataFrame,
    hot_spots: pd.DataFrame,
    heating: pd.DataFrame,
    peaks: pd.DataFrame,
    equipment: pd.DataFrame,
    events: pd.DataFrame,
    limits: OilLimits,
) -> Evaluation:
    """The assessment of each reading, and the evidence. The oil is taken as read, so cleaning hides no fault."""
    readings = resample.derive_load(readings, equipment).reset_index(drop=True)
    oil, load, winding = (resample.measured(readings, name) for name in ("top_oil_c", "load_pu", "winding_c"))
    (hot_spot,) = _join(readings, hot_spots, ["hot_spot_c"])
    peak, upper = _join(readings, peaks, _PEAKS)
    limit_c, currents_pu = _limits_by_reading(readings, equipment, limits)
    # The winding first: where it is as bad as the oil, its action is the more urgent.
    found = [
        _loading_rule("hot_spot_c", hot_spot, "°C", "Hot spot estimated at {value:.1f}", limits.hot_spots_c),
        _loading_rule("winding_c", winding, "°C", "Winding indicator at {value:.1f}", limits.hot_spots_c),
        _oil_rule(oil, limit_c, peak, limits),
        _loading_rule("current_pu", np.abs(load), "p.u.", "Load {value:.2f}", currents_pu),
        _cooling_rule(readings, heating, events, limits),
        _forecast_rule(peak, upper, oil, limit_c),
        *_sensor_rules(readings, oil),
    ]
    reach = Reach(look_back.SENSOR_DAYS, look_back.FINDING_ROWS)
    assessments, evidence = evaluate(
        readings, found, events, limits, is_monitor=True, unmeasured=_NO_TEMPERATURE, by_day=True, reach=reach
    )
    expected, excess = _join(readings, heating, ["expected_c", "excess_k"], _MAX_HEATING_AGE_US)
    values = {"top_oil_c": oil, "expected_c": expected, "excess_k": excess, "hot_spot_c": hot_spot}
    urgency = np.fmax(np.fmax(oil, peak) / limit_c, np.fmax(hot_spot, winding) / limits.hot_spot_limit_c)
    return Evaluation(
        assessments.assign(**values, current_pu=np.abs(load), forecast_peak_c=peak, urgency=urgency), evidence
    )


def _oil_rule(oil_c: np.ndarray, limit_c: np.ndarray, peak_c: np.ndarray, limits: OilLimits) -> Rule:
    oil = "Top oil {value:.1f} °C, "
    grades = [
        Grade(Status.SEVERE, limits.emergency_c, oil + "past the emergency limit of {limit} °C.", _REDUCE_LOAD),
        Grade(Status.ABNORMAL, limits.limit_c, oil + "past the limit of {limit} °C.", _SHED_LOAD),
        Grade(
            Status.ATTENTION,
            limit_c - limits.margin_k,
            oil + "past {limit} °C; the limit is {limit_c} °C.",
            _CHECK_LOAD,
        ),
    ]
    return Rule(
        "top_oil",
        Kind.MONITOR,
        oil_c,
        "°C",
        grades,
        quantity="top_oil_c",
        sound=oil + "under the limit of {limit_c} °C.",
        is_inclusive=True,
        vouches=True,
        ended_by=_ENDED_BY,
        details={"limit_c": limit_c},
        note="Forecast peak " + format_numbers(peak_c, ".1f") + " °C.",
    )


def _loading_rule(
    quantity: str, values: np.ndarray, unit: str, subject: str, limits: Sequence[float | np.ndarray]
) -> Rule:
    """A quantity with a limit for each of the standard's three types of loading; its finding bears its name."""
    grades = [
        Grade(status, limit, f"{subject} {unit}, past the {{limit}} {unit} of {loading} loading.", action)
        for (status, action), limit, loading in zip(_OVERLOADS.items(), limits, LOADINGS, strict=True)
    ]
    finding = quantity.rpartition("_")[0]
    sources = () if quantity == "winding_c" else ("load_mw", "load_pu")
    return Rule(finding, Kind.MONITOR, values, unit, grades[::-1], quantity, derived_from=sources, ended_by=_ENDED_BY)


def _cooling_rule(readings: pd.DataFrame, heating: pd.DataFrame, events: pd.DataFrame, limits: OilLimits) -> Rule:
    expected, excess = _join(readings, heating, ["expected_c", "excess_k"])
    value = np.where(np.isnan(excess), resample.measured(readings, "top_oil_c") - expected, excess)
    # A warning outlasts its last hot hour, so for that long after a repair it tells of the time before.
    since_repair_h = 24 * (runs.days_of(readings["time"]) - runs.last_event_days(readings, events, "repair"))
    value[since_repair_h <= cooling.STANDING_H] = np.nan
    sentence = "Oil up to {value:.1f} K hotter than load and ambient explain (limit {limit} K): check the cooling."
    grades = [
        Grade(status, limit, sentence, _CHECK_COOLERS, ~np.isnan(excess))
        for status, limit in ((Status.ABNORMAL, limits.cooling_abnormal_k), (Status.ATTENTION, limits.cooling_k))
    ]
    return Rule("cooling", Kind.MONITOR, value, "K", grades, is_inclusive=True, needs_two=False, ended_by=_ENDED_BY)


def _forecast_rule(peak_c: np.ndarray, upper_c: np.ndarray, oil_c: np.ndarray, limit_c: np.ndarray) -> Rule:
    # A single reading past the limit asks to be confirmed, and a forecast that starts from it cannot do that.
    is_under = oil_c < limit_c
    passes = "The oil is forecast to pass the limit of {limit} °C within a day."
    may_pass = "The forecast's interval reaches the limit of {limit} °C."
    grades = [
        Grade(Status.ABNORMAL, limit_c, passes, _SHED_LOAD, is_under & (peak_c >= limit_c), is_held=False),
        Grade(Status.ATTENTION, limit_c, may_pass, _CHECK_LOAD, is_under, is_held=False),
    ]
    value = np.where(peak_c >= limit_c, peak_c, upper_c)
    return Rule("forecast", Kind.MONITOR, value, "°C", grades, is_inclusive=True, needs_two=False, ended_by=_ENDED_BY)


def _sensor_rules(readings: pd.DataFrame, oil_c: np.ndarray) -> list[Rule]:
    is_frozen, time_us = np.zeros(len(readings), bool), resample.microseconds(readings)
    for rows in readings.groupby("equipment_id").indices.values():
        is_frozen[rows] = resample.is_frozen(oil_c[rows], time_us[rows])
    frozen = "Top oil {value:.1f} °C, unchanged for half a day or more: the sensor is frozen."
    has_word = readings.reindex(columns=["top_oil_c_text"]).notna().any(axis=1).to_numpy()
    has_failed = np.select([~np.isnan(oil_c), has_word], [0, 1], np.nan)
    return [
        Rule(
            "frozen_sensor",
            Kind.MONITOR,
            oil_c,
            "°C",
            [Grade(Status.UNKNOWN, None, frozen, _CHECK_SENSOR, is_frozen)],
            quantity="top_oil_c",
            ended_by=_ENDED_BY,
        ),
        Rule(
            "failed_sensor",
            Kind.MONITOR,
            has_failed,
            "",
            [replace(_NO_TEMPERATURE, applies=has_failed == 1)],
            ended_by=_ENDED_BY,
        ),
    ]


def _limits_by_reading(
    readings: pd.DataFrame, equipment: pd.DataFrame, limits: OilLimits
) -> tuple[np.ndarray, list[np.ndarray]]:
    """For each reading, its unit's limit on the oil, and its three on the current."""
    (unit, names), plates = pd.factorize(readings["equipment_id"]), nameplates(equipment)
    loadings = [limits.loadings(plates[name].size, name) for name in names]
    table = np.reshape([[each[0].top_oil_c, *(loading.current_pu for loading in each)] for each in loadings], (-1, 4))
    limit_c, *currents_pu = table.T[:, unit]
    return limit_c, currents_pu


def _join(readings: pd.DataFrame, table: pd.DataFrame, names: list[str], max_age_us: int = 0) -> np.ndarray:
    """These columns of each unit's newest row of `table` at each reading, shaped (name, reading)."""
    found, values = np.full((len(names), len(readings)), np.nan), table.reindex(columns=names).to_numpy(float).T
    if table.empty:
        return found
    read_us, known_us = resample.microseconds(readings), resample.microseconds(table)
    known = table.groupby("equipment_id").indices
    for name, rows in readings.groupby("equipment_id").indices.items():
        if name in known:
            newest = known[name][known_us[known[name]].searchsorted(read_us[rows], "right") - 1]
            age_us = read_us[rows] - known_us[newest]
            found[:, rows] = np.where((age_us >= 0) & (age_us <= max_age_us), values[:, newest], np.nan)
    return found
