"""The findings that stand at a time, from a family's evidence, its events and the clock."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pydantic import BaseModel, PositiveFloat

from models import runs
from models.assessment import evaluator, evidence, sentences
from models.assessment.evaluator import NOT_MEASURED
from models.assessment.evidence import SERIES
from models.assessment.rules import Kind
from models.assessment.status import STATUS_NAMES, Status

LATE = "late"
FINDING_COLUMNS = [
    *("equipment_id", "finding", "status", "value", "limit", "unit", "since", "last_seen"),
    *("campaign", "source_file", "source_row", "source_rows", "kind", "quantity", "is_floor"),
    *("sentence", "note", "action", "last_measured", "is_stale", "has_ended", "utc_offset_min"),
]
_DAY, _WEEK = pd.Timedelta(days=1), pd.Timedelta(days=7)
_MEASURE_ACTION = "Restore the feed or take a new measurement."
_PASSED_ACTION = "It has passed: find its cause, and check that it did no damage."
_LATE_WORDS = {Kind.MONITOR: "reading", Kind.GASES: "gas sample", Kind.OIL: "oil test", Kind.OFFLINE_TEST: "test"}


class Staleness(BaseModel, frozen=True, extra="forbid"):
    """Days after which evidence is stale. `sample_days` is for gas samples, surveys and spectra."""

    monitor_days: PositiveFloat = 2
    sample_days: PositiveFloat = 548
    oil_days: PositiveFloat = 1096
    offline_test_days: PositiveFloat = 2557

    def days(self, kind: pd.Series) -> pd.Series:
        """The interval of each kind of evidence."""
        own = {Kind.MONITOR: self.monitor_days, Kind.OIL: self.oil_days, Kind.OFFLINE_TEST: self.offline_test_days}
        return kind.map({each.value: own.get(each, self.sample_days) for each in Kind}).astype(float)


def held_since(now: pd.Timestamp, earlier_runs: Sequence[pd.Timestamp]) -> pd.Timestamp:
    """The time after which a monitor's worst status still stands in full.

    That is a day ago, or earlier if no run has been showing for a whole day what happened then.
    """
    a_day_old = [run for run in earlier_runs if run <= now - _DAY]
    return max(a_day_old) if a_day_old else min([now, *earlier_runs]) - _DAY


def standing(
    rows: pd.DataFrame, events: pd.DataFrame, now: pd.Timestamp, since: pd.Timestamp, staleness: Staleness
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The findings that stand, worst first for each unit; and each unit's newest measurement of each kind.

    A finding stands until its quantity is measured again or an event ends it. A monitor's then still stands in full
    if it was last seen after `since`, and as `attention` for a week more.

    Args:
        rows: One family's evidence.
        events: That family's events.
        since: From `held_since`.

    Returns:
        The findings, with `FINDING_COLUMNS`: `last_seen` is the last time past the limit, and `last_measured` the last
        time at all. And the measurements, with `is_stale`; `vouches` is true for the one on which `normal` would rest.
    """
    rows = evidence.condense(rows)
    rows["concern"] = pd.Categorical(rows["status"], STATUS_NAMES).codes
    rows["ended_on"] = _ending_events(rows, events, now)
    live = rows[rows["ended_on"].isna()]
    newest = _newest(live, now, staleness)
    dates = _dates(newest)

    found = pd.concat([newest[newest["concern"] > Status.NORMAL], _held(live, newest, now, since)])
    found = found.sort_values("concern", ascending=False, kind="stable").drop_duplicates(["equipment_id", "finding"])
    vouched = dates[dates["vouches"]]
    found = found[(found["finding"] != NOT_MEASURED) | ~found["equipment_id"].isin(vouched["equipment_id"])]
    unvouched = rows[~rows["equipment_id"].isin([*vouched["equipment_id"], *_not_measured(found)])]
    found = pd.concat([found, _late(vouched, now, staleness), _not_measured_since(unvouched)], ignore_index=True)
    found = found.sort_values(["equipment_id", "concern", "priority"], ascending=[True, False, True], kind="stable")
    found["status"] = sentences.take_text(STATUS_NAMES, found["concern"].to_numpy()).array
    return found[FINDING_COLUMNS].reset_index(drop=True), dates


def verdicts(findings: pd.DataFrame, dates: pd.DataFrame, assessments: pd.DataFrame) -> pd.DataFrame:
    """The newest assessment of each unit, with the status, reason, action and source that its findings give it.

    `last_seen`, `is_stale` and `kind` are those of the worst finding or, where there is none, of the measurement
    that shows the unit to be `normal`.
    """
    units = assessments.set_index("equipment_id")
    findings = findings[findings["equipment_id"].isin(units.index)]
    concern = pd.Categorical(findings["status"], STATUS_NAMES).codes
    text, action, note = (sentences.to_arrow(findings[name].fillna("")) for name in ("sentence", "action", "note"))
    rows = units.index.get_indexer(findings["equipment_id"])
    summary = evaluator.summarize(rows, concern, text, action, note, len(units))
    summary = summary.set_axis(units.index)
    summary["reason"] = units["reason"].where(
        summary["status"].eq("normal") & units["status"].eq("normal"), summary["reason"]
    )

    worst = findings.assign(concern=concern).sort_values(
        ["concern", "is_stale"], ascending=[False, True], kind="stable"
    )
    basis = pd.concat([worst, dates[dates["vouches"]]]).drop_duplicates("equipment_id").set_index("equipment_id")
    basis = basis[["campaign", "source_file", "source_row", "kind", "is_stale", "utc_offset_min", "last_measured"]]
    basis = basis.rename(columns={"last_measured": "last_seen"}).reindex(units.index)
    return units.assign(**summary, **basis.assign(is_stale=basis["is_stale"].eq(True))).reset_index()


def _ending_events(rows: pd.DataFrame, events: pd.DataFrame, now: pd.Timestamp) -> pd.Series:
    """For each measurement, the time of the last later event that ends its finding; missing if there is none."""
    events = events.reindex(columns=["equipment_id", "time", "event", "finding"]).dropna(subset="time")
    ended = pd.Series(pd.NaT, rows.index, dtype=rows["time"].dtype)
    if events.empty:
        return ended
    pairs = rows[["equipment_id", "time", "finding"]].assign(event=rows["ended_by"].str.split()).explode("event")
    pairs = pairs.reset_index().merge(events, on=["equipment_id", "event"], suffixes=("", "_of_event"))
    is_named = pairs["finding_of_event"].isna() | pairs["finding_of_event"].eq(pairs["finding"])
    pairs = pairs[is_named & (pairs["time"] < pairs["time_of_event"]) & (pairs["time_of_event"] <= now)]
    return ended.fillna(pairs.groupby("index")["time_of_event"].max())


def _newest(rows: pd.DataFrame, now: pd.Timestamp, staleness: Staleness) -> pd.DataFrame:
    """The newest measurement of each series, unless it was stale when another kind measured the same again."""
    series = rows.groupby(SERIES, sort=False).ngroup().to_numpy()
    last_sound = runs.last_where(rows["concern"].eq(Status.NORMAL).to_numpy(), series)
    start = np.minimum(np.maximum(last_sound + 1, series.searchsorted(series)), np.arange(len(rows)))
    newest = rows.assign(since=rows["time"].array.take(start), last_seen=rows["time"], last_measured=rows["time"])
    newest = newest.drop_duplicates(SERIES, keep="last")
    stale_from = newest["time"] + pd.to_timedelta(staleness.days(newest["kind"]), unit="D")
    newest = newest.assign(is_stale=stale_from < now, has_ended=False)
    return newest[~(stale_from < newest.groupby(["equipment_id", "finding"])["time"].transform("max"))]


def _dates(newest: pd.DataFrame) -> pd.DataFrame:
    """The newest measurement of each unit and kind; of a kind that can vouch, the newest that does."""
    ordered = newest[newest["finding"] != NOT_MEASURED].sort_values(["vouches", "time"], na_position="first")
    dates = ordered.drop_duplicates(["equipment_id", "kind"], keep="last")
    return dates.assign(vouches=dates["vouches"] & ~dates.duplicated("equipment_id", keep="last"))


def _held(rows: pd.DataFrame, newest: pd.DataFrame, now: pd.Timestamp, since: pd.Timestamp) -> pd.DataFrame:
    """For each series, the worst value that a monitor confirmed lately, as a finding that says when."""
    held = rows[rows["is_held"]]
    day = held.groupby([*SERIES, "concern", held["time"].dt.floor("D")])["time"]
    held = held.assign(since=day.transform("min"), last_seen=day.transform("max"))
    held = held[held["last_seen"] > min(since, now - _DAY - _WEEK)]
    held = held.assign(
        reached=held["concern"],
        concern=held["concern"].where(held["last_seen"] > since, Status.ATTENTION),
        size=held["value"].mask(held["is_floor"], -held["value"]),
    )
    spell = held.groupby([*SERIES, "concern", "reached"])
    held = held.assign(since=spell["since"].transform("min"), last_seen=spell["last_seen"].transform("max"))
    held = held.sort_values(["concern", "reached", "size"], kind="stable").drop_duplicates(SERIES, keep="last")
    held = held.merge(newest[[*SERIES, "last_measured", "is_stale"]], on=SERIES, validate="one_to_one")

    local = sentences.local_times(held)
    when = "On " + sentences.format_dates(runs.days_of(local)) + local.dt.strftime(" at %H:%M").astype("str")
    is_fading = held["concern"] < held["reached"]
    return held.assign(
        sentence=when + (", " + held["status"] + " then").where(is_fading, "") + ": " + held["sentence"],
        action=held["action"].mask(held["last_seen"] <= since, _PASSED_ACTION),
        note="",
        has_ended=True,
    )


def _late(vouched: pd.DataFrame, now: pd.Timestamp, staleness: Staleness) -> pd.DataFrame:
    """A finding for each unit whose newest measurement that could show it to be `normal` is stale."""
    late = vouched[vouched["is_stale"]].reset_index(drop=True)
    days, limit = (now - late["time"]) / _DAY, staleness.days(late["kind"])
    what = late["kind"].map({kind.value: _LATE_WORDS.get(kind, kind.value) for kind in Kind}).astype("str")
    return _unknown(
        late, LATE, "No " + what + " for " + sentences.format_numbers(days.to_numpy(), ",.0f") + " days."
    ).assign(value=days.round(1), limit=limit, unit="days", since=late["time"] + pd.to_timedelta(limit, unit="D"))


def _not_measured(found: pd.DataFrame) -> pd.Series:
    return found.loc[found["finding"] == NOT_MEASURED, "equipment_id"]


def _not_measured_since(rows: pd.DataFrame) -> pd.DataFrame:
    """A finding for each of these units, whose evidence an event has ended."""
    last = rows.dropna(subset="ended_on").sort_values(["ended_on", "time"]).drop_duplicates("equipment_id", keep="last")
    last = last.reset_index(drop=True)
    sentence = "Not measured since the work of " + sentences.format_dates(runs.days_of(last["ended_on"])) + "."
    times = {"since": last["ended_on"], "last_seen": last["time"], "last_measured": last["time"]}
    return _unknown(last, NOT_MEASURED, sentence).assign(value=np.nan, limit=np.nan, unit="", is_stale=False, **times)


def _unknown(rows: pd.DataFrame, finding: str, sentence: pd.Series) -> pd.DataFrame:
    return rows.assign(
        finding=finding,
        concern=Status.UNKNOWN.value,
        sentence=sentence,
        action=_MEASURE_ACTION,
        note="",
        quantity=pd.Series(index=rows.index, dtype="str"),
        is_floor=False,
        has_ended=False,
    )
