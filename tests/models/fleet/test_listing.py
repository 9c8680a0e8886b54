import numpy as np
import pandas as pd
import pytest

from data_contracts.registers.events import COLUMNS
from models.assessment import status
from models.assessment.evaluator import evaluate
from models.assessment.findings import Staleness
from models.assessment.rules import Grade, Kind, Rule
from models.assessment.status import Limits, Status
from models.fleet import changes, listing, retirement
from models.fleet.listing import Standing

NOW = pd.Timestamp("2026-06-01", tz="UTC")
NOTHING = pd.DataFrame()


def ago(days):
    return NOW - pd.Timedelta(days=days)


def standing(samples, family="transformer", kind=Kind.GASES, now=NOW, **more):
    """Each sample is an id, its age in days, its acetylene and, if given, its hydrogen."""
    readings = pd.DataFrame([(*row, 1)[:4] for row in samples], columns=["equipment_id", "time", "c2h2", "h2"])
    readings = readings.assign(time=readings["time"].map(ago), campaign="c", source_file="f", source_row=2)
    readings = readings.sort_values(["equipment_id", "time"], ignore_index=True)
    limits = {"c2h2": {Status.SEVERE: 35, Status.ABNORMAL: 7, Status.ATTENTION: 2}, "h2": {Status.ATTENTION: 100}}
    rules = [
        Rule(
            f"{gas}_level",
            kind,
            readings[gas].to_numpy(float),
            "ppm",
            [Grade(grade, limit, f"{gas} {{value}}.", "Act.") for grade, limit in grades.items()],
            sound="Sound.",
            vouches=True,
            needs_two=False,
        )
        for gas, grades in limits.items()
    ]
    assessments, evidence = evaluate(readings, rules, NOTHING, Limits())
    newest = status.latest(assessments).assign(data_origin="measured", **more)
    return Standing.of_family(family, newest, evidence, NOTHING, (now - pd.Timedelta(days=1), now), Staleness())


def notes(*rows):
    table = pd.DataFrame(
        [{"equipment_id": name, "time": ago(days), "event": event, **more} for name, days, event, more in rows]
    )
    table = (
        table.reindex(columns=COLUMNS)
        .assign(family="transformer")
        .astype(dict.fromkeys(["equipment_id", "finding"], "str"))
    )
    return table.assign(**{name: pd.to_datetime(table[name], utc=True) for name in ("time", "until")})


def listed(*families, events=(), register=NOTHING, previous=NOTHING, unmeasured=NOTHING, now=NOW):
    return listing.make(Standing.concat(families, unmeasured), register, notes(*events), previous, now, Staleness())


def order(result):
    return result.health["equipment_id"].tolist()


def test_open_findings_come_before_old_and_acknowledged_ones():
    gases = standing(
        [
            ("sound", 9, 0),
            ("late", 900, 0),
            ("known", 9, 900),
            ("old", 1800, 900),
            ("trace", 9, 3),
            ("arc", 9, 40),
            ("hard", 9, 90),
        ]
    )
    result = listed(
        standing([("aged", 9, 5000)], "insulator", Kind.SPECTRUM),
        gases,
        events=[("known", 1, "acknowledged", {})],
        unmeasured=pd.DataFrame({"family": ["transformer"], "equipment_id": "never"}),
    )
    assert order(result) == ["hard", "arc", "aged", "trace", "old", "known", "never", "late", "sound"]
    health = result.health.set_index("equipment_id")
    assert health.loc[["old", "known", "never"], "status"].tolist() == ["severe", "severe", "unknown"]
    assert health.index[health["is_acknowledged"]].tolist() == ["known"]
    assert health.loc["old", "action"].startswith("Is it still in service?")
    assert "never_measured" in result.findings["finding"].tolist()


def test_a_monitor_that_fell_silent_last_week_stays_near_the_top():
    feed = standing([("silent", 5, 90)], "bushing", Kind.MONITOR)
    assert order(listed(feed, standing([("gassing", 1, 9)]))) == ["silent", "gassing"]


def test_criticality_moves_a_unit_within_its_status_only():
    units = standing([("small", 9, 90), ("plain", 9, 80), ("large", 9, 70), ("vital", 9, 9)])
    register = pd.DataFrame(
        {"voltage_kv": [33, 132, 400, 11], "criticality": [None, None, None, 100]}, ["small", "plain", "large", "vital"]
    )
    assert order(listed(units, register=register)) == ["large", "plain", "small", "vital"]


ACCEPTED = [("T", 90, 122)]


@pytest.mark.parametrize(
    ("later", "more", "end"),
    [
        ([], {}, None),
        ([("T", 5, 128)], {}, None),
        ([("T", 5, 60)], {"until": NOW}, None),
        ([("T", 5, 150)], {}, "it got worse"),
        ([("T", 5, 122, 300)], {}, "a new finding appeared"),
        ([("T", 5, 122, 300)], {"finding": "c2h2_level"}, "a new finding appeared"),
        ([("T", 9, 0), ("T", 5, 100)], {}, "a new finding appeared"),
        ([], {"until": ago(2)}, "its date has passed"),
    ],
)
def test_an_acknowledgement_ends_by_itself(later, more, end):
    result = listed(standing([*ACCEPTED, *later]), events=[("T", 30, "acknowledged", more)])
    assert result.health["is_acknowledged"].tolist() == [end is None]
    assert result.health["status"].tolist() == ["severe"]
    assert result.findings["acknowledgement_end"].fillna("")[0] == (end or "")


def test_a_sample_that_arrives_after_the_acknowledgement_is_news_whatever_its_date():
    events = [("T", 30, "acknowledged", {})]
    first = listed(standing(ACCEPTED), events=events).findings
    assert first["accepted_value"].tolist() == [122]
    for _ in range(2):
        first = listed(standing([*ACCEPTED, ("T", 40, 900)]), events=events, previous=first).findings
        assert first["is_acknowledged"].tolist() == [False]


def test_one_finding_may_be_acknowledged_and_the_other_ranks_the_unit():
    units = standing([("T", 9, 900, 300), ("gassing", 9, 9), ("trace", 900, 3)])
    result = listed(units, events=[("T", 1, "acknowledged", {"finding": "c2h2_level"})])
    assert order(result) == ["gassing", "T", "trace"]
    assert not result.health["is_acknowledged"].any()


@pytest.mark.parametrize(("peak", "holds"), [(50, True), (80, False)])
def test_a_monitors_daily_peak_stays_acknowledged_until_it_is_higher(peak, holds):
    days = [("T", day + shift, value) for day in range(2, 9) for shift, value in ((0.5, 50), (0.1, 0))]
    feed = standing([*days, ("T", 0.5, peak), ("T", 0.1, 0)], kind=Kind.MONITOR)
    assert listed(feed, events=[("T", 4.2, "acknowledged", {})]).health["is_acknowledged"].tolist() == [holds]


def test_a_retired_unit_leaves_until_it_returns_or_is_measured_again():
    units = standing([("gone", 50.5, 90), ("back", 50, 90), ("sampled", 50, 90), ("sampled", 3, 0)])
    events = [*((name, 51, "retired", {}) for name in ("gone", "sampled")), ("back", 40, "retired", {})]
    result = listed(units, events=[*events, ("back", 9, "returned", {})])
    assert order(result) == ["back", "sampled"]
    assert "retired on 11 Apr 2026 and measured again" in result.health["reason"][1]
    assert result.retired["equipment_id"].tolist() == ["gone"]
    assert "gone" not in {*result.findings["equipment_id"], *result.measurements["equipment_id"]}


def test_a_state_without_a_date_keeps_that_of_the_run_that_first_saw_it():
    register = pd.DataFrame(
        {"state": ["scrapped", "removed", "failed"], "state_since": [pd.NaT, ago(-9), pd.NaT]},
        pd.Index(["stated", "not yet", "back"], name="equipment_id"),
    )
    events = notes(("back", 3, "returned", {}))
    first = retirement.date_states(register, NOTHING, events, NOW, NOW)
    assert first["state_since"].dropna().to_dict() == {"stated": NOW}
    later = retirement.date_states(register, first.reset_index(), events, ago(-30), ago(-30))
    assert later["state_since"].dropna().to_dict() == {"stated": NOW, "not yet": ago(-9)}


def test_the_earliest_of_routine_finding_rate_and_risk_is_due():
    samples = [
        ("sound", 10, 0),
        ("steady", 110, 4),
        ("steady", 10, 4),
        ("rising", 30, 3),
        ("rising", 10, 6),
        ("risky", 10, 0),
    ]
    result = listed(standing(samples, risk=lambda rows: np.where(rows["equipment_id"] == "risky", 0.19, 0.01)))
    due = result.measurements.set_index("equipment_id")
    assert ((due["due"] - ago(10)).dt.days.astype(str) + " " + due["set_by"]).to_dict() == {
        "rising": "20 rate",
        "risky": "200 risk",
        "sound": "365 routine",
        "steady": "182 finding",
    }
    assert result.health.set_index("equipment_id")["due"].to_dict() == due["due"].to_dict()


def test_changes_within_a_status_and_units_that_left():
    names = ["rose", "wandered", "fell", "turned", "retired", "withdrawn"]
    before = listed(standing([(name, 20, 9 if name == "turned" else 122) for name in names])).health
    before = changes.with_changes(before, NOTHING, ago(20))
    samples = [("rose", 2, 900), ("wandered", 2, 130), ("fell", 2, 40), ("turned", 2, 122), ("retired", 20, 122)]
    result = listed(standing(samples), events=[("retired", 2, "retired", {})])
    friday = changes.with_changes(result.health, before, ago(3))
    monday = changes.with_changes(result.health, friday, NOW)
    earlier = {"last run": friday, "day": friday, "week": before, "month": before}
    changed = changes.over_periods(monday, result.findings, earlier, result.retired, NOW)
    assert "day" not in changed["period"].tolist()
    week = changed[changed["period"] == "week"].set_index("equipment_id")
    assert (week["change"] + ": " + week["detail"].fillna(week["previous_status"])).to_dict() == {
        "rose": "rose: c2h2_level from 122 to 900 ppm",
        "turned": "worse: abnormal",
        "retired": "left: retired",
        "withdrawn": "left: withdrawn",
    }
