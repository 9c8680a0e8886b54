"""The rules for a monitor's readings. Values are taken as read, so cleaning cannot hide a fault."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from models.assessment.rules import Grade, Kind, Rule
from models.assessment.status import Status
from models.bushing.features.look_back import ffill_from, is_new_day
from models.bushing.features.monitor import Monitor
from models.bushing.features.readings import MIN_TAN_DELTA_PCT
from models.bushing.features.references import RESTARTS
from models.bushing.features.sensor_health import FROZEN, NOT_SEEN, SILENT, WORKING, SensorState
from models.bushing.indicators import CORE, ELECTRICAL, INDICATORS
from models.bushing.limits import BushingLimits
from models.bushing.rules import graded, weighted_index
from models.bushing.rules.weighted_index import INDEX_CUTS, MEASURES, LevelRule

JUDGED = [*CORE, "c2h2_ppm"]
_IMPLAUSIBLE = NOT_SEEN + 1
_FAULTS = {
    SILENT: "is not being reported",
    FROZEN: "is frozen on one value",
    _IMPLAUSIBLE: f"reads under {MIN_TAN_DELTA_PCT}%: a dead input, a fraction for a percentage, or tracking",
}
_DE_ENERGIZED = (
    "De-energized: no current flows from the tap.",
    "Confirm that the bushing is switched out. If it is live, its tap is open: take it out of service.",
)


class Examination(NamedTuple):
    """A monitor at each of its rows. Levels run from 0 to 3, and count what the last two readings have both reached.

    Attributes:
        sensors: The state of each sensor that has reported.
        references: What the indicators are judged against.
        by_limits: The worst level of any one measure.
        rule_index: The weighted index.
        urgency: How far the worst latest value has come from a new bushing's to its severe limit.
        is_suspect: Some sensor's latest reading may be a spike.
    """

    sensors: dict[str, SensorState]
    references: dict[str, np.ndarray]
    by_limits: np.ndarray
    rule_index: np.ndarray
    urgency: np.ndarray
    is_suspect: np.ndarray

    @property
    def level(self) -> np.ndarray:
        """The worse of the level by the limits and the level by the index."""
        return np.maximum(self.by_limits, np.digitize(self.rule_index, INDEX_CUTS))


def examine(monitor: Monitor, limits: BushingLimits) -> Examination:
    """The sensors, references and levels at each row. A faulty sensor's last value still counts against the limits."""
    sensors = {name: monitor.sensor(name) for name in JUDGED if not np.isnan(monitor.plausible(name)).all()}
    suspects = {name: monitor.spikes(name).is_suspect for name in sensors}
    trusted = np.full(len(monitor), np.nan)
    if tan_delta := sensors.get("tan_delta_pct"):
        is_trusted = (tan_delta.state == WORKING) & ~suspects["tan_delta_pct"]
        trusted = np.where(is_trusted, monitor.plausible("tan_delta_pct"), np.nan)
    rated = monitor.nameplate("tan_delta_pct")
    references = {
        "tap_reference_ma": monitor.tap_reference_ma,
        "pressure_reference_kpa": monitor.pressure_reference_kpa,
        "nameplate_tan_delta_pct": rated,
        "first_tan_delta_pct": monitor.first_tan_delta_pct,
        "sister_tan_delta_pct": monitor.like_sisters(trusted, rated, monitor.seconds),
    }
    is_suspect = np.any([np.zeros(len(monitor), bool), *suspects.values()], axis=0)
    return Examination(sensors, references, *_levels(monitor, sensors, references, LevelRule(limits)), is_suspect)


def rules(monitor: Monitor, found: Examination, limits: BushingLimits) -> list[Rule]:
    """A rule for each measure, for the weighted index, for an outage and for each sensor."""
    values = {name: monitor.plausible(name) for name in JUDGED} | found.references
    stated = [
        graded.measure_rule(name, Kind.MONITOR, values, limits, needs_two=_needs_two(monitor, found, measure.indicator))
        for name, measure in MEASURES.items()
        if measure.indicator in found.sensors
    ]
    is_measured = np.zeros(len(monitor), bool)
    for name in found.sensors:
        is_measured |= ~np.isnan(values[name])
    index = np.where(is_measured & monitor.is_energized, found.rule_index.astype(float), np.nan)
    # The index is named only where it says more than any one limit.
    by_index = graded.grades("Weighted index {value:.2f}", "", INDEX_CUTS, [found.by_limits <= n for n in range(3)])
    outage = [Grade(Status.UNKNOWN, None, *_DE_ENERGIZED, applies=~monitor.is_energized)]
    is_last = np.roll(monitor.starts | is_new_day(monitor.seconds), -1)
    return [
        *stated,
        Rule(
            "weighted_index", Kind.MONITOR, index, "", by_index, is_inclusive=True, needs_two=False, ended_by=RESTARTS
        ),
        _state_rule("de_energized", ~monitor.is_energized, is_last | ~np.roll(monitor.is_energized, 1), outage),
        *(_sensor_rule(monitor, name, found.sensors.get(name)) for name in CORE),
    ]


def _levels(
    monitor: Monitor, sensors: dict[str, SensorState], references: dict[str, np.ndarray], rule: LevelRule
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The level by the limits, the weighted index and the urgency. One measure at a time keeps the arrays small."""
    by_limits, index, urgency = np.zeros(len(monitor), np.int8), *np.zeros((2, len(monitor)), np.float32)
    references = {name: reference.astype(np.float32) for name, reference in references.items()}
    for at, (name, measure) in enumerate(MEASURES.items()):
        if sensor := sensors.get(measure.indicator):
            latest, before = (
                weighted_index.measure(name, {measure.indicator: each} | references) for each in sensor[:2]
            )
            if measure.indicator in ELECTRICAL:
                latest = np.where(monitor.is_energized, latest, np.nan)
            confirmed = np.minimum(latest, before)
            np.maximum(by_limits, rule.levels(confirmed, at), out=by_limits)
            np.maximum(urgency, rule.shares(latest, at), out=urgency)
            if at < len(rule.weights):
                index += rule.weights[at] * np.minimum(rule.shares(confirmed, at), 1)
    return by_limits, index, urgency


def _needs_two(monitor: Monitor, found: Examination, name: str) -> np.ndarray | bool:
    """False where an oil sensor reports so seldom that its last reading is forgotten: that is a sample."""
    return name in ELECTRICAL or ~np.isnan(found.sensors[name].before) | monitor.is_young(name)


def _sensor_rule(monitor: Monitor, name: str, sensor: SensorState | None) -> Rule:
    """The finding that a sensor is dead. One is expected if it reported lately, or its column is blank or words."""
    state = np.full(len(monitor), NOT_SEEN, np.int8) if sensor is None else sensor.state.copy()
    texts = monitor.readings.filter([f"{name}_text", *["capacitance_pf_text"] * (name == "delta_c_pct")])
    if len(texts.columns):
        has_text = texts.notna().any(axis=1).to_numpy() & np.isnan(monitor.as_read(name))
        # Nothing but words such as "Bad Input": no need to wait for more.
        is_all_words = name in ELECTRICAL and np.all([np.isnan(monitor.as_read(each)) for each in ELECTRICAL], axis=0)
        state[has_text & ((state == NOT_SEEN) | is_all_words)] = SILENT
    if name == "tan_delta_pct" and (monitor.as_read(name) < MIN_TAN_DELTA_PCT).any():
        state[ffill_from(monitor.as_read(name), monitor.oldest(name)) < MIN_TAN_DELTA_PCT] = _IMPLAUSIBLE
    is_fitted = [name not in re.findall(r"\w+", str(names).lower()) for names in monitor.registered("not_measured")]
    is_faulty = (state != WORKING) & (state != NOT_SEEN) & monitor.for_each_row(np.array(is_fitted, bool))
    if name in ELECTRICAL:
        is_faulty &= monitor.is_energized
    # A day's first sign of life ends a finding of an earlier day, and the first after a fault ends that one.
    alive = np.flatnonzero(sensor.shows_life & ~is_faulty) if sensor else np.arange(0)
    stretch = (is_faulty | monitor.starts | is_new_day(monitor.seconds)).cumsum()[alive]
    is_sound = np.zeros(len(monitor), bool)
    is_sound[alive[np.diff(stretch, prepend=-1) > 0]] = True
    title = INDICATORS[name].title.capitalize()
    faults = [
        Grade(Status.UNKNOWN, None, f"{title} {words}.", "Check the sensor and its feed.", applies=state == fault)
        for fault, words in _FAULTS.items()
    ]
    return _state_rule(f"{name.rpartition('_')[0]}_sensor", is_faulty, is_sound, faults)


def _state_rule(finding: str, is_found: np.ndarray, is_sound: np.ndarray, grades: list[Grade]) -> Rule:
    """A finding without a size: its value is 1 where it is found, and 0 in the few rows that show it has ended."""
    value = np.where(is_found, 1.0, np.where(is_sound, 0.0, np.nan))
    found = [replace(grade, applies=grade.applies & is_found) for grade in grades]
    return Rule(finding, Kind.MONITOR, value, "", found, needs_two=False, ended_by=RESTARTS)
