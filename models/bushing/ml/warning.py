"""The 15-minute warning: when it is heard, where to set its threshold, and how to score it."""

import numpy as np
import pandas as pd

from models.bushing.features.monitor import seconds_of
from models.bushing.ml.labels import HORIZON_S
from models.evaluation import metrics

NEVER = 1e9
# A fifth of an indicator's training range in 15 minutes, which is well above a monitor's noise.
_RISING_RANGES_H = 0.8
_TIPPING = 0.1


def has_cause(levels: np.ndarray, trends: np.ndarray) -> np.ndarray:
    """Whether an indicator is rising, or the level is about to tip.

    In a staged test every calm ends with the next stage, so the warning's head learns to expect the worst of a quiet
    bushing. In service it is heard only where this holds.
    """
    worse = 1 - levels.cumsum(axis=1)[np.arange(len(levels)), levels.argmax(axis=1)]
    return (trends[:, -1] >= _RISING_RANGES_H) | (worse >= _TIPPING)


def best_threshold(score: np.ndarray, is_precursor: np.ndarray) -> tuple[float, float]:
    """The positive threshold on `score` with the best F1, and that F1. With no precursor to go by, it never warns."""
    if not (is_precursor & (score > 0)).any():
        return NEVER, 0.0
    order = np.argsort(-score, kind="stable")
    ranked = score[order]
    f1 = 2 * np.cumsum(is_precursor[order]) / (np.arange(1, len(score) + 1) + is_precursor.sum())
    f1[:-1][ranked[:-1] == ranked[1:]] = 0  # No threshold parts equal scores.
    f1[ranked <= 0] = 0
    return float(ranked[f1.argmax()]), float(f1.max())


def f1(rows: pd.DataFrame) -> float:
    """By sample; missing where there is no transition to warn of."""
    warned, due = rows["is_warning"], rows["is_precursor"]
    return float(2 * (warned & due).sum() / (warned.sum() + due.sum())) if due.any() else np.nan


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

    nothing = metrics.Estimate(np.nan, np.nan, np.nan)
    precision = metrics.mean_interval(warned["is_precursor"], warned["block"]) if len(warned) else nothing
    recall = metrics.mean_interval(due["is_warning"], due["block"]) if len(due) else nothing
    heard = metrics.wilson_interval(leads_s.notna().mean(), len(leads_s)) if len(due) else nothing
    return {
        "transitions": len(leads_s),
        "f1": f1(rows),
        **precision.named("precision_pct", 100),
        **recall.named("recall_pct", 100),
        **heard.named("warned_pct", 100),
        "median_lead_min": leads_s.dropna().median() / 60,
        "false_alarms_a_day": false_alarms / days if days else np.nan,
    }
