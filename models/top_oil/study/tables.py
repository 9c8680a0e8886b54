"""The study's tables, from its experiments. Intervals come from a bootstrap over blocks of time."""

import numpy as np
import pandas as pd

from models.evaluation import metrics
from models.evaluation.paper_values import join_paper_values
from models.evaluation.predictions import Forecasts
from models.top_oil import paper_values
from models.top_oil.features.series import WEEK_H
from models.top_oil.study import experiments, feature_selection, search
from models.top_oil.study.dataset import AHEAD, MEASURED
from models.top_oil.study.experiments import OURS, UNTUNED

_MIN_BLOCKS = 8
_COLUMNS = {
    **{"rmse": "rmse_c", "rmse_low": "rmse_c_low", "rmse_high": "rmse_c_high"},
    **{"mse": "mse", "mae": "mae_c", "first_rmse": "rmse_1h_c"},
}


def best_trials(trials: pd.DataFrame) -> pd.DataFrame:
    """Table 1: the five best trials of the two-level search."""
    best = trials[trials["search"] == search.TWO_LEVEL].nsmallest(len(paper_values.TRIALS), "loss")
    columns = ["trial", *paper_values.TRIALS.columns[:-1], "layers", "loss", "training_s", "inference_s"]
    best = best[columns].rename(columns={"loss": "validation_mse"}).reset_index(drop=True)
    return best.join(paper_values.TRIALS.frame.reset_index(drop=True).add_prefix("published_"))


def mode_counts(scores: pd.DataFrame) -> pd.DataFrame:
    """Table 2: the residual energy and validation error for each number of modes."""
    return join_paper_values(scores, "modes", paper_values.MODE_COUNTS)


def shap_values(attributions: pd.DataFrame, choices: pd.DataFrame) -> pd.DataFrame:
    """Table 3: the features by their mean absolute TSHAP value, with a row for each rank of the paper's too."""
    table = feature_selection.importance_c(attributions).reset_index()
    table["is_kept"] = table["feature"].isin(choices["input"]).astype("boolean")
    table = table.reindex(range(max(len(table), len(paper_values.SHAP))))
    table.insert(0, "rank", table.index + 1)
    return join_paper_values(table, "rank", paper_values.SHAP)


def shap_thresholds(scores: pd.DataFrame) -> pd.DataFrame:
    """Table 4: the validation error at each threshold of importance."""
    return join_paper_values(scores, "threshold_c", paper_values.THRESHOLDS)


def softs_metrics(forecast_rows: pd.DataFrame) -> pd.DataFrame:
    """Table 5: six scores of tuned SOFTS on the test period."""
    forecasts = by_method(forecast_rows)
    keys = {"RMSE": "rmse", "MAE": "mae", "R²": "r2", "MSE": "mse", "sMAPE": "smape", "NSE": "r2"}
    table = pd.DataFrame({"metric": list(keys)})
    for column, hours in (("all_horizons", slice(None)), ("one_hour_ahead", 0)):
        scores = metrics.regression_scores(forecasts[MEASURED][:, hours], forecasts[OURS][:, hours])
        table[column] = [scores[key] for key in keys.values()]
    return join_paper_values(table, "metric", paper_values.METRICS)


def methods(softs_forecasts: pd.DataFrame, baseline_forecasts: pd.DataFrame) -> pd.DataFrame:
    """Table 6: every method's error on the test period."""
    forecasts = {OURS: by_method(softs_forecasts)[OURS]} | by_method(baseline_forecasts)
    return join_paper_values(_score_methods(forecasts, OURS), "method", paper_values.METHODS)


def ablation(softs_forecasts: pd.DataFrame, ablations: pd.DataFrame) -> pd.DataFrame:
    """The whole method, and each stage left out."""
    softs = by_method(softs_forecasts)
    return _score_methods({OURS: softs[OURS], **by_method(ablations), "without the search": softs[UNTUNED]}, OURS)


def searches(trials: pd.DataFrame, forecast_rows: pd.DataFrame) -> pd.DataFrame:
    """What each kind of search reached on validation, when, and how its network did in the test."""
    best = trials.loc[trials.groupby("search", sort=False)["loss"].idxmin()]
    table = pd.DataFrame(
        {
            "search": best["search"],
            "method": best["search"].map(experiments.method_name),
            "trials": trials["trial"].max(),
            "best_trial": best["trial"],
            "validation_rmse_c": np.sqrt(best["loss"]),
        }
    )
    return table.merge(_score_methods(by_method(forecast_rows), OURS), on="method", validate="one_to_one").drop(
        columns="method"
    )


def leak(forecast_rows: pd.DataFrame) -> pd.DataFrame:
    """Each model under each way of making the modes."""
    rows = _as_forecasts(by_method(forecast_rows)).rows
    rows[["model", "protocol"]] = rows["method"].str.split("; ", expand=True)
    table = _in_celsius(Forecasts(rows).leak_table(experiments.TRAILING, "model"), "model", "protocol")
    return table.sort_values("model", ascending=False, kind="stable", ignore_index=True)


def by_method(forecast_rows: pd.DataFrame) -> dict[str, np.ndarray]:
    """Each method's forecasts, shaped (origin, horizon)."""
    return {str(name): rows[AHEAD].to_numpy() for name, rows in forecast_rows.groupby("method", sort=False)}


def _as_forecasts(forecasts: dict[str, np.ndarray]) -> Forecasts:
    """Each method's errors against the measured oil. Intervals resample blocks of about a week."""
    truth, methods = forecasts[MEASURED], [name for name in forecasts if name != MEASURED]
    blocks = np.arange(len(truth)) * max(len(truth) // WEEK_H, _MIN_BLOCKS) // len(truth)
    errors = np.vstack([forecasts[name] - truth for name in methods])
    rows = pd.DataFrame({"method": np.repeat(methods, len(truth))})
    return Forecasts.from_errors(rows, errors, np.tile(blocks, len(methods)))


def _score_methods(forecasts: dict[str, np.ndarray], against: str) -> pd.DataFrame:
    """A row for each method; `finding` says whether its difference from `against` has an interval that excludes 0."""
    everything = _as_forecasts(forecasts)
    reference, findings = everything.where(method=against), []
    for (name,), part in everything.by("method"):
        excess = part.lead_over(reference)
        side = "worse than" if excess.low > 0 else "better than" if excess.high < 0 else "not told apart from"
        findings.append(None if name == against else f"{side} {against}")
    return _in_celsius(everything.score_table("method"), "method").assign(finding=findings)


def _in_celsius(scores: pd.DataFrame, *keys: str) -> pd.DataFrame:
    return scores[[*keys, *_COLUMNS]].rename(columns=_COLUMNS)
