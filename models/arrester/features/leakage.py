"""Total and resistive current from a few cycles of current and voltage.

Both are fitted as a sum of harmonics of the frequency that the record itself shows, so a record need not hold a
whole number of cycles.
"""

from typing import NamedTuple

import numpy as np

_NOMINAL_HZ = (50.0, 60.0)
_HARMONICS = 15
_MIN_CYCLES = 1.5
_LONGEST_S = 0.2
_MIN_SAMPLES_PER_CYCLE = 12
_TARGET_RATE_HZ = 25_000
_ONE_CYCLE = np.exp(1j * np.outer(np.linspace(0, 2 * np.pi, 360, endpoint=False), np.arange(1, _HARMONICS + 1)))


class UnusableRecord(Exception):
    """The record cannot give a current. The message says why."""


class Leakage(NamedTuple):
    """The currents of one record. The fields that need the voltage are missing without it.

    Attributes:
        frequency_hz: The power frequency.
        zero_crossing_s: The first rising zero of the voltage's fundamental; without one, a crest of the current's.
        total_current_ma: RMS, without the probe's offset and broadband noise.
        voltage_kv: RMS.
        phase_angle_deg: Lead of the current's fundamental over the voltage's.
        resistive_current_ma: Peak of the fundamental in phase with the voltage, the paper's Ir1p.
        resistive_peak_ma: Peak of all that is left when the capacitive current is taken away.
        third_harmonic_ma: Peak of its third harmonic.
    """

    frequency_hz: float
    zero_crossing_s: float
    total_current_ma: float
    voltage_kv: float = np.nan
    phase_angle_deg: float = np.nan
    resistive_current_ma: float = np.nan
    resistive_peak_ma: float = np.nan
    third_harmonic_ma: float = np.nan


def peak_resistive_ma(total_ma: np.ndarray, phase_angle_deg: np.ndarray) -> np.ndarray:
    """The peak of the fundamental resistive current, Ir1p, in mA, as a leakage-current meter finds it.

    Args:
        total_ma: RMS of the total current.
        phase_angle_deg: Lead of the current over the voltage.

    Example:
        >>> peak_resistive_ma(np.array([1.0]), np.array([84.0])).round(3)
        array([0.148])
    """
    return np.sqrt(2) * total_ma * np.cos(np.radians(phase_angle_deg))


def measure(current_ma: np.ndarray, voltage_kv: np.ndarray | None, rate_hz: float) -> Leakage:
    """Split one record of leakage current into its capacitive and resistive parts.

    The quantities are those of the arrester paper. The resistive current is found by capacitive compensation.

    Args:
        current_ma: Samples of the total current. At most the first 0.2 s are used.
        voltage_kv: Samples of the voltage at the same instants; None if it was not recorded.
        rate_hz: Samples a second.

    Raises:
        UnusableRecord: The record is too short or too coarse, or shows no 50 or 60 Hz.

    Example:
        >>> angle = 2 * np.pi * 50 * np.arange(1000) / 10_000
        >>> found = measure(np.cos(angle) + 0.2 * np.sin(angle), 100 * np.sin(angle), 10_000)
        >>> round(found.resistive_current_ma, 3), round(found.phase_angle_deg, 1)
        (0.2, 78.7)
    """
    if len(current_ma) / rate_hz < _MIN_CYCLES / max(_NOMINAL_HZ):
        raise UnusableRecord(f"the current record lasts {1e3 * len(current_ma) / rate_hz:.3g} ms, under 1.5 cycles")
    if rate_hz < _MIN_SAMPLES_PER_CYCLE * min(_NOMINAL_HZ):
        raise UnusableRecord(
            f"the current is sampled at {rate_hz:.3g} Hz, under {_MIN_SAMPLES_PER_CYCLE} samples a cycle"
        )
    time_s, current = downsample(current_ma, rate_hz)
    frequency_hz = _estimate_frequency_hz(time_s, current, "current")
    if voltage_kv is None:
        amperes = _phasors(time_s, current, frequency_hz)
        return Leakage(frequency_hz, _first_zero_s(amperes[0] / 1j, frequency_hz), _rms(amperes))

    voltage = downsample(voltage_kv, rate_hz)[1]
    frequency_hz = _estimate_frequency_hz(time_s, voltage, "voltage")
    amperes, volts = _phasors(time_s, np.column_stack([current, voltage]), frequency_hz).T
    # A varistor has no memory, so its current does no work against dv/dt: projecting on dv/dt finds the
    # capacitive current alone, with the harmonics that a distorted voltage drives through the capacitance.
    slope = 1j * np.arange(1, len(volts) + 1) * volts
    resistive = amperes - slope * np.vdot(slope, amperes).real / np.vdot(slope, slope).real
    lead = np.angle(amperes[0] / volts[0])
    return Leakage(
        frequency_hz,
        _first_zero_s(volts[0], frequency_hz),
        _rms(amperes),
        _rms(volts),
        float(np.degrees(lead)),
        float(abs(amperes[0]) * np.cos(lead)),
        float(np.abs((_ONE_CYCLE[:, : len(volts)] @ resistive).real).max()),
        float(abs(resistive[2])),
    )


def downsample(samples: np.ndarray, rate_hz: float) -> tuple[np.ndarray, np.ndarray]:
    """Times and values of the record's beginning, averaged in blocks down to about 25 kHz."""
    block = max(int(rate_hz // _TARGET_RATE_HZ), 1)
    count = min(len(samples), int(_LONGEST_S * rate_hz)) // block
    values = samples[: count * block].reshape(count, block).mean(axis=1, dtype=float)
    return (np.arange(count) * block + (block - 1) / 2) / rate_hz, values


def _estimate_frequency_hz(time_s: np.ndarray, values: np.ndarray, name: str) -> float:
    """Start from the nominal frequency that fits better, and refine it by Gauss-Newton steps."""
    unexplained = [np.var(values - _project(_basis(time_s, nominal, 1), values)) for nominal in _NOMINAL_HZ]
    frequency_hz = _NOMINAL_HZ[int(np.argmin(unexplained))]
    if not min(unexplained) < values.var() / 2:
        raise UnusableRecord(f"the {name} shows no 50 or 60 Hz, so the arrester is de-energized or a probe is off")
    for harmonics in (1, 5, _HARMONICS, _HARMONICS):
        basis = _basis(time_s, frequency_hz, harmonics)
        phasors = _solve(basis, values)[1:].view(complex)
        turning = (2j * np.pi * np.arange(1, len(phasors) + 1) * phasors).view(float)
        frequency_hz += float(_solve(np.column_stack([basis, time_s * (basis[:, 1:] @ turning)]), values)[-1])
        if not 45 < frequency_hz < 65:
            raise UnusableRecord(f"the {name} is not at 50 or 60 Hz")
    return frequency_hz


def _basis(time_s: np.ndarray, frequency_hz: float, harmonics: int) -> np.ndarray:
    """A constant, then cosine and negative sine of each harmonic that the rate can hold."""
    count = min(harmonics, int(0.45 / (frequency_hz * (time_s[1] - time_s[0]))))
    turns = np.cumprod(np.repeat(np.exp(-2j * np.pi * frequency_hz * time_s)[:, None], count, axis=1), axis=1)
    return np.column_stack([np.ones(len(time_s)), turns.view(float)])


def _solve(basis: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.linalg.solve(basis.T @ basis, basis.T @ values)


def _project(basis: np.ndarray, values: np.ndarray) -> np.ndarray:
    return basis @ _solve(basis, values)


def _phasors(time_s: np.ndarray, values: np.ndarray, frequency_hz: float) -> np.ndarray:
    weights = _solve(_basis(time_s, frequency_hz, _HARMONICS), values)
    return weights[1::2] + 1j * weights[2::2]


def _rms(phasors: np.ndarray) -> float:
    return float(np.linalg.norm(phasors) / np.sqrt(2))


def _first_zero_s(phasor: complex, frequency_hz: float) -> float:
    return float((-np.pi / 2 - np.angle(phasor)) % (2 * np.pi) / (2 * np.pi * frequency_hz))
