"""The study's figures."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from models.bushing.indicators import LEVELS
from models.bushing.ml import scoring
from models.bushing.ml.scoring import PROBABILITIES
from models.evaluation import plotting

_TIMELINES = 4


def confusion(predictions: pd.DataFrame) -> Figure:
    """Fig. 6: the confusion matrix of each test set."""
    parts = predictions.groupby("part")
    figure, axes = plotting.panels(1, parts.ngroups, height=3.8)
    for panel, (part, rows) in zip(axes, parts, strict=True):
        plotting.draw_confusion(panel, scoring.read_predictions(rows).confusion(LEVELS), str(part).capitalize())
    return figure


def residuals(table: pd.DataFrame) -> Figure:
    """Fig. 7: the mean physics residual at each level, for each test set."""
    bars = {
        "without_any_physics_pct": "no physics",
        "without_dual_physics_pct": "Arrhenius alone",
        "pgae_pct": "PGAE-NN",
    }
    parts = table.groupby("test_set")
    figure, axes = plotting.panels(1, parts.ngroups, height=3.4)
    for panel, (part, rows) in zip(axes, parts, strict=True):
        for index, (column, name) in enumerate(bars.items()):
            panel.bar(np.arange(len(rows)) + 0.27 * (index - 1), rows[column], 0.25, label=name)
        panel.set_xticks(range(len(rows)), rows["level"])
        panel.set(
            title=str(part).capitalize(), ylabel="mean residual, %", ylim=(0, 1.1 * table[list(bars)].max(axis=None))
        )
    return plotting.with_legend(figure, axes[0])


def robustness(table: pd.DataFrame) -> Figure:
    """Fig. 8: the rule's changes under each disturbance, with the paper's values marked."""
    figure, axes = plotting.panels(1, 2, height=3.8)
    titles = {"flips_pct": "grades that change, %", "mean_index_change": "mean change of the index"}
    for panel, (column, title) in zip(axes, titles.items(), strict=True):
        panel.barh(table["scenario"], table[column], label="ours")
        panel.plot(table[f"published_{column}"], table["scenario"], "D", color=plotting.COLOURS[1], label="published")
        panel.set(xlabel=title)
        panel.invert_yaxis()
    return plotting.with_legend(figure, axes[0])


def warnings(predictions: pd.DataFrame) -> Figure:
    """The longest test series, one for each defect: true level, risk index and warnings."""
    series = sorted((rows for _, rows in predictions.groupby("equipment_id")), key=len)
    series_shown = list({rows["defect"].iloc[0]: rows for rows in series}.values())
    series_shown = sorted(series_shown, key=lambda rows: -rows["is_precursor"].sum())[:_TIMELINES]
    figure, axes = plotting.panels(len(series_shown), height=1.9)
    for panel, rows in zip(axes, series_shown, strict=True):
        hours = (rows["time"] - rows["time"].iloc[0]) / pd.Timedelta(hours=1)
        warns = rows["is_budgeted_warning"]
        panel.fill_between(hours, -0.2, 3.2, warns, color=plotting.COLOURS[4], alpha=0.3, lw=0, label="warning")
        panel.plot(hours, rows["level"], color="black", lw=1, label="true level")
        panel.plot(hours, rows[PROBABILITIES] @ np.arange(len(LEVELS)), color=plotting.COLOURS[0], label="risk index")
        panel.set_yticks(range(len(LEVELS)), LEVELS)
        panel.set_title("{equipment_id}: {defect}, {part}".format(**rows.iloc[0]), parse_math=False)
    axes[-1].set_xlabel("hours")
    return plotting.with_legend(figure, axes[0])
