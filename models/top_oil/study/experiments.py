"""The study's forecasts of its test period: tuned SOFTS, its rivals, its ablations, and the paper's leak."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from models.top_oil.features import vmd
from models.top_oil.features.series import DAY_H
from models.top_oil.ml import baselines
from models.top_oil.study import feature_selection, search
from models.top_oil.study.dataset import RIVALS, Case

OURS, UNTUNED = "SOFTS", "SOFTS before tuning"
NO_MODES, TRAILING, WHOLE = "no modes", "ours: modes of trailing windows", "paper: modes of the whole series"


def tuned(case: Case, choices: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The trials of three searches for SOFTS, and the answers of each one's best network and of the untuned one."""
    design, inputs = feature_selection.outcome(case, choices)
    found = {name: search.run(case, design, inputs, name) for name in (search.TWO_LEVEL, search.FLAT, search.RANDOM)}
    fits = {searched_by(name): own.fit for name, own in found.items()} | {UNTUNED: case.fit(design, inputs)}
    trials = pd.concat([own.trials for own in found.values()], ignore_index=True)
    return trials, case.answers({name: fit.change_k(case.test) for name, fit in fits.items()})


def searched_by(method: str) -> str:
    """The name of the SOFTS that a search found. The paper's method is that of the two-level one."""
    return OURS if method == search.TWO_LEVEL else f"{OURS} by {method} search"


def rivals(case: Case, choices: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The trials and the answers of the paper's four baselines, and the answers of three plain ones."""
    design, inputs = feature_selection.outcome(case, choices)
    found = {name: search.run(case, replace(design, architecture=name), inputs, search.FLAT) for name in RIVALS}
    series, test = case.series, case.test
    changes = {name: own.fit.change_k(test) for name, own in found.items()} | {
        "persistence": baselines.persistence(series, test),
        "same hour yesterday": baselines.yesterday(series, test),
        "ridge": baselines.ridge(baselines.fit_ridge(series, case.train), series, test),
    }
    return pd.concat([own.trials for own in found.values()], ignore_index=True), case.answers(changes)


def ablations(case: Case, choices: pd.DataFrame, trials: pd.DataFrame) -> pd.DataFrame:
    """The answers of tuned SOFTS, fitted again with one stage left out."""
    design, inputs = feature_selection.outcome(case, choices)
    rows, best = case.series.rows, search.best_design(design, trials)
    covariates = [name for name in inputs if name not in feature_selection.COMPONENTS]
    variants = {
        "without VMD and kernel PCA": covariates,
        "without kernel PCA": [*covariates, *feature_selection.modes_of(rows)],
        "without TSHAP": [*inputs, *(name for name in feature_selection.candidates(rows) if name not in inputs)],
        "the oil alone": [],
    }
    return case.answers({name: case.fit(best, names).change_k(case.test) for name, names in variants.items()})


def whole_modes(channels: pd.DataFrame) -> pd.DataFrame:
    """The modes as the paper makes them, of the whole series at once: each hour's value knows the hours after it."""
    names = feature_selection.modes_of(channels)
    (modes,), (centres,) = vmd.decompose(channels["top_oil_c"].to_numpy()[None], len(names))
    return channels[["equipment_id", "time"]].assign(**dict(zip(names, modes[centres.argsort()], strict=True)))


def leaks(case: Case, choices: pd.DataFrame, whole: pd.DataFrame) -> pd.DataFrame:
    """The answers of a ridge regression and of untuned SOFTS, with no modes, with ours and with the paper's."""
    names, (design, _) = feature_selection.modes_of(whole), feature_selection.outcome(case, choices)
    leaky = case.with_rows(case.series.rows.assign(**whole[names]))
    changes = {}
    for protocol, own, inputs in ((NO_MODES, case, []), (TRAILING, case, names), (WHOLE, leaky, names)):
        changes[f"ridge; {protocol}"] = _ridge_on(own, inputs)
        changes[f"{OURS}; {protocol}"] = own.fit(design, inputs).change_k(case.test)
    return case.answers(changes)


def _ridge_on(case: Case, inputs: Sequence[str]) -> np.ndarray:
    series, values = case.series, case.series.rows[["top_oil_c", *inputs]].to_numpy()

    def lags(origins: np.ndarray) -> np.ndarray:
        moves = values[series.past(origins, 2 * DAY_H)] - values[origins, None]
        return np.hstack([moves.reshape(len(origins), -1), np.eye(DAY_H)[series.hour[origins] % DAY_H]])

    return Ridge().fit(lags(case.train), series.changes(case.train)).predict(lags(case.test))
