"""The labels of each row of the feature store: its level, and whether a worse one follows within 15 minutes."""

import numpy as np
import pandas as pd

from models.bushing.features.look_back import is_first_row, seconds_of
from models.bushing.features.monitor import Monitor
from models.bushing.indicators import LEVELS, SEVERE
from models.bushing.limits import BushingLimits
from models.bushing.rules import monitor_rules

HORIZON_S = 15 * 60
UNNAMED = "not stated"
# A week at the paper's rate. It bounds the cost of a night, however long the record grows.
_NEWEST_ROWS = 60_480


def label_samples(monitor: Monitor, windows: pd.DataFrame, limits: BushingLimits) -> pd.DataFrame:
    """The newest rows of each bushing's feature store, with the rule's level and their labels.

    A given label stands until the next. A bushing that has none takes the rule's level, and `is_given` is false.
    """
    found = monitor_rules.examine(monitor, limits)
    by_rule = monitor.readings[["equipment_id", "time"]].assign(
        rule_level=found.level, is_override=found.by_limits == SEVERE
    )
    rows = windows.assign(defect=windows.get("defect", UNNAMED), label=windows.get("label", None))
    given = pd.Series(pd.Index(LEVELS).get_indexer(rows["label"])).where(lambda level: level >= 0)
    given = given.groupby(rows["equipment_id"]).ffill()
    is_given = given.notna().groupby(rows["equipment_id"]).transform("any")
    rows = rows.drop(columns="label").assign(level=given, is_given=is_given)[given.notna() | ~is_given]
    rows = rows.groupby("equipment_id").tail(_NEWEST_ROWS).merge(by_rule, on=["equipment_id", "time"], validate="1:1")
    rows = rows.sort_values(["equipment_id", "time"], ignore_index=True)

    level, seconds = rows["level"].fillna(rows["rule_level"]).to_numpy(np.int64), seconds_of(rows["time"])
    history = np.minimum(rows["history"], rows.groupby("equipment_id").cumcount() + 1).to_numpy()
    lead_s = np.full(len(rows), np.nan)
    starts = np.flatnonzero(is_first_row(rows["equipment_id"]) | (history == 1))
    for stretch in map(slice, starts, [*starts[1:], len(rows)]):
        lead_s[stretch] = lead_to_transition_s(level[stretch], seconds[stretch])
    return rows.assign(
        defect=rows["defect"].fillna(UNNAMED).astype("str"),
        history=history,
        level=level,
        lead_s=lead_s,
        is_precursor=~np.isnan(lead_s),
    )


def lead_to_transition_s(level: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Seconds to the next transition, where one comes within 15 minutes; missing elsewhere.

    A transition is a level above all those of the 15 minutes before it, so a level that flickers counts once,
    and a recovery never.
    """
    rises = np.flatnonzero(np.diff(level) > 0) + 1
    since = np.minimum(np.searchsorted(seconds, seconds[rises] - HORIZON_S), rises - 1)
    moments = [seconds[rise] for rise, start in zip(rises, since, strict=True) if level[rise] > level[start:rise].max()]
    lead_s = np.append(moments, np.inf)[np.searchsorted(moments, seconds, "right")] - seconds
    return np.where(lead_s <= HORIZON_S, lead_s, np.nan)


def class_weights(level: np.ndarray) -> np.ndarray:
    """Weights inverse to each level's count (PGAE-NN, Eq. 2); 0 for a level that does not occur."""
    counts = np.bincount(level, minlength=len(LEVELS))
    return np.where(counts > 0, len(level) / (len(LEVELS) * np.maximum(counts, 1)), 0)


def describe_source(is_given: pd.Series) -> str:
    """Where these rows' labels came from, and what follows for their scores."""
    if is_given.all():
        return "given"
    share = f"{(~is_given).mean():.0%} " if is_given.any() else ""
    return f"{share}from the rule: there, accuracy only measures agreement with the rule"
