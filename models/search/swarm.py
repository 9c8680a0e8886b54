"""Particle swarm optimisation as an Optuna sampler."""

from typing import Any

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, FloatDistribution
from optuna.trial import FrozenTrial

# Clerc and Kennedy's constriction, under which a swarm settles without a limit on its speed.
_INERTIA, _PULL = 0.7298, 1.49618


class SwarmSampler(optuna.samplers.BaseSampler):
    """Each trial moves the next particle towards its own best place and the swarm's, within the unit cube.

    It minimises over real parameters, on a logarithmic scale where their distribution has one.
    """

    def __init__(self, particles: int, seed: int) -> None:
        self._particles, self._random = particles, np.random.default_rng(seed)
        self._places: dict[str, list[float]] = {}
        self._speeds: dict[tuple[str, int], float] = {}

    def infer_relative_search_space(self, study: optuna.Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        return {}

    def sample_relative(
        self, study: optuna.Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        return {}

    def sample_independent(
        self, study: optuna.Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> float:
        """A particle moves along each axis apart, so one parameter at a time is exact."""
        if not isinstance(param_distribution, FloatDistribution):
            raise TypeError(f"A swarm searches real numbers, and {param_name} is none.")
        places, particle = self._places.setdefault(param_name, []), trial.number % self._particles
        if trial.number < self._particles:
            place, speed = self._random.random(), 0.0
        else:
            losses = np.array([np.inf if done.value is None else done.value for done in study.get_trials(False)])
            own = particle + self._particles * int(losses[particle :: self._particles].argmin())
            last = places[trial.number - self._particles]
            pulls = self._random.random(2) * (places[own] - last, places[int(losses.argmin())] - last)
            place = float(np.clip(last + _INERTIA * self._speeds[param_name, particle] + _PULL * pulls.sum(), 0, 1))
            speed = place - last
        places.append(place)
        self._speeds[param_name, particle] = speed
        low, high = param_distribution.low, param_distribution.high
        return min(low * (high / low) ** place if param_distribution.log else low + (high - low) * place, high)
