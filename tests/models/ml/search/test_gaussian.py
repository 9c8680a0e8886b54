import numpy as np
import optuna
import pytest
from optuna.distributions import CategoricalDistribution, FloatDistribution

from models.ml.search import driver
from models.ml.search.gaussian import TwoLevelSampler, UcbSampler, most_promising

SPACE = {
    "rate": FloatDistribution(1e-5, 1e-1, log=True),
    "width": CategoricalDistribution([16, 32, 64]),
    "dropout": FloatDistribution(0, 1),
}


def bowl(trial):
    rate, width, dropout = trial.params.values()
    return (np.log10(rate) + 2.3) ** 2 + (width != 32) + 4 * (dropout - 0.7) ** 2


def two_level(seed):
    return TwoLevelSampler(SPACE, {"rate": 4, "width": 3}, inner=3, startup=6, seed=seed)


@pytest.mark.parametrize("sampler", [lambda seed: UcbSampler(SPACE, 6, seed), two_level])
def test_beats_random_search_on_a_shifted_bowl(sampler):
    def reached(make):
        return np.median([driver.minimise(bowl, SPACE, make(seed), 27).history["loss"].min() for seed in range(3)])

    assert reached(sampler) < reached(optuna.samplers.RandomSampler) / 2


def test_the_inner_level_keeps_to_the_ranges_that_the_outer_one_chose():
    history = driver.minimise(bowl, SPACE, two_level(0), 12).history
    rounds = history.assign(decade=np.floor(np.log10(history["rate"]))).groupby(history.index // 3)
    assert (rounds[["decade", "width"]].nunique() == 1).all(axis=None)
    assert len(rounds[["decade", "width"]].first().drop_duplicates()) > 1
    assert history.equals(driver.minimise(bowl, SPACE, two_level(0), 12).history)


def test_the_bound_seeks_a_low_loss_and_survives_a_diverged_trial():
    places = np.linspace(0, 1, 9)[:, None]
    losses = np.r_[(places[:-1, 0] - 0.25) ** 2, np.inf]
    assert most_promising(places, losses, places) == 2
