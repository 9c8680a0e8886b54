"""The paper's Figures 2 to 6."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from models.evaluation import plotting
from models.transformer.faults import STATES
from models.transformer.ml.protocols import GROUPED, PROPOSED


def clusters(embedding: pd.DataFrame) -> Figure:
    """Training rows under t-SNE: by state, by DBSCAN cluster, and by the weight that follows."""
    figure, (states, found, weights) = plotting.panels(1, 3, height=3.6)
    rows = embedding.dropna(subset="x")
    for state, marker in zip(STATES, "osD^v<>", strict=True):
        group = rows[rows["state"] == state]
        states.scatter(group["x"], group["y"], s=8, marker=marker, label=state)
    figure.legend(
        loc="outside lower left", ncols=len(STATES), frameon=False, columnspacing=0.6, handletextpad=0, markerscale=2
    )
    is_noise = rows["cluster"] < 0
    found.scatter(rows["x"][is_noise], rows["y"][is_noise], s=8, color="#bbbbbb", marker="x", linewidths=0.6)
    found.scatter(rows["x"][~is_noise], rows["y"][~is_noise], s=8, c=rows["cluster"][~is_noise] % 20, cmap="tab20")
    figure.colorbar(weights.scatter(rows["x"], rows["y"], s=8, c=rows["weight"]), ax=weights)
    for panel, title in ((states, "State"), (found, "DBSCAN cluster (crosses: none)"), (weights, "Sample weight")):
        panel.set(title=title, xticks=[], yticks=[])
    return figure


def learning_curve(epochs: pd.DataFrame) -> Figure:
    """Loss and accuracy of both networks on the validation transformers, in the first repeat."""
    figure, (loss, accuracy) = plotting.panels(1, 2)
    for method, group in epochs[(epochs["protocol"] == GROUPED) & (epochs["deal"] == 0)].groupby("method", sort=False):
        (line,) = loss.plot(group["epoch"], group["validation_loss"], label=f"{method}, validation")
        loss.plot(group["epoch"], group["train_loss"], "--", color=line.get_color(), label=f"{method}, training")
        accuracy.plot(group["epoch"], 100 * group["validation_accuracy"], marker="o", markersize=3)
    loss.set(xlabel="epoch", ylabel="loss")
    accuracy.set(xlabel="epoch", ylabel="validation accuracy, %")
    return plotting.with_legend(figure, loss, columns=2)


def by_class(table: pd.DataFrame) -> Figure:
    """A group of bars for each state."""
    figure, (panel,) = plotting.panels(height=3.8)
    bars = table.pivot(index="state", columns="method", values="accuracy_pct")
    bars = bars.loc[table["state"].unique(), table["method"].unique()]
    width = 0.8 / bars.shape[1]
    for index, (method, heights) in enumerate(bars.items()):
        panel.bar(np.arange(len(bars)) - 0.4 + (index + 0.5) * width, heights, width, label=method)
    samples = table.groupby("state")["samples"].first()
    panel.set_xticks(range(len(bars)), [f"{state}\nn = {samples[state]}" for state in bars.index])
    panel.set(ylabel="accuracy, %")
    figure.legend(loc="outside right center", frameon=False)
    return figure


def accuracy_against(table: pd.DataFrame, column: str, label: str) -> Figure:
    """A line for each method."""
    figure, (panel,) = plotting.panels(height=3.8)
    for (method, group), marker in zip(table.groupby("method", sort=False), "osD^v<>x", strict=False):
        width = 2.4 if method == PROPOSED else 1.1
        panel.plot(group[column], group["accuracy_pct"], marker=marker, markersize=4, linewidth=width, label=method)
    panel.set(xlabel=label, ylabel="accuracy, %", xticks=table[column].unique())
    figure.legend(loc="outside right center", frameon=False)
    return figure
