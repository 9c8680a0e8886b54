"""A status and reason for each reading. The rules set the status; the model may raise it, and gives the warning."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from models.assessment import evaluator, sentences
from models.assessment.evaluator import Evaluation
from models.assessment.rules import Grade, Kind, Reach, Rule
from models.assessment.status import STATUS_NAMES, Status
from models.bushing import ml
from models.bushing.features.look_back import DAY_S, MEMORY_ROWS, MEMORY_S, last_true
from models.bushing.features.monitor import Monitor
from models.bushing.features.references import RESTARTS
from models.bushing.indicators import ELECTRICAL, LEVELS, SEVERE
from models.bushing.limits import BushingLimits
from models.bushing.rules import graded, monitor_rules, weighted_index
from models.bushing.rules.monitor_rules import JUDGED, Examination
from models.bushing.rules.offline_rules import OfflineTests
from models.ml.artifact import ModelArtifact

_OF_LEVEL, _OF_WARNING = ["model_level", "raised_level", "risk_index"], ["warning_probability", "warning_level"]
SCORES = [*_OF_LEVEL, *_OF_WARNING]
_REACH = Reach(MEMORY_S / DAY_S, MEMORY_ROWS)
_WARNING = " The model expects a worse level within 15 minutes."
_UNMEASURED = Grade(
    Status.UNKNOWN, None, "No indicator of the main insulation is measured.", "Test tan delta and capacitance."
)


def assess_by_rules(
    readings: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame, limits: BushingLimits
) -> pd.DataFrame:
    """The assessments of whole histories, with no model and no lake."""
    return assess_readings(readings, equipment, events, limits).assessments


def assess_readings(
    readings: pd.DataFrame,
    equipment: pd.DataFrame,
    events: pd.DataFrame,
    limits: BushingLimits,
    first_readings: pd.DataFrame | None = None,
    scores: pd.DataFrame | None = None,
    by_day: bool = False,
) -> Evaluation:
    """The status, reason and action of every reading, with its indicators and their references; and the evidence.

    Args:
        readings: Of monitors and offline tests, by equipment and time.
        first_readings: From `references.earliest`. By default the readings are taken for the whole history.
        scores: The model's `SCORES` for some of the readings, by `equipment_id` and `time`.
        by_day: Give the rows of each day that its look back alone would give; see `evaluator.evaluate`.
    """
    monitor = Monitor(readings, equipment, events, first_readings)
    found, scored = monitor_rules.examine(monitor, limits), _scores_at_each_row(monitor, scores)
    level, is_test = found.level, monitor.is_test
    rules = [_model_rule(scored, level, monitor), *monitor_rules.rules(monitor, found, limits)]
    columns = _monitor_columns(monitor, found, scored, level)
    if is_test.any():
        of_tests, values = OfflineTests(readings[is_test], equipment, events).judge(limits)
        rules = [*(_spread_rule(rule, ~is_test) for rule in rules), *(_spread_rule(rule, is_test) for rule in of_tests)]
        columns = {name: _spread(column, ~is_test) for name, column in columns.items()}
        values["urgency"] = weighted_index.LevelRule(limits).shares(weighted_index.measures(values)).max(axis=1)
        for name in columns.keys() & values.keys():
            columns[name][is_test] = values[name]

    assessments, evidence = evaluator.evaluate(
        readings, rules, events, limits, ~is_test, _UNMEASURED, by_day, _REACH if by_day else None
    )
    model_level, is_raised, rule_status = (columns.pop(name) for name in ("model_level", "is_raised", "rule_status"))
    if columns["is_warning"].any():
        assessments["reason"] += sentences.take_text(["", _WARNING], columns["is_warning"]).array
    assessments["rule_status"] = assessments["status"]
    if is_raised.any():
        by_rule = sentences.take_text(STATUS_NAMES, np.nan_to_num(rule_status)).array
        assessments["rule_status"] = assessments["status"].mask(is_raised, by_rule)
    model_status = sentences.take_text(LEVELS, np.nan_to_num(model_level, nan=-1)).array
    return Evaluation(
        assessments.assign(model_status=model_status, **columns).astype({"model_version": "Int64"}), evidence
    )


def score(windows: pd.DataFrame, model: ModelArtifact | None, warning_model: ModelArtifact | None) -> pd.DataFrame:
    """The `SCORES` at each row of the feature store that a model can read; missing for an output that is not served."""
    keys = ["equipment_id", "time"]
    scores, predicted = windows[keys][:0], None
    for served, names in ((model, _OF_LEVEL), (warning_model, _OF_WARNING)):
        if served and len(windows):
            # One fit gives both outputs, so they are mostly served by the same weights.
            if predicted is None or not model or served.settings != model.settings:
                predicted = ml.pgae.Pgae.from_artifact(served).predict_table(windows)
            scores = scores.merge(predicted[[*keys, *names]], how="outer", on=keys)
    return scores.reindex(columns=[*keys, *SCORES]).astype(dict.fromkeys(SCORES, np.float32))


def _scores_at_each_row(monitor: Monitor, scores: pd.DataFrame | None) -> dict[str, np.ndarray]:
    """The model's outputs, missing where it gave none. A reading of the oil alone takes the last electrical one's."""
    if scores is None or scores.empty:
        return {name: np.full(len(monitor), np.nan, np.float32) for name in [*SCORES, "model_version"]}
    keys = monitor.readings[["equipment_id", "time"]]
    scored = keys.merge(scores.reindex(columns=[*keys, *SCORES, "model_version"]), how="left", on=list(keys))
    is_electrical = ~np.all([np.isnan(monitor.as_read(name)) for name in ELECTRICAL], axis=0)
    rows = last_true(is_electrical | scored[SCORES].notna().any(axis=1).to_numpy() | monitor.starts)
    return {name: scored[name].to_numpy(np.float32, na_value=np.nan)[rows] for name in scored.columns.drop(list(keys))}


def _model_rule(scored: dict[str, np.ndarray], level: np.ndarray, monitor: Monitor) -> Rule:
    """The finding that the model is sure of a level above the rule's. A live reading that it did not score ends it."""
    raised = np.where(monitor.is_energized, np.nan_to_num(scored["raised_level"]), np.nan).astype(float)
    sentence = "The model puts the level at {}, with a risk index of {{risk:.2f}}."
    grades = [
        Grade(status, number, sentence.format(LEVELS[number]), action, applies=raised > level, is_held=False)
        for number, (status, action) in enumerate(graded.ACTIONS.items(), 1)
    ][::-1]
    details = {"risk": scored["risk_index"].astype(float)}
    return Rule(
        "model_level",
        Kind.MONITOR,
        raised,
        "",
        grades,
        is_inclusive=True,
        needs_two=False,
        ended_by=RESTARTS,
        details=details,
    )


def _monitor_columns(
    monitor: Monitor, found: Examination, scored: dict[str, np.ndarray], level: np.ndarray
) -> dict[str, np.ndarray]:
    """The family's own columns of `assessments`, and what they follow from, for the monitors' rows."""
    values = {name: np.full(len(monitor), np.nan, np.float32) for name in JUDGED}
    for name, sensor in found.sensors.items():
        values[name] = np.where(monitor.is_energized, sensor.value, np.nan) if name in ELECTRICAL else sensor.value
    return {
        "model_level": scored["model_level"],
        "is_raised": scored["raised_level"] > level,
        "rule_status": np.array([Status.NORMAL, *graded.ACTIONS], np.float32)[level],
        "rule_index": found.rule_index,
        "risk_index": scored["risk_index"],
        "warning_probability": scored["warning_probability"],
        # A model that lags behind the rule would warn of what has already happened.
        "is_warning": (scored["warning_level"] >= level) & (level < SEVERE),
        "model_version": scored["model_version"],
        "is_suspect": found.is_suspect,
        "is_energized": monitor.is_energized,
        "urgency": found.urgency,
        **values,
        **{name: reference.astype(np.float32) for name, reference in found.references.items()},
    }


def _spread_rule(rule: Rule, is_own: np.ndarray) -> Rule:
    """A rule for some of the readings, as a rule for all of them that the others do not measure."""
    return replace(
        rule,
        grades=[replace(grade, applies=_spread(grade.applies, is_own)) for grade in rule.grades],
        details={name: _spread(detail, is_own) for name, detail in rule.details.items()},
        **{name: _spread(getattr(rule, name), is_own) for name in ("value", "needs_two", "note")},
    )


def _spread(column: Any, is_own: np.ndarray) -> Any:
    """A column of some rows among all of them: missing or false in the others. A single value stays as it is."""
    if not np.ndim(column):
        return column
    positions = np.where(is_own, is_own.cumsum() - 1, -1)
    if isinstance(column, pd.Series):
        return pd.Series(column.array.take(positions, allow_fill=True))
    return np.append(column, column.dtype.type(0 if column.dtype == bool else np.nan))[positions]
