"""A status for each spectrum from its loss of methyl groups, and each insulator's findings from its worst spots."""

import numpy as np
import pandas as pd

from models.assessment.evaluator import Evaluation, evaluate
from models.assessment.status import STATUS_NAMES, Status
from models.insulator import features
from models.insulator.features import bands
from models.insulator.limits import AgeingLimits
from models.insulator.rules import findings, reference
from models.insulator.rules.inspections import Inspections


def assess_by_rules(
    readings: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame, limits: AgeingLimits
) -> pd.DataFrame:
    """The assessments of whole histories, with no model and no lake."""
    store = features.windows.build(features.windows.clean(readings))
    return assess_readings(store, None, events, limits).assessments


def assess_readings(
    windows: pd.DataFrame, classes: pd.DataFrame | None, events: pd.DataFrame, limits: AgeingLimits
) -> Evaluation:
    """The status, reason and action of each spectrum by itself, and the evidence of each inspection's worst spots.

    Args:
        windows: The feature store. Its unaged references are assessed too, and give no evidence.
        classes: The model's `ageing_class` and `confidence`, for the spectra that it knows. It may raise a status.
    """
    comparison = reference.compare_to_unaged(windows)
    rows = windows.join(comparison).assign(is_alike=reference.is_alike(comparison), setup=reference.setups(windows))
    rows["has_model"] = classes is not None
    if classes is None:
        classes = pd.DataFrame({"ageing_class": pd.Series(index=windows.index, dtype="str"), "confidence": np.nan})
    rows = rows.join(classes)

    # Without a date a reading has no history, so no spot takes over another's findings.
    undated = rows.assign(time=rows["time"].mask(rows["time"].notna()))
    table = evaluate(undated, findings.of_spectra(rows, limits), events, limits).assessments
    details = ["time", "spectrum", "shed", "spot", "label", "is_reference", "quality", *bands.AREAS]
    table = table.assign(**rows[[*details, *comparison, *classes]])

    spots = rows[~rows["is_reference"]].sort_values(["equipment_id", "time"], kind="stable", ignore_index=True)
    inspections = Inspections(spots, events, limits.inspection_days)
    rules = [findings.inspectors_class(spots), *findings.of_spectra(spots, limits, name_spots=True)]
    return Evaluation(table, evaluate(spots, list(map(inspections.over_spots, rules)), events, limits).evidence)


def worst_spots(assessments: pd.DataFrame, limits: AgeingLimits) -> pd.DataFrame:
    """The worst usable spot of each insulator's newest inspection, with the number of `spots` and of `spots_judged`.

    Undated spectra cannot be shown to be older, so they always count. Those of unaged references do not.
    """
    rows = assessments[~assessments["is_reference"]]
    newest = rows.groupby("equipment_id")["time"].transform("max")
    rows = rows.assign(time=newest)[~(rows["time"] < newest - pd.Timedelta(days=limits.inspection_days))]
    concern = pd.Series(pd.Categorical(rows["status"], STATUS_NAMES).codes, rows.index).replace(Status.UNKNOWN, -1)
    is_judged = (concern >= 0).groupby(rows["equipment_id"])
    rows = rows.assign(concern=concern, spots=is_judged.transform("size"), spots_judged=is_judged.transform("sum"))
    worst = rows.sort_values(["concern", "urgency"], na_position="first").drop_duplicates("equipment_id", keep="last")
    return worst.drop(columns="concern").sort_values("equipment_id", ignore_index=True)
