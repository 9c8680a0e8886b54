from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.assessment import evidence
from models.assessment.evaluator import evaluate
from models.assessment.rules import Grade, Kind, Rule
from models.assessment.status import Limits, Status
from tests.support.verdicts import NO_EVENTS, assert_findings_stay, assert_sources_hold_values, standing

START = pd.Timestamp("2026-03-01", tz="UTC")
HOUR, DAY = pd.Timedelta(hours=1), pd.Timedelta(days=1)
NAN = np.nan
VALUES = st.lists(st.sampled_from([NAN, 1, 2, 11, 12, 21, 31, 35]), min_size=1, max_size=40)


def readings(heat, water=NAN, step=HOUR, **columns):
    rows = pd.DataFrame({"heat": heat, "water": water}, dtype=float)
    rows = rows.assign(equipment_id="A", time=START + step * np.arange(len(rows)), campaign="c", source_file="a.csv")
    return rows.assign(source_row=rows.index + 2, **columns)


def rule(rows, name, kind, **options):
    statuses = {Status.SEVERE: 30, Status.ABNORMAL: 20, Status.ATTENTION: 10}
    sentence = name.capitalize() + " {value}, past {limit}."
    grades = [Grade(status, limit, sentence, f"Mend {name} {limit}.") for status, limit in statuses.items()]
    return Rule(name, kind, rows[name].to_numpy(), "K", grades, quantity=name, **options)


def judge(rows, kind=Kind.SURVEY, events=NO_EVENTS, limits=Limits(), **options):  # noqa: B008
    heat = rule(rows, "heat", kind, vouches=True, sound="Heat {value} of {limit}.", **options)
    return evaluate(rows, [heat, rule(rows, "water", Kind.OIL)], events, limits)


def verdict(evaluation, *arguments, **options):
    return standing(evaluation, *arguments, **options)[1].loc["A"]


def event(name, time, **columns):
    return pd.DataFrame({"equipment_id": ["A"], "event": name, "time": time, **columns})


def test_the_reason_names_every_finding_worst_first_with_the_limit_that_set_it():
    evaluation = judge(readings([5, 12, NAN], [NAN, NAN, 25]))
    assert evaluation.assessments["reason"].tolist() == [
        "Heat 5 of 10.",
        "Heat 12, past 10.",
        "Water 25, past 20. Heat 12, past 10.",
    ]
    found, verdicts = standing(evaluation)
    assert found[["finding", "status", "value", "limit", "source_row"]].to_numpy().tolist() == [
        ["water", "abnormal", 25, 20, 4],
        ["heat", "attention", 12, 10, 3],
    ]
    assert verdicts.loc["A", ["status", "reason", "action", "source_row"]].tolist() == [
        *("abnormal", "Water 25, past 20. Heat 12, past 10.", "Mend water 20.", 4)
    ]


def test_since_is_the_first_measurement_after_the_last_sound_one():
    found, _ = standing(judge(readings([12, 5, 11, 25, 31], step=DAY)))
    assert found[["since", "last_seen"]].iloc[0].tolist() == [START + 2 * DAY, START + 4 * DAY]


def test_a_monitor_needs_two_readings_past_a_limit():
    table = judge(readings([35, 35, 1, 25, 35, 35]), Kind.MONITOR).assessments
    assert table["status"].tolist() == ["attention", "severe", "normal", "attention", "abnormal", "severe"]
    assert table["reason"].iloc[[0, 4]].tolist() == [
        "Heat 35, past 30. It is one reading, to be confirmed.",
        "Heat 35, past 20.",
    ]


@pytest.mark.parametrize(
    ("hours", "expected"), [(5, "severe"), (26, "severe"), (28, "attention"), (190, "attention"), (200, "normal")]
)
def test_a_monitors_worst_status_stands_a_day_and_then_a_week_as_attention(hours, expected):
    rows = readings([1, 31, 39, 32, *[1] * (hours - 3)], utc_offset_min=480)
    found = verdict(judge(rows, Kind.MONITOR))
    assert found["status"] == expected
    assert found["last_seen"] == rows["time"].max()
    if expected != "normal":
        assert found["reason"].startswith("On 1 Mar 2026 at 10:00")
        assert found["reason"].endswith("Heat 39, past 30.")


def test_what_happened_since_the_last_run_stands_until_a_run_has_shown_it_for_a_day():
    evaluation = judge(readings([1, 31, 39, *[1] * 150]), Kind.MONITOR)
    statuses = [
        verdict(evaluation, START + now * HOUR, earlier_runs=[START + run * HOUR for run in earlier])["status"]
        for now, earlier in [(100, [0]), (110, [0, 100]), (124, [0, 100, 110])]
    ]
    assert statuses == ["severe", "severe", "attention"]


def test_a_single_spike_is_not_held():
    assert verdict(judge(readings([1, 39, 1]), Kind.MONITOR))["status"] == "normal"


def test_stale_evidence_loses_good_news_and_keeps_bad():
    sound, hot = (verdict(judge(readings([heat, NAN], [NAN, 1], step=600 * DAY))) for heat in (1, 25))
    assert sound[["status", "reason", "is_stale", "last_seen"]].tolist() == [
        "unknown",
        "No survey for 600 days.",
        True,
        START,
    ]
    assert hot[["status", "is_stale", "last_seen"]].tolist() == ["abnormal", True, START]


def test_what_cannot_vouch_gives_no_green():
    assert judge(readings([NAN, 1], [1, 1])).assessments["status"].tolist() == ["unknown", "normal"]
    assert verdict(judge(readings([NAN], [1])))["status"] == "unknown"
    assert verdict(judge(readings([NAN, 1], [1, 1])))["status"] == "normal"


def test_an_event_ends_a_finding_and_asks_for_a_measurement():
    events, later = event("replacement", [START + DAY]), START + 2 * DAY
    evaluation = judge(readings([35], [25]), events=events)
    assert verdict(evaluation, START + HOUR, events)["status"] == "severe"
    assert verdict(evaluation, later, events)[["status", "reason"]].tolist() == [
        *("unknown", "Not measured since the work of 2 Mar 2026.")
    ]
    assert (
        verdict(judge(readings([35, 1], [25, NAN], step=2 * DAY), events=events), later, events)["status"] == "normal"
    )


def test_a_repair_that_names_a_finding_ends_no_other():
    events = event("repair", [START + DAY], finding="water")
    found, _ = standing(judge(readings([35], [25]), events=events), START + 2 * DAY, events)
    assert found["finding"].tolist() == ["heat"]


def test_a_silent_monitors_finding_gives_way_to_a_later_test_but_a_live_monitor_ends_no_tests():
    def status(heat, tested):
        rows = readings(heat, tested, step=3 * DAY)
        by_test = Rule(
            "heat", Kind.SURVEY, rows["water"].to_numpy(), "K", rule(rows, "heat", Kind.SURVEY).grades, vouches=True
        )
        return verdict(evaluate(rows, [rule(rows, "heat", Kind.MONITOR, vouches=True), by_test], NO_EVENTS, Limits()))[
            "status"
        ]

    assert status([35, 35, NAN], [NAN, NAN, 1]) == "normal"
    assert status([1, 1, 1], [35, NAN, NAN]) == "severe"


def test_of_undated_cases_the_worst_stands_and_never_ages():
    rows = readings([1, 25, 12]).assign(time=pd.Series(pd.NaT, range(3), "datetime64[us, UTC]"))
    assert verdict(judge(rows))[["status", "is_stale", "source_row"]].tolist() == ["abnormal", False, 3]


def test_a_unit_may_have_a_limit_of_its_own():
    limits = Limits(units={"A": {"heat": {"attention": 15}}})
    table = judge(readings([12, 16]), limits=limits).assessments
    assert table["reason"].tolist() == ["Heat 12 of 15.", "Heat 16, past 15. The limit is this unit's own."]


def test_a_joined_reading_names_the_row_of_each_value():
    rows = readings([25], [25], source_rows="a.csv 2; b.csv 9", source_file_of_water="b.csv", source_row_of_water=9)
    found, _ = standing(judge(rows))
    assert found[["source_file", "source_row"]].to_numpy().tolist() == [["a.csv", 2], ["b.csv", 9]]
    assert found["source_rows"].eq("a.csv 2; b.csv 9").all()


@given(VALUES, st.sampled_from([Kind.MONITOR, Kind.SURVEY]), st.sampled_from([5 * HOUR, 3 * DAY]), st.data())
def test_the_evidence_of_pieces_condenses_to_that_of_the_whole(heat, kind, step, data):
    rows = readings([1, *heat], step=step).dropna(subset="heat")
    cuts = [0, *sorted(data.draw(st.lists(st.integers(0, len(rows)), max_size=3))), len(rows)]
    pieces = [
        judge(rows.iloc[start:stop], kind, needs_two=False).evidence for start, stop in pairwise(cuts) if stop > start
    ]
    whole = evidence.condense(judge(rows, kind, needs_two=False).evidence)
    pd.testing.assert_frame_equal(evidence.condense(pd.concat(pieces[::-1])), whole)


@given(VALUES, st.sampled_from([Kind.MONITOR, Kind.SURVEY]))
def test_a_row_without_the_quantity_changes_none_of_its_findings(heat, kind):
    rows = readings([*heat, NAN], 1)
    assert_findings_stay(judge(rows[:-1], kind), judge(rows, kind), "heat")
    assert_sources_hold_values(judge(rows, kind), rows)
