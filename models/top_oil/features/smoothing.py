"""Running means that forget the past by halves. Each skips missing values and looks only backwards."""

import numpy as np
from scipy.signal import lfilter


def fading_sums(values: np.ndarray, half_life: float) -> tuple[np.ndarray, np.ndarray]:
    """Along the first axis, the faded sum of the values so far and their faded count."""
    is_known, decay = ~np.isnan(values), [1, -(0.5 ** (1 / half_life))]
    return lfilter([1], decay, np.where(is_known, values, 0), axis=0), lfilter([1], decay, is_known, axis=0)


def fading_mean(values: np.ndarray, half_life: float) -> np.ndarray:
    """The mean so far; zero until a value is known."""
    total, count = fading_sums(values, half_life)
    return total / np.maximum(count, 1e-12)


def periodic_sums(values: np.ndarray, place: np.ndarray, period: int, half_life: float) -> tuple[np.ndarray, ...]:
    """`fading_sums` over the values that lie whole periods apart, indexed by place; `half_life` is in periods."""
    dense = np.full(((place[-1] // period + 1) * period, *values.shape[1:]), np.nan)
    dense[place] = values
    sums = fading_sums(dense.reshape(-1, period, *values.shape[1:]), half_life)
    return tuple(part.reshape(dense.shape) for part in sums)
