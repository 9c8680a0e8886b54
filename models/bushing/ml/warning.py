"""The 15-minute warning: when it is allowed, its threshold, its budget of false alarms, and its scores."""

import numpy as np
import pandas as pd
from pandas.api.typing import DataFrameGroupBy
from sklearn.metrics import confusion_matrix_at_thresholds, f1_score

from models.bushing.features.look_back import seconds_of
from models.bushing.ml.labels import HORIZON_S
from models.evaluation import metrics
from models.evaluation.bootstrap import Estimate, mean_interval

NEVER = 1e9
# The budget: a served warning may cry wolf no more often than a bushing's level really gets worse.
FALSE_ALARMS_A_TRANSITION = 1
# A fifth of an indicator's training range in 15 minutes, which is well above a monitor's noise.
_RISING_RANGES_H = 0.8
_THRESHOLDS = np.arange(0.1, 1, 0.02)


def has_cause(levels: np.ndarray, trends: np.ndarray) -> np.ndarray:
    """Whether a warning is allowed: an indicator is rising, or the bushing is probably no longer normal.

    In a staged test every calm ends with the next stage, so the warning's head learns to expect the worst of a sound
    bushing. In service a warning is given only where this holds.
    """
    return (trends[:, -1] >= _RISING_RANGES_H) | (levels[:, 0] < 0.5)


def threshold_within_budget(rows: pd.DataFrame, probability: np.ndarray) -> float:
    """The threshold with the best F1 among those that keep to the budget of false alarms on these rows."""
    is_precursor, budget = rows["is_precursor"].to_numpy(), FALSE_ALARMS_A_TRANSITION * transitions(rows)
    allowed = [each for each in _THRESHOLDS if budget and false_alarms(rows, probability >= each) <= budget]
    return float(min(allowed, key=lambda each: f1_losses(is_precursor, probability >= each).mean(), default=NEVER))


def f1_losses(is_precursor: np.ndarray, is_warning: np.ndarray) -> np.ndarray:
    """A loss for each row, whose mean is one minus the F1.

    Example:
        >>> float(f1_losses(np.array([True, True, False, False]), np.array([True, False, True, False])).mean())
        0.5
    """
    return (is_precursor != is_warning) / (is_precursor.mean() + is_warning.mean() or 1)


def transitions(rows: pd.DataFrame) -> int:
    """The number of rises of level that these samples lead up to."""
    return _by_transition(rows[rows["is_precursor"]]).ngroups


def false_alarms(rows: pd.DataFrame, is_warning: np.ndarray) -> int:
    """The quarters of an hour with a warning that no transition follows. One that is left on counts again and again."""
    false = rows[["equipment_id", "time"]][is_warning & ~rows["is_precursor"].to_numpy()]
    return false.groupby(["equipment_id", seconds_of(false["time"]) // HORIZON_S]).ngroups


def bushing_days(rows: pd.DataFrame) -> float:
    """The time that these samples cover, summed over their bushings."""
    steps_s = pd.Series(seconds_of(rows["time"])).groupby(rows["equipment_id"].array).diff()
    return steps_s.groupby(rows["equipment_id"].array).transform("median").sum() / 86_400


def best_threshold(score: np.ndarray, is_precursor: np.ndarray) -> tuple[float, float]:
    """The positive threshold on `score` with the best F1, and that F1. With no precursor to go by, it never warns."""
    if not (is_precursor & (score > 0)).any():
        return NEVER, 0.0
    _, wrong, misses, hits, thresholds = confusion_matrix_at_thresholds(is_precursor, np.nan_to_num(score))
    f1 = np.where(thresholds > 0, 2 * hits / (2 * hits + wrong + misses), 0)
    return float(thresholds[f1.argmax()]), float(f1.max())


def f1(rows: pd.DataFrame) -> float:
    """The F1 of the warning over samples; missing if there is no transition to warn of."""
    return float(f1_score(rows["is_precursor"], rows["is_warning"])) if rows["is_precursor"].any() else np.nan


def scores(rows: pd.DataFrame) -> dict[str, float]:
    """Scores of `is_warning` by sample, with intervals over each `block`, and by transition.

    A transition is warned of if any of the 15 minutes before it is.
    """
    warned, due, days = rows[rows["is_warning"]], rows[rows["is_precursor"]], bushing_days(rows)
    leads_s = _by_transition(due.assign(warned_s=due["lead_s"].where(due["is_warning"])))["warned_s"].max()

    undefined = Estimate(np.nan, np.nan, np.nan)
    precision = mean_interval(warned["is_precursor"], warned["block"]) if len(warned) else undefined
    recall = mean_interval(due["is_warning"], due["block"]) if len(due) else undefined
    warned_of = metrics.wilson_interval(leads_s.notna().mean(), len(leads_s)) if len(due) else undefined
    return {
        "transitions": len(leads_s),
        "f1": f1(rows),
        **precision.named("precision_pct", 100),
        **recall.named("recall_pct", 100),
        **warned_of.named("warned_pct", 100),
        "median_lead_min": leads_s.dropna().median() / 60,
        "false_alarms_a_day": false_alarms(rows, rows["is_warning"].to_numpy()) / days if days else np.nan,
    }


def _by_transition(precursors: pd.DataFrame) -> DataFrameGroupBy:
    moment = (seconds_of(precursors["time"]) + precursors["lead_s"]).round()
    return precursors.groupby(["equipment_id", moment])
