import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from models.bushing.indicators import CORE, ELECTRICAL
from models.bushing.limits import BushingLimits

PAST_SEVERE = {
    "pd_pc": 5000,
    "tan_delta_pct": 2.5,
    "delta_c_pct": -15,
    "tap_current_ma": 90,
    "thd_pct": 40,
    "h2_ppm": 3000,
    "moisture_ppm": 90,
    "oil_pressure_kpa": 200,
}


def test_a_healthy_bushing_is_normal_from_its_first_reading(bench):
    assert set(bench.assess(bench.healthy())["status"]) == {"normal"}
    assert bench.assess(bench.healthy(1))["status"].tolist() == ["normal"]


@pytest.mark.parametrize("name", CORE)
def test_a_sustained_jump_is_severe_from_its_second_reading_and_survives_cleaning(bench, name):
    unit, second = bench.healthy(), 301 if name in ELECTRICAL else 330
    unit.loc[300:, name] *= PAST_SEVERE[name] / unit[name].mean()
    status = bench.assess(unit)["status"]
    assert set(status[:300]) == {"normal"}
    assert set(status[300:second]) == {"attention"}
    assert set(status[second:]) == {"severe"}
    assert not bench.cleaned(unit)["is_outlier"].any()
    assert bench.store(unit)[name][second:].to_numpy() == pytest.approx(PAST_SEVERE[name], rel=0.05)


@pytest.mark.parametrize("name", CORE)
def test_one_spike_is_flagged_and_condemns_nothing(bench, name):
    unit = bench.healthy()
    unit.loc[300, name] = PAST_SEVERE[name]
    assessed = bench.assess(unit)
    assert set(assessed["status"]) == {"normal", "attention"}
    assert "to be confirmed" in assessed["reason"][300]
    assert set(assessed["status"][330:]) == {"normal"}
    assert np.flatnonzero(bench.cleaned(unit)["is_outlier"]).tolist() == [300]
    assert bench.store(unit)[name].max() < 1.1 * unit[name].median()


@pytest.mark.parametrize("name", CORE)
@pytest.mark.parametrize("dead", [np.nan, 0.3])
def test_a_dead_channel_is_never_healthy(bench, name, dead):
    unit = bench.healthy(1000)
    unit.loc[unit[name].notna() & (unit.index >= 200), name] = dead
    assert bench.assess(unit)["status"].iloc[-1] == "unknown"


def test_a_dead_channel_hides_neither_its_last_word_nor_another_limit(bench):
    unit = bench.healthy()
    unit.loc[100:, "tan_delta_pct"] = np.nan
    unit.loc[300:, "pd_pc"] *= 1000
    unit.loc[400:, "pd_pc"] = np.nan
    last = bench.assess(unit).iloc[-1]
    assert last["status"] == "severe"
    assert "is not being reported" in last["reason"]
    assert "(severe limit 500 pC)" in last["reason"]


def test_a_sensor_that_was_never_fitted_is_not_missed(bench):
    assert set(bench.assess(bench.healthy()[["equipment_id", "time", "tan_delta_pct"]])["status"]) == {"normal"}
    units = bench.healthy(), bench.healthy(name="B2").assign(h2_ppm=np.nan, h2_ppm_text="blank")
    assert bench.assess(*units)["status"].iloc[-1] == "unknown"
    assert bench.assess(*units, equipment={"B2": {"not_measured": "h2_ppm"}})["status"].iloc[-1] == "normal"


def test_conditions_alone_give_no_verdict(bench):
    assert set(bench.assess(bench.healthy()[["equipment_id", "time"]].assign(oil_temp_c=50.0))["status"]) == {"unknown"}


def test_tan_delta_given_as_a_fraction_is_not_taken_for_health(bench):
    unit = bench.healthy()
    assert set(bench.assess(unit.assign(tan_delta_pct=unit["tan_delta_pct"] / 100))["status"]) == {"unknown"}


def test_a_de_energized_bushing_is_unknown_whatever_its_monitor_makes_up_and_keeps_its_findings(bench):
    unit = bench.healthy()
    unit.loc[300:, ["tap_current_ma", "tan_delta_pct", "delta_c_pct"]] = 0.01, 35, -99.9
    assert set(bench.assess(unit)["status"][300:]) == {"unknown"}
    assert len(bench.store(unit)) == 300
    unit.loc[200:299, "pd_pc"] *= 1000
    verdict = bench.verdicts(unit, now="2026-06-01T00:00Z").loc["B1"]
    assert verdict["status"] == "severe"
    assert "De-energized" in verdict["reason"]


def test_a_bushing_that_was_never_live(bench):
    unit = bench.healthy().assign(tap_current_ma=0.0)
    assert bench.verdicts(unit)["status"].item() == "unknown"
    assert bench.samples(unit).empty


def test_doubling_from_the_nameplate_counts_under_the_absolute_limit(bench):
    unit = bench.healthy()
    unit["tan_delta_pct"] *= 0.46 / 0.31
    assert bench.assess(unit)["status"].iloc[-1] == "normal"
    last = bench.assess(unit, equipment={"B1": {"tan_delta_pct": 0.2}}).iloc[-1]
    assert last["status"] == "abnormal"
    assert "times its nameplate value" in last["reason"]


def test_sister_phases_show_up_the_odd_one(bench):
    units = [bench.healthy(name=name, seed=seed) for seed, name in enumerate("ABC")]
    units[1]["tan_delta_pct"] *= 1.5
    equipment = {name: {"transformer": "T1"} for name in "ABC"}
    current = bench.verdicts(*units, equipment=equipment)
    assert current["status"].to_dict() == {"A": "normal", "B": "attention", "C": "normal"}
    assert "sister phases" in current["reason"]["B"]


def test_the_index_adds_up_what_no_single_limit_catches(bench):
    unit = bench.healthy(60)
    for name, value in {"pd_pc": 45, "tan_delta_pct": 0.47, "delta_c_pct": 2.8, "thd_pct": 4.7}.items():
        unit[name] *= value / unit[name].mean()
    unit.loc[[0, 30], ["h2_ppm", "moisture_ppm"]] = 135, 24
    unit.loc[20:, "tap_current_ma"] *= 1.35
    last = bench.assess(unit, equipment={"B1": {"oil_pressure_kpa": 5}}).iloc[-1]
    assert last["status"] == "attention"
    assert last["reason"].startswith("Weighted index 0.2")


def test_acetylene_alarms_but_its_limit_of_detection_does_not(bench):
    unit = bench.healthy().assign(c2h2_ppm=12.0)
    assert bench.assess(unit)["status"].iloc[-1] == "severe"
    assert set(bench.assess(unit.assign(c2h2_ppm_is_bound=True))["status"]) == {"normal"}


def test_an_offline_test_counts_at_once(bench):
    test = bench.healthy(1).assign(tan_delta_pct=1.2, is_offline=True)
    assert bench.assess(test)[["status", "is_monitor"]].values.tolist() == [["severe", False]]


def test_a_replacement_starts_with_new_references(bench):
    unit = bench.healthy()
    unit.loc[300:, "tap_current_ma"] *= 2.2
    assert bench.assess(unit)["status"].iloc[-1] == "abnormal"
    assert set(bench.assess(unit, events=[("B1", unit["time"][300], "replacement")])["status"]) == {"normal"}


def test_oil_readings_between_the_electrical_ones(bench):
    unit = bench.healthy()
    oil = unit.drop(columns=ELECTRICAL).dropna().assign(time=lambda rows: rows["time"] + pd.Timedelta(seconds=3))
    mixed = pd.concat([unit[[*ELECTRICAL, "equipment_id", "time"]], oil]).sort_values("time")
    assert set(bench.assess(mixed)["status"][1:]) == {"normal"}
    assert bench.cleaned(mixed)["time"].tolist() == unit["time"].tolist()


@given(st.integers(0, 1000), st.integers(1, 199), st.sampled_from([1, 10, 3600]))
def test_nothing_depends_on_later_readings(bench, seed, cut, step_s):
    random, unit = np.random.default_rng(seed), bench.healthy(200, step_s=step_s, oil_every=5)
    unit[CORE] *= random.choice([1, 50, 0, np.nan], (200, len(CORE)), p=[0.88, 0.05, 0.02, 0.05])
    unit.loc[0, CORE] = 5
    for stage in (bench.assess, bench.store):
        early = stage(unit[:cut])
        pd.testing.assert_frame_equal(early, stage(unit)[: len(early)])


@pytest.mark.parametrize("limits", [{"pd_pc": [500, 200, 50]}, {"sister_ratio": [1, 2, 3]}, {"h2_ppm": 100}])
def test_limits_that_make_no_sense_are_refused(limits):
    with pytest.raises(ValidationError):
        BushingLimits(**limits)
