import pickle

import optuna
import pytest
from optuna.distributions import FloatDistribution, IntDistribution

from models.ml.search import driver
from models.ml.search.gaussian import TwoLevelSampler, UcbSampler
from models.ml.search.sparrow import SparrowSampler
from models.parallel import spread_by

SPACE = {"rate": FloatDistribution(1e-4, 1, log=True), "units": IntDistribution(1, 9)}
STARTUP = 4
SAMPLERS = {
    "sparrow": lambda: SparrowSampler(SPACE, STARTUP, 3, 0),
    "ucb": lambda: UcbSampler(SPACE, STARTUP, 0),
    "two levels": lambda: TwoLevelSampler(SPACE, {"rate": 4}, 2, STARTUP, 0),
    "tpe": lambda: optuna.samplers.TPESampler(n_startup_trials=STARTUP, seed=0),
}


def loss(trial):
    value = (trial.params["rate"] - 0.1) ** 2 + trial.params["units"]
    trial.report(value, 1)
    if trial.should_prune():
        raise optuna.TrialPruned
    trial.kept = value
    return value


@pytest.mark.parametrize("sampler", SAMPLERS.values(), ids=SAMPLERS)
def test_startup_trials_side_by_side_give_the_search_of_one_at_a_time(sampler):
    batches = []

    def elsewhere(function, items):
        batches.append(len(items))
        return [function(item) for item in pickle.loads(pickle.dumps(items))[::-1]][::-1]

    in_turn = driver.minimise(loss, SPACE, sampler(), 10, optuna.pruners.MedianPruner(STARTUP))
    with spread_by(elsewhere):
        spread = driver.minimise(loss, SPACE, sampler(), 10, optuna.pruners.MedianPruner(STARTUP), STARTUP)
    assert batches == [STARTUP]
    assert spread.history.equals(in_turn.history)
    assert spread.kept == in_turn.kept
