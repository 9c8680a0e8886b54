"""Which findings the engineer has acknowledged, and when an acknowledgement ends by itself."""

import numpy as np
import pandas as pd

from models.assessment.rules import Kind
from models.assessment.status import Status
from models.fleet.ranking import IDENTITY, concern

LONGEST = pd.Timedelta(days=365)
# A value may wander this far before it counts as risen: the lesser of these shares of the accepted value, and of its
# distance from the limit. The first allows for a laboratory's scatter; the second is for scales such as °C.
_SCATTER, _SHARE_OF_EXCESS = 0.1, 0.25
_FINDING = [*IDENTITY, "finding"]
_DAY, _HELD = pd.Timedelta(days=1), pd.Timedelta(days=8)
_TYPES = {
    **dict.fromkeys(["acknowledged_on", "acknowledged_until"], "datetime64[us, UTC]"),
    **dict.fromkeys(["acknowledged_by", "acknowledged_note", "accepted_status"], "str"),
    "accepted_value": "float64",
    "acknowledgement_end": "str",
}


def end_of_day(time: pd.Series) -> pd.Series:
    """The times, with a bare date as the last moment of its day."""
    return time.mask(time == time.dt.floor("D"), time + _DAY - pd.Timedelta(microseconds=1))


def apply(
    findings: pd.DataFrame, events: pd.DataFrame, evidence: pd.DataFrame, previous: pd.DataFrame, now: pd.Timestamp
) -> pd.DataFrame:
    """The findings with `is_acknowledged`, who acknowledged each and at what value, and why that has ended if it has.

    An acknowledgement accepts the findings that stood at its time, as they stood. All of a unit's end when one of them
    rises past its accepted value or status, or when a new finding appears. Each also ends with its date.

    Args:
        events: Up to `now`, with their families.
        evidence: All families' measurements, from which the accepted values come.
        previous: The last run's result; it may be empty. It fixes what was accepted, so that a sample that arrives
            late, though dated earlier, still counts as news.
    """
    notes = events[events["event"] == "acknowledged"]
    notes = notes.assign(
        acknowledged_on=notes["time"],
        acknowledged_until=notes["until"].fillna(notes["time"].dt.floor("D") + LONGEST),
        acknowledged_by=notes["by"],
        acknowledged_note=notes["note"],
        named=notes["finding"],
        covers=end_of_day(notes["time"]),
    ).filter(regex="^(family|equipment_id|named|covers|acknowledged_.*)$")
    pairs = findings.reset_index(names="row").merge(notes, on=IDENTITY)
    if pairs.empty:
        return findings.join(pd.DataFrame(columns=list(_TYPES)).astype(_TYPES)).assign(is_acknowledged=False)
    newest_note = pairs.groupby("row")["covers"].max()
    pairs = pairs[pairs["named"].isna() | pairs["named"].eq(pairs["finding"])]
    pairs = pairs.sort_values("acknowledged_on", kind="stable").drop_duplicates("row", keep="last").set_index("row")
    pairs = pairs.join(_accepted(pairs, evidence, previous))

    is_new = (findings["since"] > newest_note.reindex(findings.index)) & ~findings.index.isin(pairs.index)
    is_new |= pairs["accepted_status"].isna().reindex(findings.index, fill_value=False)
    is_new &= concern(findings["status"]) >= Status.ATTENTION
    has_risen = _has_risen(pairs).reindex(findings.index, fill_value=False)
    news = findings[IDENTITY].assign(is_new=is_new, has_risen=has_risen).groupby(IDENTITY).transform("any")
    causes = {
        "it got worse": news["has_risen"][pairs.index],
        "a new finding appeared": news["is_new"][pairs.index] | pairs["accepted_status"].isna(),
        "its date has passed": end_of_day(pairs["acknowledged_until"]) < now,
    }
    end = np.select(list(causes.values()), list(causes), "")
    pairs["acknowledgement_end"] = pd.Series(end, pairs.index).where(end != "")
    table = findings.join(pairs[list(_TYPES)]).astype(_TYPES)
    return table.assign(is_acknowledged=table["acknowledged_on"].notna() & table["acknowledgement_end"].isna())


def _accepted(pairs: pd.DataFrame, evidence: pd.DataFrame, previous: pd.DataFrame) -> pd.DataFrame:
    """The `accepted_status` and `accepted_value` of each finding that stood when it was acknowledged."""
    columns, note = ["accepted_status", "accepted_value"], [*_FINDING, "acknowledged_on"]
    keys = pairs[[*note, "since", "covers", "kind", "is_floor"]].reset_index()
    measured = [evidence, pairs[pairs["status"] == "unknown"].assign(time=pairs["since"])]
    fixed = pd.DataFrame(columns=columns)
    if "acknowledged_on" in previous:
        measured.append(previous.assign(time=previous["last_seen"]))
        applied = previous.dropna(subset="acknowledged_on")
        seen = keys.merge(applied[[*IDENTITY, "acknowledged_on"]].drop_duplicates())
        fixed = seen.merge(applied[[*note, *columns]], how="left").set_index("row")[columns]

    rows = pd.concat([table[[*_FINDING, "time", "status", "value"]] for table in measured])
    rows = keys[~keys["row"].isin(fixed.index)].merge(rows[rows["status"] != "normal"], on=_FINDING)
    # A monitor's finding comes and goes with the load. What is accepted is the worst of the days before.
    is_recent = rows["kind"].eq(Kind.MONITOR.value) & (rows["time"] > rows["covers"] - _HELD)
    rows = rows.assign(
        order=rows["time"].mask(is_recent, rows["covers"]),
        level=concern(rows["status"]),
        size=rows["value"].mask(rows["is_floor"], -rows["value"]),
    )[~(rows["time"] > rows["covers"]) & (is_recent | ~(rows["time"] < rows["since"]))]
    rows = rows.sort_values(["order", "level", "size"]).drop_duplicates("row", keep="last").set_index("row")
    found = rows[["status", "value"]].set_axis(columns, axis=1)
    return pd.concat([found, fixed]).astype({name: _TYPES[name] for name in columns})


def _has_risen(pairs: pd.DataFrame) -> pd.Series:
    """Whether each finding that breaks a limit is worse than what was accepted."""
    accepted, level = pairs["accepted_value"], concern(pairs["status"])
    rise = (pairs["value"] - accepted) * np.where(pairs["is_floor"], -1, 1)
    allowed = np.fmin(_SCATTER * accepted.abs(), _SHARE_OF_EXCESS * (accepted - pairs["limit"]).abs())
    is_worse = (rise > allowed) | (level > concern(pairs["accepted_status"]))
    return is_worse & (level >= Status.ATTENTION) & pairs["accepted_status"].notna()
