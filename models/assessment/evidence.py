"""The few measurements on which findings rest, which is all that one night hands to the next.

A series is the measurements of one finding of one unit, of one kind, between two events that end it. Of each series
the evidence keeps the newest measurement, the last sound one and the first after it. Of a monitor's it also keeps the
first, the worst and the last of each status on each recent day. Samples are few, so of them it keeps all unsound ones.
"""

import numpy as np
import pandas as pd

from models import runs
from models.assessment.rules import Kind
from models.assessment.status import STATUS_NAMES, Status

SERIES = ["equipment_id", "finding", "kind", "era_day"]
EVIDENCE_TYPES = {
    **dict.fromkeys(["equipment_id", "finding", "kind"], "str"),
    "time": "datetime64[us, UTC]",
    "status": "str",
    **dict.fromkeys(["value", "limit"], "float64"),
    **dict.fromkeys(["unit", "quantity", "sentence", "note", "action", "campaign", "source_file"], "str"),
    "source_row": "Int64",
    "source_rows": "str",
    "utc_offset_min": "Int16",
    **dict.fromkeys(["is_floor", "is_held", "vouches"], "bool"),
    "ended_by": "str",
    # The rule's place among the family's, which orders the findings of one status.
    "priority": "int16",
    # The day of the last event that ended the finding: minus infinity if none did, infinity for an undated case.
    "era_day": "float64",
}
# Longer than a status is held, so that it is still shown after some weeks without a run.
_HELD_DAYS = 31


def no_evidence() -> pd.DataFrame:
    """A table of evidence without rows."""
    return pd.DataFrame(columns=list(EVIDENCE_TYPES)).astype(EVIDENCE_TYPES)


def stated(rows: pd.DataFrame, finding: str, now: pd.Timestamp) -> pd.DataFrame:
    """Findings that hold today and rest on no rule, as evidence. Each row has its unit, status, sentence and action."""
    table = rows.assign(finding=finding, kind=Kind.MONITOR.value, time=now.floor("D"), unit="", note="", ended_by="")
    table = table.assign(is_floor=False, is_held=False, vouches=False, priority=-1, era_day=-np.inf)
    return table.reindex(columns=list(EVIDENCE_TYPES)).astype(EVIDENCE_TYPES)


def condense(evidence: pd.DataFrame) -> pd.DataFrame:
    """The rows that still matter, in order of series and time.

    Condensing the evidence of several stretches of time gives the evidence of the whole, in any order or grouping.
    """
    rows = evidence.sort_values(SERIES, kind="stable")
    series = rows.groupby(SERIES, sort=False).ngroup().to_numpy()
    status = pd.Categorical(rows["status"], STATUS_NAMES).codes
    size = np.where(rows["is_floor"], -rows["value"], rows["value"])
    is_sample = rows["kind"].ne(Kind.MONITOR.value).to_numpy()
    kept = landmarks(series, runs.days_of(rows["time"]), status, size, rows["is_held"].to_numpy(), is_sample)
    return rows.iloc[kept].reset_index(drop=True)


def landmarks(
    series: np.ndarray,
    days: np.ndarray,
    status: np.ndarray,
    size: np.ndarray,
    is_held: np.ndarray,
    is_sample: np.ndarray,
) -> np.ndarray:
    """The positions of the measurements to keep, in order of series and time. Of simultaneous ones the worst is last.

    Args:
        series: A number for each series, in rising order.
        days: Each measurement's time; missing if it is undated.
        status: Its `Status`.
        size: Its value, with the sign that makes more worse.
        is_held: Whether its status still shows after the value has come back.
        is_sample: Whether it is no monitor's.
    """
    if not len(series):
        return np.arange(0)
    days = np.nan_to_num(days)
    if ((series[1:] != series[:-1]) | (days[1:] > days[:-1])).all():
        return _landmarks_in_order(series, days, status, size, is_held, is_sample)
    order = np.lexsort((size, status, days, series))
    return order[_landmarks_in_order(*(values[order] for values in (series, days, status, size, is_held, is_sample)))]


def _landmarks_in_order(
    series: np.ndarray,
    days: np.ndarray,
    status: np.ndarray,
    size: np.ndarray,
    is_held: np.ndarray,
    is_sample: np.ndarray,
) -> np.ndarray:
    newest = np.flatnonzero(np.append(series[1:] != series[:-1], True))
    first = np.append(0, newest[:-1] + 1)
    last_sound = np.maximum.reduceat(np.where(status == Status.NORMAL, np.arange(len(series)), -1), first)
    kept = [newest, last_sound[last_sound >= first], np.clip(last_sound + 1, first, newest)]
    kept.append(np.flatnonzero(is_sample & (status != Status.NORMAL)))

    held = np.flatnonzero(is_held)
    held = held[np.floor(days[held]) >= np.floor(days[newest[newest.searchsorted(held)]]) - _HELD_DAYS]
    if len(held):
        by_day = pd.Series(size[held], held).groupby([series[held], np.floor(days[held]), status[held]])
        kept += [by_day.head(1).index, by_day.idxmax(), by_day.tail(1).index]
    return np.flatnonzero(np.bincount(np.concatenate(kept)))
