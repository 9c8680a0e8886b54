"""The search over Table 12's five hyperparameters, by sparrow search, random search or TPE."""

from dataclasses import asdict
from typing import NamedTuple

import numpy as np
import optuna
import pandas as pd
from optuna.distributions import FloatDistribution, IntDistribution

from models.arrester.budgets import Budget
from models.arrester.ml import network
from models.arrester.ml.classifier import Classifier, Hyperparameters, TrainingSet
from models.arrester.ml.network import CnnLstm
from models.ml import training
from models.ml.search import driver
from models.ml.search.sparrow import SparrowSampler

SPACE: driver.Space = {
    "hidden": IntDistribution(16, 64),
    "batch_size": IntDistribution(8, 32),
    "learning_rate": FloatDistribution(1e-4, 1e-2, log=True),
    "l2": FloatDistribution(1e-5, 1e-2, log=True),
    "epochs": IntDistribution(30, 80),
}
METHODS = ("sparrow", "random", "tpe")
_TIE = 1e-3
_CHECK_EVERY = 5


class SearchResult(NamedTuple):
    """The best network of a search, its epochs, and every trial."""

    classifier: Classifier
    epochs: pd.DataFrame
    trials: pd.DataFrame


def sampler(method: str, budget: Budget, seed: int) -> optuna.samplers.BaseSampler:
    """One of `METHODS`. Each starts with as many random trials as there are sparrows."""
    if method == "sparrow":
        return SparrowSampler(SPACE, budget.sparrows, budget.rounds, seed)
    if method == "tpe":
        return optuna.samplers.TPESampler(seed=seed, n_startup_trials=budget.sparrows)
    return optuna.samplers.RandomSampler(seed)


def fitness(fitted: CnnLstm, training_set: TrainingSet) -> float:
    """The share of validation windows predicted wrongly; the cross-entropy only breaks ties (§4.2.3)."""
    wrong, cross_entropy = _validation_errors(fitted, training_set)
    return wrong + _TIE * min(cross_entropy, 2)


def first_trial(training_set: TrainingSet, hyperparameters: Hyperparameters, seed: int) -> SearchResult:
    """Trial 0, with hyperparameters chosen without search. It is kept unless a later trial beats it."""
    classifier, epochs = training_set.fit(hyperparameters, seed)
    trial = {"trial": 0, **asdict(hyperparameters), "loss": fitness(classifier.network, training_set)}
    return SearchResult(classifier, epochs, pd.DataFrame([trial]))


def run(training_set: TrainingSet, first: SearchResult, method: str, budget: Budget, seed: int) -> SearchResult:
    """Search on the validation windows for a better network than the `first`. The sampler is not told of that one.

    Hyperparameters that were tried before are not fitted again, and after the first flock a fit is dropped once its
    validation loss is behind that of most earlier fits at the same epoch.
    """

    def loss(trial: driver.Trial) -> float:
        def check(fitting: CnnLstm, epoch: int) -> dict[str, float]:
            if (epoch + 1) % _CHECK_EVERY == 0:
                trial.report(_validation_errors(fitting, training_set)[1], epoch)
                if trial.should_prune():
                    raise optuna.TrialPruned
            return {}

        if same := [earlier for earlier in trial.earlier if earlier.params == trial.params]:
            return same[0].loss
        trial.kept = training_set.fit(Hyperparameters(**trial.params), seed, check)
        return fitness(trial.kept[0].network, training_set)

    pruner = optuna.pruners.MedianPruner(n_startup_trials=budget.sparrows)
    found = driver.minimise(loss, SPACE, sampler(method, budget, seed), budget.trials, pruner, budget.sparrows)
    trials = pd.concat([first.trials, found.history], ignore_index=True)
    classifier, epochs = [first[:2], *found.kept][trials["loss"].idxmin()]
    return SearchResult(classifier, epochs, trials.assign(best_loss=trials["loss"].cummin().ffill()))


def _validation_errors(fitted: CnnLstm, training_set: TrainingSet) -> tuple[float, float]:
    probabilities, labels = (
        training.predict(fitted, network.probabilities, training_set.validation),
        training_set.validation.rows["label"],
    )
    of_truth = np.nan_to_num(probabilities[np.arange(len(labels)), labels])
    return float(np.mean(probabilities.argmax(axis=1) != labels)), float(-np.log(of_truth + 1e-9).mean())
