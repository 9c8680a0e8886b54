import numpy as np
import pandas as pd
import pytest

from models.profile import Profile
from models.top_oil import backtest, forecaster, grid, simulator, windows
from models.top_oil.series import Series

TIME = pd.date_range("2026-01-01", periods=1200, freq="h", tz="UTC")
READINGS = simulator.transformer(TIME, np.random.default_rng(1)).assign(equipment_id="T1", campaign="c")


def features(readings):
    return windows.with_modes(grid.hourly(readings))


@pytest.fixture(scope="module")
def candidate():
    return backtest.candidate(features(READINGS), Profile.SMOKE, 0)


def test_beats_persistence(candidate):
    assert candidate.scores["rmse_served_c"] < 0.8 * candidate.scores["rmse_persistence_c"]


def test_the_future_changes_no_feature_and_no_forecast(candidate):
    changed = READINGS.copy()
    changed.loc[changed["time"] > TIME[900], ["top_oil_c", "load_pu", "ambient_c"]] = 7.0
    before, after = features(READINGS), features(changed)
    pd.testing.assert_frame_equal(before[:901], after[:901])
    model = forecaster.Forecaster(["ridge", "softs"], forecaster.restored(candidate.model, "T1").weights)
    tables = [model.table(Series(rows), np.arange(850, 950)) for rows in (before, after)]
    pd.testing.assert_frame_equal(*(table[table["origin"] <= TIME[900]] for table in tables))
    assert not tables[0].equals(tables[1])


def test_no_window_spans_a_long_gap():
    series = Series(features(READINGS[~READINGS["time"].between(TIME[500], TIME[530])]))
    origins = series.origins(0, len(series))
    time = series.rows["time"].dt.tz_localize(None).to_numpy()
    spans = time[np.hstack([series.past(origins, 336), series.future(origins)])]
    assert np.diff(spans).max() == np.timedelta64(1, "h")


def test_a_frozen_sensor_gives_no_target_and_no_forecast():
    frozen = READINGS.assign(top_oil_c=READINGS["top_oil_c"].mask(READINGS["time"] > TIME[-40], 41.23))
    series = Series(features(frozen))
    targets = series.oil_c[series.future(series.sound(series.origins(0, len(series))))]
    assert (targets == 41.23).sum() <= 1
    assert forecaster.next_day(frozen, None).empty


def test_a_date_typed_as_1970_builds_no_long_grid():
    stray = READINGS[:1].assign(time=pd.Timestamp("1970-01-01", tz="UTC"))
    assert len(grid.hourly(pd.concat([stray, READINGS], ignore_index=True))) < 1210
