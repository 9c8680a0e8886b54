"""The fleet list: all families' verdicts, worst first."""

import numpy as np
import pandas as pd

from models.assessment.status import STATUS_NAMES

HEALTH_COLUMNS = [
    *("rank", "family", "equipment_id", "status", "reason", "action", "last_seen", "is_stale"),
    *("data_origin", "campaign", "source_file", "source_row", "model_version", "limits", "risk"),
]
# Families measure unlike things, so within a status those come first whose failure is most sudden and costly.
PRECEDENCE = ["transformer", "bushing", "top_oil", "arrester", "insulator"]
IDENTITY = ["family", "equipment_id"]
# Long enough for a change to outlast a second run that day, short enough to be gone by the next night's.
CHANGE_SHOWN_FOR = pd.Timedelta(hours=20)


def health(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Rank the verdicts.

    Args:
        verdicts: A row for each family and equipment, from `findings.verdicts`. Its `urgency` orders a family's
            equipment within a status.
    """
    optional = {"urgency": float, "risk": float, "source_row": "Int64", "model_version": "Int64", "limits": "str"}
    fleet = verdicts.reindex(columns=verdicts.columns.union(optional)).reset_index(drop=True).astype(optional)
    fleet["last_seen"] = pd.to_datetime(fleet["last_seen"], utc=True).dt.as_unit("us")
    fleet["is_stale"] = fleet["is_stale"].astype(bool)
    fleet["concern"] = pd.Categorical(fleet["status"], STATUS_NAMES).codes
    fleet["precedence"] = fleet["family"].map({family: index for index, family in enumerate(PRECEDENCE)})
    fleet = fleet.sort_values(
        ["concern", "precedence", "urgency", *IDENTITY], ascending=[False, True, False, True, True]
    )
    return fleet.assign(rank=range(1, len(fleet) + 1))[HEALTH_COLUMNS].reset_index(drop=True)


def with_changes(fleet: pd.DataFrame, previous_verdicts: pd.DataFrame, now: pd.Timestamp) -> pd.DataFrame:
    """Add `previous_status`, `status_since` and `change`: `new`, `worse`, `better`, `lost` or missing.

    Args:
        fleet: The result of `health`.
        previous_verdicts: The newest earlier verdict on each equipment, with these columns; it may be empty.
        now: The time of `fleet`.
    """
    keys = [*IDENTITY, "data_origin"]
    known = previous_verdicts.reindex(columns=[*keys, "status", "previous_status", "status_since", "model_version"])
    known = known.astype(dict.fromkeys([*keys, "status", "previous_status"], "str"))
    before = fleet[keys].merge(known, how="left", on=keys, validate="one_to_one").set_axis(fleet.index)
    is_same = before["status"] == fleet["status"]
    since = pd.to_datetime(before["status_since"], utc=True).dt.as_unit("us")
    # A new unit stays `new` when the first model to serve changes its status.
    is_new = before["previous_status"].isna() & (now - since < CHANGE_SHOWN_FOR)
    is_completed = is_new & before["model_version"].isna() & fleet["model_version"].notna()
    previous = before["previous_status"].where(is_same | is_completed, before["status"])
    since = since.where(is_same, now.as_unit("us"))

    was, concern = (pd.Categorical(status, STATUS_NAMES).codes for status in (previous, fleet["status"]))
    # Evidence that stops is no recovery.
    kinds = np.select([was < 0, fleet["status"] == "unknown", concern > was], ["new", "lost", "worse"], "better")
    change = pd.Series(kinds, fleet.index, dtype="str").where(now - since < CHANGE_SHOWN_FOR)
    return fleet.assign(change=change, previous_status=previous, status_since=since)
