"""The study's tables, from its experiments. Intervals come from a bootstrap over blocks of time."""

import numpy as np
import pandas as pd

from models.evaluation import metrics
from models.evaluation.paper_values import beside
from models.top_oil import paper_values
from models.top_oil.features.series import WEEK_H
from models.top_oil.study import experiments, feature_selection, search
from models.top_oil.study.dataset import AHEAD, MEASURED
from models.top_oil.study.experiments import OURS, UNTUNED

_FEWEST_BLOCKS = 8


def best_trials(trials: pd.DataFrame) -> pd.DataFrame:
    """Table 1."""
    best = trials[trials["search"] == search.TWO_LEVEL].nsmallest(len(paper_values.TRIALS), "loss")
    columns = ["trial", *paper_values.TRIALS.columns[:-1], "layers", "loss", "training_s", "inference_s"]
    best = best[columns].rename(columns={"loss": "validation_mse"}).reset_index(drop=True)
    return best.join(paper_values.TRIALS.add_prefix("published_"))


def mode_counts(scores: pd.DataFrame) -> pd.DataFrame:
    """Table 2."""
    return beside(scores, "modes", paper_values.MODE_COUNTS)


def shap_values(attributions: pd.DataFrame, choices: pd.DataFrame) -> pd.DataFrame:
    """Table 3."""
    table = feature_selection.importance_c(attributions).reset_index()
    table.insert(0, "rank", table.index + 1)
    table["is_kept"] = table["feature"].isin(choices["input"])
    return beside(table, "rank", paper_values.SHAP)


def shap_thresholds(scores: pd.DataFrame) -> pd.DataFrame:
    """Table 4."""
    return beside(scores, "threshold_c", paper_values.THRESHOLDS)


def softs_metrics(answers: pd.DataFrame) -> pd.DataFrame:
    """Table 5."""
    forecasts = by_method(answers)
    keys = {"RMSE": "rmse", "MAE": "mae", "R²": "r2", "MSE": "mse", "sMAPE": "smape", "NSE": "r2"}
    table = pd.DataFrame({"metric": list(keys)})
    for column, hours in (("all_horizons", slice(None)), ("one_hour_ahead", 0)):
        scores = metrics.regression_scores(forecasts[MEASURED][:, hours], forecasts[OURS][:, hours])
        table[column] = [scores[key] for key in keys.values()]
    return beside(table, "metric", paper_values.METRICS)


def methods(softs_answers: pd.DataFrame, rival_answers: pd.DataFrame) -> pd.DataFrame:
    """Table 6."""
    forecasts = {OURS: by_method(softs_answers)[OURS]} | by_method(rival_answers)
    return beside(_scored(forecasts, OURS), "method", paper_values.METHODS)


def ablation(softs_answers: pd.DataFrame, ablations: pd.DataFrame) -> pd.DataFrame:
    """The whole method, and each stage left out."""
    softs = by_method(softs_answers)
    return _scored({OURS: softs[OURS], **by_method(ablations), "without the search": softs[UNTUNED]}, OURS)


def searches(trials: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
    """What each kind of search reached on validation, when, and how its network did in the test."""
    best = trials.loc[trials.groupby("search", sort=False)["loss"].idxmin()]
    table = pd.DataFrame(
        {
            "search": best["search"],
            "method": best["search"].map(experiments.searched_by),
            "trials": trials["trial"].max(),
            "best_trial": best["trial"],
            "validation_rmse_c": np.sqrt(best["loss"]),
        }
    )
    return table.merge(_scored(by_method(answers), OURS), on="method", validate="one_to_one").drop(columns="method")


def leak(answers: pd.DataFrame) -> pd.DataFrame:
    """Each model under each way of making the modes."""
    table = _scored(by_method(answers))
    names = table.pop("method").str.split("; ", expand=True).set_axis(["model", "protocol"], axis=1)
    return names.join(table).sort_values("model", ascending=False, kind="stable", ignore_index=True)


def by_method(answers: pd.DataFrame) -> dict[str, np.ndarray]:
    """Each method's forecasts, shaped (origin, horizon)."""
    return {str(name): rows[AHEAD].to_numpy() for name, rows in answers.groupby("method", sort=False)}


def _scored(forecasts: dict[str, np.ndarray], against: str | None = None) -> pd.DataFrame:
    """A row for each method; `finding` says whether its difference from `against` has an interval that excludes 0."""
    truth = forecasts[MEASURED]
    blocks = np.arange(len(truth)) * max(len(truth) // WEEK_H, _FEWEST_BLOCKS) // len(truth)
    errors = {name: own - truth for name, own in forecasts.items() if name != MEASURED}
    squared, rows = {name: np.mean(error**2, axis=1) for name, error in errors.items()}, []
    for name, error in errors.items():
        mse = metrics.mean_interval(squared[name], blocks)
        row = {"method": name, **metrics.Estimate(*np.sqrt(mse)).named("rmse_c")}
        row |= {"mse": mse.value, "mae_c": np.abs(error).mean(), "rmse_1h_c": np.sqrt(np.mean(error[:, 0] ** 2))}
        if against and name != against:
            excess = metrics.mean_interval(squared[name] - squared[against], blocks)
            side = "worse than" if excess.low > 0 else "better than" if excess.high < 0 else "not told apart from"
            row["finding"] = f"{side} {against}"
        rows.append(row)
    return pd.DataFrame(rows)
