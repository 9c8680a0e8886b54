import numpy as np
import pandas as pd
import pytest

from models import thermal

MONTH_H = 720


def test_the_step_load_case_of_iec_60076_7():
    minutes, load = np.array([0, 190, 365, 500, 705, 730, 745]), np.array([0, 1.0, 0.6, 1.5, 0.3, 2.1, 0.0])
    unit = thermal.ThermalConstants(rated_oil_rise_k=38.3, loss_ratio=1000, hot_spot_gradient_k=1.4 * 14.5)
    steps = np.diff(minutes, prepend=0)
    oil = thermal.top_oil_c(unit, 25.6 + thermal.oil_rise_k(unit, load), steps, 25.6 + 12.7)
    hot_spot = oil + thermal.hot_spot_rise_k(unit, load, steps)
    assert oil[1:] == pytest.approx([61.9, 44.4, 89.2, 35.0, 67.9, 60.3], abs=1.5)
    assert hot_spot[1:] == pytest.approx([83.8, 54.0, 127.0, 37.5, 138.6, 75.3], abs=1.5)


def test_ageing_is_one_at_the_papers_own_temperature():
    assert thermal.ageing_rate(np.array([92, 98, 110])).tolist() == [0.5, 1, 4]
    assert thermal.ageing_rate(np.array([110, 122]), is_upgraded=True) == pytest.approx([1, 3.29], abs=0.01)


def test_the_hot_spot_is_estimated_at_the_readings_own_rate(tables, step_example):
    unit = tables(step_example, hot_spot_gradient_k=20.3)
    life = unit.ageing.iloc[0]
    assert life["peak_hot_spot_c"] == pytest.approx(138.6, abs=0.5)
    assert life["minutes_over_limit"] == pytest.approx(80, abs=5)
    assert unit.heating["hot_spot_c"].max() > 126


@pytest.mark.parametrize(("cooling", "exponent"), [(None, 1.3), ("ONAN/OFAF", 1.3), ("odwf", 2), ("Distribution", 1.6)])
def test_the_winding_heats_by_its_type_of_cooling(tables, typed, cooling, exponent):
    hot_spots = tables(typed(top_oil_c=[70, 70.1], load_pu=1.5), cooling=cooling, hot_spot_gradient_k=29).hot_spots
    assert hot_spots["hot_spot_c"][0] == pytest.approx(70 + 29 * 1.5**exponent)


def test_load_and_oil_may_come_in_rows_of_their_own(tables, typed):
    apart = typed([15, 0.1] * 4, top_oil_c=[70, None, 71, None] * 2, load_pu=[None, 1] * 4)
    assert tables(apart).hot_spots["hot_spot_c"].tolist() == pytest.approx([96, 97, 96, 97])


def test_a_spike_uses_no_life(tables, typed):
    life = tables(typed(top_oil_c=[72, 72.1, 150, 72, 72.1], load_pu=1)).ageing.iloc[0]
    assert (life["life_used_h"], life["peak_hot_spot_c"]) == pytest.approx((4, 98), abs=0.11)


def test_hours_without_a_load_are_unseen_and_not_free_of_ageing(tables, typed):
    life = tables(typed(top_oil_c=72 + 0.001 * np.arange(61), load_pu=[1] * 21 + [None] * 19 + [1] * 21)).ageing.iloc[0]
    assert life[["seen_h", "unseen_h", "mean_ageing_rate"]].tolist() == pytest.approx([40, 20, 1], abs=0.01)


@pytest.mark.parametrize("seed", range(6))
def test_lost_cooling_is_warned_of_within_a_day_and_never_becomes_the_habit(tables, simulated, seed):
    hours = tables(simulated(4 * MONTH_H, seed, lost_cooling_h=3 * MONTH_H)).heating
    lost_at, is_warned = hours["time"].iloc[-1] - pd.Timedelta(hours=3 * MONTH_H - 1), hours["excess_k"].notna()
    assert not is_warned[hours["time"] < lost_at].any()
    assert is_warned[hours["time"] >= lost_at + pd.Timedelta(hours=24)].all()


@pytest.mark.parametrize("story", [{"heat_wave_h": 120}, {"solar_pu": 1.3}])
@pytest.mark.parametrize("seed", range(4))
def test_neither_the_seasons_nor_a_heat_wave_nor_reverse_flow_is_warned_of(tables, simulated, story, seed):
    hours = tables(simulated(7 * MONTH_H, seed, **story)).heating
    assert hours["expected_c"][-120:].count() > 100
    assert hours["excess_k"].isna().all()


def test_a_new_sensor_starts_a_new_fit(tables, simulated):
    readings = simulated(MONTH_H)
    changed_at = readings["time"].iloc[400]
    readings.loc[400:, "top_oil_c"] += 10
    assert tables(readings).heating["excess_k"].notna().any()
    assert tables(readings, [(changed_at, "sensor_change")]).heating["excess_k"].isna().all()


def test_megawatts_of_either_sign_heat_alike(tables, simulated):
    readings = simulated(MONTH_H)
    exported = readings.assign(load_mw=-40 * readings["load_pu"]).drop(columns="load_pu")
    pd.testing.assert_frame_equal(tables(exported, rated_mva=40).heating, tables(readings).heating)


def test_the_fit_finds_the_units_rated_rise(tables, simulated):
    fitted = tables(simulated(MONTH_H, seed=3)).ageing.iloc[0]
    assert fitted["rated_oil_rise_k"] == pytest.approx(np.random.default_rng(3).uniform(48, 56), abs=4)
