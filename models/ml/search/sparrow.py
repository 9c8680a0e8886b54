"""Sparrow search (Xue and Shen, 2020) as an Optuna sampler, on the unit cube of a search space."""

from collections.abc import Generator, Sequence

import numpy as np
from optuna import Study
from optuna.trial import FrozenTrial, TrialState

from models.ml.search.cube import CubeSampler
from models.ml.search.driver import Space

SAFETY, PRODUCERS, SCOUTS = 0.8, 0.2, 0.1


def flight(sparrows: int, rounds: int, size: int, random: np.random.Generator) -> Generator[np.ndarray, float, None]:
    """Yield one position after another, and be sent the loss of each (the arrester paper's Eq. 4-8).

    Each sparrow moves once a round, as a scout if it is drawn to be one, and keeps the better of its two places.
    Where the paper and the original method differ, this follows the original.
    """
    places, losses = random.random((sparrows, size)), np.empty(sparrows)
    for sparrow in range(sparrows):
        losses[sparrow] = yield places[sparrow]
    producers = max(round(PRODUCERS * sparrows), 1)
    while True:
        order = np.argsort(losses, kind="stable")
        places, losses = places[order], losses[order]
        best, worst, is_alarmed = places[0].copy(), places[-1].copy(), random.random() >= SAFETY
        scouts = random.choice(sparrows, max(round(SCOUTS * sparrows), 1), replace=False)
        for sparrow in range(sparrows):
            place, rank, leader = places[sparrow], sparrow + 1, places[np.argmin(losses[:producers])]
            if sparrow in scouts and losses[sparrow] > losses.min():
                moved = best + random.normal(size=size) * np.abs(place - best)
            elif sparrow in scouts:
                moved = place + random.uniform(-1, 1) * np.abs(place - worst) / (losses[sparrow] - losses.max() - 1e-12)
            elif rank <= producers and is_alarmed:
                moved = place + random.normal()
            elif rank <= producers:
                moved = place * np.exp(-rank / ((1 - random.random()) * max(rounds, 1)))
            elif rank > sparrows / 2:
                moved = random.normal() * np.exp((worst - place) / rank**2)
            else:
                moved = leader + np.mean(np.abs(place - leader) * random.choice([-1, 1], size))
            moved = np.clip(moved, 0, 1)
            if (loss := (yield moved)) < losses[sparrow]:
                places[sparrow], losses[sparrow] = moved, loss


class SparrowSampler(CubeSampler):
    """Minimises over integer and real ranges, one trial at a time; `sparrows * (rounds + 1)` trials in all.

    A pruned or failed trial counts as no better than where its sparrow stood.
    """

    def __init__(self, space: Space, sparrows: int, rounds: int, seed: int) -> None:
        super().__init__(space)
        self._flight = flight(sparrows, rounds, len(space), np.random.default_rng(seed))
        self._place = next(self._flight)

    def next_place(self, study: Study) -> np.ndarray:
        return self._place

    def after_trial(self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None) -> None:
        self._place = self._flight.send(values[0] if values and state == TrialState.COMPLETE else np.finfo(float).max)
