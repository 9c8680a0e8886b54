import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.bushing.features import cleaning, physics, windows
from models.bushing.ml import inputs, screening, splits


def test_ageing_doubles_about_every_six_kelvin():
    assert physics.ageing_rate(np.array([65.0, 71.0])) == pytest.approx([1, 1.978], abs=1e-3)


def test_cooling_undoes_no_ageing_and_drying_is_no_ingress(bench):
    unit = bench.healthy(oil_every=1).assign(
        oil_temp_c=np.linspace(80, 20, 720), moisture_ppm=20 - np.abs(np.arange(720) - 360) / 36
    )
    store = bench.store(unit)
    assert store["ageing_h"].is_monotonic_increasing
    assert store["moisture_rise_ppm_h"][[300, 700]].tolist() == pytest.approx([10, 0], abs=1e-3)


def test_no_window_spans_a_gap_or_two_bushings(bench):
    store = bench.store(bench.healthy(400).drop(range(100, 300)), bench.healthy(50, "B2"))
    assert np.flatnonzero(store["history"] == 1).tolist() == [0, 100, 200]
    past = windows.positions(np.array([99, 102, 200]), store["history"].to_numpy())
    assert past[:, [0, -1]].tolist() == [[40, 99], [100, 102], [200, 200]]


@pytest.mark.parametrize("step_s", [10, 60])
def test_statistics_take_ten_electrical_readings_and_sixty_of_the_oil(step_s):
    ramp = np.repeat(np.arange(100, dtype=np.float32)[:, None], 2, axis=1)
    series = inputs.ScaledReadings(
        ramp, np.arange(100) + 1, np.arange(100) * step_s / 3600, np.array([True, False]), np.ones(2)
    )
    value, mean, spread, peak, slope = series.statistics_and_trends(np.array([99]))[0].reshape(5, 2)
    assert [*value, *mean, *peak] == [99, 99, 94.5, 69.5, 99, 99]
    assert spread == pytest.approx([2.872, 17.318], abs=1e-3)
    assert slope == pytest.approx(3600 / step_s, rel=1e-4)


def test_screening_drops_the_redundant_and_the_weak_but_no_core_indicator():
    random, level = np.random.default_rng(0), np.arange(4000) % 4
    signal, noise = level + random.normal(size=4000), lambda: random.normal(size=4000)
    candidates = {"h2_ppm": signal, "thd_pct": noise(), "c2h2_ppm": signal + 0.1 * noise(), "ambient_c": noise()}
    table = screening.screen(pd.DataFrame(candidates | {"load_pu": level + noise(), "pd_pc": np.nan}), level)
    assert table["screen"].tolist() == ["passes", "weak", "redundant", "weak", "passes", "not measured"]
    assert table["is_input"].tolist() == [True, True, False, False, True, False]
    assert table["fisher_ratio"]["h2_ppm"] == pytest.approx(1.25, rel=0.1)


@given(st.lists(st.integers(1000, 3000), min_size=1, max_size=6), st.sampled_from([5, 10, 60]))
def test_parts_lie_further_apart_than_a_window_or_a_warning_reaches(sizes, step_s):
    sizes[0] += 1000
    units = [
        pd.DataFrame(
            {"equipment_id": f"B{n}", "time": pd.date_range("2026", periods=size, freq=f"{step_s}s", tz="UTC")}
        )
        for n, size in enumerate(sizes)
    ]
    samples = pd.concat(units, ignore_index=True).assign(is_holdout=False)
    *seen, unseen, _ = splits.split(samples)
    assert set(samples["equipment_id"][unseen]) == ({"B4"} if len(sizes) > 4 else set())
    train, validation, later = (samples.iloc[rows].groupby("equipment_id")["time"] for rows in seen)
    assert "B4" not in train.groups
    for early, late in ((train, validation), (validation, later)):
        assert ((late.min() - early.max()).dropna() > pd.Timedelta(seconds=max(900, 60 * step_s))).all()


def test_cleaning_and_windows_leave_their_callers_tables_as_they_were(bench):
    unit = bench.healthy()
    unit.loc[200:, "pd_pc"] = 5.0  # frozen, so cleaning blanks it
    monitor = bench.monitor(unit)
    readings = monitor.readings.copy()
    cleaned = cleaning.clean(monitor)
    assert cleaned["pd_pc"].isna().any()
    pd.testing.assert_frame_equal(monitor.readings, readings)
    before = cleaned.copy()
    windows.build(cleaned)
    pd.testing.assert_frame_equal(cleaned, before)


def test_a_spike_in_one_bushings_last_oil_readings_does_not_flag_the_next_bushing(bench):
    first = bench.healthy(100, oil_every=1)
    first.loc[90:, "pd_pc":"thd_pct"] = np.nan
    first.loc[95, "h2_ppm"] = 5000.0
    assert bench.monitor(first).spikes("h2_ppm").is_outlier.any()
    assert not bench.cleaned(first, bench.healthy(50, "B2")).query("equipment_id == 'B2'")["is_outlier"].any()
