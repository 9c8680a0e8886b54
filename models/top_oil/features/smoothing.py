"""Exponentially weighted sums and means. Each skips missing values and looks only backwards."""

import numpy as np
from scipy.signal import lfilter


def decayed_sums(values: np.ndarray, half_life: float) -> tuple[np.ndarray, np.ndarray]:
    """Along the first axis, the exponentially weighted sum of the values so far, and the sum of the weights."""
    is_known, decay = ~np.isnan(values), [1, -(0.5 ** (1 / half_life))]
    return lfilter([1], decay, np.where(is_known, values, 0), axis=0), lfilter([1], decay, is_known, axis=0)


def decayed_mean(values: np.ndarray, half_life: float) -> np.ndarray:
    """The exponentially weighted mean so far; zero until a value is known."""
    total, count = decayed_sums(values, half_life)
    return total / np.maximum(count, 1e-12)


def periodic_sums(values: np.ndarray, position: np.ndarray, period: int, half_life: float) -> tuple[np.ndarray, ...]:
    """`decayed_sums` over the values that lie whole periods apart, indexed by position; `half_life` is in periods."""
    dense = np.full(((position[-1] // period + 1) * period, *values.shape[1:]), np.nan)
    dense[position] = values
    sums = decayed_sums(dense.reshape(-1, period, *values.shape[1:]), half_life)
    return tuple(part.reshape(dense.shape) for part in sums)
