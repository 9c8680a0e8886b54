"""What the paper's figures show, drawn from the study's tables."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from models.errors import NotEnoughData
from models.evaluation import plotting
from models.insulator.features import quality
from models.insulator.features.bands import BANDS, GRID_PER_CM
from models.insulator.study import perturbations, tables


def spectra(cleaned: pd.DataFrame) -> Figure:
    """The mean spectrum of each class, whole and in the fingerprint region."""
    sound = _sound(cleaned)
    figure, axes = plotting.panels(1, 2)
    for panel, limits in zip(axes, ((4000, 2700), (1500, 650)), strict=True):
        shown = (limits[0] >= GRID_PER_CM) & (limits[1] <= GRID_PER_CM)
        for label, own in sound.groupby(sound["label"].fillna("unlabelled")):
            panel.plot(GRID_PER_CM[shown], pd.DataFrame(np.stack(own["absorbance"])).mean()[shown], label=label)
        for band in BANDS.values():
            if limits[1] < band.low < limits[0]:
                panel.axvspan(band.low, band.high, color="#000000", alpha=0.06, linewidth=0)
                place = ((band.low + band.high) / 2, 1.01, band.title)
                panel.text(*place, transform=panel.get_xaxis_transform(), ha="center", fontsize=9)
        panel.set(xlim=limits, xlabel="wavenumber, cm⁻¹", ylabel="absorbance")
    axes[0].legend(frameon=False, loc="upper left")
    return figure


def information(table: pd.DataFrame) -> Figure:
    """Figures 2 and 3."""
    figure, axes = plotting.panels(1, 2, height=2.6)
    for panel, name in zip(axes, ("entropy", "mutual information"), strict=True):
        panel.barh(table["band"], table[f"{name.replace(' ', '_')}_bits"])
        panel.set(xlabel=f"{name}, bits")
        panel.invert_yaxis()
    return figure


def curves(table: pd.DataFrame) -> Figure:
    """Figure 6."""
    figure, axes = plotting.panels(1, 2)
    for panel, name in zip(axes, ("cross_entropy", "accuracy"), strict=True):
        for part, own in table.groupby("part", sort=False):
            panel.plot(
                own["step"], own[name], label="training, out of fold" if part == "train" else "unseen insulators"
            )
        panel.set(xlabel="step of the meta-learner", ylabel=name.replace("_", "-"))
    axes[0].legend(frameon=False)
    return figure


def confusion(calls: pd.DataFrame, protocol_calls: pd.DataFrame) -> Figure:
    """Figure 7, under each protocol."""
    figure, axes = plotting.panels(1, 2, height=3.6)
    for panel, (protocol, own) in zip(axes, tables.under_each_protocol(calls, protocol_calls).items(), strict=True):
        plotting.draw_confusion(panel, tables.confusion(own), protocol)
    return figure


def correlations(table: pd.DataFrame) -> Figure:
    """Figure 8."""
    figure, axes = plotting.panels(1, table["model"].nunique())
    reach = 1.15 * np.nanmax([*table["train"].abs(), *table["test"].abs(), 0.1])
    for panel, (model, own) in zip(axes, table.groupby("model", sort=False), strict=True):
        panel.axline((0, 0), slope=1, color="#999999", linewidth=1)
        for band, train, test in own[["band", "train", "test"]].itertuples(index=False):
            panel.plot(train, test, "o", label=band)
        if own[["train", "test"]].isna().any(axis=1).all():
            panel.text(0.5, 0.85, "undefined: no wrong call\non one side", transform=panel.transAxes, ha="center")
        panel.set(title=model, xlabel="correlation in training", xlim=(-reach, reach), ylim=(-reach, reach))
    axes[0].set(ylabel="on unseen insulators")
    return plotting.with_legend(figure, axes[0])


def robustness(table: pd.DataFrame) -> Figure:
    """Figures 9 and 11."""
    figure, (anomaly, noise) = plotting.panels(1, 2)
    for factor, own in table[table["disturbance"] == "anomaly"].groupby("size", sort=False):
        anomaly.errorbar(
            own["bands"], own["still_right"], own["still_right_sd"], marker="o", label=f"areas x {factor:g}"
        )
    anomaly.set(xlabel="anomalous bands", ylabel="right calls that stay right", xticks=(1, 2, 3))
    own = table[table["disturbance"].isin(["none", "noise"])]
    noise.errorbar(own["size"], own["accuracy"], own["accuracy_sd"], marker="o")
    noise.set(xlabel="noise at each point, absorbance", ylabel="accuracy")
    for panel in (anomaly, noise):
        panel.set(ylim=(0, 1.02))
    anomaly.legend(frameon=False)
    return figure


def noisy_spectra(cleaned: pd.DataFrame) -> Figure:
    """Figure 10."""
    spectrum, random = _sound(cleaned)["absorbance"].iloc[0], np.random.default_rng(0)
    figure, axes = plotting.panels(2, 2, height=2, sharex=True)
    for panel, sd in zip(axes, perturbations.NOISE_SD, strict=True):
        panel.plot(GRID_PER_CM, spectrum + random.normal(0, sd, len(spectrum)), linewidth=0.5)
        panel.plot(GRID_PER_CM, spectrum, linewidth=0.8)
        panel.set(title=f"noise of {sd:g}", xlim=(4000, 650))
    figure.supxlabel("wavenumber, cm⁻¹", fontsize="medium")
    figure.supylabel("absorbance", fontsize="medium")
    return figure


def models(table: pd.DataFrame) -> Figure:
    """Figure 12, with intervals."""
    figure, (accuracy, change) = plotting.panels(1, 2, height=3.8)
    for panel, name in ((accuracy, "accuracy"), (change, "change")):
        panel.hlines(table["model"], table[f"{name}_low"], table[f"{name}_high"])
        panel.plot(table[name], table["model"], "o", label="accuracy")
        panel.invert_yaxis()
    accuracy.plot(table["recall"], table["model"], "|", markersize=10, label="macro recall")
    accuracy.plot(table["f1"], table["model"], "x", label="macro F1")
    accuracy.set(xlabel="score on unseen insulators")
    change.axvline(0, color="#999999", linewidth=1)
    change.set(xlabel="accuracy less the ensemble's")
    change.tick_params(labelleft=False)
    return plotting.with_legend(figure, accuracy)


def losses(table: pd.DataFrame) -> Figure:
    """Figure 13, with intervals."""
    figure, (panel,) = plotting.panels()
    for offset, (loss, own) in enumerate(table.groupby("loss", sort=False), -1):
        _with_intervals(panel, own["data_pct"] + offset, own, loss)
    panel.set(xlabel="training insulators used, %", ylabel="accuracy", xticks=table["data_pct"].unique())
    return plotting.with_legend(figure, panel)


def _with_intervals(panel: Axes, place: pd.Series, scores: pd.DataFrame, label: object) -> None:
    (line,) = panel.plot(place, scores["accuracy"], marker="o", label=label)
    panel.vlines(place, scores["accuracy_low"], scores["accuracy_high"], color=line.get_color(), alpha=0.5)


def _sound(cleaned: pd.DataFrame) -> pd.DataFrame:
    sound = cleaned[cleaned["quality"] == quality.OK]
    if sound.empty:
        raise NotEnoughData("No spectrum has passed the quality checks.")
    return sound
