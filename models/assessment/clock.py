"""The finding `clock`: readings that cannot have been taken when they say.

Readings from the future are a unit's newest, so their values count as any do. But a wrong clock can also put the true
newest readings behind others: when it is reset to an early year, or set right after running far ahead. The finding then
takes their status.
"""

from collections.abc import Iterator, Mapping

import pandas as pd

from models.assessment import evidence, status
from models.assessment.status import STATUS_NAMES, Status

CLOCK = "clock"
_DAY, _HOUR = pd.Timedelta(days=1), pd.Timedelta(hours=1)
# Days count from 1970. A clock that has lost its time starts in 2000 at the latest, or else years before the present.
_LAST_RESET_DAY, _MIN_JUMP_DAYS = 11_322, 300
_ACTION = "Set the clock, and correct or remove the rows with wrong times."
_FILE = ["campaign", "source_file"]


def days_to_examine(days: pd.DataFrame, newest: pd.DataFrame, now: pd.Timestamp) -> pd.DataFrame:
    """Of the dated days with readings, those whose assessments `findings` needs. For most units there are none.

    They are the last two before each long jump, before now and of all, of the units that are ahead or have a jump.

    Args:
        days: The `equipment_id` and `day` of each, without those of past offline tests.
        newest: Each unit's newest assessment.
    """
    days = days.drop_duplicates(["equipment_id", "day"]).sort_values(["equipment_id", "day"])
    unit, day, following = days["equipment_id"], days["day"], days.groupby("equipment_id")["day"].shift(-1)
    today, is_end = now.timestamp() // _DAY.total_seconds(), following.isna() | (following - day >= _MIN_JUMP_DAYS)
    may_be_reset = is_end & (following.notna() | (day <= _LAST_RESET_DAY))
    monitors = newest.loc[newest["is_monitor"].eq(True), "equipment_id"]
    suspects = [*newest["equipment_id"][_is_ahead(newest, now)], *unit[may_be_reset & unit.isin(monitors)]]
    is_wanted = (is_end | ((day <= today) & (following > today))) & unit.isin(suspects)
    return days[is_wanted | (is_wanted.shift(-1, fill_value=False) & ~is_end)]


def findings(
    assessments: pd.DataFrame, now: pd.Timestamp, saved_at: Mapping[tuple[str, str], pd.Timestamp]
) -> pd.DataFrame:
    """A row of evidence for each unit whose clock is wrong.

    Args:
        assessments: Those on the `days_to_examine`, by equipment and time.
        saved_at: When each file was last saved, by campaign and name, as far as that is known.
    """
    is_ahead = _is_ahead(assessments, now)
    is_early = assessments["is_monitor"] & ~assessments["equipment_id"].isin(assessments["equipment_id"][is_ahead])
    by_unit = assessments.groupby("equipment_id")["time"]
    is_early &= (assessments["time"] < by_unit.transform("max") - _MIN_JUMP_DAYS * _DAY) | _is_reset_year(assessments)
    suspects = assessments[assessments["equipment_id"].isin(assessments["equipment_id"][is_ahead | is_early])]
    found: list[dict[str, object]] = []
    for _, rows in suspects.groupby("equipment_id"):
        found += _ahead(rows, now) if is_ahead[rows.index].any() else _behind(rows, saved_at)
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


def _is_ahead(rows: pd.DataFrame, now: pd.Timestamp) -> pd.Series:
    """A sample is allowed a day, since its date is often local and has no zone."""
    return rows["time"].gt(now + _HOUR).where(rows["is_monitor"].eq(True), rows["time"].gt(now + _DAY))


def _is_reset_year(rows: pd.DataFrame) -> pd.Series:
    return rows["time"] < pd.Timestamp(0, tz="UTC") + (_LAST_RESET_DAY + 1) * _DAY
