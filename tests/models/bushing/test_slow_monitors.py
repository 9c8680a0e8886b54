"""Bushings as monitors in service report them: hourly or daily, rounded, tan delta and capacitance alone."""

import numpy as np
import pandas as pd
import pytest

SISTERS = {name: {"transformer": "T1"} for name in "ABC"}


def phase(name="A", step_h=1, days=200, seed=0, tan_delta_pct=0.3, noise=0.004):
    random = np.random.default_rng(seed)
    time = pd.date_range("2026", periods=days * 24 // step_h, freq=f"{step_h}h", tz="UTC")
    day = np.arange(len(time)) * step_h / 24
    warmth = np.sin(2 * np.pi * day / 365) + 0.3 * np.sin(2 * np.pi * day)
    return pd.DataFrame(
        {
            "equipment_id": name,
            "time": time + pd.to_timedelta(random.integers(0, 300, len(time)), unit="s"),
            "tan_delta_pct": (tan_delta_pct * (1 + 0.08 * warmth) + random.normal(0, noise, len(time))).round(2),
            "capacitance_pf": (432 + 0.3 * warmth + random.normal(0, 0.1, len(time))).round(),
        }
    )


@pytest.mark.parametrize("step_h", [1, 24])
@pytest.mark.parametrize("noise", [0.002, 0.005, 0.02])
def test_healthy_phases_are_normal_however_coarse_their_digits(bench, step_h, noise):
    phases = [phase(name, step_h, seed=seed, noise=noise) for seed, name in enumerate("ABC")]
    assert set(bench.assess(*phases, equipment=SISTERS)["status"]) == {"normal"}


@pytest.mark.parametrize("step_h", [1, 24])
def test_a_step_of_capacitance_counts_from_the_first_readings_or_the_nameplate(bench, step_h):
    unit = phase(step_h=step_h, days=30)
    unit.loc[20:, "capacitance_pf"] += 50
    assert bench.assess(unit)["status"][19:23].tolist() == ["normal", "attention", "severe", "severe"]
    assert bench.store(unit)["delta_c_pct"][21:].to_numpy() == pytest.approx(11.6, abs=0.3)
    assert set(bench.assess(unit[20:], equipment={"A": {"capacitance_pf": 432}})["status"][1:]) == {"severe"}


def test_offline_tests_are_compared_with_the_first(bench):
    tests = phase(step_h=24 * 365, days=3 * 365).assign(capacitance_pf=[432, 460, 460], is_offline=True)
    assert bench.assess(tests)["status"].tolist() == ["normal", "abnormal", "abnormal"]


def test_a_doubling_counts_with_no_nameplate_and_no_sister(bench):
    unit = phase(step_h=24, tan_delta_pct=0.22)
    unit["tan_delta_pct"] += np.linspace(0, 0.24, len(unit))
    last = bench.assess(unit).iloc[-1]
    assert last["status"] == "attention"
    assert "times its first value" in last["reason"]


def test_unusually_good_sisters_condemn_nobody(bench):
    phases = [phase(name, 24, tan_delta_pct=value) for name, value in zip("ABC", (0.08, 0.08, 0.24), strict=True)]
    assert set(bench.assess(*phases, equipment=SISTERS)["status"]) == {"normal"}


@pytest.mark.parametrize("step_h", [1, 24])
@pytest.mark.parametrize("outage", [(0, 0), (37.5, 2), (np.nan, np.nan)])
def test_an_outage_is_unknown_and_leaves_no_trace(bench, step_h, outage):
    unit = phase(step_h=step_h, days=90)
    unit.loc[[*range(5), *range(40, 49)], ["tan_delta_pct", "capacitance_pf"]] = outage
    status = bench.assess(unit)["status"]
    assert {*status[:5], *status[43:49]} == {"unknown"}
    assert {*status[5:40], *status[49:]} == {"normal"}


def test_zeros_do_not_wipe_out_a_fault(bench):
    unit = phase(days=3).drop(columns="capacitance_pf").assign(delta_c_pct=0.2)
    unit.loc[40:, "tan_delta_pct"] += 1
    unit.loc[60:, "tan_delta_pct"] = 0
    assert bench.assess(unit)["status"].iloc[-1] == "severe"
    unit.loc[60:, "delta_c_pct"] = 0
    assert bench.verdicts(unit, now="2026-06-01T00:00Z")["status"].item() == "severe"


def test_a_monitor_that_repeats_its_last_values_is_not_believed(bench):
    unit = phase(days=20, noise=0.02)
    unit.loc[len(unit) - 48 :, ["tan_delta_pct", "capacitance_pf"]] = 0.3, 432
    assert "frozen" in bench.assess(unit)["reason"].iloc[-1]


def test_a_row_of_status_words_is_unknown_at_once(bench):
    unit = phase(days=2)
    unit.loc[47, ["tan_delta_pct", "capacitance_pf"]] = np.nan
    unit["tan_delta_pct_text"] = pd.Series({47: "Bad Input"})
    assert bench.assess(unit)["status"][46:].tolist() == ["normal", "unknown"]
