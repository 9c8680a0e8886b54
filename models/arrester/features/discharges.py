"""Detects partial discharges in the records of two UHF sensors, and tells them from interference."""

from typing import NamedTuple

import numpy as np

LIGHT_M_PER_NS = 0.299792458
OVER_NOISE = 3.0
_NOISE_BLOCK = 64
_PULSE_NS = 100
_COINCIDENT_NS = 50.0
_TOLERANCE_NS = 5.0


class Discharges(NamedTuple):
    """What a UHF record shows.

    Attributes:
        uhf_finding: `quiet`; `discharge`; `interference`, where a pulse reached one sensor only or came from
            elsewhere; or `unconfirmed`, where there is a pulse and no second sensor.
        uhf_pulses: Pulses accepted.
        uhf_pulse_v: Peak to peak, at sensor 1, of the largest accepted pulse, else of the largest of any.
        uhf_noise_v: Peak to peak of sensor 1's background.
        uhf_lag_ns: That pulse's arrival at sensor 2, less its arrival at sensor 1.
    """

    uhf_finding: str
    uhf_pulses: int
    uhf_pulse_v: float
    uhf_noise_v: float
    uhf_lag_ns: float = np.nan


def expected_lag_ns(distance_1_m: float, distance_2_m: float, cable_lag_ns: float = 0.0) -> float:
    """How much later a pulse from the arrester reaches the recorder through sensor 2."""
    return (distance_2_m - distance_1_m) / LIGHT_M_PER_NS + cable_lag_ns


def detect(first_v: np.ndarray, second_v: np.ndarray | None, rate_hz: float, expected_ns: float = np.nan) -> Discharges:
    """Find the pulses that reach three times the noise at both sensors, with the lag that the geometry demands.

    This is the arrester paper's test for a discharge inside the arrester.

    Args:
        first_v: Samples of sensor 1, in V.
        second_v: Samples of sensor 2 at the same instants; None if there is no second sensor.
        rate_hz: Samples a second.
        expected_ns: From `expected_lag_ns`. Without it, any two pulses within 50 ns of each other are one.

    Example:
        >>> first, second = np.random.default_rng(0).normal(0, 0.001, (2, 4000))
        >>> first[2000] = second[2010] = 0.1
        >>> found = detect(first, second, 1e9, expected_lag_ns(2.0, 5.0))
        >>> found.uhf_finding, round(found.uhf_lag_ns)
        ('discharge', 10)
    """
    onsets_ns, sizes_v, noise_v = _find_pulses(first_v, rate_hz)
    others_ns = np.empty(0) if second_v is None else _find_pulses(second_v, rate_hz)[0]
    if not len(onsets_ns):
        return Discharges("interference" if len(others_ns) else "quiet", 0, np.nan, noise_v)
    if not len(others_ns):
        return Discharges("unconfirmed" if second_v is None else "interference", 0, float(sizes_v.max()), noise_v)

    centre_ns, within_ns = (0.0, _COINCIDENT_NS) if np.isnan(expected_ns) else (expected_ns, _TOLERANCE_NS)
    nearest = np.searchsorted((others_ns[1:] + others_ns[:-1]) / 2, onsets_ns + centre_ns)
    lags_ns = others_ns[nearest] - onsets_ns
    is_accepted = np.abs(lags_ns - centre_ns) <= within_ns
    largest = np.lexsort([sizes_v, is_accepted])[-1]
    finding = "discharge" if is_accepted.any() else "interference"
    return Discharges(finding, int(is_accepted.sum()), float(sizes_v[largest]), noise_v, float(lags_ns[largest]))


def _find_pulses(samples_v: np.ndarray, rate_hz: float) -> tuple[np.ndarray, np.ndarray, float]:
    """Onset and peak to peak of each pulse, and the noise: the median peak to peak of short stretches."""
    block = max(min(_NOISE_BLOCK, len(samples_v) // 4), 1)
    stretches = samples_v[: len(samples_v) // block * block].reshape(-1, block)
    steps = np.diff(np.unique(samples_v))
    noise_v = max(float(np.median(np.ptp(stretches, axis=1))), 2 * float(steps.min()) if len(steps) else 0.0)
    size_v = np.abs(samples_v - np.median(samples_v))
    above = np.flatnonzero(size_v > OVER_NOISE * noise_v / 2)
    onsets = above[np.diff(above, prepend=-np.inf) > _PULSE_NS * 1e-9 * rate_hz]
    if not len(onsets):
        return np.empty(0), np.empty(0), noise_v
    sizes_v = np.maximum.reduceat(samples_v, onsets) - np.minimum.reduceat(samples_v, onsets)
    return onsets / rate_hz * 1e9, sizes_v, noise_v
