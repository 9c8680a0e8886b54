"""A status for each spectrum from its loss of methyl groups, and one verdict for each insulator from its spots."""

from typing import Any

import numpy as np
import pandas as pd

from models.assessment.status import STATUS_NAMES, Status, assessment_table
from models.insulator.features import bands, quality
from models.insulator.limits import AgeingLimits
from models.insulator.rules import reference

ACTIONS = {
    Status.NORMAL: "None.",
    Status.UNKNOWN: "Measure unaged rubber on the same set-up, and name it as the campaign's reference.",
    Status.ATTENTION: "Spray-test the hydrophobicity; sample this batch again within a year.",
    Status.ABNORMAL: "Inspect the batch for cracks and tracking; plan its replacement.",
    Status.SEVERE: "Replace the insulator, and sample others of its batch.",
}
_REMEDIES = {
    quality.POOR_CONTACT: "Press the sample harder on the crystal, and measure again.",
    quality.SATURATED: "Measure again with less pressure, or on an ATR crystal.",
    quality.MISSING_BAND: "Measure or export the whole range from 750 to 3750 cm-1.",
    quality.NOT_SILICONE: "Check that the file is the shed's; clean the surface and measure again.",
    quality.NOISY: "Measure again with more scans.",
}
STATUS_OF_CLASS = {"light": Status.NORMAL, "medium": Status.ATTENTION, "severe": Status.ABNORMAL}


def assess_readings(windows: pd.DataFrame, classes: pd.DataFrame | None, limits: AgeingLimits) -> pd.DataFrame:
    """The status, reason and action of each spectrum, against unaged rubber. The model's class may raise it."""
    comparison = reference.compare_to_unaged(windows)
    rows = windows.join(comparison).assign(is_alike=reference.is_alike(comparison), setup=reference.setups(windows))
    rows["has_model"] = classes is not None
    if classes is None:
        classes = pd.DataFrame({"ageing_class": pd.Series(index=windows.index, dtype="str"), "confidence": np.nan})
    rows = rows.join(classes)
    statuses, reasons = zip(
        *(_add_model_finding(row, *_rule_finding(row, limits)) for row in rows.itertuples()), strict=True
    )
    details = ["spectrum", "shed", "spot", "label", "is_reference", "quality", *bands.AREAS, *comparison, *classes]
    urgency = np.fmax(
        rows["methyl_loss_pct"] / limits.attention_loss_pct, rows["hydroxyl_gain_pct"] / limits.hydroxyl_gain_pct
    )
    table = assessment_table(rows, np.array(statuses), np.array(reasons), ACTIONS, is_monitor=False)
    table["action"] = rows["quality"].map(_REMEDIES).fillna(table["action"]).astype("str")
    return table.join(rows[details]).assign(urgency=urgency.where(rows["is_alike"]))


def current_status(assessments: pd.DataFrame, events: pd.DataFrame, limits: AgeingLimits) -> pd.DataFrame:
    """The worst spot of each insulator's newest inspection, or what the inspector found if that is worse.

    An unusable scan does not affect the others. Undated spectra cannot be shown to be older, so they
    always count. Spectra from before a replacement, and those of unaged references, do not.
    """
    rows = assessments[~assessments["is_reference"]]
    replaced = events[events["event"] == "replacement"].groupby("equipment_id")["time"].max()
    is_replaced = rows["time"] < pd.to_datetime(replaced.reindex(rows["equipment_id"]), utc=True).set_axis(rows.index)
    rows = rows.copy()
    rows.loc[is_replaced, ["status", "reason", "action"]] = ["unknown", "Replaced since its last spectrum.", "None."]
    rows.loc[is_replaced, ["label", "urgency"]] = np.nan
    newest = rows.groupby("equipment_id")["time"].transform("max")
    rows = rows[~(rows["time"] < newest - pd.Timedelta(days=limits.inspection_days))].assign(time=newest)

    concern = pd.Series(pd.Categorical(rows["status"], STATUS_NAMES).codes, rows.index).replace(Status.UNKNOWN, -1)
    inspected = rows["label"].map({"medium": Status.ATTENTION, "severe": Status.SEVERE}).astype(float)
    unit = rows["equipment_id"]
    rows = rows.assign(
        concern=concern,
        spots=concern.groupby(unit).transform("size"),
        spots_judged=(concern >= 0).groupby(unit).transform("sum"),
        inspected=inspected.groupby(unit).transform("max"),
    )
    worst = rows.sort_values(["concern", "urgency"], na_position="first").drop_duplicates("equipment_id", keep="last")
    worst["reason"] = [_summarize_spots(row) for row in worst.itertuples()]
    is_raised = worst["inspected"] > worst["concern"]
    worst.loc[is_raised, "status"] = [STATUS_NAMES[int(level)] for level in worst.loc[is_raised, "inspected"]]
    worst.loc[is_raised, "action"] = [ACTIONS[Status(int(level))] for level in worst.loc[is_raised, "inspected"]]
    return worst.drop(columns=["concern", "inspected"]).sort_values("equipment_id", ignore_index=True)


def _rule_finding(row: Any, limits: AgeingLimits) -> tuple[Status, str]:
    if row.quality != quality.OK:
        return Status.UNKNOWN, f"{row.quality.capitalize()}: {row.defect}."
    if not row.references:
        compound = f" and compound ({row.compound})" if pd.notna(row.compound) else ""
        return Status.UNKNOWN, f"No unaged reference is named for this set-up ({row.setup}){compound}."
    if not row.is_alike:
        kept = [getattr(row, name) for name in reference.KEPT.values()]
        return Status.UNKNOWN, (
            f"Methyl bands at {min(kept):.0f}% to {max(kept):.0f}% of the unaged reference, which ageing does not "
            "explain: the reference is from another set-up or compound."
        )
    loss, gain = row.methyl_loss_pct, row.hydroxyl_gain_pct
    spread = row.methyl_loss_spread_pct
    text = f"Methyl bands {abs(loss):.0f}% {'below' if loss >= 0 else 'above'} unaged rubber"
    steps = {
        Status.SEVERE: limits.severe_loss_pct,
        Status.ABNORMAL: limits.abnormal_loss_pct,
        Status.ATTENTION: limits.attention_loss_pct,
    }
    for status, limit in steps.items():
        if loss >= limit and not loss < limits.spreads * spread:
            return status, f"{text} (limit {limit:g}%)."
    if gain >= limits.hydroxyl_gain_pct and not gain < limits.spreads * row.hydroxyl_gain_spread_pct:
        grown = f"Hydroxyl band up by {gain:.0f}% of the backbone's area"
        return Status.ATTENTION, f"{grown} (limit {limits.hydroxyl_gain_pct:g}%). {text}."
    if loss >= limits.attention_loss_pct:
        return Status.UNKNOWN, f"{text}, but the unaged spectra spread by {spread:.0f}% themselves."
    return Status.NORMAL, f"{text} (limit {limits.attention_loss_pct:g}%)."


def _add_model_finding(row: Any, status: Status, reason: str) -> tuple[Status, str]:
    if not row.has_model or row.is_reference or row.quality != quality.OK:
        return status, reason
    if pd.isna(row.ageing_class):
        return status, f"{reason} The model has learned from no spectrum of this set-up."
    text = f"{reason} The model calls the ageing {row.ageing_class} ({row.confidence:.0%})."
    return max(status, STATUS_OF_CLASS[row.ageing_class]), text


def _summarize_spots(row: Any) -> str:
    location = ", ".join(f"{name} {getattr(row, name)}" for name in ("shed", "spot") if pd.notna(getattr(row, name)))
    unusable = row.spots - row.spots_judged
    summary = row.reason
    if row.spots > 1 and row.spots_judged:
        summary += f" Worst of {row.spots_judged} spots" + (f" ({location})" if location else "")
        summary += f"; {unusable} more could not be judged." if unusable else "."
    if row.inspected > row.concern:
        summary = f"Inspection found {'severe' if row.inspected == Status.SEVERE else 'medium'} ageing. {summary}"
    return summary
