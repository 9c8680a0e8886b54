"""From a family's `Evaluation` to what the fleet's list would say, and the properties that every family must keep."""

import numpy as np
import pandas as pd

from models.assessment import findings, status
from models.assessment.status import STATUS_NAMES

NO_EVENTS = pd.DataFrame()


def standing(evaluation, now=None, events=NO_EVENTS, earlier_runs=()):
    """The findings that stand, by default at the last reading, and the verdicts by equipment."""
    now = evaluation.assessments["time"].max() if now is None else pd.Timestamp(now)
    now = pd.Timestamp("2026-01-01", tz="UTC") if pd.isna(now) else now
    since = findings.held_since(now, earlier_runs)
    found, dates = findings.standing(evaluation.evidence, events, now, since, findings.Staleness())
    return found, findings.verdicts(found, dates, status.latest(evaluation.assessments)).set_index("equipment_id")


def assert_findings_stay(before, after, quantity):
    """Rows that do not measure `quantity` have neither lowered its findings nor made them younger."""
    now = after.assessments["time"].max()
    was, found = (standing(evaluation, now)[0] for evaluation in (before, after))
    both = was[was["quantity"] == quantity].merge(found, how="left", on=["equipment_id", "finding"])
    assert both["status_y"].notna().all()
    assert (both["status_y"].map(STATUS_NAMES.index) >= both["status_x"].map(STATUS_NAMES.index)).all()
    assert both["last_seen_y"].equals(both["last_seen_x"])


def assert_sources_hold_values(evaluation, readings):
    """Each measurement of a column of the readings names the row that holds its value."""
    rows = readings.set_index(["equipment_id", "source_file", "source_row"])
    for quantity, measured in evaluation.evidence.groupby("quantity"):
        held = rows.loc[pd.MultiIndex.from_frame(measured[rows.index.names]), quantity]
        np.testing.assert_allclose(measured["value"], held, rtol=1e-6, err_msg=quantity)
