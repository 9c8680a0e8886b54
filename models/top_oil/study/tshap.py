"""TSHAP-MLP: what each feature adds to a forecast, over a sliding window of time slices (top-oil paper, Eq. 7-11).

One MLP forecasts the next hour's oil from a single slice and its age. The window's forecast is the mean of its
slices' under the time weights, so the weighted values of Eq. 8 add up to that forecast, in °C.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
from torch import nn

from models.ml import training

WINDOW_H, HALF_LIFE_H = 12, 3.0
_HIDDEN, _BACKGROUND = 32, 24
_TRAINING = training.TrainingSettings(epochs=12, batch_size=256, learning_rate=1e-2, epoch_size=8192, cosine=True)

# From windows (origin, slice, feature), oldest slice first, to each slice's forecast (origin, slice).
Forecast = Callable[[np.ndarray], np.ndarray]


def time_weights(slices: int) -> np.ndarray:
    """w(t) of Eq. 8, which the paper leaves open: it halves with age and sums to one."""
    weights = 0.5 ** (np.arange(slices)[::-1] / HALF_LIFE_H)
    return weights / weights.sum()


def fit_mlp(train: tuple[np.ndarray, np.ndarray], validation: tuple[np.ndarray, np.ndarray], seed: int) -> Forecast:
    """The MLP of Eq. 9-11, from pairs of windows and the oil that followed each."""
    mean, spread = train[1].mean(), train[1].std() + 1e-9

    def examples(windows: np.ndarray, oil_c: np.ndarray) -> training.Examples:
        return training.Examples({"slice": _slices(windows), "oil": ((oil_c - mean) / spread).repeat(windows.shape[1])})

    network = training.fit(
        lambda: nn.Sequential(nn.Linear(train[0].shape[2] + 1, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, 1)),
        lambda network, batch: nn.functional.mse_loss(network(batch["slice"])[:, 0], batch["oil"]),
        examples(*train),
        examples(*validation),
        replace(_TRAINING, seed=seed),
    ).network

    @torch.inference_mode()
    def forecast(windows: np.ndarray) -> np.ndarray:
        return network(torch.from_numpy(_slices(windows))).numpy().reshape(windows.shape[:2]) * spread + mean

    return forecast


def values(forecast: Forecast, windows: np.ndarray, background: np.ndarray, seed: int) -> np.ndarray:
    """The time-weighted Shapley value of each feature in each slice of each window (Eq. 8).

    The coalitions are sampled: against each of some background windows, the features join in a random order and
    again in its reverse. The cost is then linear in the features, and the values still add up exactly.

    Args:
        forecast: The model to explain, such as `fit_mlp` gives.
        windows: Shaped (origin, slice, feature), oldest slice first.
        background: Windows of the same shape of slices and features, which stand for a feature's absence.
        seed: Picks the background windows and the orders.

    Returns:
        Shaped like `windows`, in the unit of the forecast.

    Example:
        >>> linear = lambda windows: windows @ [2.0, -1.0]
        >>> values(linear, np.ones((1, 3, 2)), np.zeros((1, 3, 2)), seed=0).sum(axis=1).round(6)
        array([[ 2., -1.]])
    """
    random, total = np.random.default_rng(seed), np.zeros(windows.shape)
    references = random.permutation(background)[:_BACKGROUND]
    for reference in references:
        order = random.permutation(windows.shape[2])
        for joining in (order, order[::-1]):
            mixed = np.broadcast_to(reference, windows.shape).copy()
            before = forecast(mixed)
            for feature in joining:
                mixed[..., feature] = windows[..., feature]
                after = forecast(mixed)
                total[..., feature] += after - before
                before = after
    return total / (2 * len(references)) * time_weights(windows.shape[1])[:, None]


def _slices(windows: np.ndarray) -> np.ndarray:
    age = np.broadcast_to(np.linspace(1, 0, windows.shape[1])[:, None], (*windows.shape[:2], 1))
    return np.concatenate([windows, age], axis=2, dtype=np.float32).reshape(-1, windows.shape[2] + 1) - 0.5
