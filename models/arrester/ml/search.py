"""The search over Table 12's five ranges, under sparrows or any other sampler."""

import math
from dataclasses import asdict
from typing import NamedTuple

import numpy as np
import optuna
import pandas as pd
from optuna.distributions import FloatDistribution, IntDistribution

from models.arrester.budgets import Budget
from models.arrester.ml import network
from models.arrester.ml.classifier import Classifier, Lesson, Recipe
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


class Found(NamedTuple):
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


def fitness(fitted: CnnLstm, lesson: Lesson) -> float:
    """The share of validation windows called wrongly; the cross-entropy only breaks ties (§4.2.3)."""
    wrong, cross_entropy = _validated(fitted, lesson)
    return wrong + _TIE * min(cross_entropy, 2)


def start(lesson: Lesson, recipe: Recipe, seed: int) -> Found:
    """Trial 0: a recipe chosen without search. It stands unless a search beats it, which a short one may not."""
    classifier, epochs = lesson.fit(recipe, seed)
    trial = {"trial": 0, **asdict(recipe), "loss": fitness(classifier.network, lesson)}
    return Found(classifier, epochs, pd.DataFrame([trial]))


def run(lesson: Lesson, first: Found, method: str, budget: Budget, seed: int) -> Found:
    """Search on the validation windows for a better network than the `first`. The sampler is not told of that one.

    A recipe that was tried before is not fitted again, and after the first flock a fit is dropped once its
    validation loss is behind that of most earlier fits at the same epoch.
    """
    tried: dict[Recipe, float] = {first.classifier.recipe: first.trials["loss"].item()}
    best = first

    def loss(trial: optuna.Trial) -> float:
        nonlocal best

        def check(fitting: CnnLstm, epoch: int) -> dict[str, float]:
            if (epoch + 1) % _CHECK_EVERY == 0:
                trial.report(_validated(fitting, lesson)[1], epoch)
                if trial.should_prune():
                    raise optuna.TrialPruned
            return {}

        recipe = Recipe(**trial.params)
        if recipe not in tried:
            tried[recipe] = math.inf
            classifier, epochs = lesson.fit(recipe, seed, check)
            value = fitness(classifier.network, lesson)
            if value < min(tried.values()):
                best = best._replace(classifier=classifier, epochs=epochs)
            tried[recipe] = value
        if tried[recipe] == math.inf:
            raise optuna.TrialPruned
        return tried[recipe]

    pruner = optuna.pruners.MedianPruner(n_startup_trials=budget.sparrows)
    trials = driver.minimise(loss, SPACE, sampler(method, budget, seed), budget.trials, pruner).history
    trials = pd.concat([first.trials, trials], ignore_index=True)
    return best._replace(trials=trials.assign(best_loss=trials["loss"].cummin().ffill()))


def _validated(fitted: CnnLstm, lesson: Lesson) -> tuple[float, float]:
    chances, labels = (
        training.predict(fitted, network.probabilities, lesson.validation),
        lesson.validation.rows["label"],
    )
    of_truth = np.nan_to_num(chances[np.arange(len(labels)), labels])
    return float(np.mean(chances.argmax(axis=1) != labels)), float(-np.log(of_truth + 1e-9).mean())
