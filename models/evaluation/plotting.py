"""The look that every study figure shares."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555", "#b8a900"]


def panels(rows: int = 1, columns: int = 1, height: float = 3.2, sharex: bool = False) -> tuple[Figure, list[Axes]]:
    """A page-wide figure and its axes in reading order; `height` is that of one row, in inches."""
    figure = Figure(figsize=(9, height * rows), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, sharex=sharex).flat)
    for panel in axes:
        panel.set_prop_cycle(color=COLOURS)
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(color="#e8e8e8")
        panel.set_axisbelow(True)
    return figure, axes


def with_legend(figure: Figure, panel: Axes, columns: int | None = None) -> Figure:
    """The figure with one panel's legend beneath it, by default in one row."""
    lines, labels = panel.get_legend_handles_labels()
    figure.legend(lines, labels, loc="outside lower center", ncols=columns or len(labels), frameon=False)
    return figure


def draw_confusion(panel: Axes, counts: pd.DataFrame, title: str) -> None:
    """Draw a confusion matrix, shaded by each cell's share of its true class."""
    shares = counts.div(counts.sum(axis=1).clip(lower=1), axis=0).to_numpy()
    panel.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), count in np.ndenumerate(counts.to_numpy()):
        colour = "white" if shares[row, column] > 0.55 else "black"
        panel.text(column, row, f"{count:,}", ha="center", va="center", color=colour)
    panel.set_xticks(range(counts.shape[1]), map(str, counts.columns))
    panel.set_yticks(range(counts.shape[0]), map(str, counts.index))
    panel.set(xlabel="predicted", ylabel="true", title=title)
    panel.grid(False)
