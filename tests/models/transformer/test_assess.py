import numpy as np
import pandas as pd
import pytest

from models.transformer import assess
from models.transformer.assess import Context
from models.transformer.faults import STATES
from models.transformer.limits import TransformerLimits

SEALED = {"o2_ppm": 2000, "n2_ppm": 60000}


def assessments_of(readings, diagnose=None, **context):
    return assess.assess_readings(readings, Context(**context), diagnose)


def statuses(readings, **context):
    return assessments_of(readings, **context)["status"].tolist()


def event(kind, time):
    return pd.DataFrame({"equipment_id": ["T1"], "time": [time], "event": [kind]})


def sure_of(state):
    return lambda places, _: np.tile(np.where(np.array(STATES) == state, 0.94, 0.01), (len(places), 1))


@pytest.mark.parametrize(
    ("gas", "oxygen", "age", "typical", "high"),
    [
        ("h2_ppm", {}, None, 40, 90),
        ("h2_ppm", SEALED, None, 80, 200),
        ("ch4_ppm", SEALED, 5, 45, 100),
        ("ch4_ppm", {"o2_ppm": 20000, "n2_ppm": 60000}, 40, 20, 30),
        ("c2h6_ppm", SEALED, 40, 150, 250),
        ("c2h4_ppm", {}, 20, 60, 125),
        ("c2h2_ppm", SEALED, 40, 1, 4),
        ("co_ppm", {}, None, 500, 600),
        ("co2_ppm", SEALED, 5, 5000, 7000),
    ],
)
def test_tables_1_and_2_by_oxygen_and_age(samples, gas, oxygen, age, typical, high):
    units = list("ABCD")
    readings = samples("s", equipment_id=units, **{gas: [typical, typical + 0.1, high, high + 0.1]}, **oxygen)
    born = pd.DataFrame({"commissioned": readings["time"][0] - pd.DateOffset(years=age or 0)}, index=units)
    found = assessments_of(readings, equipment=born if age else pd.DataFrame())
    assert found["status"].tolist() == (["normal"] * 3 if "co" in gas else ["normal", *["attention"] * 2]) + [
        "attention"
    ]
    assert found["dga_status"].tolist() == [1, 2, 2, 3]


def test_a_reason_gives_each_value_with_its_limit_and_then_the_fault(samples):
    found = assessments_of(samples(ch4_ppm=900, c2h4_ppm=1234.5)).iloc[0]
    assert found["status"] == "severe"
    assert found["reason"] == (
        "Ethylene 1,234 ppm, past the act-now limit of 1,000 ppm. "
        "Methane 900 ppm, past 400 ppm, and not yet steady for a year. Points to overheating above 700 °C (T3)."
    )


def test_a_gas_just_past_typical_only_hints_at_a_fault(samples):
    assert assessments_of(samples(c2h4_ppm=55))["reason"][0].endswith("it hints at overheating above 700 °C (T3).")


def test_healthy_gas_has_a_zone_and_no_fault_whatever_the_model_says(samples):
    found = assessments_of(samples(), sure_of("T3")).iloc[0]
    assert (found["status"], found["fault"], found["fault_duval"]) == ("normal", "N", "T2")


@pytest.mark.parametrize(
    ("every", "gas", "expected"),
    [
        ("90D", {"h2_ppm": [5, 35]}, [1, 2]),
        ("20D", {"c2h4_ppm": [2, 30, 31]}, [1, 2, 2]),
        ("20D", {"ch4_ppm": [3, 15, 3]}, [1, 2, 1]),
        ("100D", {"h2_ppm": [5, 15, 25, 35]}, [1, 1, 2, 3]),
        ("100D", {"h2_ppm": [25, 35, 45]}, [1, 1, 3]),
        ("370D", {"c2h4_ppm": [2, 20, 38]}, [1, 1, 2]),
    ],
)
def test_the_standard_asks_for_a_confirming_sample_while_every_gas_is_typical(samples, every, gas, expected):
    assert assessments_of(samples(every, **gas))["dga_status"].tolist() == expected


@pytest.mark.parametrize("days", [3, 7, 30, 100, 370])
def test_a_rate_is_the_same_however_often_the_samples_come(samples, days):
    ppm = 2 + 0.01 * np.arange(0, 741, days)
    assert assessments_of(samples(f"{days}D", h2_ppm=ppm))["rate_h2_ppm_year"].iloc[-1] == pytest.approx(3.6525)


def test_no_rate_spans_an_oil_processing(samples):
    readings = samples("100D", h2_ppm=[5, 15, 25])
    found = assessments_of(readings, events=event("oil_processing", readings["time"][1]))
    assert found["rate_h2_ppm_year"].isna().all()


def test_a_unit_whose_oxygen_hovers_about_the_line_keeps_one_column(samples):
    found = assessments_of(samples("365D", ch4_ppm=70, o2_ppm=[11900, 12100] * 2, n2_ppm=60000))
    assert found["limit2_ch4_ppm"].eq(50).all()
    assert found["status"].eq("attention").all()


def test_a_degassed_unit_has_not_recovered(samples):
    readings = samples(c2h2_ppm=[80, 0], h2_ppm=[200, 5])
    after = assessments_of(readings, events=event("oil_processing", pd.Timestamp("2024-02-01", tz="UTC"))).iloc[1]
    assert (after["status"], after["fault"], after["fault_before_processing"]) == ("attention", "N", "D1")
    assert "on 1 Jan 2024, with acetylene at 80 ppm, before the work of 1 Feb 2024" in after["reason"]


def test_a_replaced_unit_starts_afresh(samples):
    readings = samples(c2h2_ppm=[80, 0])
    assert statuses(readings, events=event("replacement", readings["time"][1])) == ["severe", "normal"]


def test_a_missing_gas_withholds_only_the_methods_that_need_it(samples):
    found = assessments_of(samples(c2h6_ppm=np.nan, c2h2_ppm=300)).iloc[0]
    assert (found["status"], found["fault"], found["fault_duval"]) == ("severe", "D1", "D1")
    assert found[["fault_pentagon", "fault_iec", "fault_rogers"]].isna().all()
    assert "Not measured: ethane" in found["reason"]
    assert statuses(samples(c2h2_ppm=np.nan)) == ["unknown"]


def test_a_bound_breaks_no_limit(samples):
    assert statuses(samples(c2h2_ppm=[0, 10], c2h2_ppm_is_bound=[False, True])) == ["normal", "normal"]


def test_settings_change_one_limit_and_keep_the_rest(samples):
    limits = TransformerLimits.model_validate({"h2": {"high_breathing": 500}, "moisture_ppm": 50})
    found = assessments_of(samples(h2_ppm=300, moisture_ppm=45), limits=limits).iloc[0]
    assert (found["dga_status"], found["limit1_h2_ppm"], "Water" in found["reason"]) == (2, 40, False)


def test_a_bound_above_is_shown_as_one(samples):
    reason = assessments_of(samples(h2_ppm=5000, h2_ppm_is_bound=True, h2_ppm_text=">5000"))["reason"][0]
    assert reason.startswith("Hydrogen over 5,000 ppm")


@pytest.mark.parametrize(("ppm", "status"), [({"pd_pc": 3000}, "abnormal"), ({"moisture_ppm": 45}, "attention")])
def test_other_sources_raise_the_status_and_name_no_fault(samples, ppm, status):
    assert assessments_of(samples(**ppm))[["status", "fault"]].values.tolist() == [[status, "N"]]


@pytest.mark.parametrize("state", ["N", "T1"])
def test_a_monitors_arc_is_severe_at_the_second_reading_whatever_the_model_says(samples, state):
    acetylene = np.r_[np.full(60, 0.3), np.linspace(2, 20, 12)]
    found = assessments_of(samples("4h", c2h2_ppm=acetylene), sure_of(state))
    first = np.argmax(acetylene > 7)
    assert found["status"].eq("severe").idxmax() == first + 1
    assert found["fault"][first + 1 :].isin(["D1", "D2"]).all()


def test_a_monitors_noise_is_normal_and_a_spike_only_asks_for_confirmation(samples):
    random = np.random.default_rng(0)
    acetylene = np.abs(random.normal(0.5, 0.3, 600))
    acetylene[300] = 60
    found = statuses(samples("4h", c2h2_ppm=acetylene, h2_ppm=random.normal(20, 4, 600)))
    assert found == ["normal"] * 300 + ["attention"] + ["normal"] * 299


def test_a_monitors_status_rises_quickly_and_falls_slowly(samples):
    found = assessments_of(samples("1D", c2h4_ppm=np.repeat([30, 120, 30], [20, 10, 80])))
    assert found["status"].tolist() == ["normal"] * 22 + ["abnormal"] * 68 + ["normal"] * 20
    assert found["reason"][50].startswith("On 30 Jan 2024: Ethylene up from 30 to 120 ppm")


def test_a_rise_that_has_gone_within_two_days_was_never_in_the_tank(samples):
    found = assessments_of(samples("1h", h2_ppm=np.repeat([30, 2500, 30], [200, 5, 300])))
    assert found["status"][201:205].eq("severe").all()
    assert found["status"][205:370].eq("attention").all()
    assert found["status"][380:].eq("normal").all()
    assert found["action"][210] == "Check the monitor, and take a laboratory sample."


def test_a_monitor_whose_gases_come_each_at_its_own_time_is_judged(samples):
    readings = samples("1h", c2h2_ppm=np.tile([60, np.nan], 20), h2_ppm=np.tile([np.nan, 9], 20))
    assert statuses(readings)[-1] == "severe"


@pytest.mark.parametrize("every", ["4h", "60D"])
def test_later_readings_change_no_earlier_verdict(samples, every):
    walks = np.exp(np.random.default_rng(1).normal(0.04, 0.1, (2, 120)).cumsum(axis=1))
    readings = samples(every, h2_ppm=15 * walks[0], c2h2_ppm=0.3 * walks[1])
    whole = assessments_of(readings)
    assert whole["status"].nunique() > 2
    pd.testing.assert_frame_equal(assessments_of(readings[:70]), whole[:70])


def test_undated_cases_have_no_history(samples):
    assert statuses(samples(None, h2_ppm=[900, 5, 35])) == ["abnormal", "normal", "normal"]


def test_a_close_rival_is_named(samples):
    chances = np.array([[0, 0, 0, 0, 0.1, 0.5, 0.4], [0, 0, 0, 0, 0.1, 0.8, 0.1]])
    found = assessments_of(samples(None, ch4_ppm=[200, 200], c2h4_ppm=180), lambda places, _: chances[places])
    assert found["fault_probability"].tolist() == [0.5, 0.8]
    assert found["fault_rival"].fillna("").tolist() == ["T3", ""]
    assert found["reason"][0].endswith("(T2), or else overheating above 700 °C (T3).")
