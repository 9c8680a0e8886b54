"""Choose each unit's forecaster on validation, score it on the last fifth, then refit it for service."""

from dataclasses import replace

import numpy as np
import pandas as pd

from models import splits
from models.candidate import Candidate, Stored
from models.profile import Profile
from models.shortage import NotEnoughData
from models.top_oil import baselines, forecaster, network
from models.top_oil.forecaster import Forecaster
from models.top_oil.series import Series
from models.training import Training

BUDGETS = {
    Profile.SMOKE: Training(epochs=2, batch_size=128, learning_rate=3e-3, epoch_size=512),
    Profile.QUICK: Training(epochs=8, batch_size=128, learning_rate=2e-3, patience=3, epoch_size=8192),
    Profile.FULL: Training(epochs=50, batch_size=64, learning_rate=1e-3),
}
_FEWEST_ORIGINS = 24
_MEMBERS = ("persistence", "yesterday", "ridge", "softs")
_RECIPES = [*((member,) for member in _MEMBERS), ("persistence", "yesterday"), ("ridge", "softs")]


def candidate(windows: pd.DataFrame, profile: Profile, seed: int) -> Candidate:
    """Train every unit that has enough history, split 7:1:2 in time."""
    served, backtests = {}, []
    for name, rows in windows.groupby("equipment_id"):
        series = Series(rows)
        parts = splits.by_time(rows["equipment_id"], validation=0.1, test=0.2)
        middle, late = len(parts.train), len(series) - len(parts.test)
        train, validation = (
            series.sound(series.origins(0, middle)),
            series.sound(series.origins(middle, late)),
        )
        test = series.origins(late, len(series))
        if min(len(train), len(validation), len(test)) < _FEWEST_ORIGINS:
            continue
        chosen = _choose(series, train, validation, replace(BUDGETS[profile], seed=seed))
        tested = _refitted(chosen, series, late)
        backtests.append(_backtest(tested, series, test, "served"))
        backtests += [_backtest(replace(tested, members=[member]), series, test, member) for member in _MEMBERS]
        served[name] = _refitted(chosen, series, len(series))
    if not served:
        raise NotEnoughData("Training needs about three weeks of readings; until then a plain forecast serves.")

    backtest = pd.concat(backtests, ignore_index=True)
    backtest["loss"] = (backtest["forecast_c"] - backtest["actual_c"]) ** 2
    losses = backtest.groupby(["equipment_id", "origin", "model"])["loss"].mean().unstack()
    holdout = losses.assign(loss=losses["served"], baseline_loss=losses["persistence"])
    return Candidate(
        model=forecaster.stored(served),
        recipe="for each unit, the best on validation of SOFTS, ridge and the plain forecasts",
        loss="squared error over 1-24 h, K²",
        baseline="persistence",
        holdout=holdout[["loss", "baseline_loss"]].rename_axis(["equipment_id", "time"]).reset_index(),
        learned=windows[windows["equipment_id"].isin(served)],
        scores={f"rmse_{model}_c": float(np.sqrt(loss)) for model, loss in losses.mean().items()},
        tables={"backtest": backtest.drop(columns="loss")},
    )


def losses(model: Stored, rows: pd.DataFrame, windows: pd.DataFrame) -> np.ndarray:
    """A stored model's squared error from the origins in `rows`, in no particular order."""
    errors = []
    for name, wanted in rows.groupby("equipment_id"):
        series = Series(windows[windows["equipment_id"] == name])
        origins = np.flatnonzero(series.rows["time"].isin(wanted["time"]))
        errors.append(_squared_error(forecaster.restored(model, name), series, origins))
    return np.concatenate(errors)


def _squared_error(model: Forecaster, series: Series, origins: np.ndarray) -> np.ndarray:
    return ((model.forecast_c(series, origins) - series.oil_c[series.future(origins)]) ** 2).mean(axis=1)


def _choose(series: Series, train: np.ndarray, validation: np.ndarray, settings: Training) -> Forecaster:
    weights = network.fit(series, train, validation, settings) | {"ridge": baselines.fit_ridge(series, train)}
    options = [Forecaster(members, weights) for members in _RECIPES]
    return min(options, key=lambda option: _squared_error(option, series, validation).mean())


def _refitted(chosen: Forecaster, series: Series, stop: int) -> Forecaster:
    ridge = baselines.fit_ridge(series, series.sound(series.origins(0, stop)))
    return replace(chosen, weights={**chosen.weights, "ridge": ridge})


def _backtest(model: Forecaster, series: Series, origins: np.ndarray, name: str) -> pd.DataFrame:
    targets = series.future(origins).ravel()
    return model.table(series, origins).assign(
        actual_c=series.oil_c[targets],
        is_flagged=(series.is_stuck | series.rows["is_filled"].to_numpy())[targets],
        model=name,
    )
