"""The findings that an insulator can have, as rules for the evaluator."""

import numpy as np
import pandas as pd

from models.assessment import sentences
from models.assessment.rules import Grade, Kind, Rule
from models.assessment.status import Status
from models.insulator.features import quality
from models.insulator.limits import AgeingLimits
from models.insulator.rules import reference

UNUSABLE = "unusable_spectrum"

_ACTIONS = {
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
_CLASS_NUMBERS = {"light": 0.0, "medium": 1.0, "severe": 2.0}


def of_spectra(rows: pd.DataFrame, limits: AgeingLimits, name_spots: bool = False) -> list[Rule]:
    """The rules on what a spectrum shows.

    Args:
        rows: The feature store, with the comparison to unaged rubber and the model's class.
        name_spots: Say in each sentence at which shed and spot the spectrum was taken.
    """
    is_comparable = (rows["quality"] == quality.OK) & (rows["references"] > 0) & rows["is_alike"]
    loss, gain = (rows[name].where(is_comparable) for name in ("methyl_loss_pct", "hydroxyl_gain_pct"))
    is_loss_clear = ~(loss < limits.spreads * rows["methyl_loss_spread_pct"])
    is_gain_clear = ~(gain < limits.spreads * rows["hydroxyl_gain_spread_pct"])
    is_undecided = (loss >= limits.attention_loss_pct) & ~is_loss_clear
    details = {"size": loss.abs(), "side": np.where(loss < 0, "above", "below")}
    details["at"] = _places(rows) if name_spots else ""

    methyl = "Methyl bands {size:.0f}% {side} unaged rubber{at} (limit {limit}%)."
    hydroxyl = "Hydroxyl band up by {value:.0f}% of the backbone's area{at} (limit {limit}%)."
    both = "Methyl bands {size:.0f}% {side} unaged rubber; hydroxyl band {value:+.0f}% (limit {limit}%)."
    steps = {
        Status.SEVERE: limits.severe_loss_pct,
        Status.ABNORMAL: limits.abnormal_loss_pct,
        Status.ATTENTION: limits.attention_loss_pct,
    }
    by_loss = [
        Grade(status, step, methyl, _ACTIONS[status], is_loss_clear.to_numpy()) for status, step in steps.items()
    ]
    by_gain = Grade(
        Status.ATTENTION, limits.hydroxyl_gain_pct, hydroxyl, _ACTIONS[Status.ATTENTION], is_gain_clear.to_numpy()
    )

    def band_rule(finding: str, value: pd.Series, grades: list[Grade], sound: str) -> Rule:
        return Rule(
            finding,
            Kind.SPECTRUM,
            value.to_numpy(),
            "%",
            grades,
            quantity=f"{finding}_pct",
            sound=sound,
            is_inclusive=True,
            details=details,
            note=_model_note(rows),
        )

    return [
        band_rule("methyl_loss", loss.mask(is_undecided), by_loss, methyl),
        band_rule("hydroxyl_gain", gain, [by_gain], both),
        _models_class(rows),
        _usability(rows, is_undecided),
    ]


def inspectors_class(rows: pd.DataFrame) -> Rule:
    """The ageing class that an inspector gave, which no spectrum clears."""
    sentence = "Inspection found {name} ageing."
    return _class_rule("inspected_ageing", rows["label"], Status.SEVERE, sentence, {})


def _models_class(rows: pd.DataFrame) -> Rule:
    sentence = "The model calls the ageing {name}{sure}."
    classes = rows["ageing_class"].mask(rows["is_reference"])
    return _class_rule("model_ageing", classes, Status.ABNORMAL, sentence, {"sure": _confidence(rows)})


def _class_rule(finding: str, classes: pd.Series, worst: Status, sentence: str, details: dict[str, pd.Series]) -> Rule:
    """A rule on classes counted from 0: medium asks for attention, and severe has the status `worst`."""
    steps = {worst: _CLASS_NUMBERS["severe"], Status.ATTENTION: _CLASS_NUMBERS["medium"]}
    grades = [Grade(status, step, sentence, _ACTIONS[status]) for status, step in steps.items()]
    value = classes.map(_CLASS_NUMBERS).to_numpy(dtype=float)
    return Rule(finding, Kind.SPECTRUM, value, "class", grades, is_inclusive=True, details={"name": classes, **details})


def _usability(rows: pd.DataFrame, is_undecided: pd.Series) -> Rule:
    """Why a spectrum cannot be judged. One that can is what shows an insulator to be `normal`."""
    unlike = (
        "Methyl bands at {least:.0f}% to {most:.0f}% of the unaged reference, which ageing does not explain: "
        "the reference is from another set-up or compound."
    )
    undecided = (
        "Methyl bands {loss:.0f}% below unaged rubber, but the unaged spectra spread by {spread:.0f}% themselves."
    )
    obstacles = [
        *((rows["quality"] == name, name.capitalize() + ": {defect}.", remedy) for name, remedy in _REMEDIES.items()),
        (rows["references"] == 0, "No unaged reference is named for this set-up ({setup}){compound}.", None),
        (~rows["is_alike"], unlike, None),
        (is_undecided, undecided, None),
    ]
    grades = [
        Grade(Status.UNKNOWN, None, sentence, remedy or _ACTIONS[Status.UNKNOWN], applies.to_numpy())
        for applies, sentence, remedy in obstacles
    ]
    kept = rows[list(reference.KEPT.values())]
    details = {
        **{"defect": rows["defect"], "setup": rows["setup"], "compound": " and compound (" + rows["compound"] + ")"},
        **{"least": kept.min(axis=1), "most": kept.max(axis=1)},
        **{"loss": rows["methyl_loss_pct"], "spread": rows["methyl_loss_spread_pct"]},
    }
    is_unusable = np.any([applies for applies, _, _ in obstacles], axis=0).astype(float)
    return Rule(
        UNUSABLE,
        Kind.SPECTRUM,
        is_unusable,
        "",
        grades,
        vouches=True,
        details=details,
        note=_model_note(rows),
    )


def _model_note(rows: pd.DataFrame) -> pd.Series:
    """What there is to say of the model where it has no finding."""
    is_asked = rows["has_model"] & ~rows["is_reference"] & (rows["quality"] == quality.OK)
    is_asked &= rows["ageing_class"].notna() | rows["is_alike"]  # Fitted limits need the reference too.
    light = ("The model calls the ageing light" + _confidence(rows) + ".").where(rows["ageing_class"] == "light", "")
    return light.mask(rows["ageing_class"].isna(), "The model has learned from no spectrum of this set-up.").where(
        is_asked, ""
    )


def _confidence(rows: pd.DataFrame) -> pd.Series:
    return (" (" + sentences.format_numbers(rows["confidence"].to_numpy(), ".0%") + ")").fillna("").set_axis(rows.index)


def _places(rows: pd.DataFrame) -> pd.Series:
    shed, spot = "shed " + rows["shed"], "spot " + rows["spot"]
    return (" at " + (shed + ", " + spot).fillna(shed).fillna(spot)).fillna("")
