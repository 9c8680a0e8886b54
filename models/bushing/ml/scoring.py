"""Every method's answers in one form, and the scores of that form."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from models.bushing.features.monitor import seconds_of
from models.bushing.indicators import LEVELS, SEVERE
from models.bushing.ml.splits import UNSEEN
from models.evaluation import metrics

PGAE, STACKING, RULE, THRESHOLD = "PGAE-NN", "fixed-weight stacking", "rule alone", "single threshold"
WITHOUT_DUAL_PHYSICS, WITHOUT_PHYSICS = "without dual physics", "without any physics"
PROBABILITIES = [f"p_{level}" for level in LEVELS]
_KEPT = ["part", "equipment_id", "time", "defect", "level", "is_given", "is_precursor", "lead_s"]
_BLOCK_S = 1800
_IN_PERCENT = {
    "accuracy": "accuracy_pct",
    "accuracy_low": "accuracy_pct_low",
    "accuracy_high": "accuracy_pct_high",
    "precision": "precision_pct",
    "recall": "recall_pct",
}


def predictions(
    method: str, rows: pd.DataFrame, levels: np.ndarray, is_warning: np.ndarray | None = None
) -> pd.DataFrame:
    """A method's probabilities for these samples, and its calls with and without the severe override.

    Neighbouring samples are nearly one observation, so intervals draw each `block` whole: a bushing where the
    bushings are unseen, else half an hour of one.
    """
    half_hour = np.where(rows["part"] == UNSEEN, 0, seconds_of(rows["time"]) // _BLOCK_S)
    return rows[_KEPT].assign(
        method=method,
        block=rows.groupby([rows["equipment_id"], half_hour]).ngroup(),
        own_call=levels.argmax(axis=1),
        call=np.where(rows["is_override"], SEVERE, levels.argmax(axis=1)),
        warns=is_warning is not None,
        is_warning=False if is_warning is None else is_warning,
        **dict(zip(PROBABILITIES, levels.T.astype(np.float32), strict=True)),
    )


def scores(rows: pd.DataFrame) -> dict[str, float]:
    """Accuracy with its interval, and macro precision and recall, in percent; macro F1."""
    shares = metrics.classification_scores(rows["level"], rows["call"], rows["block"])
    return {column: 100 * shares[name] for name, column in _IN_PERCENT.items()} | {"f1": shares["f1"]}


def auc(rows: pd.DataFrame) -> float:
    """The mean area under each level's curve against the rest, from the method's own probabilities."""
    if len(levels := rows["level"].unique()) < 2:
        return np.nan
    return float(np.mean([roc_auc_score(rows["level"] == level, rows[PROBABILITIES[level]]) for level in levels]))


def lead(rows: pd.DataFrame, other: pd.DataFrame) -> metrics.Estimate:
    """The points of accuracy by which one method leads another, on the samples that both have answered."""
    both = rows.merge(other[["equipment_id", "time", "call"]], on=["equipment_id", "time"], validate="1:1")
    gain = both["call_x"].eq(both["level"]).astype(int) - both["call_y"].eq(both["level"])
    return metrics.mean_interval(100 * gain, both["block"])


def missing_levels(level: pd.Series) -> str:
    """The levels that these samples lack, and of which their scores therefore say nothing."""
    return ", ".join(name for number, name in enumerate(LEVELS) if not level.eq(number).any()) or "none"
