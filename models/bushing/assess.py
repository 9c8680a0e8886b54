"""A status and reason for each reading. The rules set the status; the model may raise it, and gives the warning."""

import numpy as np
import pandas as pd

from models.assessment import status
from models.assessment.reasons import format_reasons
from models.assessment.status import Status
from models.bushing import ml
from models.bushing.features.monitor import MIN_TAN_DELTA_PCT, Monitor
from models.bushing.indicators import CORE, INDICATORS, LEVELS, SEVERE
from models.bushing.limits import BushingLimits
from models.bushing.rules import findings
from models.bushing.rules.weighted_index import INDEX_CUTS, MEASURES, Rule
from models.ml.artifact import ModelArtifact

ACTIONS = {
    Status.NORMAL: "None; continue monitoring.",
    Status.UNKNOWN: "Check the sensor and its feed.",
    Status.ATTENTION: "Shorten the inspection interval; test tan delta and capacitance at the next outage.",
    Status.ABNORMAL: "Arrange an outage; test tan delta and capacitance, and sample the oil.",
    Status.SEVERE: "Take the bushing out of service now.",
}
STATUS_OF_LEVEL = np.array([Status[level.upper()] for level in LEVELS])
_DE_ENERGIZED = "De-energized: no current flows from the tap."
_DE_ENERGIZED_ACTION = (
    "Confirm that the bushing is switched out. If it is live, its tap is open: take it out of service."
)
_CONFIRM_ACTION = "Wait for the next reading, or take one: a single reading may be a spike."
_NO_PREDICTION = {"model_level": np.nan, "raised_level": np.nan, "risk_index": np.nan, "warning_probability": np.nan}
_FAULTS = {
    findings.SILENT: "is not being reported",
    findings.FROZEN: "is frozen on one value",
    findings.IMPLAUSIBLE: f"reads under {MIN_TAN_DELTA_PCT}%: a dead input, a fraction for a percentage, or tracking",
}


def assess_readings(
    monitor: Monitor, windows: pd.DataFrame, model: ModelArtifact | None, limits: BushingLimits
) -> pd.DataFrame:
    """The status, reason and action of every reading.

    A limit passed on two readings in a row gives its level. Passed once, it gives `attention`, to be confirmed.
    """
    found, rule, readings = findings.examine(monitor), Rule(limits), monitor.readings
    index = rule.index(found.confirmed)
    is_de_energized = ~monitor.is_energized
    is_unknown = is_de_energized | found.faults.any(axis=1) | np.isnan(found.latest[:, : len(CORE)]).all(axis=1)
    confirmed_level = rule.level(found.confirmed)
    level = np.maximum(confirmed_level, rule.levels(found.latest).any(axis=1))
    by_rule = np.maximum(STATUS_OF_LEVEL[level], is_unknown * Status.UNKNOWN)

    predictions = _model_predictions(monitor, windows, model)
    raised = predictions["raised_level"].fillna(0).to_numpy(int)
    is_raised = raised > level
    # A model that lags behind the rule would warn of what has already happened.
    is_warning = (predictions["is_warning"].eq(True) & (predictions["model_level"] >= confirmed_level)).to_numpy() & (
        level < SEVERE
    )
    reason = (
        format_reasons(
            _model_reason, np.where(is_raised, raised, 0), np.where(is_raised, predictions["risk_index"].round(2), 0)
        )
        + format_reasons(_sensor_reason, is_de_energized, *_worst_fault(found.faults), is_unknown)
        + _limit_reasons(found, rule, index, is_unknown, monitor.flag("is_offline"))
        + format_reasons(lambda warns: "The model expects a worse level within 15 minutes." * int(warns), is_warning)
    )
    final = np.maximum(by_rule, STATUS_OF_LEVEL[raised])
    table = status.assessment_table(
        readings, final, reason.str.rstrip().array, ACTIONS, is_monitor=~monitor.flag("is_offline")
    )
    return table.assign(
        action=table["action"]
        .mask(is_de_energized & (final == Status.UNKNOWN), _DE_ENERGIZED_ACTION)
        .mask((final == Status.ATTENTION) & (confirmed_level == 0) & (raised == 0), _CONFIRM_ACTION),
        rule_status=pd.array(status.STATUS_NAMES, dtype="str").take(by_rule),
        rule_index=index,
        model_status=pd.array([*LEVELS, None], dtype="str").take(predictions["model_level"].fillna(-1).to_numpy(int)),
        risk_index=predictions["risk_index"].to_numpy(np.float32),
        warning_probability=predictions["warning_probability"].to_numpy(np.float32),
        is_warning=is_warning,
        is_suspect=found.is_suspect,
        is_energized=~is_de_energized,
        urgency=rule.shares(found.latest).max(axis=1),
        **found.values,
    )


def current_status(assessments: pd.DataFrame) -> pd.DataFrame:
    """The newest assessment of each bushing. For a de-energized one, the reason adds its last live finding."""
    newest = status.latest(assessments)
    live = status.latest(assessments[assessments["is_energized"]]).set_index("equipment_id")
    live = live[live["status"].isin(LEVELS[1:])]
    recalled = newest["equipment_id"].map(" When last live it was " + live["status"] + ": " + live["reason"])
    return newest.assign(reason=newest["reason"] + recalled.astype("str").mask(newest["is_energized"]).fillna(""))


def _model_predictions(monitor: Monitor, windows: pd.DataFrame, model: ModelArtifact | None) -> pd.DataFrame:
    """The model's outputs at each reading. A reading of the oil alone takes the last electrical one's."""
    keys = monitor.readings[["equipment_id", "time"]].reset_index(drop=True)
    if model is None or windows.empty:
        return keys.assign(**_NO_PREDICTION, is_warning=False)
    predicted = ml.pgae.Pgae.from_artifact(model).predict_table(windows).assign(is_predicted=True)
    predicted = keys.merge(predicted, how="left", on=["equipment_id", "time"], validate="1:1")
    has_own_prediction = predicted["is_predicted"].notna().to_numpy() | monitor.starts | ~monitor.is_energized
    return predicted.iloc[np.maximum.accumulate(np.where(has_own_prediction, np.arange(len(predicted)), 0))]


def _limit_reasons(
    found: findings.Findings, rule: Rule, index: np.ndarray, is_unknown: np.ndarray, is_offline: np.ndarray
) -> pd.Series:
    confirmed, latest = rule.levels(found.confirmed), rule.levels(found.latest)
    nearness = np.nan_to_num((found.latest - rule.new) / (rule.grades[:, 0] - rule.new), nan=-1)
    worst = np.argmax(16 * confirmed + 4 * latest + np.tanh(nearness / 50), axis=1)
    rows, names = np.arange(len(worst)), list(MEASURES.values())
    by_index = np.digitize(index, INDEX_CUTS)
    by_index *= by_index > confirmed[rows, worst]

    def limit_reason(
        measure: int, value: float, tan_delta: float, confirmed: int, latest: int, is_unknown: bool, is_offline: bool
    ) -> str:
        if np.isnan(value) or (is_unknown and not latest):
            return ""
        stated, level = names[measure].template.format(f"{value:g}", f"{tan_delta:g}"), confirmed or latest or 1
        limit = f"({LEVELS[level]} limit {rule.grades[measure, level - 1]:g}{names[measure].unit})"
        if not latest:
            return f"Within all limits; nearest is {stated[0].lower()}{stated[1:]} {limit}."
        if not confirmed:
            return f"{stated} {limit} on one reading, to be confirmed."
        return f"{stated} {limit}{'' if is_offline else ', on two readings in a row'}."

    def index_reason(level: int, value: float) -> str:
        return f"Weighted index {value:.2f} ({LEVELS[level]} limit {INDEX_CUTS[level - 1]})." if level else ""

    value = _round_to_three_digits(found.latest[rows, worst])
    quotes_tan_delta = np.array(["{1}" in measure.template for measure in names])[worst]
    tan_delta = np.where(quotes_tan_delta, found.values["tan_delta_pct"].astype(float).round(2), 0)
    return format_reasons(index_reason, by_index, np.where(by_index, index.round(2), 0)) + format_reasons(
        limit_reason, worst, value, tan_delta, confirmed[rows, worst], latest[rows, worst], is_unknown, is_offline
    )


def _worst_fault(faults: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each row, the first faulty sensor, its fault, and the number of faulty sensors."""
    first = np.argmax(faults > 0, axis=1)
    return first, faults[np.arange(len(first)), first], np.count_nonzero(faults, axis=1)


def _sensor_reason(is_de_energized: bool, sensor: int, fault: int, count: int, is_unknown: bool) -> str:
    if is_de_energized:
        return _DE_ENERGIZED
    if not fault:
        return "No indicator of the insulation is measured." if is_unknown else ""
    others = f", and {count - 1} more of the sensors cannot be trusted" if count > 1 else ""
    return f"{INDICATORS[CORE[sensor]].title.capitalize()} {_FAULTS[fault]}{others}."


def _model_reason(level: int, risk: float) -> str:
    return f"The model puts the level at {LEVELS[level]}, with a risk index of {risk:.2f}." if level else ""


def _round_to_three_digits(values: np.ndarray) -> np.ndarray:
    scale = 10 ** (2 - np.floor(np.log10(np.fmax(np.abs(values, dtype=float), 0.1))))
    return np.round(values * scale) / scale
