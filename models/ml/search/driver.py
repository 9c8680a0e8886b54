"""Run a hyperparameter search under any Optuna sampler."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import optuna
import pandas as pd
from optuna.distributions import BaseDistribution

from models.progress import progress_bar

Space = Mapping[str, BaseDistribution]


class SearchResult(NamedTuple):
    """The best parameters, and a row for each trial: `trial`, its parameters, `loss` and `best_loss`."""

    best: dict[str, Any]
    history: pd.DataFrame


def minimise(
    loss: Callable[[optuna.Trial], float],
    space: Space,
    sampler: optuna.samplers.BaseSampler,
    trials: int,
    pruner: optuna.pruners.BasePruner | None = None,
) -> SearchResult:
    """Search `space` for the least validation loss.

    Args:
        loss: Reads `trial.params`. It may report to the trial and raise `optuna.TrialPruned`.
        space: The range of each parameter.
        sampler: The search method, already seeded.
        trials: The budget, pruned trials included.
        pruner: Stops hopeless trials; none by default.
    """
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(sampler=sampler, pruner=pruner or optuna.pruners.NopPruner())
    rows = []
    for number in progress_bar(range(trials), "searching"):
        trial = study.ask(dict(space))
        try:
            value = loss(trial)
            study.tell(trial, value)
        except optuna.TrialPruned:
            value = float("nan")
            study.tell(trial, state=optuna.trial.TrialState.PRUNED)
        rows.append({"trial": number + 1, **trial.params, "loss": value})
    history = pd.DataFrame(rows)
    return SearchResult(study.best_params, history.assign(best_loss=history["loss"].cummin().ffill()))
