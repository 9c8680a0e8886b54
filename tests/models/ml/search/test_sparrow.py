import numpy as np
import optuna
import pytest
from optuna.distributions import FloatDistribution, IntDistribution

from models.ml.search import driver
from models.ml.search.sparrow import SparrowSampler, flight

SPACE = {"x": FloatDistribution(-5, 5), "rate": FloatDistribution(1e-4, 1, log=True), "units": IntDistribution(16, 64)}


def flown(loss, size, seed, sparrows=10, rounds=15):
    birds = flight(sparrows, rounds, size, np.random.default_rng(seed))
    places = [next(birds).copy()]
    while len(places) < sparrows * (rounds + 1):
        places.append(birds.send(loss(places[-1])).copy())
    return np.array(places)


def least_distance(optimum, seeds=range(40)):
    def distance(places):
        return np.square(places - optimum).sum(axis=-1)

    return np.median([distance(flown(distance, len(optimum), seed)).min() for seed in seeds])


def bowl(trial):
    return (trial.params["x"] - 3) ** 2 + (np.log10(trial.params["rate"]) + 3) ** 2


def test_sparrows_are_drawn_to_the_origin_and_gain_little_elsewhere():
    shifted = np.array([0.67, 0.33, 0.7, 0.9, 0.4])
    drawn = np.random.default_rng(0).random((40, 160, 5))
    by_chance = np.median(np.square(drawn - shifted).sum(axis=-1).min(axis=1))
    first_flock = np.median(np.square(drawn[:, :10] - shifted).sum(axis=-1).min(axis=1))
    assert least_distance(np.zeros(5)) < 1e-9
    assert by_chance / 2 < least_distance(shifted) < 0.6 * first_flock


@pytest.mark.parametrize("sparrows", [1, 2, 10])
def test_equal_losses_keep_every_place_inside_the_cube(sparrows):
    places = flown(lambda place: 0.5, 5, 0, sparrows)
    assert ((places >= 0) & (places <= 1)).all()


def test_the_sampler_keeps_to_its_ranges_and_repeats():
    found, again = (driver.minimise(bowl, SPACE, SparrowSampler(SPACE, 10, 7, 0), 80).history for _ in range(2))
    assert found.equals(again)
    assert found["units"].dtype.kind == "i"
    assert all(found[name].between(span.low, span.high).all() for name, span in SPACE.items())
    assert found["loss"].min() < found["loss"][:10].min()


def test_a_pruned_trial_leaves_its_sparrow_where_it_stood():
    def searched(later):
        def loss(trial):
            return bowl(trial) if len(trial.earlier) < 4 else later()

        return driver.minimise(loss, SPACE, SparrowSampler(SPACE, 4, 3, 0), 16).history[list(SPACE)]

    def prune():
        raise optuna.TrialPruned

    assert searched(prune).equals(searched(lambda: 1e9))
