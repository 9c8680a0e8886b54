"""Particle swarm optimisation as an Optuna sampler, on the unit cube of a search space."""

import numpy as np
from optuna import Study

from models.ml.search.cube import CubeSampler
from models.ml.search.driver import Space

# Clerc and Kennedy's constriction, under which a swarm settles without a limit on its speed.
_INERTIA, _PULL = 0.7298, 1.49618


class SwarmSampler(CubeSampler):
    """Each trial moves the next particle towards its own best place and the swarm's."""

    def __init__(self, space: Space, particles: int, seed: int) -> None:
        super().__init__(space)
        self._random, self._speeds = np.random.default_rng(seed), np.zeros((particles, len(space)))
        self._places: list[np.ndarray] = []

    def next_place(self, study: Study) -> np.ndarray:
        places, particles = self._places, len(self._speeds)
        if len(places) < particles:
            places.append(self._random.random(len(self.space)))
            return places[-1]
        losses = np.array([np.inf if trial.value is None else trial.value for trial in study.get_trials(False)])
        particle, last = len(places) % particles, places[-particles]
        own = particle + particles * int(losses[particle::particles].argmin())
        pulls = self._random.random((2, len(last))) * (places[own] - last, places[int(losses.argmin())] - last)
        places.append(np.clip(last + _INERTIA * self._speeds[particle] + _PULL * pulls.sum(axis=0), 0, 1))
        self._speeds[particle] = places[-1] - last
        return places[-1]
