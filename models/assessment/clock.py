"""The finding `clock`: readings that cannot have been taken when they say.

Readings from the future are a unit's newest, so their values count as any do. But a wrong clock can also put the true
newest readings behind others: when it is reset to an early year, or set right after running far ahead. The finding then
takes their status.
"""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from models.assessment import evidence, status
from models.assessment.status import STATUS_NAMES, Status

CLOCK = "clock"
_DAY, _HOUR = pd.Timedelta(days=1), pd.Timedelta(hours=1)
# Days count from 1970. A clock that has lost its time starts in 2000 at the latest, or else years before the present.
_LAST_RESET_DAY, _MIN_JUMP_DAYS = 11_322, 300
_ACTION = "Set the clock, and correct or remove the rows with wrong times."
_FILE = ["campaign", "source_file"]


def days_to_examine(days: pd.DataFrame, today: int) -> pd.DataFrame:
    """Of the dated days on which each `equipment_id` has readings, those whose assessments `findings` needs.

    They are the last days before each long jump and before now, of the units that have a jump or reach past today.
    """
    days = days.drop_duplicates(["equipment_id", "day"]).sort_values(["equipment_id", "day"])
    day, following = days["day"], days.groupby("equipment_id")["day"].shift(-1)
    is_last, is_before_jump = following.isna(), following - day >= _MIN_JUMP_DAYS
    is_suspect = is_before_jump | (is_last & ((day >= today) | (day <= _LAST_RESET_DAY)))
    is_wanted = (is_last | is_before_jump | ((day <= today) & (following > today))) & days["equipment_id"].isin(
        days["equipment_id"][is_suspect]
    )
    return days[is_wanted | (is_wanted.shift(-1, fill_value=False) & ~is_last & ~is_before_jump)]


def findings(
    assessments: pd.DataFrame, now: pd.Timestamp, saved_at: Mapping[tuple[str, str], pd.Timestamp]
) -> pd.DataFrame:
    """A row of evidence for each unit whose clock is wrong.

    Args:
        assessments: Those on the `days_to_examine`, by equipment and time.
        saved_at: When each file was last saved, by campaign and name, as far as that is known.
    """
    tolerance = np.where(assessments["is_monitor"], _HOUR, _DAY)  # A sample's date is often local, and has no zone.
    is_ahead = assessments["time"] > now + pd.to_timedelta(tolerance)
    is_early = assessments["is_monitor"] & ~assessments["equipment_id"].isin(assessments["equipment_id"][is_ahead])
    by_unit = assessments.groupby("equipment_id")["time"]
    is_early &= (assessments["time"] < by_unit.transform("max") - _MIN_JUMP_DAYS * _DAY) | _is_reset_year(assessments)
    found = [
        finding
        for _, rows in assessments[
            assessments["equipment_id"].isin(assessments["equipment_id"][is_ahead | is_early])
        ].groupby("equipment_id")
        for finding in (_ahead(rows, now) if is_ahead[rows.index].any() else _behind(rows, saved_at))
    ]
    return evidence.stated(pd.DataFrame(found), CLOCK, now)


def _ahead(rows: pd.DataFrame, now: pd.Timestamp) -> Iterator[dict[str, object]]:
    newest, present = rows.iloc[-1], rows[rows["time"].between(now - 2 * _DAY, now)]
    lead = newest["time"] - now
    span = f"{lead / _HOUR:.0f} hours" if lead < 2 * _DAY else f"{lead / _DAY:,.0f} days"
    sentence = f"The clock is ahead: the newest reading is dated {newest['time']:%Y-%m-%d %H:%M} UTC, {span} from now."
    yield _finding(newest, sentence, present if lead >= 2 * _DAY else present[:0], "The readings dated now")


def _behind(rows: pd.DataFrame, saved_at: Mapping[tuple[str, str], pd.Timestamp]) -> Iterator[dict[str, object]]:
    newest = rows.iloc[-1]
    for _, stretch in rows.groupby((rows["time"].diff() >= _MIN_JUMP_DAYS * _DAY).cumsum()):
        last = stretch.iloc[-1]
        if last[_FILE].equals(newest[_FILE]) and last.name != newest.name:
            # In a file that runs from new to old, the oldest rows come last too.
            runs_forward = (
                stretch["source_row"].iloc[0] <= last["source_row"]
                and rows["source_row"].iloc[-2] < newest["source_row"]
            )
            is_reset = last["source_row"] > newest["source_row"] and (runs_forward or _is_reset_year(stretch).all())
        else:
            then, since = (saved_at.get(tuple(row[_FILE])) for row in (last, newest))
            is_reset = _is_reset_year(stretch).all() and not (then and since and since > then + _DAY)
        if is_reset and last["is_monitor"]:
            sentence = (
                f"The clock seems to have been reset: the last readings to arrive are dated {last['time']:%Y-%m-%d}."
            )
            yield _finding(last, sentence, stretch[stretch["time"] > last["time"] - _DAY], "They")
            return


def _finding(source: pd.Series, sentence: str, hidden: pd.DataFrame, called: str) -> dict[str, object]:
    """A finding of `attention`, or of the worst status among the `hidden` assessments."""
    concern = pd.Categorical(hidden["status"], STATUS_NAMES).codes
    found = {"status": STATUS_NAMES[Status.ATTENTION], "sentence": sentence, "action": _ACTION}
    if len(hidden) and concern.max() >= Status.ATTENTION:
        source = status.latest(hidden[concern == concern.max()]).iloc[0]
        found = {
            "status": source["status"],
            "sentence": f"{sentence} {called} show: {source['reason']}",
            "action": f"{source['action']} {_ACTION}",
        }
    return source[["equipment_id", *_FILE, "source_row"]].to_dict() | found


def _is_reset_year(rows: pd.DataFrame) -> pd.Series:
    return rows["time"] < pd.Timestamp(0, tz="UTC") + (_LAST_RESET_DAY + 1) * _DAY
