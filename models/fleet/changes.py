"""What has changed on the list: since the last run, and over a day, a week and a month."""

import json
from collections.abc import Mapping

import numpy as np
import pandas as pd

from models.assessment import sentences
from models.fleet.ranking import IDENTITY, concern

# Long enough for a change to outlast a second run that day, short enough to be gone by the next night's.
CHANGE_SHOWN_FOR = pd.Timedelta(hours=20)
PERIODS = {"day": CHANGE_SHOWN_FOR, "week": pd.Timedelta(days=7), "month": pd.Timedelta(days=31)}
# A value that is worse by more than this share has changed, though its status has not. Laboratories scatter by 10%.
RISE = 0.25
COLUMNS = ["period", *IDENTITY, "change", "status", "previous_status", "detail"]


def with_changes(fleet: pd.DataFrame, previous_verdicts: pd.DataFrame, now: pd.Timestamp) -> pd.DataFrame:
    """Add `previous_status`, `status_since` and `change`: `new`, `worse`, `better`, `lost` or missing.

    Args:
        fleet: The list.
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

    change = _status_changes(previous, fleet["status"]).where(now - since < CHANGE_SHOWN_FOR)
    return fleet.assign(change=change, previous_status=previous, status_since=since)


def over_periods(
    fleet: pd.DataFrame,
    findings: pd.DataFrame,
    earlier: Mapping[str, pd.DataFrame],
    retired: pd.DataFrame,
    now: pd.Timestamp,
) -> pd.DataFrame:
    """A row for each period and each unit that changed in it, with `COLUMNS`.

    Beside the changes of `with_changes`, a unit `rose` if a finding grew or joined it within its status, and `left`
    if it is no longer listed.

    Args:
        fleet: The result of `with_changes`.
        earlier: The verdicts at the start of each of `PERIODS`, and those of the `last run`; any may be empty.
        retired: The units that are off the list because they are retired.
    """
    tables, seen = [], _verdicts(earlier["last run"])
    for period, length in PERIODS.items():
        before = _verdicts(earlier[period])
        seen = pd.concat([seen, before]).drop_duplicates(IDENTITY)
        listed = _of_listed(fleet, findings, before, now - length) if len(before) else None
        tables.append(pd.concat([listed, _of_unlisted(seen, fleet, retired)]).assign(period=period))
    return pd.concat(tables, ignore_index=True).reindex(columns=COLUMNS).astype("str")


def with_rises(fleet: pd.DataFrame, changed: pd.DataFrame) -> pd.DataFrame:
    """The list, with the `change` of each unit that `rose` in the last day."""
    rose = changed[changed["period"].eq("day") & changed["change"].eq("rose")].set_index(IDENTITY)["change"]
    return fleet.assign(change=fleet[IDENTITY].join(rose, on=IDENTITY)["change"].fillna(fleet["change"]))


def _verdicts(history: pd.DataFrame) -> pd.DataFrame:
    return history.reindex(columns=[*IDENTITY, "status", "finding_values"]).astype("str")


def _status_changes(previous: pd.Series, status: pd.Series) -> pd.Series:
    was, now = concern(previous), concern(status)
    # Evidence that stops is no recovery.
    kinds = np.select([was < 0, status == "unknown", now > was], ["new", "lost", "worse"], "better")
    return pd.Series(kinds, status.index, dtype="str").where(was != now)


def _of_listed(fleet: pd.DataFrame, findings: pd.DataFrame, before: pd.DataFrame, start: pd.Timestamp) -> pd.DataFrame:
    before = fleet[IDENTITY].merge(before, how="left", on=IDENTITY, validate="one_to_one").set_axis(fleet.index)
    # A status that went and came back within the period has changed too.
    is_back = before["status"].eq(fleet["status"]) & (fleet["status_since"] > start) & fleet["previous_status"].notna()
    previous = before["status"].mask(is_back, fleet["previous_status"])
    table = fleet[[*IDENTITY, "status"]].assign(previous_status=previous, was=before["finding_values"])
    table["change"] = _status_changes(previous, fleet["status"])

    same = table[table["change"].isna() & (table["was"] != fleet["finding_values"])].dropna(subset="was")
    pairs = findings.merge(same[[*IDENTITY, "status", "was"]].reset_index(), on=[*IDENTITY, "status"])
    pairs = pairs[pairs["status"] != "unknown"]
    rises = pd.Series(map(_rise, pairs.to_dict("records")), pairs["index"], dtype="str").dropna()
    table["detail"] = rises.groupby(level=0).first()
    return table.assign(change=table["change"].mask(table["detail"].notna(), "rose")).dropna(subset="change")


def _rise(finding: Mapping) -> str | None:
    """How a finding has got worse than in `was`, the unit's earlier values; None if it has not."""
    name, value, earlier = finding["finding"], finding["value"], json.loads(finding["was"])
    if name not in earlier:
        return f"{name} is new"
    was = earlier[name]
    if was is not None and (was - value if finding["is_floor"] else value - was) > RISE * abs(was):
        earlier_text, text = sentences.format_numbers(np.array([was, value]))
        return f"{name} from {earlier_text} to {text} {finding['unit']}".strip()
    return None


def _of_unlisted(seen: pd.DataFrame, fleet: pd.DataFrame, retired: pd.DataFrame) -> pd.DataFrame:
    keys = pd.MultiIndex.from_frame(seen[IDENTITY])
    is_listed, is_retired = (keys.isin(pd.MultiIndex.from_frame(units[IDENTITY])) for units in (fleet, retired))
    left = seen.assign(change="left", detail=np.where(is_retired, "retired", "withdrawn"))[~is_listed]
    return left.rename(columns={"status": "previous_status"})
