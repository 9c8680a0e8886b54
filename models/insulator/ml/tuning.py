"""Folds of whole insulators, and the search of each base learner's settings by TPE with pruning."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import optuna
import pandas as pd
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
from sklearn.metrics import f1_score

from models.insulator.budgets import Budget
from models.insulator.ml import learners
from models.insulator.ml.dataset import Specimens
from models.insulator.ml.learners import Hyperparameters
from models.ml import splits
from models.ml.search import driver
from models.parallel import parallel_map


class Folds:
    """Cross-validation folds of whole insulators. Blends are made inside each training fold and are never scored."""

    def __init__(self, train: Specimens, classes: int, count: int, seed: int, augment: bool = True) -> None:
        self.train, self.classes, self.seed = train, classes, seed
        self.whole = train.augment(seed) if augment else train
        self._parts = [
            (train.take(kept).augment(seed) if augment else train.take(kept), held_out)
            for kept, held_out in splits.group_folds(train.insulator, train.label, count, seed)
            if len(held_out)
        ]

    def predict_folds(self, name: str, parameters: Hyperparameters, into: np.ndarray) -> Iterator[np.ndarray]:
        """Fill in a learner's probabilities for each fold's unseen rows, and yield the rows done so far."""
        done = np.zeros(len(self.train), dtype=bool)
        for kept, held_out in self._parts:
            learner = learners.fit(name, parameters, kept, self.classes, self.seed)
            into[held_out], done[held_out] = learner.probabilities(self.train.areas[held_out]), True
            yield done

    def out_of_fold(self, name: str, parameters: Hyperparameters) -> np.ndarray:
        """Each training spectrum's probabilities, from a learner that never saw its insulator."""
        probabilities = np.zeros((len(self.train), self.classes))
        list(self.predict_folds(name, parameters, probabilities))
        return probabilities


class TuningResult(NamedTuple):
    """Each learner's best settings and their out-of-fold probabilities, and a row for each trial."""

    parameters: dict[str, Hyperparameters]
    out_of_fold: dict[str, np.ndarray]
    trials: pd.DataFrame


def spaces(budget: Budget, bands: int) -> Mapping[str, driver.Space]:
    """The settings of Table 3, in ranges that hold the paper's choices at the full profile."""
    trees = IntDistribution(budget.max_trees // 4, budget.max_trees)
    return {
        "KNN": {
            "n_neighbors": IntDistribution(1, 100, log=True),
            "weights": CategoricalDistribution(["uniform", "distance"]),
            "p": IntDistribution(1, 4),
        },
        "SVM": {"C": FloatDistribution(0.1, 100, log=True), "gamma": FloatDistribution(0.01, 5, log=True)},
        "RF": {
            "n_estimators": trees,
            "max_depth": IntDistribution(3, 14),
            "max_features": IntDistribution(1, min(bands, 3)),
            "min_samples_split": IntDistribution(2, 20),
            "min_samples_leaf": IntDistribution(1, 20, log=True),
        },
        "GBDT": {
            "n_estimators": trees,
            "learning_rate": FloatDistribution(0.03, 0.3, log=True),
            "max_depth": IntDistribution(2, 7),
            "min_samples_split": IntDistribution(4, 100, log=True),
        },
    }


def tune(folds: Folds, budget: Budget) -> TuningResult:
    """Search each learner's settings for the best macro F1 on held-out insulators."""
    ranges = spaces(budget, folds.train.areas.shape[1])
    searches = parallel_map(lambda name: _search(name, ranges[name], folds, budget), ranges, "learners")
    found = dict(zip(ranges, searches, strict=True))
    trials = [search.history[["trial", "loss"]].assign(learner=name) for name, (search, _) in found.items()]
    return TuningResult(
        {name: search.best for name, (search, _) in found.items()},
        {name: probabilities for name, (_, probabilities) in found.items()},
        pd.concat(trials, ignore_index=True),
    )


def _search(name: str, space: driver.Space, folds: Folds, budget: Budget) -> tuple[driver.SearchResult, np.ndarray]:
    def loss(trial: driver.Trial) -> float:
        probabilities = np.zeros((len(folds.train), folds.classes))
        for fold, done in enumerate(folds.predict_folds(name, trial.params, probabilities)):
            error = 1 - f1_score(folds.train.label[done], probabilities[done].argmax(axis=1), average="macro")
            trial.report(error, fold)
            if not done.all() and trial.should_prune():
                raise optuna.TrialPruned
        trial.kept = probabilities
        return error

    startup = max(budget.trials // 4, 2)
    sampler = optuna.samplers.TPESampler(n_startup_trials=2 * startup, seed=folds.seed)
    search = driver.minimise(loss, space, sampler, budget.trials, optuna.pruners.MedianPruner(startup))
    return search, search.kept[search.history["loss"].idxmin()]
