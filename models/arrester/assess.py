"""A status for each acquisition from the rules. The network may raise it, and may name the degraded section."""

from string import Formatter

import numpy as np
import pandas as pd

from models.arrester.features.indicators import KEY
from models.arrester.limits import ArresterLimits
from models.arrester.rules import findings
from models.assessment.status import Status, assessment_table, latest

ACTIONS = {
    Status.NORMAL: "None.",
    Status.UNKNOWN: "Measure the resistive current with the arrester energized and a voltage reference.",
    Status.ATTENTION: "Measure again in dry weather, take a thermogram, and shorten the survey interval.",
    Status.ABNORMAL: "Plan an outage for a DC reference-voltage test of each section; have a spare ready.",
    Status.SEVERE: "Take the arrester out of service and test it.",
}
_SHOWN = [
    *("total_current_ma", "resistive_current_ma", "phase_angle_deg", "third_harmonic_ma", "baseline_resistive_ma"),
    *("resistive_growth_pct", "sister_resistive_ma", "excess_k", "uhf_finding", "defect"),
    *("section", "section_rule", "section_model", "model_confidence", "urgency", "era"),
]
_EVIDENCE = (["resistive_current_ma"], ["resistive_current_ma", "total_current_ma"], ["excess_k"], ["uhf_finding"])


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


def assess_readings(
    comparisons: pd.DataFrame, predictions: pd.DataFrame | None, limits: ArresterLimits
) -> pd.DataFrame:
    """The status, reason and action of every acquisition, whether or not it is flagged as a spike.

    Args:
        comparisons: Indicators with their baselines and peers.
        predictions: The network's `section_model` and `model_confidence`, for the acquisitions that it knows.
        limits: The limits in force.
    """
    rows = comparisons.join(hottest_section(comparisons, limits.excess_attention_k))
    if predictions is None or predictions.empty:
        rows = rows.assign(section_model=pd.NA, model_confidence=np.nan)
    else:
        rows = rows.merge(predictions, on=KEY, how="left", validate="many_to_one")
    rows["section_model"] = rows["section_model"].astype("Int64")
    by_rule, by_model = rows["section_rule"], rows["section_model"]
    by_model = by_model.where(rows["model_confidence"] >= limits.model_confidence)
    rows["section"] = by_rule.mask(by_rule == 0).fillna(by_model).fillna(by_rule)
    shares = [
        rows["resistive_current_ma"] / limits.replace_ma,
        rows["resistive_growth_pct"] / limits.growth_severe_pct,
        rows["total_growth_pct"] / limits.total_growth_abnormal_pct,
        rows["excess_k"] / limits.excess_abnormal_k,
    ]
    rows["urgency"] = pd.concat(shares, axis=1).max(axis=1).clip(lower=0)

    status, reason = _evaluate(rows, findings.broken_limits(rows, limits))
    within_limits = rows[status == Status.NORMAL]
    status[within_limits.index], reason[within_limits.index] = _evaluate(
        within_limits, findings.all_clear(within_limits, limits)
    )
    details = rows[[*_SHOWN, *rows.filter(regex=r"^section_\d+_")]]
    return assessment_table(rows, status, reason, ACTIONS, rows["is_monitor"]).join(details)


def current_status(assessments: pd.DataFrame) -> pd.DataFrame:
    """The newest assessment of each arrester, unless an earlier and worse finding has not been cleared.

    A reading that could not be judged clears nothing, and a sound current clears no warm section or discharge:
    a finding stands until the next measurement of its kind, or until the arrester or its sensor is replaced.
    """
    current = assessments[assessments["era"] == assessments.groupby("equipment_id")["era"].transform("max")]
    assessed = current[current["status"] != "unknown"]
    newest = pd.concat(latest(assessed.dropna(subset=kind, how="all")) for kind in _EVIDENCE)
    contenders = pd.concat([newest[newest["status"] != "normal"], latest(current)], ignore_index=True)
    worst = latest(contenders.sort_values("time", kind="stable").assign(time=pd.NaT)).index
    return contenders.loc[worst].sort_values("equipment_id", ignore_index=True)


def _evaluate(rows: pd.DataFrame, kinds: list[list[findings.Finding]]) -> tuple[np.ndarray, pd.Series]:
    """Each row's worst status, and a reason made of each kind's first finding that applies, worst first."""
    status = np.zeros(len(rows), dtype=int)
    sentences_by_status = {level: pd.Series("", index=rows.index, dtype="str") for level in reversed(Status)}
    for kind in kinds:
        is_open = pd.Series(True, index=rows.index)
        for applies, level, template in kind:
            found, is_open = applies & is_open, is_open & ~applies
            if found.any():
                status = np.where(found, np.maximum(status, level), status)
                sentences_by_status[level] += _format_rows(template, rows[found]).reindex(rows.index, fill_value="")
    first, *others = sentences_by_status.values()
    return status, sum(others, first).str.strip()


def _format_rows(template: str, rows: pd.DataFrame) -> pd.Series:
    names = list({name for _, name, _, _ in Formatter().parse(template) if name})
    sentences = [" " + template.format_map(row) for row in rows[names].to_dict("records")] if names else " " + template
    return pd.Series(sentences, index=rows.index, dtype="str")
