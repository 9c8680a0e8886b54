"""The study's figures."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from models.evaluation import plotting
from models.top_oil.features.series import DAY_H, WEEK_H
from models.top_oil.study import feature_selection, tables
from models.top_oil.study.dataset import BASELINE_NETWORKS, MEASURED
from models.top_oil.study.experiments import OURS, UNTUNED

_MAX_FEATURES = 12


def search_history(softs_trials: pd.DataFrame, baseline_trials: pd.DataFrame) -> Figure:
    """Fig. 3: each trial as a dot, and the best so far as a line."""
    figure, axes = plotting.panels(1, 2, height=3.6)
    searches = [("SOFTS", softs_trials, "search"), ("Baselines, by GP-UCB", baseline_trials, "model")]
    for panel, (title, trials, key) in zip(axes, searches, strict=True):
        for name, rows in trials.groupby(key, sort=False):
            (line,) = panel.step(rows["trial"], np.sqrt(rows["best_loss"]), where="post", label=name)
            panel.plot(rows["trial"], np.sqrt(rows["loss"]), ".", color=line.get_color(), alpha=0.5)
        panel.set(title=title, xlabel="trial", ylabel="validation RMSE, °C")
        panel.locator_params(axis="x", integer=True)
        panel.legend(frameon=False, ncols=2, loc="upper center", bbox_to_anchor=(0.5, -0.2))
    return figure


def modes(channels: pd.DataFrame, whole: pd.DataFrame) -> Figure:
    """Fig. 4, over the last two weeks."""
    names, channels, whole = feature_selection.modes_of(channels), channels.tail(2 * WEEK_H), whole.tail(2 * WEEK_H)
    figure, axes = plotting.panels(len(names) + 1, height=1.15, sharex=True)
    days = _days(channels)
    axes[0].plot(days, channels["top_oil_c"], color="black", lw=1)
    axes[0].set_ylabel("oil, °C")
    axes[0].set_title(channels["equipment_id"].iloc[0], parse_math=False)
    for number, (panel, name) in enumerate(zip(axes[1:], names, strict=True), start=1):
        panel.plot(days, channels[name], lw=1, label="as known at each hour")
        panel.plot(days, whole[name], lw=1, label="of the whole series, which sees the future")
        panel.set_ylabel(f"mode {number}")
    axes[-1].set_xlabel("days")
    return plotting.with_legend(figure, axes[1])


def components(channels: pd.DataFrame) -> Figure:
    """Fig. 5: every hour on its two kernel components."""
    figure, (panel,) = plotting.panels(height=4.4)
    first, second = feature_selection.COMPONENTS
    dots = panel.scatter(channels[first], channels[second], c=channels["top_oil_c"], s=5, linewidths=0)
    panel.set(xlabel="first kernel component", ylabel="second kernel component")
    figure.colorbar(dots, label="top oil, °C")
    return figure


def shap(attributions: pd.DataFrame) -> Figure:
    """Fig. 6: a dot for each explained hour."""
    names = feature_selection.importance_c(attributions).index[:_MAX_FEATURES]
    rows = attributions[attributions["feature"].isin(names)]
    height = names.get_indexer(rows["feature"]) + np.random.default_rng(0).uniform(-0.25, 0.25, len(rows))
    figure, (panel,) = plotting.panels(height=1.4 + 0.4 * len(names))
    dots = panel.scatter(rows["shap_c"], height, c=rows["scaled_value"], cmap="coolwarm", s=9, linewidths=0)
    panel.set_yticks(range(len(names)), names, parse_math=False)
    panel.set_xlabel("TSHAP value, °C")
    panel.invert_yaxis()
    figure.colorbar(dots, label="value, low to high")
    return figure


def forecast(softs_forecasts: pd.DataFrame) -> Figure:
    """Fig. 7: tuned SOFTS against the actual oil, over the whole test period."""
    return _traces(softs_forecasts, [OURS], len(softs_forecasts))


def tuning(softs_forecasts: pd.DataFrame) -> Figure:
    """Fig. 8: SOFTS before and after tuning, over the first week."""
    return _traces(softs_forecasts, [OURS, UNTUNED], WEEK_H)


def methods(softs_forecasts: pd.DataFrame, baseline_forecasts: pd.DataFrame) -> Figure:
    """Fig. 9: the five networks over the first week."""
    return _traces(
        pd.concat([softs_forecasts[softs_forecasts["method"] == OURS], baseline_forecasts]),
        [OURS, *BASELINE_NETWORKS],
        WEEK_H,
    )


def errors(softs_forecasts: pd.DataFrame, baseline_forecasts: pd.DataFrame) -> Figure:
    """Fig. 10: the spread of each method's errors, and their growth with the horizon."""
    forecasts = tables.by_method(softs_forecasts) | tables.by_method(baseline_forecasts)
    figure, (spread, growth) = plotting.panels(1, 2, height=3.8)
    missed = {
        name: forecasts[name] - forecasts[MEASURED] for name in (OURS, *BASELINE_NETWORKS, "ridge", "persistence")
    }
    spread.boxplot(
        [error.ravel() for error in missed.values()],
        tick_labels=list(missed),
        whis=(1, 99),
        showfliers=False,
        orientation="horizontal",
    )
    spread.set_xlabel("error, K; whiskers at 1% and 99%")
    spread.invert_yaxis()
    for name, error in missed.items():
        growth.plot(np.arange(DAY_H) + 1, np.sqrt(np.mean(error**2, axis=0)), label=name)
    growth.set(xlabel="hours ahead", ylabel="RMSE, °C", ylim=0)
    return plotting.with_legend(figure, growth)


def metrics(table: pd.DataFrame) -> Figure:
    """Fig. 11: Table 6 as bars."""
    figure, axes = plotting.panels(1, 3)
    titles = {"rmse_c": "RMSE, °C", "mse": "MSE, K²", "mae_c": "MAE, °C"}
    for panel, (column, title) in zip(axes, titles.items(), strict=True):
        panel.barh(table["method"], table[column])
        panel.set_xlabel(title)
        panel.tick_params(labelleft=panel is axes[0])
        panel.invert_yaxis()
    return figure


def _traces(forecast_rows: pd.DataFrame, names: list[str], hours: int) -> Figure:
    forecasts, origins = tables.by_method(forecast_rows), forecast_rows[forecast_rows["method"] == MEASURED]
    figure, axes = plotting.panels(2, height=2.5, sharex=True)
    for panel, ahead in zip(axes, (1, DAY_H), strict=True):
        days = _days(origins[:hours]) + ahead / DAY_H
        panel.plot(days, forecasts[MEASURED][:hours, ahead - 1], color="black", lw=1.4, label="actual")
        for name in names:
            panel.plot(days, forecasts[name][:hours, ahead - 1], lw=0.9, label=name)
        panel.set(title=f"{ahead} h ahead", ylabel="top oil, °C")
    axes[-1].set_xlabel("days into the test period")
    return plotting.with_legend(figure, axes[0])


def _days(rows: pd.DataFrame) -> pd.Series:
    return (rows["time"] - rows["time"].iloc[0]) / pd.Timedelta(days=1)
