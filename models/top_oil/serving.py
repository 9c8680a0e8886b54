"""The served forecaster: scored on the last fifth of each series, then fitted on everything."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from models.errors import NotEnoughData
from models.ml.artifact import Candidate, ModelArtifact
from models.profile import Profile
from models.progress import progress_bar
from models.top_oil.budgets import SERVING_BUDGETS
from models.top_oil.features.outlook import Outlooks
from models.top_oil.features.series import HORIZONS, HourlyArrays
from models.top_oil.features.splits import MIN_ORIGINS, SplitSeries, split
from models.top_oil.ml import forecaster, intervals, train
from models.top_oil.ml.forecaster import FleetForecaster, Forecaster
from models.top_oil.ml.foresight import Informed

_MEMBER_NAMES = {
    "linear": "the linear model",
    "trees": "the trees",
    "softs": "SOFTS",
    "thermal": "the thermal model",
    "plain": "the usual day",
    "ridge": "the ridge",
    "yesterday": "yesterday's course",
    "persistence": "persistence",
}
_BASELINES = ("persistence", "yesterday", "ridge")
# Past this many origins in all, the baselines keep their scores but not their every forecast.
_MAX_ORIGINS_WITH_BASELINES = 10_000


class _Backtest(NamedTuple):
    backtest: pd.DataFrame
    scores: pd.DataFrame
    holdout: pd.DataFrame
    recalibrated: Forecaster


def train_candidate(windows: pd.DataFrame, profile: Profile, seed: int, outlooks: Outlooks | None = None) -> Candidate:
    """A forecaster for every unit that has enough history, with its backtest."""
    units = {name: unit for name, rows in windows.groupby("equipment_id") if (unit := split(rows, outlooks))}
    if not units:
        raise NotEnoughData("Training needs about three weeks of readings; until then a plain forecast serves.")
    budget = SERVING_BUDGETS[profile]
    starts = {name: unit.test_start for name, unit in units.items()}
    fleet = train.refit(train.fit_and_blend(units, budget, seed), units, starts, budget, seed)
    is_small = sum(len(unit.series) - unit.test_start for unit in units.values()) <= _MAX_ORIGINS_WITH_BASELINES
    tests = {name: _backtest(fleet.units[name], units[name], is_small) for name in progress_bar(units, "backtesting")}

    recalibrated = {name: test.recalibrated for name, test in tests.items()}
    ends = {name: len(unit.series) for name, unit in units.items()}
    refitted = train.refit(FleetForecaster(recalibrated, fleet.shared), units, ends, budget, seed)
    backtest, scores, holdout = (
        pd.concat([getattr(test, part) for test in tests.values()], ignore_index=True) for part in _Backtest._fields[:3]
    )
    squared = scores.assign(sum=scores["rmse_c"] ** 2 * scores["origins"]).groupby("model")[["sum", "origins"]].sum()
    rmse = np.sqrt(squared["sum"] / squared["origins"])
    served = scores[scores["model"] == "served"]
    shares = pd.DataFrame({name: unit.shares for name, unit in refitted.units.items()}).T.rename_axis("equipment_id")
    shares = shares.reindex(columns=[*_MEMBER_NAMES]).fillna(0.0)
    return Candidate(
        model=refitted.to_artifact(),
        recipe=_recipe(shares),
        loss="squared error over 1-24 h, K²",
        baseline="persistence",
        holdout=holdout,
        learned=windows.loc[windows["equipment_id"].isin(units), ["campaign", "equipment_id", "time"]],
        scores={f"rmse_{model}_c": float(rmse[model]) for model in ("served", *_BASELINES)}
        | {"coverage": float(np.average(served["coverage"], weights=served["origins"]))},
        tables={"backtest": backtest, "backtest_scores": scores},
        notes=_notes(shares, refitted, rmse),
        shares=shares,
    )


def losses(
    model: ModelArtifact, rows: pd.DataFrame, windows: pd.DataFrame, outlooks: Outlooks | None = None
) -> np.ndarray:
    """A stored model's squared error from each origin in `rows`."""
    fleet, errors = FleetForecaster.from_artifact(model), np.empty(len(rows))
    stored_rows = windows.groupby("equipment_id").indices
    for name, wanted in rows.groupby("equipment_id").indices.items():
        series = HourlyArrays(windows.iloc[stored_rows[name]], outlooks)
        origins = series.rows["time"].searchsorted(rows["time"].array[wanted])
        change, _ = fleet.for_unit(name, len(series)).change_k(series, origins)
        errors[wanted] = np.mean((change - series.changes(origins)) ** 2, axis=1)
    return errors


def _recipe(shares: pd.DataFrame) -> str:
    """The members that have a share in any unit's blend, the largest first."""
    means = shares.mean().sort_values(ascending=False)
    parts = [
        f"{_MEMBER_NAMES[name]} ({'<1%' if share < 0.005 else f'{share:.0%}'})"
        for name, share in means[means > 0].items()
    ]
    return f"for each unit, a blend weighed on validation; on average {', '.join(parts)}"


def _notes(shares: pd.DataFrame, fleet: FleetForecaster, rmse: pd.Series) -> list[str]:
    notes = []
    if unused := [_MEMBER_NAMES[name] for name in shares if name in rmse and not shares[name].any()]:
        notes.append(f"Tried, and given no share on any unit: {', '.join(unused)}.")
    if informed := [unit.foresight.share for unit in fleet.units.values() if unit.foresight.rest]:
        notes.append(
            f"For {len(informed):,} of {len(shares):,} units, a model of the outlook takes {np.mean(informed):.0%} "
            "of the forecast from this blend, on average, wherever there is an outlook."
        )
    return notes


def _backtest(model: Forecaster, unit: SplitSeries, with_baselines: bool) -> _Backtest:
    series = unit.series
    origins, spread = unit.test, intervals.spread_k(series)
    changes = model.members_k(series, origins, train.members(model))
    blend = model.blend_k(changes)
    informed = model.inform(series, origins, blend)
    changes = {"served": model.foresight.change_k(blend, informed), **changes}
    if series.outlook:
        changes["without_outlook"] = blend
    errors = {name: change - series.changes(origins) for name, change in changes.items()}

    widths = {"served": model.half_width_k(series, origins, spread, informed)}
    tracked = np.isin(origins, intervals.trackable(series, origins[0], len(series) - 1))
    for name in _BASELINES if with_baselines else ():
        widths[name] = intervals.half_width_k(
            intervals.Calibration(), spread, origins, origins[tracked], errors[name][tracked]
        )
    targets = series.future(origins).ravel()
    truth = {"actual_c": series.oil_c[targets], "is_flagged": series.is_flagged[targets]}
    backtest = pd.concat(
        forecaster.forecast_table(series, origins, changes[name], width).assign(**truth, model=name)
        for name, width in widths.items()
    )

    name = series.rows["equipment_id"].iloc[0]
    scores = pd.concat(
        pd.DataFrame(
            {
                "equipment_id": name,
                "model": member,
                "share": 1.0 if member == "served" else model.shares.get(member, 0.0),
                "horizon_h": HORIZONS,
                "origins": len(origins),
                "rmse_c": np.sqrt(np.mean(error**2, axis=0)),
                "mae_c": np.abs(error).mean(axis=0),
                "coverage": np.mean(np.abs(error) <= widths[member], axis=0) if member in widths else np.nan,
                "width_k": 2 * widths[member].mean(axis=0) if member in widths else np.nan,
            }
        )
        for member, error in errors.items()
    )
    holdout = pd.DataFrame(
        {
            "campaign": series.rows["campaign"].array[origins],
            "equipment_id": name,
            "time": series.rows["time"].array[origins],
            "loss": np.mean(errors["served"] ** 2, axis=1),
            "baseline_loss": np.mean(errors["persistence"] ** 2, axis=1),
        }
    )
    if tracked.sum() >= MIN_ORIGINS:
        blend_errors, spread = (blend - series.changes(origins))[tracked], spread[origins[tracked]]
        model = replace(
            model,
            calibration=intervals.calibrate(blend_errors, errors["linear"][tracked], spread),
            foresight=model.foresight.weigh(blend_errors, Informed(*(part[tracked] for part in informed)), spread),
        )
    return _Backtest(backtest, scores, holdout, model)
