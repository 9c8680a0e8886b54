"""One list over all families, worst first, in which old evidence no longer counts as good news."""

import numpy as np
import pandas as pd
from pydantic import BaseModel, PositiveFloat

from models.status import WORDS

HEALTH_COLUMNS = [
    *("rank", "family", "equipment_id", "status", "reason", "action", "last_seen", "is_stale"),
    *("data_origin", "campaign", "source_file", "source_row"),
]


class Staleness(BaseModel, frozen=True, extra="forbid"):
    """Days after which evidence is stale."""

    monitor_days: PositiveFloat = 2
    sample_days: PositiveFloat = 548


def health(verdicts: pd.DataFrame, now: pd.Timestamp, staleness: Staleness) -> pd.DataFrame:
    """Age and rank the verdicts. Stale evidence turns `normal` into `unknown` and leaves worse standing.

    Args:
        verdicts: A row for each family and equipment. Where a family gives `urgency`, the share of its
            limit that the worst value has reached, it orders equipment within a status.
        now: The time against which evidence is aged.
        staleness: How long evidence lasts.
    """
    fleet = verdicts.reindex(columns=verdicts.columns.union(["urgency"])).reset_index(drop=True)
    fleet["last_seen"] = pd.to_datetime(fleet["time"], utc=True)
    age_days = (now - fleet["last_seen"]) / pd.Timedelta(days=1)
    lasts = np.where(fleet["is_monitor"].astype(bool), staleness.monitor_days, staleness.sample_days)
    fleet["is_stale"] = age_days > lasts

    silent = fleet["is_stale"] & (fleet["status"] == "normal")
    fleet.loc[silent, "reason"] = [f"No reading for {days:.0f} days; normal before." for days in age_days[silent]]
    fleet.loc[silent, "action"] = "Restore the feed or take a new measurement."
    fleet.loc[silent, "status"] = "unknown"

    fleet["concern"] = pd.Categorical(fleet["status"], WORDS).codes
    fleet = fleet.sort_values(["concern", "urgency", "family", "equipment_id"], ascending=[False, False, True, True])
    return fleet.assign(rank=range(1, len(fleet) + 1))[HEALTH_COLUMNS].reset_index(drop=True)
