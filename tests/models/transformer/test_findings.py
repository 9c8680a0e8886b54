"""What the fleet's list says of laboratory histories."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.assessment.status import STATUS_NAMES
from models.transformer import assess
from models.transformer.assess import Context
from models.transformer.gases import KEY_GASES
from tests.support.verdicts import NO_EVENTS, assert_findings_stay, assert_sources_hold_values, standing

NAN = np.nan
NO_GAS = dict.fromkeys(KEY_GASES, NAN)


@pytest.fixture(scope="session")
def history(samples):
    def on_days(days, **columns):
        readings = samples(source_row=np.arange(len(days)) + 2, **columns)
        return readings.assign(time=readings["time"][0] + pd.to_timedelta(days, unit="D"))

    return on_days


def judge(readings, events=NO_EVENTS, **register):
    equipment = pd.DataFrame(register, index=["T1"])
    return assess.evaluate_readings(readings, Context(equipment, events))


def verdict(readings, events=NO_EVENTS, **register):
    return standing(judge(readings, events, **register), events=events)[1].iloc[0]


def findings(readings, **register):
    return standing(judge(readings, **register))[0].set_index("finding")


@pytest.mark.parametrize(
    ("days", "gases", "status", "fault"),
    [
        pytest.param([0, 150], {"c2h2_ppm": [NAN, 25]}, "severe", "D1", id="blank to 25"),
        pytest.param([0, 365], {"c2h4_ppm": [8, 450]}, "severe", "T3", id="ethylene up by 200 in a year"),
        pytest.param([0], {"c2h6_ppm": 1400}, "severe", "T1", id="extreme ethane"),
        pytest.param([0, 365, 730], {"c2h2_ppm": [60, 58, 61]}, "severe", "D1", id="steady past act-now"),
        pytest.param([0, 180], {"c2h4_ppm": [60, 170]}, "abnormal", "T3", id="high and rising"),
        pytest.param([0, 1800], {"c2h4_ppm": [10, 180]}, "abnormal", "T3", id="risen over a long gap"),
        pytest.param([0, 180, 360, 540], {"c2h4_ppm": [10, 170, 172, 169]}, "attention", "T3", id="risen and stopped"),
        pytest.param([0, 365, 730], {"h2_ppm": 800}, "attention", "PD", id="high and steady"),
        pytest.param([0, 50, 70], {"c2h4_ppm": [3, 28, 41]}, "attention", "T3", id="rise confirmed"),
        pytest.param([0, 372, 745], {"c2h4_ppm": [3, 19, 36]}, "attention", "T3", id="a little late"),
        pytest.param([0, 200, 400], {"c2h2_ppm": [0.3, 0.8, 1.4]}, "attention", "D2", id="trace of acetylene"),
        pytest.param([0, 365], {"c2h6_ppm": [60, 400], "ch4_ppm": 30}, "attention", "T1", id="stray ethane rising"),
        pytest.param([0, 365], {"c2h6_ppm": [300, 320], "ch4_ppm": 30}, "normal", "N", id="stray ethane steady"),
        pytest.param([0, 180, 360, 380], {"ch4_ppm": [3, 3, 17, 3]}, "normal", "N", id="rise refuted"),
        pytest.param([0, 180, 360], {"c2h6_ppm": [1, 3, 5]}, "normal", "N", id="tiny rate"),
        pytest.param([0, 200, 400], {"co_ppm": [30, 90, 160]}, "normal", "N", id="carbon monoxide rising"),
        pytest.param([0], {"co_ppm": 2000, "co2_ppm": 30000}, "attention", "N", id="carbon oxides alone"),
    ],
)
def test_gassing_is_told_from_old_gas_stray_gas_and_carbon_oxides(history, days, gases, status, fault):
    assert verdict(history(days, **gases))[["status", "fault"]].tolist() == [status, fault]


def test_a_sample_of_carbon_dioxide_erases_no_acetylene(history):
    readings = history([0, 13], **{gas: [1, NAN] for gas in KEY_GASES} | {"c2h2_ppm": [70, NAN]}, co2_ppm=[900, 80])
    found = verdict(readings)
    assert found[["status", "fault", "dga_status", "source_row"]].tolist() == ["severe", "D1", 3, 2]
    assert found["last_seen"] == readings["time"][0]


def test_a_water_test_makes_no_old_gases_fresh(history):
    readings = history([0, 2500], **{gas: [1, NAN] for gas in KEY_GASES}, moisture_ppm=[35, 9])
    assert verdict(readings)[["status", "reason", "is_stale"]].tolist() == [
        "unknown",
        "No gas sample for 2,500 days.",
        True,
    ]
    assert judge(readings).assessments["reason"][1] == "No gas sample since 1 Jan 2024."
    assert verdict(history([0], **NO_GAS, moisture_ppm=9))["reason"] == "No gas sample that includes acetylene."


def test_an_impossible_fall_is_a_conflict_until_an_event_or_a_second_sample_ends_it(history):
    readings = history([0, 30, 33, 40], c2h2_ppm=[0, 300, 0, 0])
    found = verdict(readings[:3])
    assert found[["status", "source_row"]].tolist() == ["severe", 3]
    assert "The samples conflict: on 3 Feb 2024 acetylene read 0 ppm after 300 ppm" in found["reason"]
    assert verdict(readings)["status"] == "normal"
    logged = pd.DataFrame({"equipment_id": ["T1"], "event": "oil_processing", "time": readings["time"][2]})
    assert verdict(readings[:3], logged)["status"] == "attention"


def test_a_gas_that_two_samples_found_and_two_did_not_was_processed_away(history):
    found = findings(history([0, 10, 100, 200], c2h2_ppm=[90, 95, 0, 0]))
    assert found[["status", "value", "source_row"]].to_dict("index") == {
        "processed_fault": {"status": "attention", "value": 95, "source_row": 3}
    }


def test_a_date_in_a_reason_is_the_samples_own(history):
    readings = history([0, 2 - 5.5 / 24], c2h2_ppm=[300, 0], utc_offset_min=330)
    assert "on 3 Jan 2024" in verdict(readings)["reason"]


def test_the_action_follows_the_finding(history):
    rises = [{"h2_ppm": [100, 480]}, {"c2h4_ppm": [60, 170]}, {"moisture_ppm": [9, 90]}]
    found = [verdict(history([0, 180], **rise)) for rise in rises]
    assert {each["status"] for each in found} == {"abnormal"}
    assert len({each["action"] for each in found}) == 3


def steady_fleet(samples, scatter, level):
    random, units, each = np.random.default_rng(0), 400, 12
    ppm = np.repeat(level * random.lognormal(0, 0.3, (units, 5)), each, axis=0) * random.lognormal(
        0, scatter, (units * each, 5)
    )
    readings = samples(
        equipment_id=np.arange(units).repeat(each).astype(str), **dict(zip(KEY_GASES, ppm.T, strict=True))
    )
    return readings.assign(time=readings["time"][0] + pd.to_timedelta(np.tile(np.arange(each) * 120, units), unit="D"))


@pytest.mark.parametrize("level", [[30, 15, 10, 30, 1], [200, 150, 100, 90, 4]])
@pytest.mark.parametrize("scatter", [0.1, 0.2])
def test_scatter_alone_makes_at_most_a_hundredth_abnormal(samples, scatter, level):
    status = assess.assess_readings(steady_fleet(samples, scatter, np.array(level)), Context())["status"]
    assert status.isin(["abnormal", "severe"]).mean() <= (0.01 if scatter == 0.1 else 0.05)


def test_where_half_a_fleet_arcs_half_is_severe(samples):
    readings = steady_fleet(samples, 0.1, np.array([30, 15, 10, 30, 0.3]))
    is_arcing = (readings["equipment_id"].astype(int) % 2 == 0) & (readings["time"] == readings["time"].max())
    readings.loc[is_arcing, "c2h2_ppm"] += 20
    assert standing(judge(readings))[1]["status"].eq("severe").mean() == 0.5


def with_blanks(samples, zeros, **columns):
    acetylene = [*[NAN] * 12, *[0.0] * zeros, NAN]
    return samples("30D", equipment_id=[f"T{n:02}" for n in range(len(acetylene))], c2h2_ppm=acetylene, **columns)


def test_blanks_are_bounds_once_the_file_has_shown_that_habit(samples):
    found = judge(with_blanks(samples, 0)).assessments
    assert found["status"].tolist() == ["unknown"] * 7 + ["normal"] * 6
    assert found["reason"].iloc[-1].endswith("Blank gases are read as not detected.")


@pytest.mark.parametrize(
    ("zeros", "columns", "status"),
    [
        (3, {}, "unknown"),
        (3, {"blank_gases": "not_detected"}, "normal"),
        (0, {"blank_gases": "not_measured"}, "unknown"),
        (0, {"gases_in_file": 0b1111}, "unknown"),
        (0, {"c2h4_ppm": NAN, "c2h6_ppm": NAN}, "unknown"),
        (0, {"sampling": "monitor", "h2_ppm": NAN}, "unknown"),
    ],
)
def test_other_blanks_stay_not_measured(samples, zeros, columns, status):
    assert judge(with_blanks(samples, zeros, **columns)).assessments["status"].iloc[-1] == status


SWITCHING = {"ch4_ppm": 200, "c2h4_ppm": 350, "c2h2_ppm": 1500}
COKING = {"ch4_ppm": [200, 400], "c2h4_ppm": [350, 1200], "c2h2_ppm": [1500, 1500]}


@pytest.mark.parametrize(
    ("gases", "status", "zone"),
    [
        (SWITCHING, "normal", "N"),
        ({"ch4_ppm": [200, 5000], "c2h4_ppm": [350, 14000], "c2h2_ppm": 1500}, "severe", "T3"),
        (COKING, "abnormal", "X3"),
        ({gas: ppm[1] for gas, ppm in COKING.items()}, "normal", "X3"),
    ],
)
def test_a_tap_changer_goes_by_triangle_2_and_its_own_history(history, gases, status, zone):
    in_file, in_register = (
        verdict(history([0, 200], tank="OLTC", **gases)),
        verdict(history([0, 200], **gases), tank="LTC"),
    )
    for found in (in_file, in_register):
        assert found[["status", "fault_triangle_2", "apparatus"]].tolist() == [status, zone, "tap changer"]
        assert found[["dga_status", "fault_duval"]].isna().all()


def test_a_vacuum_tap_changer_goes_by_triangle_1(history):
    assert verdict(history([0], kind="Vacuum OLTC", **SWITCHING))["status"] == "severe"


@pytest.mark.parametrize(("kind", "named"), [("CT 400KV", "instrument transformer"), ("Shunt reactor", "reactor")])
def test_other_apparatus_is_named(history, kind, named):
    assert f"This {named} is judged by a main tank's limits." in verdict(history([0], kind=kind))["reason"]


@pytest.mark.parametrize(
    ("fluid", "gases", "status"),
    [
        ("FR3", {"c2h6_ppm": 150, "moisture_ppm": 150}, "normal"),
        ("Natural ester", {"c2h6_ppm": 1500}, "attention"),
        ("FR3", {"c2h2_ppm": 900}, "severe"),
        ("MIDEL 7131", {"c2h2_ppm": 9, "c2h4_ppm": 120}, "normal"),
        ("silicone", {"h2_ppm": 250}, "attention"),
    ],
)
def test_other_liquids_have_their_own_limits(history, fluid, gases, status):
    assert verdict(history([0], fluid=fluid, **gases))["status"] == status
    assert verdict(history([0], **gases), fluid=fluid)["status"] == status


def test_an_esters_fault_is_named_by_triangle_3(history):
    found = verdict(history([0], fluid="FR3", ch4_ppm=450, c2h4_ppm=550))
    assert found[["fault", "fault_triangle_3"]].tolist() == ["T2", "T2"]


def test_oil_is_judged_by_voltage_class_and_each_test_is_a_finding(history):
    fair = history([0], breakdown_kv=44, moisture_ppm=26, acidity_mg_g=0.18, oil_tan_delta=0.3, resistivity_gohm_m=1)
    assert findings(fair, voltage_kv=132).empty
    assert findings(fair, voltage_kv=400)["limit"].to_dict() == {
        **{"oil_breakdown": 50, "oil_water": 20, "oil_acidity": 0.15, "oil_dissipation": 0.2, "oil_resistivity": 3}
    }
    wet = findings(history([0], breakdown_kv=15, moisture_ppm=95, interfacial_tension_mn_m=15))
    assert wet["status"].to_dict() == {"oil_breakdown": "abnormal", "oil_water": "abnormal", "oil_tension": "attention"}


def test_a_value_withheld_for_its_unit_is_named_and_such_furans_are_unknown(history):
    readings = history([0, 300], furfural_ppm=[NAN, 0.1], furfural_ppm_text=["900 in an unstated unit", None])
    assert verdict(readings[:1])[["status", "reason"]].tolist() == [
        "unknown",
        "2-furfural is 900 in an unstated unit, and may be past its limit.",
    ]
    assert verdict(readings)["status"] == "normal"
    reason = verdict(history([0], resistivity_gohm_m_text="2 in an unstated unit"))["reason"]
    assert reason.endswith("The oil's resistivity is not judged: state the unit in the manifest.")


def test_breakdown_is_held_against_the_limit_of_its_method(history):
    assert findings(history([0], breakdown_kv=33, breakdown_method="astm_d1816_1mm")).empty
    assert findings(history([0], breakdown_kv=33, breakdown_method="astm_d1816_2mm"))["limit"].item() == 47


def test_furans_give_a_range_of_dp_that_fresh_oil_does_not_mend(history):
    readings = history([0, 400], furfural_ppm=[7, 0.1])
    events = pd.DataFrame({"equipment_id": ["T1"], "event": "oil_processing", "time": readings["time"][1]})
    found = verdict(readings, events)
    assert (found["status"], found["source_row"]) == ("abnormal", 2)
    assert "DP is 190 to 450" in found["reason"]


PPM = st.sampled_from([0.0, 1, 8, 30, 120, 450, 2000, NAN])


@given(st.lists(st.tuples(PPM, PPM), min_size=1, max_size=10), st.sampled_from(["4h", "40D"]), PPM)
def test_a_row_without_a_gas_leaves_its_findings_and_each_names_its_row(samples, values, every, added):
    acetylene, ethylene = zip(*values, (NAN, added), strict=True)
    sampling = {"4h": "monitor", "40D": "laboratory"}[every]
    readings = samples(every, c2h2_ppm=acetylene, c2h4_ppm=ethylene, sampling=sampling, blank_gases="not_measured")
    assert_findings_stay(judge(readings[:-1]), judge(readings), "c2h2_ppm")
    assert_sources_hold_values(judge(readings), readings)


@given(st.sampled_from(KEY_GASES), st.floats(0, 60), st.floats(0.01, 1), st.sets(st.integers(1, 539), max_size=60))
def test_sampling_more_often_never_clears_a_rising_trend(history, gas, start, ppm_day, more):
    rarely = [0, 180, 360, 540]
    found = [
        verdict(history(days, **{gas: start + ppm_day * np.array(days)})) for days in (rarely, sorted({*rarely, *more}))
    ]
    assert STATUS_NAMES.index(found[1]["status"]) >= STATUS_NAMES.index(found[0]["status"])
