import numpy as np
import pandas as pd
import pytest

from models.profile import Profile
from models.top_oil import serving, simulator
from models.top_oil.features import resample, windows
from models.top_oil.features.outlook import Outlooks
from models.top_oil.ml import forecaster

HOURS = 2000


def outlooks(table):
    return Outlooks(table.assign(equipment_id="T1", site=""), pd.DataFrame({"site": []}))


def hours(readings):
    return resample.resample_all(readings).assign(**dict.fromkeys(windows.MODES, np.nan))


def train(readings, outlook):
    return serving.train_candidate(hours(readings), Profile.SMOKE, 0, outlooks(outlook))


def forecast(readings, model, outlook):
    return forecaster.forecast_next_day(readings, hours(readings), model, outlooks(outlook))


def rmse(candidate):
    return candidate.tables["backtest_scores"].groupby("model")["rmse_c"].apply(lambda each: np.mean(each**2) ** 0.5)


@pytest.fixture(scope="module")
def readings(simulated):
    return simulated(HOURS)


@pytest.fixture(scope="module")
def outlook(readings):
    random = np.random.default_rng(0)
    plan = simulator.outlook(readings, random, "load_pu", 0.02)
    return simulator.outlook(readings, random).assign(load_pu=plan["load_pu"])


@pytest.fixture(scope="module")
def candidate(readings, outlook):
    return train(readings, outlook)


def test_an_outlook_takes_a_quarter_off_the_ridges_error_and_the_interval_still_covers(candidate):
    errors = rmse(candidate)
    assert errors["served"] < 0.75 * min(errors["ridge"], errors["without_outlook"])
    assert 0.83 < candidate.scores["coverage"] < 0.97


def test_a_worthless_outlook_is_not_followed(readings):
    errors = rmse(train(readings, simulator.outlook(readings, np.random.default_rng(0), miss=15)))
    assert errors["served"] < 1.03 * errors["without_outlook"]


def test_a_load_that_is_planned_only_once_does_not_spoil_the_weathers_gain(readings, outlook):
    once = outlook.assign(load_pu=outlook["load_pu"].where(outlook.index < 24))
    assert list(train(readings, once).model.settings["units"]["T1"]["foresight"]["drivers"]) == ["ambient_c"]


def test_an_outlook_issued_after_an_origin_changes_nothing_at_that_origin(readings, outlook, candidate):
    origin = readings["time"].iloc[-200]
    changed = outlook.assign(ambient_c=outlook["ambient_c"] + 9 * (outlook["issued"] > origin))
    before, after = (each.tables["backtest"] for each in (candidate, train(readings, changed)))
    pd.testing.assert_frame_equal(before[before["origin"] <= origin], after[after["origin"] <= origin])
    assert not before.equals(after)


def test_without_an_outlook_the_blend_serves_with_a_wider_interval(readings, outlook, candidate):
    informed, fallen_back = (forecast(readings[:-30], candidate.model, rows) for rows in (outlook, outlook[:48]))
    pd.testing.assert_frame_equal(fallen_back, forecast(readings[:-30], candidate.model, outlook[:0]))
    widths = [(each["upper_c"] - each["lower_c"]).mean() for each in (informed, fallen_back)]
    assert widths[0] < 0.8 * widths[1]


@pytest.mark.parametrize("is_trained", [True, False])
def test_a_planned_overload_is_foreseen_though_none_was_ever_seen(simulated, candidate, is_trained):
    whole = simulated(HOURS, overload_h=16)
    known, coming = whole[:-24], whole[-24:]
    plan = coming[["time", "load_pu"]].assign(issued=known["time"].iloc[-1])
    ahead = forecast(known, candidate.model if is_trained else None, plan)[-12:]
    assert coming["top_oil_c"][-12:].min() > 105
    assert coming["top_oil_c"][-12:].between(ahead["lower_c"].to_numpy(), ahead["upper_c"].to_numpy()).all()
    assert ahead["forecast_c"].to_numpy() == pytest.approx(coming["top_oil_c"][-12:].to_numpy(), abs=12)


def test_a_planned_load_ends_with_its_plan(readings, candidate):
    origin = readings["time"].iloc[-1]
    plan = pd.DataFrame({"time": origin + pd.to_timedelta([2, 4], "h"), "load_pu": 1.5, "issued": origin})
    added = (
        forecast(readings, candidate.model, plan)["forecast_c"]
        - forecast(readings, candidate.model, plan[:0])["forecast_c"]
    )
    assert added[3] > 35 and added[14:].abs().max() < 5
