"""A status for each acquisition from the rules. The network may raise it, and may name the degraded section."""

import numpy as np
import pandas as pd

from models.arrester.features import indicators
from models.arrester.features.indicators import KEY
from models.arrester.limits import ArresterLimits
from models.arrester.look_back import REACH
from models.arrester.rules import findings, peers
from models.assessment.evaluator import Evaluation, evaluate

_PREDICTED = ["section_model", "model_confidence"]
_SHOWN = [
    *("total_current_ma", "resistive_current_ma", "uncorrected_resistive_ma", "phase_angle_deg", "third_harmonic_ma"),
    *("baseline_resistive_ma", "baseline_total_ma", "resistive_growth_pct", "third_harmonic_growth_pct"),
    *("sister_resistive_ma", "excess_k", "uhf_finding", "defect", "section", "model_confidence", "era"),
]


def hottest_section(comparisons: pd.DataFrame, gate_k: float) -> pd.DataFrame:
    """The largest `excess_k` over peers, and its section as `section_rule`; 0 if the excess is under `gate_k`.

    No section is named where every one is past the gate and none has twice the excess of the coolest.
    """
    excess = comparisons.filter(regex=r"^section_\d+_excess_k$").dropna(how="all")
    largest, least = excess.max(axis=1).astype(float), excess.min(axis=1).astype(float)
    numbers = np.array([int(name.split("_")[1]) for name in excess])
    hottest = numbers[excess.fillna(-np.inf).to_numpy().argmax(axis=1)] if len(excess) else 0
    section = pd.Series(np.where(largest >= gate_k, hottest, 0), excess.index, dtype="Int64")
    is_warm_throughout = (least >= gate_k) & (largest < 2 * least) & (excess.count(axis=1) > 1)
    table = pd.DataFrame({"excess_k": largest, "section_rule": section.mask(is_warm_throughout)})
    return table.reindex(comparisons.index)


def assess_by_rules(
    readings: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame, limits: ArresterLimits
) -> pd.DataFrame:
    """The assessments of whole histories, with no model and no lake."""
    comparisons = peers.compare_to_peers(indicators.from_readings(readings), equipment, events)
    return assess_readings(comparisons, None, events, limits).assessments


def assess_readings(
    comparisons: pd.DataFrame,
    predictions: pd.DataFrame | None,
    events: pd.DataFrame,
    limits: ArresterLimits,
    by_day: bool = False,
) -> Evaluation:
    """The status, reason and action of every acquisition, whether or not it is flagged as a spike.

    Args:
        comparisons: Indicators with their baselines and peers.
        predictions: The network's `section_model` and `model_confidence`, for the acquisitions that it knows.
        by_day: Pick the evidence of each UTC day on its own.
    """
    rows = comparisons.join(hottest_section(comparisons, limits.excess_attention_k))
    if predictions is None or predictions.empty:
        rows = rows.assign(section_model=pd.NA, model_confidence=np.nan)
    else:
        said = _identity(predictions).join(predictions[_PREDICTED])
        found = _identity(rows).merge(said, on=KEY, how="left", validate="many_to_one")
        rows = rows.join(found[_PREDICTED].set_axis(rows.index))
    rows["section_model"] = rows["section_model"].astype("Int64")
    by_rule, by_model = rows["section_rule"], rows["section_model"]
    by_model = by_model.where(rows["model_confidence"] >= limits.model_confidence)
    rows["section"] = by_rule.mask(by_rule == 0).fillna(by_model).fillna(by_rule)

    rules = findings.rules(rows, limits)
    evaluation = evaluate(rows, rules, events, limits, rows["is_monitor"], findings.UNMEASURED, by_day, REACH)
    table = evaluation.assessments
    measured = findings.all_clear(rows[table["status"] == "normal"], limits)
    table["reason"] = measured.where(measured != "").reindex(table.index).fillna(table["reason"])
    details = rows[[*_SHOWN, *rows.filter(regex="^section_")]]
    return evaluation._replace(assessments=table.assign(urgency=_urgency(rows, limits)).join(details))


def _identity(rows: pd.DataFrame) -> pd.DataFrame:
    """Each row's key, with its source only if it is undated: a prediction still holds when its row has moved."""
    sources = rows[["campaign", "source_file", "source_row"]].where(rows["time"].isna(), axis=0)
    return rows[["equipment_id", "time"]].join(sources)


def _urgency(rows: pd.DataFrame, limits: ArresterLimits) -> pd.Series:
    """The largest share of a worst limit that each reading has reached."""
    shares = [
        rows[["resistive_current_ma", "third_harmonic_ma"]] / limits.replace_ma,
        rows["resistive_growth_pct"] / limits.growth_severe_pct,
        rows["third_harmonic_growth_pct"] / limits.harmonic_growth_abnormal_pct,
        rows["total_growth_pct"] / limits.total_growth_abnormal_pct,
        rows["excess_k"] / limits.excess_abnormal_k,
    ]
    return pd.concat(shares, axis=1).max(axis=1).clip(lower=0)
