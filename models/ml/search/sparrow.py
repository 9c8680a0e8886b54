"""Sparrow search (Xue and Shen, 2020) as an Optuna sampler, on the unit cube of a search space."""

from collections.abc import Generator, Sequence

import numpy as np
from optuna import Study
from optuna.trial import FrozenTrial, TrialState

from models.ml.search.cube import CubeSampler
from models.ml.search.driver import Space

SAFETY, PRODUCERS, SCOUTS = 0.8, 0.2, 0.1


def flight(sparrows: int, rounds: int, size: int, random: np.random.Generator) -> Generator[np.ndarray, float, None]:
    """Sparrow search as a generator: it yields one position after another, and is sent the loss of each.

    Each sparrow moves once a round, as a scout if it is drawn to be one, and keeps the better of its two positions.
    Where the arrester paper's Eq. 4-8 and the original method differ, this follows the original.

    Args:
        sparrows: The size of the population.
        rounds: The rounds planned, which set how fast producers close in. The generator itself never ends.
        size: The dimensions of the unit cube that is searched.
        random: The source of every draw.

    Example:
        >>> search, losses = flight(10, 30, 2, np.random.default_rng(0)), [None]
        >>> for _ in range(310):
        ...     losses.append(np.sum((search.send(losses[-1]) - [0.7, 0.3]) ** 2))
        >>> bool(min(losses[1:]) < min(losses[1:11]) / 10)
        True
    """
    points, losses = random.random((sparrows, size)), np.empty(sparrows)
    for sparrow in range(sparrows):
        losses[sparrow] = yield points[sparrow]
    producers = max(round(PRODUCERS * sparrows), 1)
    while True:
        order = np.argsort(losses, kind="stable")
        points, losses = points[order], losses[order]
        best, worst, is_alarmed = points[0].copy(), points[-1].copy(), random.random() >= SAFETY
        scouts = random.choice(sparrows, max(round(SCOUTS * sparrows), 1), replace=False)
        for sparrow in range(sparrows):
            point, rank, leader = points[sparrow], sparrow + 1, points[np.argmin(losses[:producers])]
            if sparrow in scouts and losses[sparrow] > losses.min():
                moved = best + random.normal(size=size) * np.abs(point - best)
            elif sparrow in scouts:
                moved = point + random.uniform(-1, 1) * np.abs(point - worst) / (losses[sparrow] - losses.max() - 1e-12)
            elif rank <= producers and is_alarmed:
                moved = point + random.normal()
            elif rank <= producers:
                moved = point * np.exp(-rank / ((1 - random.random()) * max(rounds, 1)))
            elif rank > sparrows / 2:
                moved = random.normal() * np.exp((worst - point) / rank**2)
            else:
                moved = leader + np.mean(np.abs(point - leader) * random.choice([-1, 1], size))
            moved = np.clip(moved, 0, 1)
            if (loss := (yield moved)) < losses[sparrow]:
                points[sparrow], losses[sparrow] = moved, loss


class SparrowSampler(CubeSampler):
    """Minimises over integer and real ranges, in `sparrows * (rounds + 1)` trials.

    The first flock may be asked for at once, and later trials one at a time. A pruned or failed trial counts as no
    better than where its sparrow stood.
    """

    def __init__(self, space: Space, sparrows: int, rounds: int, seed: int) -> None:
        super().__init__(space)
        self._flight = flight(sparrows, rounds, len(space), np.random.default_rng(seed))
        self._point = next(self._flight)
        self._first_flock = list(np.random.default_rng(seed).random((sparrows, len(space))))

    def next_point(self, study: Study) -> np.ndarray:
        return self._first_flock.pop(0) if self._first_flock else self._point

    def after_trial(self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None) -> None:
        self._point = self._flight.send(values[0] if values and state == TrialState.COMPLETE else np.finfo(float).max)
