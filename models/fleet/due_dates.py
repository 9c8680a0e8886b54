"""When each unit's next measurement of each kind is due."""

import re

import numpy as np
import pandas as pd

from models.assessment import sentences
from models.assessment.findings import LATE, Staleness
from models.assessment.rules import Kind
from models.fleet.ranking import IDENTITY, concern

# The days from a measurement with a finding to the next, where the finding's action names none. On a monitor, they run
# from the start of the finding to a check on site.
FOLLOW_UP_DAYS = {
    Kind.MONITOR: {"severe": 1, "abnormal": 14, "attention": 30, "unknown": 14},
    Kind.GASES: {"severe": 1, "abnormal": 30, "attention": 182, "unknown": 30},
    Kind.OIL: {"severe": 7, "abnormal": 90, "attention": 365, "unknown": 90},
    Kind.OFFLINE_TEST: {"severe": 1, "abnormal": 90, "attention": 365, "unknown": 90},
    Kind.SURVEY: {"severe": 1, "abnormal": 30, "attention": 182, "unknown": 90},
    Kind.SPECTRUM: {"severe": 30, "abnormal": 182, "attention": 365, "unknown": 90},
}
# A routine measurement is due well before the last one is stale: 365 days against 548.
_ROUTINE_SHARE = 2 / 3
_ACCEPTED_GROWTH, _SHORTEST_BY_RATE_DAYS = 0.5, 7
_ACCEPTED_RISK, _RISK_HORIZON_DAYS, _SHORTEST_BY_RISK_DAYS = 0.1, 400, 30
_INTERVAL = re.compile(r"\b(?:now|(?:within|every) (?:(a|two|three|six) )?(day|week|month|year)(?(1)s?))\b")
_COUNTS = {"two": 2, "three": 3, "six": 6}
_UNIT_DAYS = {"week": 7, "month": 30.4, "year": 365}
_KIND = [*IDENTITY, "kind"]
COLUMNS = [*_KIND, "last_seen", "utc_offset_min", "is_stale", "due", "set_by", "status"]


def schedule(
    dates: pd.DataFrame, findings: pd.DataFrame, evidence: pd.DataFrame, units: pd.DataFrame, staleness: Staleness
) -> pd.DataFrame:
    """A row for each unit and kind of measurement, with `COLUMNS`. `due` is a local date, labelled UTC.

    The earliest of four dates counts, and `set_by` names it:

    - `routine`;
    - `finding`: the interval that its action names, or else `FOLLOW_UP_DAYS`;
    - `rate`: when a value that breaks a limit will be worse by half, at the rate of its last two samples;
    - `risk`: when the chance of an escalation since the last gas sample reaches 10%.

    Args:
        dates: The newest measurement of each unit and kind.
        units: The list, with `risk`.
    """
    dates = dates.assign(start=sentences.local_times(dates))
    share = np.where(dates["kind"] == Kind.MONITOR.value, 1, _ROUTINE_SHARE)
    routine = dates.assign(days=staleness.days(dates["kind"]) * share)
    options = {
        "finding": _by_finding(findings),
        "rate": _by_rate(findings, evidence),
        "risk": _by_risk(dates, units),
        "routine": routine,
    }
    table = pd.concat([rows[[*_KIND, "start", "days"]].assign(set_by=name) for name, rows in options.items()])
    table["due"] = table["start"].dt.floor("D") + pd.to_timedelta(table["days"].astype(float).round(), unit="D")
    earliest = table.sort_values("due", kind="stable").drop_duplicates(_KIND)
    worst = findings.assign(level=concern(findings["status"])).sort_values("level").drop_duplicates(_KIND, keep="last")
    table = earliest.merge(dates.rename(columns={"time": "last_seen"}), how="left", on=_KIND)
    table = table.merge(worst[[*_KIND, "status"]], how="left", on=_KIND, validate="one_to_one")
    table = table.assign(status=table["status"].fillna("normal"), is_stale=table["is_stale"].eq(True))
    return table[COLUMNS].astype({"due": "datetime64[us, UTC]"}).sort_values(_KIND, ignore_index=True)


def next_due(units: pd.DataFrame, measurements: pd.DataFrame) -> pd.Series:
    """For each unit, the earliest date among the kinds of its worst findings. A sound monitor's counts last."""
    is_sound_feed = measurements["kind"].eq(Kind.MONITOR.value) & measurements["status"].eq("normal")
    order = measurements.assign(level=is_sound_feed - concern(measurements["status"])).sort_values(["level", "due"])
    return units[IDENTITY].join(order.drop_duplicates(IDENTITY).set_index(IDENTITY)["due"], on=IDENTITY)["due"]


def _by_finding(findings: pd.DataFrame) -> pd.DataFrame:
    # Lateness is the routine's own doing, and sets no further date.
    rows = findings[findings["kind"].notna() & (findings["finding"] != LATE)]
    is_from_start = rows["kind"].eq(Kind.MONITOR.value) | rows["status"].eq("unknown")
    rows = rows.assign(time=rows["last_seen"].mask(is_from_start, rows["since"]))
    days = [_named_days(row.action) or FOLLOW_UP_DAYS[row.kind][row.status] for row in rows.itertuples()]
    return rows.assign(start=sentences.local_times(rows), days=days)


def _named_days(action: str) -> float | None:
    """The interval that an action names, so that a due date never contradicts the words beside it.

    >>> [_named_days(words) for words in ("Act now.", "Sample within two weeks.", "Do so within weeks.")]
    [1, 14, None]
    """
    found = _INTERVAL.search(action)
    return _COUNTS.get(found[1], 1) * _UNIT_DAYS.get(found[2], 1) if found else None


def _by_rate(findings: pd.DataFrame, evidence: pd.DataFrame) -> pd.DataFrame:
    series = [*_KIND, "finding"]
    broken = findings.loc[findings["kind"].ne(Kind.MONITOR.value) & findings["status"].ne("unknown"), series]
    rows = evidence.merge(broken.astype("str")).sort_values("time", kind="stable")
    step = rows.groupby([*series, "era_day"])[["time", "value"]].diff()
    growth = step["value"].mask(rows["is_floor"], -step["value"]) / rows["value"].abs()
    days = _ACCEPTED_GROWTH / growth * (step["time"] / pd.Timedelta(days=1))
    rows = rows.assign(
        start=sentences.local_times(rows), days=days.clip(_SHORTEST_BY_RATE_DAYS, 36_500).where(days > 0)
    )
    return rows.drop_duplicates(series, keep="last").dropna(subset="days")


def _by_risk(dates: pd.DataFrame, units: pd.DataFrame) -> pd.DataFrame:
    rows = dates[dates["kind"] == Kind.GASES.value].merge(units[[*IDENTITY, "risk"]].dropna(), on=IDENTITY)
    # At a steady hazard, the chance of no escalation falls exponentially with time.
    days = _RISK_HORIZON_DAYS * np.log1p(-_ACCEPTED_RISK) / np.log1p(-rows["risk"].clip(0.01, 0.99))
    return rows.assign(days=np.maximum(days, _SHORTEST_BY_RISK_DAYS))
