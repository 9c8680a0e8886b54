import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.arrester.features import leakage

CAPACITIVE_MA, LINEAR_MA, CUBIC_MA, PEAK_KV = 2.5, 0.16, 0.08, 900
# A cubed sine is three quarters fundamental and one quarter third harmonic.
RESISTIVE_MA = LINEAR_MA + 0.75 * CUBIC_MA


def record(hz=50.0, rate_hz=100_000, seconds=0.04096, distortion=0.0, phases=(0.3, 1.0, 2.0), noise_ma=0.0):
    """Current and voltage of a capacitor beside a cubic resistor, and the peak of the resistor's fundamental."""
    orders, sizes = np.array([1, 3, 5]), np.array([1, distortion, distortion])

    def waves(turns):
        angles = np.outer(2 * np.pi * turns + phases[0], orders) + np.array([0, *phases[1:]])
        voltage = np.sin(angles) @ sizes
        return voltage, CAPACITIVE_MA * np.cos(angles) @ (sizes * orders), LINEAR_MA * voltage + CUBIC_MA * voltage**3

    voltage, capacitive, resistive = waves(hz * np.arange(round(seconds * rate_hz)) / rate_hz)
    noise = np.random.default_rng(0).normal(0, noise_ma, len(voltage))
    truth = 2 * abs(np.fft.rfft(waves(np.arange(360) / 360)[2])[1]) / 360
    return capacitive + resistive + 0.05 + noise, PEAK_KV * voltage, truth


def test_a_clean_record_gives_every_quantity():
    current, voltage, _ = record()
    found = leakage.measure(current, voltage, 100_000)
    assert found.frequency_hz == pytest.approx(50)
    assert found.voltage_kv == pytest.approx(PEAK_KV / 2**0.5, rel=1e-4)
    assert found.total_current_ma == pytest.approx(np.linalg.norm([CAPACITIVE_MA, RESISTIVE_MA, 0.02]) / 2**0.5, 1e-4)
    assert found.resistive_current_ma == pytest.approx(RESISTIVE_MA, rel=1e-4)
    assert found.resistive_peak_ma == pytest.approx(LINEAR_MA + CUBIC_MA, rel=1e-3)
    assert found.third_harmonic_ma == pytest.approx(CUBIC_MA / 4, rel=1e-3)
    assert found.phase_angle_deg == pytest.approx(np.degrees(np.arctan2(CAPACITIVE_MA, RESISTIVE_MA)))


@given(
    st.sampled_from([49.8, 50, 50.2, 59.8, 60, 60.2]),
    st.sampled_from([(1200, 1.0), (6400, 0.2), (100_000, 0.04096), (1_000_000, 0.04)]),
    st.sampled_from([0, 0.03]),
    st.tuples(*[st.floats(0, 6.28)] * 3),
)
def test_resistive_current_is_within_two_per_cent(hz, sampling, distortion, phases):
    current, voltage, truth = record(hz, *sampling, distortion, phases, noise_ma=0.005)
    found = leakage.measure(current, voltage, sampling[0])
    assert found.resistive_current_ma == pytest.approx(truth, rel=0.02)
    assert found.frequency_hz == pytest.approx(hz, abs=0.01)


def test_the_third_harmonic_of_the_voltage_is_not_taken_for_ageing():
    current, voltage, _ = record(distortion=0.03)
    assert 3 * 0.03 * CAPACITIVE_MA > 10 * CUBIC_MA / 4
    assert leakage.measure(current, voltage, 100_000).third_harmonic_ma == pytest.approx(CUBIC_MA / 4, abs=0.01)


def test_without_a_voltage_there_is_only_the_total_current():
    current, voltage, _ = record(hz=60.2)
    alone = leakage.measure(current, None, 100_000)
    assert alone.total_current_ma == pytest.approx(leakage.measure(current, voltage, 100_000).total_current_ma)
    assert np.isnan(alone.resistive_current_ma)


@pytest.mark.parametrize(
    ("current", "rate_hz", "why"),
    [
        (record(seconds=0.02)[0], 100_000, "under 1.5 cycles"),
        (record(rate_hz=400, seconds=1)[0], 400, "under 12 samples a cycle"),
        (np.random.default_rng(0).normal(size=4096), 100_000, "de-energized"),
        (np.zeros(4096), 100_000, "de-energized"),
        (record(hz=16.7, seconds=0.2)[0], 100_000, "50 or 60 Hz"),
    ],
)
def test_a_record_that_cannot_give_a_current_says_why(current, rate_hz, why):
    with pytest.raises(leakage.UnusableRecord, match=why):
        leakage.measure(current, None, rate_hz)


def test_a_real_arresters_currents_are_found_again(real_data):
    """The file holds peak values only, so the waves are rebuilt from them."""
    peaks = pd.read_csv(real_data / "arrester" / "measured_v_i.csv").query("standardized_freq == 50")
    assert len(peaks) >= 5
    for row in peaks.itertuples():
        angle = 2 * np.pi * row.freq * np.arange(4096) / 100_000
        current = 1e3 * (row.i_cap_peak * np.cos(angle) + row.i_res_peak * np.sin(angle) ** 7)
        found = leakage.measure(current, row.v_peak / 1e3 * np.sin(angle), 100_000)
        assert found.resistive_peak_ma == pytest.approx(1e3 * row.i_res_peak, rel=0.02)
