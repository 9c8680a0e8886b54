"""Variational mode decomposition (Dragomiretskiy and Zosso), for many windows at once.

The spectrum of a mirrored window is its DCT times a fixed phase, and each mode's filter is real, so the
iteration runs on as many real numbers as the window has points. The conventions are vmdpy's: a filter of
1 / (1 + alpha (f - centre)²), no dual ascent, centres that start evenly spread.
"""

from typing import NamedTuple

import numba
import numpy as np
from scipy.fft import dct, idct

ALPHA = 2000.0
TOLERANCE = 1e-7
_MAX_ITERATIONS = 499
_WINDOWS_AT_ONCE = 2048


class Decomposition(NamedTuple):
    """Modes, shaped (window, mode, time), and their centres in cycles a sample, shaped (window, mode)."""

    modes: np.ndarray
    centres: np.ndarray


def decompose(windows: np.ndarray, modes: int) -> Decomposition:
    """Split each window into band-limited modes.

    The method is the one that vmdpy implements; the top-oil paper's Eq. 3 misprints it.

    Args:
        windows: Evenly spaced values without gaps, shaped (window, time); of any length and unit.
        modes: How many modes to find, K.

    Returns:
        The modes, in the unit of `windows`, and their centre frequencies. They are not sorted.

    Example:
        >>> hours = np.arange(480)
        >>> waves = np.cos(2 * np.pi * hours / 24) + np.cos(2 * np.pi * hours / 4) / 2
        >>> (1 / decompose(waves[None], modes=2).centres).round()  # periods, in hours
        array([[24.,  4.]])
    """
    spectra, centres = _iterate(dct(np.asarray(windows, dtype=float)), modes)
    return Decomposition(idct(spectra, overwrite_x=True), centres)


def newest_values(series: np.ndarray, ends: np.ndarray, length: int, modes: int) -> np.ndarray:
    """The last value of each mode, in a window that ends at each of `ends`; nothing later is used.

    Args:
        series: Evenly spaced values without gaps.
        ends: The index of each window's last point; at least `length - 1`.
        length: Points in a window.
        modes: How many modes to find.

    Returns:
        Shaped (end, mode), slowest mode first.
    """
    values = np.empty((len(ends), modes))
    last_point = idct(np.eye(length))[:, -1]
    for start in range(0, len(ends), _WINDOWS_AT_ONCE):
        part = slice(start, start + _WINDOWS_AT_ONCE)
        spectra, centres = _iterate(dct(series[ends[part, None] + np.arange(1 - length, 1)].astype(float)), modes)
        values[part] = np.take_along_axis((spectra * last_point).sum(axis=-1), centres.argsort(axis=1), axis=1)
    return values


@numba.njit(cache=True, parallel=True)
def _iterate(signals: np.ndarray, modes: int) -> tuple[np.ndarray, np.ndarray]:
    count, length = signals.shape
    spectra, centres = np.zeros((count, modes, length)), np.empty((count, modes))
    frequency = (np.arange(length) / (2 * length)).astype(np.float32)
    for window in numba.prange(count):
        residual = signals[window].copy()
        centres[window] = np.arange(modes) / (2 * modes)
        for _ in range(_MAX_ITERATIONS):
            change = 0.0
            for mode in range(modes):
                moved, centres[window, mode] = _update(
                    spectra[window, mode], residual, frequency, centres[window, mode]
                )
                change += moved
            if change <= TOLERANCE * 2 * length:
                break
    return spectra, centres


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _update(mode: np.ndarray, residual: np.ndarray, frequency: np.ndarray, centre: float) -> tuple[float, float]:
    """Filter what the other modes leave into `mode`; give its squared change and its new centre."""
    # Only the modes themselves need double precision; in single, twice as much of the rest fits a register.
    one, alpha, middle = np.float32(1), np.float32(ALPHA), np.float32(centre)
    change = power = offset = np.float32(0)
    for k in range(len(mode)):
        distance = frequency[k] - middle
        available = residual[k] + mode[k]
        value = available * (one / (one + alpha * distance * distance))
        step, size = np.float32(value - mode[k]), np.float32(value)
        change += step * step
        power += size * size
        offset += distance * size * size
        mode[k], residual[k] = value, available - value
    return float(change), (float(middle) + float(offset / power) if power > 1e-18 else centre)
