import numpy as np
from optuna.distributions import FloatDistribution
from optuna.samplers import RandomSampler

from models.search import driver
from models.search.swarm import SwarmSampler

SPACE = {"x": FloatDistribution(-5, 5), "rate": FloatDistribution(1e-4, 1, log=True)}


def bowl(trial):
    return (trial.params["x"] - 3) ** 2 + (np.log10(trial.params["rate"]) + 3) ** 2


def best(sampler):
    return driver.minimise(bowl, SPACE, sampler, 160).history["loss"].min()


def test_the_swarm_finds_a_shifted_minimum_better_than_chance_and_repeats():
    found = [best(SwarmSampler(8, seed)) for seed in range(3)]
    assert np.median(found) < np.median([best(RandomSampler(seed)) for seed in range(3)]) / 5
    assert best(SwarmSampler(8, 0)) == found[0]
