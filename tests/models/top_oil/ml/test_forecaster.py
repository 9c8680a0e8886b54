import numpy as np
import pandas as pd
import pytest

from models.errors import NotEnoughData
from models.profile import Profile
from models.top_oil import budgets, serving
from models.top_oil.features import resample, splits, windows
from models.top_oil.features.series import HORIZONS, HourlyArrays
from models.top_oil.features.tabular import Features
from models.top_oil.ml import blending, forecaster, intervals, linear, train


def features(readings):
    return windows.build(resample.resample_all(readings))


def forecast(readings, model=None):
    return forecaster.forecast_next_day(readings, features(readings), model)


@pytest.fixture(scope="module")
def readings(simulated):
    return simulated(1500)


@pytest.fixture(scope="module")
def candidate(readings):
    return serving.train_candidate(features(readings), Profile.SMOKE, 0)


def test_beats_the_baselines_with_intervals_that_cover(candidate):
    scores = candidate.scores
    assert scores["rmse_served_c"] < min(0.7 * scores["rmse_persistence_c"], scores["rmse_ridge_c"])
    assert 0.8 < scores["coverage"] < 0.97
    served = candidate.tables["backtest_scores"].query("model == 'served'")
    assert served["horizon_h"].tolist() == list(HORIZONS)
    assert served["coverage"].notna().all()


def test_the_recipe_and_the_notes_follow_from_the_weights(candidate):
    stored = candidate.model.settings["units"]["T1"]["shares"]
    shown = candidate.shares.loc["T1"]
    assert shown[shown > 0].to_dict() == stored
    assert ("SOFTS" in candidate.recipe) == ("softs" in stored) == ("SOFTS" not in candidate.notes[0])
    assert all(f"({share:.0%})" in candidate.recipe for share in stored.values())


def test_the_future_changes_no_feature_and_no_forecast(readings):
    unit = splits.split(before := features(readings))
    model = train.fit_and_blend({"T1": unit}, budgets.SERVING_BUDGETS[Profile.SMOKE], 0).units["T1"]
    changed = readings.copy()
    changed.loc[changed["time"] > before["time"][1300], ["top_oil_c", "load_pu", "ambient_c", "winding_c"]] = 7.0
    after = features(changed)
    pd.testing.assert_frame_equal(before[:1301], after[:1301])

    def messages(rows):
        series, origins = HourlyArrays(rows), np.arange(1250, 1350)
        width = model.half_width_k(series, origins, intervals.spread_k(series), model.change_k(series, origins)[1])
        return np.array([width, *model.members_k(series, origins, train.members(model)).values()])

    first, second = messages(before), messages(after)
    assert len(first) == 9
    assert np.array_equal(first[:, :51], second[:, :51])
    assert not np.array_equal(first, second)


def test_the_backtest_learns_nothing_from_its_period(readings, candidate):
    first = candidate.tables["backtest"].query("model == 'served'")[:24]
    changed = readings.assign(top_oil_c=readings["top_oil_c"] + 5 * (readings["time"] > first["origin"].iloc[0]))
    again = serving.train_candidate(features(changed), Profile.SMOKE, 0).tables["backtest"][:24]
    for column in ("forecast_c", "upper_c"):
        assert again[column].to_numpy() == pytest.approx(first[column].to_numpy(), abs=1e-6)


@pytest.mark.parametrize("hours_since", [18, 40, 70])
@pytest.mark.parametrize("seed", range(3))
def test_a_switching_that_the_model_has_just_learned_from_is_not_forecast_to_repeat(simulated, seed, hours_since):
    whole = HourlyArrays(resample.resample_all(simulated(720, seed, overload_h=hours_since + 24)))
    known, last = HourlyArrays(whole.rows[:-24]), np.array([len(whole) - 25])
    model = linear.fit(known, known.valid_origins(0, len(known)), ["load_pu", "ambient_c", "winding_c"])
    assert model.change_k(Features(known, last)).max() < whole.changes(last).max() + 10


def test_a_weekly_shutdown_is_familiar(readings):
    series = HourlyArrays(
        resample.resample_all(
            readings.assign(top_oil_c=readings["top_oil_c"] - 30 * (readings["time"].dt.day_of_week == 6))
        )
    )
    assert (Features(series, np.arange(400, len(series))).familiarity() == 1).all()


def test_no_window_spans_a_long_gap(readings):
    series = HourlyArrays(resample.resample_all(readings.drop(range(500, 530))))
    origins = series.origins(0, len(series))
    assert np.diff(series.hour[np.hstack([series.past(origins, 336), series.future(origins)])]).max() == 1


def test_a_frozen_sensor_gives_no_target_and_no_forecast(readings):
    frozen = readings.assign(top_oil_c=readings["top_oil_c"].mask(readings.index > len(readings) - 40, 41.23))
    series = HourlyArrays(resample.resample_all(frozen))
    assert (series.oil_c[series.future(series.valid_origins(0, len(series)))] == 41.23).sum() <= 1
    assert forecast(frozen).empty


def test_a_date_typed_as_1970_builds_no_long_grid(readings):
    stray = readings[:1].assign(time=pd.Timestamp("1970-01-01", tz="UTC"))
    assert len(resample.resample_all(pd.concat([stray, readings], ignore_index=True))) < 1510


@pytest.mark.parametrize("minutes", [1, 7, 15, 45, 60])
def test_any_interval_is_forecast_from_its_last_reading(minutes):
    def oil(time):
        return 50 + 8 * np.sin(2 * np.pi * ((time - start) / pd.Timedelta(days=1)))

    start = pd.Timestamp("2026-01-01 00:11", tz="UTC")
    time = pd.date_range(start, start + pd.Timedelta(hours=245.5), freq=f"{minutes}min")
    ahead = forecast(pd.DataFrame({"campaign": "c", "equipment_id": "T1", "time": time, "top_oil_c": oil(time)}))
    assert (ahead["origin"] == time[-1]).all()
    truth = oil(time[-1] + pd.to_timedelta(HORIZONS, "h"))
    assert ahead["forecast_c"].to_numpy() == pytest.approx(truth.to_numpy(), abs=1.2)


@pytest.mark.parametrize("hours", [1, 5, 30, 100])
def test_a_newcomer_gets_an_honest_forecast(simulated, candidate, hours):
    oil = resample.resample_all(simulated(hours + 48, seed=4))[["campaign", "time", "top_oil_c"]]
    starts = range(0, 24, 4)
    known = pd.concat([oil[at : at + hours].assign(equipment_id=f"new {at:02}") for at in starts], ignore_index=True)
    truth = pd.concat([oil["top_oil_c"][at + hours :][:24] for at in starts], ignore_index=True)
    for model in (None, candidate.model):
        ahead = forecast(known, model)
        assert truth.between(ahead["lower_c"], ahead["upper_c"]).mean() > 0.75
    with pytest.raises(NotEnoughData):
        serving.train_candidate(features(known), Profile.SMOKE, 0)


def test_a_stored_model_serves_without_the_covariates_that_it_knew(readings, candidate):
    with_them = forecast(readings, candidate.model)["forecast_c"]
    without = forecast(readings.drop(columns=["load_pu", "ambient_c", "winding_c"]), candidate.model)["forecast_c"]
    assert (with_them - without).abs().max(skipna=False) < 3


def test_a_clear_winner_on_validation_is_served_alone():
    random = np.random.default_rng(0)
    errors = {name: random.normal(0, 2, (500, 24)) for name in ("linear", "trees", "softs")}
    assert blending.shares(errors | {"thermal": random.normal(0, 1, (500, 24))}) == {"thermal": 1.0}
    assert blending.shares(errors).keys() == errors.keys()
    assert blending.shares(dict.fromkeys(errors, errors["linear"])) == pytest.approx(blending.PRIOR, abs=0.01)
    assert sum(blending.shares(errors).values()) == pytest.approx(1)
