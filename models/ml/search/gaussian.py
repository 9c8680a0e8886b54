"""Bayesian search with a Gaussian process and a confidence bound, flat and in two levels (top-oil paper, Eq. 15-19)."""

import warnings
from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
from optuna import Study
from optuna.trial import FrozenTrial, TrialState
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

from models.ml.search.cube import CubeSampler
from models.ml.search.driver import Space

KAPPA = 2.0
_CANDIDATES = 1000


def most_promising(points: np.ndarray, losses: np.ndarray, candidates: np.ndarray) -> int:
    """The candidate with the lowest bound, mean less `KAPPA` standard deviations, under an RBF process.

    Eq. 18 maximises the upper bound of the loss, which would seek the worst model.
    """
    # One diverged fit would flatten all the others, so the worst quarter counts as equally bad.
    finite = losses[np.isfinite(losses)]
    capped = np.fmin(losses, np.quantile(finite, 0.75) if len(finite) else 0.0)
    shape = RBF(np.full(points.shape[1], 0.5), (0.15, 1.5))
    process = GaussianProcessRegressor(
        ConstantKernel(1.0, (0.3, 10.0)) * shape + WhiteKernel(0.01, (1e-6, 0.3)), normalize_y=True
    )
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):  # An idle axis ends at its bound.
        mean, deviation = process.fit(points, capped).predict(candidates, return_std=True)
    return int(np.argmin(mean - KAPPA * deviation))


class UcbSampler(CubeSampler):
    """GP-UCB for a loss. The first `startup` trials are random; a pruned or failed one counts among the worst."""

    def __init__(self, space: Space, startup: int, seed: int) -> None:
        super().__init__(space)
        self._startup, self._random = startup, np.random.default_rng(seed)
        self._points: list[np.ndarray] = []
        self._losses: list[float] = []

    def next_point(self, study: Study) -> np.ndarray:
        low, high = self._box()
        candidates = self._random.uniform(low, high, (_CANDIDATES, len(self.space)))
        chosen = 0
        if len(self._points) >= self._startup:
            points, losses = np.array(self._points), np.array(self._losses)
            nearby = self._random.normal(points[losses.argmin()], 0.08, candidates.shape)
            candidates = np.vstack([candidates, np.clip(nearby, low, high)])
            chosen = most_promising(points, losses, candidates)
        self._points.append(candidates[chosen])
        return candidates[chosen]

    def after_trial(self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None) -> None:
        self._losses.append(values[0] if values and state == TrialState.COMPLETE else np.inf)

    def _box(self) -> tuple[np.ndarray, np.ndarray]:
        """The corners between which the next trial may lie."""
        return np.zeros(len(self.space)), np.ones(len(self.space))


class TwoLevelSampler(UcbSampler):
    """An outer process picks the ranges of some parameters, and GP-UCB then spends a few trials within them.

    The outer process learns the best loss that each choice of ranges gave. Eq. 19 takes the mean, which would
    punish a range for the inner level's exploring.

    Args:
        space: All parameters.
        control: For each controlled parameter, the number of equal ranges into which its axis is cut.
        inner: Trials for each choice of ranges.
        startup: Random trials at the start, at both levels.
        seed: Fixes the search.
    """

    def __init__(self, space: Space, control: Mapping[str, int], inner: int, startup: int, seed: int) -> None:
        super().__init__(space, startup, seed)
        cuts = np.array([control.get(name, 1) for name in space])
        self._inner, self._width = inner, 1 / cuts
        self._corners = np.array(list(product(*map(range, cuts)))) / cuts
        self._visited: list[int] = []

    def _box(self) -> tuple[np.ndarray, np.ndarray]:
        if len(self._points) % self._inner == 0:
            self._visited.append(self._next_ranges())
        low = self._corners[self._visited[-1]]
        return low, low + self._width * (1 - 1e-9)

    def _next_ranges(self) -> int:
        order = self._random.permutation(len(self._corners))
        if len(self._points) < self._startup:
            return int(order[0])
        best = np.reshape(self._losses, (-1, self._inner)).min(axis=1)
        if best.argmin() < len(best) - 1 and len(order) > 1:  # Ranges that brought no gain sit out a round.
            order = order[order != self._visited[-1]]
        return int(order[most_promising(self._corners[self._visited], best, self._corners[order])])
