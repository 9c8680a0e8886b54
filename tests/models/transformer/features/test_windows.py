import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.profile import Profile
from models.transformer.faults import D1, T1, T2, to_names
from models.transformer.features import alignment, priors, windows
from models.transformer.gases import KEY_GASES
from models.transformer.ml.dataset import Windows
from models.transformer.rules import rule_diagnosis
from models.transformer.simulation import simulator

SERIES = st.lists(st.integers(-9, 9), min_size=2, max_size=5)


def test_a_gap_is_filled_by_gaussian_weights_and_an_absent_source_stays_absent():
    values = np.array([[[1, np.nan], [np.nan, np.nan], [4, np.nan], [10, np.nan]]])
    filled = alignment.fill_gaps(values, np.array([[0.0, 1, 2, 3]]))[0]
    assert filled[1, 0] == pytest.approx(np.average([1, 4, 10], weights=np.exp([-0.5, -0.5, -2])))
    assert np.isnan(filled[:, 1]).all()


def test_robust_scaling_ignores_an_outlier_and_survives_a_constant():
    median, spread = alignment.robust_scale(np.array([[1, 7], [2, 7], [3, 7], [4, 7], [900, 7]]))
    assert (median.tolist(), spread.tolist()) == ([3, 7], [2, 1])


@given(SERIES, SERIES)
def test_warping_costs_follow_the_recursion(x, y):
    def cost(i, j):
        if min(i, j) < 0:
            return 0 if i == j else np.inf
        return (x[i] - y[j]) ** 2 + min(cost(i - 1, j), cost(i, j - 1), cost(i - 1, j - 1))

    assert alignment.warping_costs(np.array([x]), np.array([y]), 9)[-1, -1, 0] == cost(len(x) - 1, len(y) - 1)


def test_warping_finds_a_lag():
    pulse = np.eye(8)
    assert alignment.matched_steps(pulse[[4]], pulse[[3]])[0, 4] == 3


def test_later_readings_change_no_window(readings):
    def features(rows):
        store = windows.build(windows.clean(rows[rows["equipment_id"] == "T03"]))
        return Windows.cut(store, np.arange(len(store)), {}).examples().rows

    early, whole = features(readings[readings["time"] <= readings["time"].median()]), features(readings)
    assert 4 < len(early["ppm"]) < len(whole["ppm"])
    for name, values in early.items():
        np.testing.assert_array_equal(values, whole[name][: len(values)])


def test_a_step_averages_the_faster_sources_since_the_step_before(samples):
    rows = samples("12h", pd_pc=[10, 20, 40, 900.0])
    rows.loc[[1, 3], KEY_GASES] = np.nan
    assert windows.build(windows.clean(rows))["pd_pc"].tolist() == [10, 30]


def test_a_spike_is_flagged_and_kept(samples):
    cleaned = windows.clean(samples("1h", h2_ppm=[10, 10, 10, 500, 10, 10]))
    assert cleaned.loc[cleaned["is_spike"], "h2_ppm"].tolist() == [500]


def test_the_two_biases():
    thermal = priors.thermal_bias(np.array([[0.5, 1.0]]), np.array([[60.0, 63.0]]))[0]
    assert thermal[0] == pytest.approx([1, np.exp(-0.75 / 0.25) / 4])
    gas = priors.gas_bias(np.array([[[1.0, 0, 0], [1, 1, 0], [1, 0, 0]]]), np.array([[T2, T2, D1]]))[0]
    assert gas[0] == pytest.approx([1, 0.5**0.5, -1])
    assert priors.standard_ratios(np.zeros((1, 3)), np.array([T1]))[0, 1] > 0


@pytest.mark.parametrize("state", ["PD", "D1", "D2", "T1", "T2", "T3"])
def test_a_simulated_fault_grows_and_gasses_as_physics_says(state):
    random, end = np.random.default_rng(0), pd.Timestamp("2026-01-01", tz="UTC")
    units = [simulator.transformer(end, 80, 24, simulator.Fault(state, 70, 10), random)["gases"] for _ in range(7)]
    assert units[0]["label"].iloc[[0, -1]].tolist() == ["N", state]
    predictions = to_names(rule_diagnosis.diagnose(np.array([unit[KEY_GASES].iloc[-1] for unit in units])))
    assert pd.Series(predictions).mode()[0] == state


def test_the_simulated_record_has_the_papers_size():
    record = simulator.fleet(pd.Timestamp("2026-01-01", tz="UTC"), 0, Profile.QUICK).campaigns[0].files["gases.csv"]
    assert (record["equipment_id"].nunique(), record["label"].count(), record["label"].nunique()) == (76, 3000, 7)
