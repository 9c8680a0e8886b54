"""The 15-minute warning: when it is allowed, its threshold, and its scores."""

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix_at_thresholds, f1_score

from models.bushing.features.look_back import seconds_of
from models.bushing.ml.labels import HORIZON_S
from models.evaluation import metrics
from models.evaluation.bootstrap import Estimate, mean_interval

NEVER = 1e9
# A fifth of an indicator's training range in 15 minutes, which is well above a monitor's noise.
_RISING_RANGES_H = 0.8
_TIPPING = 0.1


def has_cause(levels: np.ndarray, trends: np.ndarray) -> np.ndarray:
    """Whether a warning is allowed: an indicator is rising, or a worse level is already likely enough.

    In a staged test every calm ends with the next stage, so the warning's head learns to expect the worst of a quiet
    bushing. In service a warning is given only where this holds.
    """
    worse = 1 - levels.cumsum(axis=1)[np.arange(len(levels)), levels.argmax(axis=1)]
    return (trends[:, -1] >= _RISING_RANGES_H) | (worse >= _TIPPING)


def best_threshold(score: np.ndarray, is_precursor: np.ndarray) -> tuple[float, float]:
    """The positive threshold on `score` with the best F1, and that F1. With no precursor to go by, it never warns."""
    if not (is_precursor & (score > 0)).any():
        return NEVER, 0.0
    _, false_alarms, misses, hits, thresholds = confusion_matrix_at_thresholds(is_precursor, np.nan_to_num(score))
    f1 = np.where(thresholds > 0, 2 * hits / (2 * hits + false_alarms + misses), 0)
    return float(thresholds[f1.argmax()]), float(f1.max())


def f1(rows: pd.DataFrame) -> float:
    """The F1 of the warning over samples; missing if there is no transition to warn of."""
    return float(f1_score(rows["is_precursor"], rows["is_warning"])) if rows["is_precursor"].any() else np.nan


def scores(rows: pd.DataFrame) -> dict[str, float]:
    """Scores of `is_warning` by sample, with intervals over each `block`, and by transition.

    A transition is warned of if any of the 15 minutes before it is. A false alarm is a quarter of an hour with a
    warning that no transition follows, so a warning that is left on is counted again and again.
    """
    rows = rows.assign(seconds=seconds_of(rows["time"]))
    warned, due = rows[rows["is_warning"]], rows[rows["is_precursor"]]
    moment = (due["seconds"] + due["lead_s"]).round()
    leads_s = due["lead_s"].where(due["is_warning"]).groupby([due["equipment_id"], moment]).max()
    false = warned[~warned["is_precursor"]]
    false_alarms = false.groupby(["equipment_id", false["seconds"] // HORIZON_S]).ngroups
    steps_s = rows.groupby("equipment_id")["seconds"].diff()
    days = steps_s.groupby(rows["equipment_id"]).transform("median").sum() / 86_400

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
        "false_alarms_a_day": false_alarms / days if days else np.nan,
    }
