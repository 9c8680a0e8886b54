"""The study's forecasts of its test period: tuned SOFTS, the baselines, the ablations and the paper's leak."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from models.parallel import parallel_map
from models.top_oil.features import vmd
from models.top_oil.features.series import DAY_H
from models.top_oil.ml import baselines
from models.top_oil.study import feature_selection, search
from models.top_oil.study.dataset import BASELINE_NETWORKS, StudyDataset

OURS, UNTUNED = "SOFTS", "SOFTS before tuning"
NO_MODES, TRAILING, WHOLE = "no modes", "ours: modes of trailing windows", "paper: modes of the whole series"


def tune_softs(dataset: StudyDataset, choices: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The trials of three searches for SOFTS, and the forecasts of each one's best network and the untuned one."""
    hyperparameters, inputs = feature_selection.chosen_inputs(dataset, choices)
    methods = search.TWO_LEVEL, search.FLAT, search.RANDOM
    results = parallel_map(partial(search.run, dataset, hyperparameters, inputs), methods, "methods")
    found = dict(zip(methods, results, strict=True))
    fits = {method_name(name): each.fit for name, each in found.items()} | {
        UNTUNED: dataset.fit(hyperparameters, inputs)
    }
    trials = pd.concat([each.trials for each in found.values()], ignore_index=True)
    return trials, dataset.prediction_rows({name: fit.change_k(dataset.test) for name, fit in fits.items()})


def method_name(method: str) -> str:
    """The name of the SOFTS that a search found. The paper's method is that of the two-level one."""
    return OURS if method == search.TWO_LEVEL else f"{OURS} by {method} search"


def tune_baselines(dataset: StudyDataset, choices: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The trials and forecasts of the paper's four baseline networks, and the forecasts of three plain methods."""
    hyperparameters, inputs = feature_selection.chosen_inputs(dataset, choices)

    def tune(name: str) -> search.SearchResult:
        return search.run(dataset, replace(hyperparameters, architecture=name), inputs, search.FLAT)

    found = dict(zip(BASELINE_NETWORKS, parallel_map(tune, BASELINE_NETWORKS, "baselines"), strict=True))
    series, test = dataset.series, dataset.test
    changes = {name: each.fit.change_k(test) for name, each in found.items()} | {
        "persistence": baselines.persistence(series, test),
        "same hour yesterday": baselines.yesterday(series, test),
        "ridge": baselines.ridge(baselines.fit_ridge(series, dataset.train), series, test),
    }
    return pd.concat([each.trials for each in found.values()], ignore_index=True), dataset.prediction_rows(changes)


def ablations(dataset: StudyDataset, choices: pd.DataFrame, trials: pd.DataFrame) -> pd.DataFrame:
    """The forecasts of tuned SOFTS, fitted again with one stage left out."""
    hyperparameters, inputs = feature_selection.chosen_inputs(dataset, choices)
    rows, best = dataset.series.rows, search.best_hyperparameters(hyperparameters, trials)
    covariates = [name for name in inputs if name not in feature_selection.COMPONENTS]
    variants = {
        "without VMD and kernel PCA": covariates,
        "without kernel PCA": [*covariates, *feature_selection.modes_of(rows)],
        "without TSHAP": [*inputs, *(name for name in feature_selection.candidates(rows) if name not in inputs)],
        "the oil alone": [],
    }
    return dataset.prediction_rows(
        {name: dataset.fit(best, names).change_k(dataset.test) for name, names in variants.items()}
    )


def whole_modes(channels: pd.DataFrame) -> pd.DataFrame:
    """The modes as the paper makes them, of the whole series at once: each hour's value knows the hours after it."""
    names = feature_selection.modes_of(channels)
    (modes,), (centres,) = vmd.decompose(channels["top_oil_c"].to_numpy()[None], len(names))
    return channels[["equipment_id", "time"]].assign(**dict(zip(names, modes[centres.argsort()], strict=True)))


def leaks(dataset: StudyDataset, choices: pd.DataFrame, whole: pd.DataFrame) -> pd.DataFrame:
    """The forecasts of a ridge regression and of untuned SOFTS: with no modes, with ours and with the paper's."""
    names, (hyperparameters, _) = feature_selection.modes_of(whole), feature_selection.chosen_inputs(dataset, choices)
    leaky = dataset.with_rows(dataset.series.rows.assign(**whole[names]))
    changes = {}
    for protocol, each, inputs in ((NO_MODES, dataset, []), (TRAILING, dataset, names), (WHOLE, leaky, names)):
        changes[f"ridge; {protocol}"] = _ridge_on(each, inputs)
        changes[f"{OURS}; {protocol}"] = each.fit(hyperparameters, inputs).change_k(dataset.test)
    return dataset.prediction_rows(changes)


def _ridge_on(dataset: StudyDataset, inputs: Sequence[str]) -> np.ndarray:
    series, values = dataset.series, dataset.series.rows[["top_oil_c", *inputs]].to_numpy()

    def lags(origins: np.ndarray) -> np.ndarray:
        moves = values[series.past(origins, 2 * DAY_H)] - values[origins, None]
        return np.hstack([moves.reshape(len(origins), -1), np.eye(DAY_H)[series.hour[origins] % DAY_H]])

    return Ridge().fit(lags(dataset.train), series.changes(dataset.train)).predict(lags(dataset.test))
