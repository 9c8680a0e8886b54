"""The fleet list: all families' verdicts, worst first, with stale evidence no longer counted as normal."""

import numpy as np
import pandas as pd
from pydantic import BaseModel, PositiveFloat

from models.assessment.status import STATUS_NAMES

HEALTH_COLUMNS = [
    *("rank", "family", "equipment_id", "status", "reason", "action", "last_seen", "is_stale"),
    *("data_origin", "campaign", "source_file", "source_row", "model_version", "limits"),
]
# Families measure unlike things, so within a status those come first whose failure is most sudden and costly.
PRECEDENCE = ["transformer", "bushing", "top_oil", "arrester", "insulator"]
IDENTITY = ["family", "equipment_id"]
# Long enough for a change to outlast a second run that day, short enough to be gone by the next night's.
CHANGE_SHOWN_FOR = pd.Timedelta(hours=20)


class Staleness(BaseModel, frozen=True, extra="forbid"):
    """Days after which evidence is stale."""

    monitor_days: PositiveFloat = 2
    sample_days: PositiveFloat = 548


def health(verdicts: pd.DataFrame, now: pd.Timestamp, staleness: Staleness) -> pd.DataFrame:
    """Age and rank the verdicts. Stale evidence turns `normal` into `unknown` and leaves worse standing.

    Args:
        verdicts: A row for each family and equipment. Where a family gives `urgency`, the share of its
            limit that the worst value has reached, it orders its equipment within a status.
        now: The time against which evidence is aged.
        staleness: How long evidence lasts.
    """
    fleet = verdicts.reindex(columns=verdicts.columns.union(["urgency", "model_version", "limits"])).reset_index(
        drop=True
    )
    fleet = fleet.astype({"urgency": float, "source_row": "Int64", "model_version": "Int64", "limits": "str"})
    fleet["last_seen"] = pd.to_datetime(fleet["time"], utc=True).dt.as_unit("us")
    age_days = (now - fleet["last_seen"]) / pd.Timedelta(days=1)
    valid_days = np.where(fleet["is_monitor"].astype(bool), staleness.monitor_days, staleness.sample_days)
    fleet["is_stale"] = age_days > valid_days

    silent = fleet["is_stale"] & (fleet["status"] == "normal")
    fleet.loc[silent, "reason"] = [f"No reading for {days:.0f} days; normal before." for days in age_days[silent]]
    fleet.loc[silent, "action"] = "Restore the feed or take a new measurement."
    fleet.loc[silent, "status"] = "unknown"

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
