"""Run a hyperparameter search under any Optuna sampler."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import optuna
import pandas as pd
from optuna.distributions import BaseDistribution

from models.parallel import parallel_map
from models.progress import progress_bar

Space = Mapping[str, BaseDistribution]


@dataclass
class Trial:
    """One try of some parameters, as the loss function sees it.

    Attributes:
        earlier: The trials that had ended when this one began.
        kept: Whatever the loss function leaves here for the caller, such as the fitted model.
        loss: NaN until it has ended, and if it was pruned.
    """

    params: dict[str, Any]
    earlier: Sequence["Trial"] = ()
    kept: Any = None
    loss: float = math.nan
    _reports: dict[int, float] = field(default_factory=dict)
    _live: optuna.Trial | None = None

    def report(self, value: float, step: int) -> None:
        """Tell the pruner the loss so far."""
        if self._live:
            self._live.report(value, step)
        else:
            self._reports[step] = value

    def should_prune(self) -> bool:
        """Whether the pruner has given this trial up."""
        return self._live is not None and self._live.should_prune()


class SearchResult(NamedTuple):
    """The best parameters; a row for each trial (`trial`, its parameters, `loss`, `best_loss`); and what each kept."""

    best: dict[str, Any]
    history: pd.DataFrame
    kept: list[Any]


def minimise(
    loss: Callable[[Trial], float],
    space: Space,
    sampler: optuna.samplers.BaseSampler,
    trials: int,
    pruner: optuna.pruners.BasePruner | None = None,
    startup: int = 0,
) -> SearchResult:
    """Search `space` for the least validation loss. The result does not depend on the number of workers.

    Args:
        loss: Reads `trial.params`. It may report to the trial and raise `optuna.TrialPruned`.
        space: The range of each parameter.
        sampler: The search method, already seeded.
        trials: The budget, pruned trials included.
        pruner: Stops hopeless trials; none by default.
        startup: The first trials, which the sampler draws blindly and the pruner spares. They run side by side.
    """
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(sampler=sampler, pruner=pruner or optuna.pruners.NopPruner())
    asked = [study.ask(dict(space)) for _ in range(min(startup, trials))]
    ended = parallel_map(partial(_run, loss), [Trial(live.params) for live in asked], "searching")
    for live, trial in zip(asked, ended, strict=True):
        _tell(study, live, trial)
    for _ in progress_bar(range(len(ended), trials), "searching"):
        live = study.ask(dict(space))
        ended.append(_run(loss, Trial(live.params, tuple(ended), _live=live)))
        _tell(study, live, ended[-1])
    history = pd.DataFrame({"trial": n, **trial.params, "loss": trial.loss} for n, trial in enumerate(ended, 1))
    history["best_loss"] = history["loss"].cummin().ffill()
    return SearchResult(study.best_params, history, [trial.kept for trial in ended])


def _run(loss: Callable[[Trial], float], trial: Trial) -> Trial:
    with suppress(optuna.TrialPruned):
        trial.loss = loss(trial)
    return trial


def _tell(study: optuna.Study, live: optuna.Trial, trial: Trial) -> None:
    for step, value in trial._reports.items():
        live.report(value, step)
    if math.isnan(trial.loss):
        study.tell(live, state=optuna.trial.TrialState.PRUNED)
    else:
        study.tell(live, trial.loss)
