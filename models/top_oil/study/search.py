"""The hyperparameter search, with one space and one budget for SOFTS and for each baseline network."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from models.ml.search import driver
from models.ml.search.gaussian import TwoLevelSampler, UcbSampler
from models.top_oil.study.dataset import Fit, Hyperparameters, StudyDataset

TWO_LEVEL, FLAT, RANDOM = "two-level GP-UCB", "GP-UCB", "random"
# The control layer picks a decade of the learning rate, the batch and the width.
_CONTROL = {"learning_rate": 4, "batch_size": 3, "d_model": 3}


class SearchResult(NamedTuple):
    """The best network of a search, and a row for each trial; `loss` is the validation MSE in K²."""

    fit: Fit
    trials: pd.DataFrame


def space(architecture: str, epochs: tuple[int, int]) -> driver.Space:
    """The paper's ranges, and ours where it gives none."""
    ranges = {
        "learning_rate": FloatDistribution(1e-5, 1e-1, log=True),
        "batch_size": CategoricalDistribution([32, 64, 128]),
        "d_model": CategoricalDistribution([16, 32, 64]),
        "layers": IntDistribution(1, 2),
        "dropout": FloatDistribution(0, 0.2),
        "epochs": IntDistribution(*epochs),
    }
    if architecture not in ("LSTM", "BP"):
        ranges["d_ff"] = CategoricalDistribution([8, 16, 32])
    if architecture == "TimesNet":
        ranges["top_k"] = IntDistribution(1, 3)
    return ranges


def run(dataset: StudyDataset, hyperparameters: Hyperparameters, inputs: Sequence[str], method: str) -> SearchResult:
    """Tune `hyperparameters` on the validation rows."""
    budget, ranges = dataset.budget, space(hyperparameters.architecture, dataset.budget.epochs)
    startup = budget.trials if method == RANDOM else min(max(budget.trials // 2, 1), 10)
    sampler = (
        TwoLevelSampler(ranges, _CONTROL, budget.inner, startup, dataset.seed)
        if method == TWO_LEVEL
        else UcbSampler(ranges, startup, dataset.seed)
    )

    def loss(trial: driver.Trial) -> float:
        fit = dataset.fit(replace(hyperparameters, **trial.params), inputs)
        started, error = time.perf_counter(), dataset.validation_errors(fit)["rmse_c"]
        trial.kept = fit, time.perf_counter() - started
        return error**2

    found = driver.minimise(loss, ranges, sampler, budget.trials, startup=startup)
    fits, inference_s = zip(*found.kept, strict=True)
    trials = found.history.assign(training_s=[fit.training_s for fit in fits], inference_s=inference_s)
    return SearchResult(fits[trials["loss"].argmin()], trials.assign(model=hyperparameters.architecture, search=method))


def best_hyperparameters(hyperparameters: Hyperparameters, trials: pd.DataFrame) -> Hyperparameters:
    """`hyperparameters` with the parameters that the two-level search found."""
    best = trials[trials["search"] == TWO_LEVEL].nsmallest(1, "loss").to_dict("records")[0]
    return replace(hyperparameters, **{name: best[name] for name in space(hyperparameters.architecture, (1, 1))})
