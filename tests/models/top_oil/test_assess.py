import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.assessment import findings
from models.top_oil.limits import OilLimits

HOUR = pd.Timedelta(hours=1)
ROWS = st.lists(
    st.tuples(
        st.sampled_from([60.0, 61.0, 97.0, 108.0, 120.0, np.nan]),
        st.sampled_from([0.5, 1.4, 1.9, np.nan]),
        st.sampled_from([80.0, 130.0, 165.0, np.nan]),
    ),
    max_size=12,
).map(
    lambda rows: dict(zip(("top_oil_c", "load_pu", "winding_c"), zip((60, 0.5, 80), *rows, strict=True), strict=True))
)


def standing(unit, hours_later=1):
    now = unit.readings["time"].max() + hours_later * HOUR
    since = findings.held_since(now, [])
    return findings.standing(unit.evaluation.evidence, unit.events, now, since, findings.Staleness())[0].set_index(
        "finding"
    )


def wavy(level, count):
    return level + 0.01 * (np.arange(count) % 3)


@pytest.mark.parametrize(
    ("oil", "expected"),
    [
        ([60, 61, 140, 60], ["normal", "normal", "attention", "normal"]),
        ([60, 61, 120, 121], ["normal", "normal", "attention", "severe"]),
        ([96, 106, 107], ["attention", "attention", "abnormal"]),
        ([60] * 13, ["normal"] * 12 + ["unknown"]),
        ([120] * 13, ["attention"] + ["severe"] * 12),
    ],
)
def test_statuses(tables, typed, oil, expected):
    assert tables(typed(top_oil_c=oil)).assessments["status"].tolist() == expected


@pytest.mark.parametrize(
    ("oil", "word", "expected"), [(60, "Bad Input", "unknown"), (120, "Bad Input", "severe"), (60, None, "normal")]
)
def test_a_status_word_is_not_normal_and_hides_no_fault(tables, typed, oil, word, expected):
    readings = typed(top_oil_c=[oil, oil + 1, None]).assign(top_oil_c_text=[None, None, word])
    assert tables(readings).assessments["status"].iloc[-1] == expected


def test_a_unit_that_never_gave_a_temperature_is_unknown(tables, typed):
    readings = typed(top_oil_c=[60, 61, None]).assign(equipment_id=["T1", "T1", "T2"])
    assert tables(readings).assessments[["equipment_id", "status"]].to_numpy()[-1].tolist() == ["T2", "unknown"]


@pytest.mark.parametrize(("gradient_k", "expected"), [(26, "attention"), (40, "abnormal"), (50, "severe")])
def test_a_hot_winding_raises_the_status_of_cool_oil(tables, typed, gradient_k, expected):
    last = tables(typed(top_oil_c=wavy(80, 9), load_pu=1.5), hot_spot_gradient_k=gradient_k).assessments.iloc[-1]
    assert last["hot_spot_c"] == pytest.approx(80 + gradient_k * 1.5**1.3, abs=0.1)
    assert last["status"] == expected
    assert last["reason"].startswith("Hot spot")


def test_the_winding_indicator_counts_without_a_load(tables, typed):
    assert standing(tables(typed(top_oil_c=[70, 71], winding_c=[164, 165])))["status"].to_dict() == {
        "winding": "severe"
    }


@pytest.mark.parametrize(
    ("rated_mva", "load_pu", "expected"),
    [(1, 1.6, "attention"), (1, -2.1, "severe"), (40, 1.5, None), (40, 1.6, "abnormal"), (300, 1.4, "abnormal")],
)
def test_the_current_is_limited_by_the_units_size(tables, typed, rated_mva, load_pu, expected):
    unit = tables(typed(top_oil_c=wavy(20, 3), load_pu=load_pu), rated_mva=rated_mva)
    assert standing(unit)["status"].get("current") == expected


@pytest.mark.parametrize(("hours_later", "expected"), [(1, "severe"), (30, "attention"), (24 * 9, None)])
def test_an_overload_that_ended_before_the_run_stands_for_a_day_and_then_a_week(tables, typed, hours_later, expected):
    unit = tables(typed(top_oil_c=[70, 88, 106, 120, 125, 110, 92, 80, 72, 70], load_pu=[0.8] + [1.7] * 4 + [0.5] * 5))
    found = standing(unit, hours_later)
    assert found["status"].get("top_oil") == found["status"].get("hot_spot") == expected
    assert expected is None or "1 Jan 2026 at 05:00" in found["sentence"]["top_oil"]


def test_a_short_overload_between_two_hours_is_found(tables, step_example):
    found = standing(tables(step_example, hot_spot_gradient_k=20.3)).loc["hot_spot"]
    assert (found["status"], found["value"]) == ("attention", pytest.approx(138.6, abs=0.5))


def test_a_units_own_limit_moves_its_margin_too(tables, typed):
    limits = OilLimits(units={"T1": {"top_oil": {"abnormal": 85}}})
    statuses = tables(typed(top_oil_c=[70, 76, 77, 86, 87]), limits=limits).assessments["status"]
    assert statuses.tolist() == ["normal", "attention", "attention", "attention", "abnormal"]


def test_a_forecast_past_the_limit_raises_the_newest_reading(tables, typed):
    unit = tables(typed(top_oil_c=88 - 20 * np.cos(2 * np.pi * np.arange(24 * 8 + 1) / 24)))
    found = standing(unit).loc["forecast"]
    assert (found["status"], found["value"]) == ("abnormal", unit.forecasts["forecast_c"].max())


def test_a_logged_repair_ends_the_cooling_finding(tables, simulated):
    broken, sound = simulated(720, lost_cooling_h=100), simulated(720)
    repaired_at = broken["time"].iloc[-40]
    readings = broken.where(broken["time"] < repaired_at - 6 * HOUR, sound)
    assert "cooling" in standing(tables(readings)).index
    assert standing(tables(readings, [(repaired_at, "repair")])).empty


@given(ROWS, st.sampled_from(["top_oil_c", "load_pu", "winding_c"]))
def test_a_row_without_a_quantity_leaves_its_finding_as_it_was(tables, typed, rows, absent):
    names = {"top_oil_c": ["top_oil"], "load_pu": ["hot_spot", "current"], "winding_c": ["winding"]}[absent]
    added = {"top_oil_c": 55, "load_pu": 0.4, "winding_c": 70} | {absent: np.nan}
    longer = typed(20, **{name: [*values, added[name]] for name, values in rows.items()})
    before, after = (standing(tables(each)).reindex(names) for each in (longer[:-1], longer))
    columns = ["status", "value", "last_seen", "last_measured"]
    pd.testing.assert_frame_equal(before[columns], after[columns])


@given(ROWS)
def test_each_findings_source_row_holds_its_value(tables, typed, rows):
    unit = tables(typed(20, **rows))
    sources = unit.readings.join(unit.assessments[["hot_spot_c", "current_pu"]]).set_index("source_row")
    for _, found in standing(unit).drop("forecast", errors="ignore").iterrows():
        assert sources.loc[found["source_row"], found["quantity"]] == found["value"]


@given(st.floats(2, 12), st.floats(90, 125), st.sampled_from([1, 5, 15, 30]))
def test_reading_more_often_never_clears_rising_oil(tables, typed, rise_k_h, last_c, minutes):
    def concern(step):
        readings = typed(step, top_oil_c=last_c - rise_k_h * np.arange(0, 361, step)[::-1] / 60)
        return [None, "attention", "abnormal", "severe"].index(standing(tables(readings))["status"].get("top_oil"))

    assert concern(minutes) >= concern(60)
