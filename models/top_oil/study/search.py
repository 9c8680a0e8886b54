"""One space of hyperparameters and one budget, for SOFTS and for each of its rivals."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import optuna
import pandas as pd
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from models.ml.search import driver
from models.ml.search.gaussian import TwoLevelSampler, UcbSampler
from models.top_oil.study.dataset import Case, Design, Fit

TWO_LEVEL, FLAT, RANDOM = "two-level GP-UCB", "GP-UCB", "random"
# The control layer picks a decade of the learning rate, the batch and the width.
_CONTROL = {"learning_rate": 4, "batch_size": 3, "d_model": 3}


class Found(NamedTuple):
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


def run(case: Case, design: Design, inputs: Sequence[str], method: str) -> Found:
    """Tune `design` on the validation rows."""
    budget, ranges = case.budget, space(design.architecture, case.budget.epochs)
    startup = min(max(budget.trials // 2, 1), 10)
    samplers = {
        TWO_LEVEL: TwoLevelSampler(ranges, _CONTROL, budget.inner, startup, case.seed),
        FLAT: UcbSampler(ranges, startup, case.seed),
        RANDOM: UcbSampler(ranges, budget.trials, case.seed),
    }
    fits, inference_s = [], []

    def loss(trial: optuna.Trial) -> float:
        fits.append(case.fit(replace(design, **trial.params), inputs))
        started, error = time.perf_counter(), case.validated(fits[-1])["rmse_c"]
        inference_s.append(time.perf_counter() - started)
        return error**2

    trials = driver.minimise(loss, ranges, samplers[method], budget.trials).history
    trials = trials.assign(training_s=[fit.training_s for fit in fits], inference_s=inference_s)
    return Found(fits[trials["loss"].argmin()], trials.assign(model=design.architecture, search=method))


def best_design(design: Design, trials: pd.DataFrame) -> Design:
    """`design` with the parameters that the two-level search found."""
    best = trials[trials["search"] == TWO_LEVEL].nsmallest(1, "loss").to_dict("records")[0]
    return replace(design, **{name: best[name] for name in space(design.architecture, (1, 1))})
