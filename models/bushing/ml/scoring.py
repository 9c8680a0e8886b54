"""The table in which every method's predictions are stored, and its scores."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from models.bushing.features.look_back import seconds_of
from models.bushing.indicators import LEVELS, SEVERE
from models.bushing.ml.splits import UNSEEN
from models.evaluation.predictions import ClassPredictions, in_percent

PGAE, STACKING, RULE, THRESHOLD = "PGAE-NN", "fixed-weight stacking", "rule alone", "single threshold"
WITHOUT_DUAL_PHYSICS, WITHOUT_PHYSICS = "without dual physics", "without any physics"
PROBABILITIES = [f"p_{level}" for level in LEVELS]
_KEPT = ["part", "equipment_id", "time", "defect", "level", "is_given", "is_precursor", "lead_s"]
_BLOCK_S = 1800


def prediction_rows(
    method: str, rows: pd.DataFrame, levels: np.ndarray, is_warning: np.ndarray | None = None
) -> pd.DataFrame:
    """A row for each sample: a method's probabilities, and its level with and without the severe override.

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


def read_predictions(rows: pd.DataFrame) -> ClassPredictions:
    """The rows of `prediction_rows`, to be scored with the severe override."""
    return ClassPredictions.from_table(rows, "level", "call", "block", case_columns=("equipment_id", "time"))


def scores(rows: pd.DataFrame) -> dict[str, float]:
    """Accuracy with its interval, and macro precision and recall, in percent; macro F1."""
    shares = read_predictions(rows).scores()
    return in_percent(shares, "accuracy", "precision", "recall") | {"f1": shares["f1"]}


def auc(rows: pd.DataFrame) -> float:
    """The mean area under each level's curve against the rest, from the method's own probabilities."""
    if len(levels := rows["level"].unique()) < 2:
        return np.nan
    return float(np.mean([roc_auc_score(rows["level"] == level, rows[PROBABILITIES[level]]) for level in levels]))


def missing_levels(level: pd.Series) -> str:
    """The names of the levels that these samples lack, about which their scores say nothing."""
    return ", ".join(name for number, name in enumerate(LEVELS) if not level.eq(number).any()) or "none"
