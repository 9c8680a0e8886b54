import numpy as np
import pandas as pd
import pytest

from models import thermal
from models.top_oil import assess
from models.top_oil.features import resample, windows
from models.top_oil.limits import OilLimits
from models.top_oil.ml import forecaster
from models.top_oil.rules import hot_spot

NO_EQUIPMENT, NO_EVENTS = pd.DataFrame(), pd.DataFrame(columns=["equipment_id", "time", "event"])
MONTH_H = 720


def heated(readings, equipment=NO_EQUIPMENT, events=NO_EVENTS):
    return hot_spot.by_hour(
        resample.resample_all(resample.derive_load(readings, equipment)), equipment, events, OilLimits()
    )


def assessed(readings):
    read = resample.derive_load(readings, NO_EQUIPMENT)
    forecasts = forecaster.forecast_next_day(
        read, resample.resample_all(read).assign(**dict.fromkeys(windows.MODES, 0.0)), None
    )
    return assess.assess_readings(readings, heated(readings), forecasts, OilLimits())


def hourly(**columns):
    readings = pd.DataFrame(columns, dtype=float)
    time = pd.date_range("2026-01-01", periods=len(readings), freq="h", tz="UTC")
    return readings.assign(time=time, campaign="c", equipment_id="T1", source_file="f", source_row=2)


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
def test_statuses(oil, expected):
    assert assessed(hourly(top_oil_c=oil))["status"].tolist() == expected


@pytest.mark.parametrize(
    ("oil", "word", "expected"), [(60, "Bad Input", "unknown"), (120, "Bad Input", "severe"), (60, None, "normal")]
)
def test_a_status_word_is_not_normal_and_hides_no_fault(oil, word, expected):
    readings = hourly(top_oil_c=[oil, oil + 1, None]).assign(top_oil_c_text=[None, None, word])
    assert assessed(readings)["status"].iloc[-1] == expected


def test_a_unit_that_never_gave_a_temperature_is_unknown():
    readings = hourly(top_oil_c=[60, 61, None]).assign(equipment_id=["T1", "T1", "T2"])
    assert assessed(readings)[["equipment_id", "status"]].to_numpy()[-1].tolist() == ["T2", "unknown"]


def test_the_step_load_case_of_iec_60076_7():
    minutes = np.array([190, 365, 500, 705, 730, 745])
    load = np.repeat([1.0, 0.6, 1.5, 0.3, 2.1, 0.0], np.diff(minutes, prepend=0))
    unit = thermal.ThermalConstants(rated_oil_rise_k=38.3, loss_ratio=1000, hot_spot_gradient_k=1.4 * 14.5)
    oil = thermal.top_oil_c(unit, 25.6 + thermal.oil_rise_k(unit, load), 1, 25.6 + 12.7)
    hot_spot = oil + thermal.hot_spot_rise_k(unit, load, 1)
    assert oil[minutes - 1] == pytest.approx([61.9, 44.4, 89.2, 35.0, 67.9, 60.3], abs=1.5)
    assert hot_spot[minutes - 1] == pytest.approx([83.8, 54.0, 127.0, 37.5, 138.6, 75.3], abs=1.5)


def test_ageing_is_one_at_the_papers_own_temperature():
    assert thermal.ageing_rate(np.array([92, 98, 110])).tolist() == [0.5, 1, 4]
    assert thermal.ageing_rate(np.array([110, 122]), is_upgraded=True) == pytest.approx([1, 3.29], abs=0.01)


@pytest.mark.parametrize("seed", range(6))
def test_lost_cooling_is_warned_of_within_a_day_and_stays_so(simulated, seed):
    readings = simulated(MONTH_H + 240, seed, lost_cooling_h=240)
    table, lost_at = assessed(readings), readings["time"].iloc[-1] - pd.Timedelta(hours=239)
    is_warned = table["reason"].str.contains("check the cooling")
    assert not is_warned[table["time"] < lost_at].any()
    assert is_warned[table["time"] >= lost_at + pd.Timedelta(hours=24)].all()
    assert table["status"].iloc[-1] in ("attention", "abnormal")


@pytest.mark.parametrize("story", [{"heat_wave_h": 120}, {"solar_pu": 1.3}])
@pytest.mark.parametrize("seed", range(4))
def test_neither_a_heat_wave_nor_reverse_flow_is_warned_of(simulated, story, seed):
    hours = heated(simulated(MONTH_H, seed, **story))
    assert hours["expected_c"][-120:].count() > 100
    assert hours["excess_k"].isna().all()


def test_megawatts_of_either_sign_heat_alike(simulated):
    readings = simulated(MONTH_H)
    exported = readings.assign(load_mw=-40 * readings["load_pu"]).drop(columns="load_pu")
    rated = pd.DataFrame({"rated_mva": [40]}, index=["T1"])
    pd.testing.assert_frame_equal(heated(exported, rated), heated(readings))


def test_the_fit_finds_the_units_rated_rise(simulated):
    fitted = hot_spot.ageing(heated(simulated(MONTH_H, seed=3))).iloc[0]
    assert fitted["rated_oil_rise_k"] == pytest.approx(np.random.default_rng(3).uniform(48, 56), abs=4)


def test_hours_without_a_load_are_unseen_and_not_free_of_ageing():
    readings = hourly(top_oil_c=72 + 0.001 * np.arange(60), load_pu=[1] * 40 + [None] * 20)
    life = hot_spot.ageing(heated(readings)).iloc[0]
    assert life["seen_h"] + life["unseen_h"] == 60
    assert life["unseen_h"] >= 19


def test_a_hot_winding_raises_the_status_of_cool_oil():
    last = assessed(hourly(top_oil_c=80 + 0.01 * np.arange(9), load_pu=[1.5] * 9)).iloc[-1]
    assert last["hot_spot_c"] == pytest.approx(80.08 + 26 * 1.5**1.3, abs=0.1)
    assert last["status"] == "attention"
    assert last["reason"].startswith("Hot spot")
