import numpy as np
from optuna.distributions import FloatDistribution

from models.ml.search import driver
from models.ml.search.swarm import SwarmSampler

SPACE = {"x": FloatDistribution(-5, 5), "rate": FloatDistribution(1e-4, 1, log=True)}


def bowl(trial):
    return (trial.params["x"] - 3) ** 2 + (np.log10(trial.params["rate"]) + 3) ** 2


def best(sampler):
    return driver.minimise(bowl, SPACE, sampler, 160).history["loss"].min()


def test_the_swarm_finds_a_shifted_minimum_better_than_chance_and_repeats():
    found = [best(SwarmSampler(SPACE, 8, seed)) for seed in range(3)]
    by_chance = 10 * 4 * np.log(2) / (160 * np.pi)  # The median of the best of 160 even draws from a 10 by 4 box.
    assert max(found) < by_chance / 5
    assert best(SwarmSampler(SPACE, 8, 0)) == found[0]
