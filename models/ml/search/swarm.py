"""Particle swarm optimisation as an Optuna sampler, on the unit cube of a search space."""

import numpy as np
from optuna import Study

from models.ml.search.cube import CubeSampler
from models.ml.search.driver import Space

# Clerc and Kennedy's constriction, under which a swarm settles without a limit on its speed.
_INERTIA, _PULL = 0.7298, 1.49618


class SwarmSampler(CubeSampler):
    """Each trial moves the next particle towards its own best point and the swarm's."""

    def __init__(self, space: Space, particles: int, seed: int) -> None:
        super().__init__(space)
        self._random, self._speeds = np.random.default_rng(seed), np.zeros((particles, len(space)))
        self._points: list[np.ndarray] = []

    def next_point(self, study: Study) -> np.ndarray:
        points, particles = self._points, len(self._speeds)
        if len(points) < particles:
            points.append(self._random.random(len(self.space)))
            return points[-1]
        losses = np.array([np.inf if trial.value is None else trial.value for trial in study.get_trials(False)])
        particle, last = len(points) % particles, points[-particles]
        own_best = particle + particles * int(losses[particle::particles].argmin())
        pulls = self._random.random((2, len(last))) * (points[own_best] - last, points[int(losses.argmin())] - last)
        points.append(np.clip(last + _INERTIA * self._speeds[particle] + _PULL * pulls.sum(axis=0), 0, 1))
        self._speeds[particle] = points[-1] - last
        return points[-1]
