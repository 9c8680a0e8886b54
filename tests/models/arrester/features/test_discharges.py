import numpy as np
import pytest

from models.arrester.features import discharges


def sensor(*pulses, seed=0, rate_hz=1e9):
    """Noise of about 0.008 V peak to peak, with a pulse for each (onset in ns, peak to peak in V)."""
    ns = np.arange(0, 2048, 1e9 / rate_hz)
    volts = np.random.default_rng(seed).normal(0, 0.0017, len(ns))
    for onset_ns, size_v in pulses:
        since = np.maximum(ns - onset_ns, 0)
        ringing = np.sin(2 * np.pi * 0.35 * since) * np.exp(-since / 20)
        volts += size_v * ringing / np.ptp(ringing)
    return volts


@pytest.mark.parametrize("rate_hz", [1e9, 5e9])
def test_the_papers_pulse_is_accepted_with_its_size_and_lag(rate_hz):
    first, second = sensor((500, 0.1373), rate_hz=rate_hz), sensor((503, 0.094), seed=1, rate_hz=rate_hz)
    found = discharges.detect(first, second, rate_hz)
    assert found[:2] == ("discharge", 1)
    assert found.uhf_pulse_v == pytest.approx(0.1373, abs=0.008)
    assert found.uhf_noise_v == pytest.approx(0.008, abs=0.001)
    assert found.uhf_lag_ns == pytest.approx(3, abs=0.5)


def test_the_papers_distances_contradict_its_lag_unless_the_cables_differ():
    assert discharges.expected_lag_ns(8.2, 3.5) == pytest.approx(-15.7, abs=0.05)
    pulses = sensor((500, 0.1373)), sensor((503, 0.094), seed=1)
    assert discharges.detect(*pulses, 1e9, discharges.expected_lag_ns(8.2, 3.5))[0] == "interference"
    assert discharges.detect(*pulses, 1e9, discharges.expected_lag_ns(8.2, 3.5, cable_lag_ns=19))[0] == "discharge"


@pytest.mark.parametrize(
    ("first", "second", "finding", "pulses"),
    [
        ([], [], "quiet", 0),
        ([(500, 0.1)], [], "interference", 0),
        ([], [(500, 0.1)], "interference", 0),
        ([(500, 0.1)], [(900, 0.1)], "interference", 0),
        ([(500, 0.1)], None, "unconfirmed", 0),
        ([(300, 0.1), (900, 0.5), (1500, 0.1)], [(310, 0.1), (1510, 0.1)], "discharge", 2),
    ],
)
def test_a_pulse_counts_only_at_both_sensors(first, second, finding, pulses):
    other = None if second is None else sensor(*second, seed=1)
    assert discharges.detect(sensor(*first), other, 1e9)[:2] == (finding, pulses)


def test_noise_is_never_a_pulse_however_coarse_the_converter():
    for seed in range(50):
        first, second = (np.round(sensor(seed=seed + n) / step) * step for n, step in ((0, 1e-4), (50, 0.008)))
        assert discharges.detect(first, second, 1e9).uhf_finding == "quiet"
