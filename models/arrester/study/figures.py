"""The study's figures."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from models.arrester.features.windows import SHAPES
from models.arrester.rules.peers import section_excess_k
from models.arrester.study import paper_specimens, tables
from models.errors import NotEnoughData
from models.evaluation import plotting

_AXES = {
    "current": ("share of a cycle", "current, mA"),
    "voltage": ("share of a cycle", "voltage, kV"),
    "uhf": ("ns", "UHF, V"),
    "temperature": ("place along the column, from the top", "warming, K"),
}
_DASHES = {"sparrow": "-", "random": "--", "tpe": ":"}


def measured_profiles(internal: pd.DataFrame) -> Figure:
    """Table 6 as measured, and as the rule sees it."""
    figure, (raw, relative) = plotting.panels(1, 2, height=3.6)
    means = paper_specimens.section_means(internal)
    excess = section_excess_k(means, pd.Series(0, index=means.index))
    for specimen, probes in internal.sort_values("point").groupby("equipment_id"):
        raw.plot(probes["point"], probes["temperature_c"], label=_state_name(int(specimen)))
        relative.plot(range(1, excess.shape[1] + 1), excess.loc[specimen], marker="o")
    raw.set(xlabel="probe (40 is the top)", ylabel="°C", title="As measured")
    raw.invert_xaxis()
    relative.set(xlabel="section", ylabel="K", title="Excess over peers", xticks=range(1, excess.shape[1] + 1))
    return plotting.with_legend(figure, raw)


def sources(windows: pd.DataFrame) -> Figure:
    """One window of each state."""
    rows = windows.dropna(subset="label").drop_duplicates("label").sort_values("label")
    present = [source for source in SHAPES if rows[source].notna().any()]
    if not present:
        raise NotEnoughData("No acquisition with waveforms or temperatures has a `label`.")
    figure, panels = plotting.panels(2, 2, height=2.6)
    for panel, source in zip(panels, SHAPES, strict=True):
        for state, window in zip(rows["label"], rows[source], strict=True):
            values = np.reshape(window, (SHAPES[source][0], -1))[:, -1] if window is not None else np.empty(0)
            positions = np.arange(len(values)) / (1 if source == "uhf" else SHAPES[source][0])
            panel.plot(positions, values, linewidth=1, label=_state_name(int(state)))
        panel.set(xlabel=_AXES[source][0], ylabel=_AXES[source][1])
    return plotting.with_legend(figure, panels[list(SHAPES).index(present[0])])


def confusions(search_predictions: pd.DataFrame, protocol_predictions: pd.DataFrame) -> Figure:
    """The paper's Figures 18 and 19."""
    matrices = tables.confusions(search_predictions, protocol_predictions)
    figure, panels = plotting.panels(len(matrices) // 2, 2, height=3.7)
    for panel, ((protocol, part), counts) in zip(panels, matrices.items(), strict=True):
        plotting.draw_confusion(panel, counts, f"{part.capitalize()}: {protocol}")
        panel.title.set_fontsize(10)
    return figure


def search(trials: pd.DataFrame, epochs: pd.DataFrame) -> Figure:
    """The three searches of the first seed, and the training of the sparrows' choice."""
    figure, (progress, learning) = plotting.panels(1, 2)
    for method, rows in trials[trials["seed"] == trials["seed"].min()].groupby("method", sort=False):
        (line,) = progress.step(rows["trial"], 100 * rows["best_loss"], _DASHES[method], where="post", label=method)
        progress.scatter(rows["trial"], 100 * rows["loss"], s=10, color=line.get_color(), alpha=0.5)
    progress.set(xlabel="trial", ylabel="validation error, %", title="Each trial, and the best so far")
    for part in ("train", "validation"):
        learning.plot(epochs["epoch"], epochs[f"{part}_loss"], label=part)
    learning.set(xlabel="epoch", ylabel="cross-entropy", title="The sparrows' choice")
    for panel in (progress, learning):
        panel.legend(frameon=False)
        panel.locator_params(axis="x", integer=True)
    return figure


def _state_name(section: int) -> str:
    return f"section {section}" if section else "healthy"
