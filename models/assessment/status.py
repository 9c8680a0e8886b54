"""The five statuses, and the rules about them that hold for every family."""

from enum import IntEnum
from typing import Literal

import pandas as pd
from pydantic import BaseModel


class Status(IntEnum):
    """Ordered by concern. `UNKNOWN` ranks above `NORMAL` but below any broken limit, so it never hides one."""

    NORMAL = 0
    UNKNOWN = 1
    ATTENTION = 2
    ABNORMAL = 3
    SEVERE = 4


STATUS_NAMES = [status.name.lower() for status in Status]
ASSESSMENT_COLUMNS = [
    *("campaign", "equipment_id", "time", "status", "reason", "action"),
    *("is_monitor", "source_file", "source_row"),
]


class Limits(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True):
    """The base class of each family's limits: defaults that `settings.yaml` can change.

    Attributes:
        units: Single units' own limits, by equipment id, finding and status.
    """

    units: dict[str, dict[str, dict[Literal["attention", "abnormal", "severe"], float]]] = {}


def latest(assessments: pd.DataFrame) -> pd.DataFrame:
    """The newest assessment of each equipment; among equally new or undated ones, the worst."""
    keys = assessments[["equipment_id", "time", "status"]].reset_index(drop=True)
    newest = keys.groupby("equipment_id", dropna=False)["time"].transform("max")
    keys = keys[(keys["time"] == newest) | newest.isna()]
    keys = keys.assign(concern=pd.Categorical(keys["status"], STATUS_NAMES).codes)
    keys = keys.sort_values(["time", "concern"], na_position="first", kind="stable")
    return assessments.iloc[keys.drop_duplicates("equipment_id", keep="last").index]
