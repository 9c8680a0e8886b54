"""What the paper's figures show, drawn from the study's tables."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from models.errors import NotEnoughData
from models.evaluation import plotting
from models.insulator.features import quality
from models.insulator.features.bands import BANDS, GRID_PER_CM
from models.insulator.ml.dataset import CLASSES
from models.insulator.study import perturbations, tables


def spectra(cleaned: pd.DataFrame) -> Figure:
    """The mean spectrum of each class, whole and in the fingerprint region."""
    usable = _usable(cleaned)
    figure, axes = plotting.panels(1, 2)
    for panel, limits in zip(axes, ((4000, 2700), (1500, 650)), strict=True):
        is_shown = (limits[0] >= GRID_PER_CM) & (limits[1] <= GRID_PER_CM)
        for label, rows in usable.groupby(usable["label"].fillna("unlabelled")):
            panel.plot(GRID_PER_CM[is_shown], pd.DataFrame(np.stack(rows["absorbance"])).mean()[is_shown], label=label)
        for band in BANDS.values():
            if limits[1] < band.low < limits[0]:
                panel.axvspan(band.low, band.high, color="#000000", alpha=0.06, linewidth=0)
                position = ((band.low + band.high) / 2, 1.01, band.title)
                panel.text(*position, transform=panel.get_xaxis_transform(), ha="center", fontsize=9)
        panel.set(xlim=limits, xlabel="wavenumber, cm⁻¹", ylabel="absorbance")
    axes[0].legend(frameon=False, loc="upper left")
    return figure


def information(table: pd.DataFrame) -> Figure:
    """Figures 2 and 3: each band's entropy and mutual information."""
    figure, axes = plotting.panels(1, 2, height=2.6)
    for panel, name in zip(axes, ("entropy", "mutual information"), strict=True):
        panel.barh(table["band"], table[f"{name.replace(' ', '_')}_bits"])
        panel.set(xlabel=f"{name}, bits")
        panel.invert_yaxis()
    return figure


def curves(table: pd.DataFrame) -> Figure:
    """Figure 6: the meta-learner's loss and accuracy after each step."""
    figure, axes = plotting.panels(1, 2)
    for panel, name in zip(axes, ("cross_entropy", "accuracy"), strict=True):
        for part, rows in table.groupby("part", sort=False):
            panel.plot(
                rows["step"], rows[name], label="training, out of fold" if part == "train" else "unseen insulators"
            )
        panel.set(xlabel="step of the meta-learner", ylabel=name.replace("_", "-"))
    axes[0].legend(frameon=False)
    return figure


def confusion(predictions: pd.DataFrame, protocol_predictions: pd.DataFrame) -> Figure:
    """Figure 7: the ensemble's confusion matrix under each protocol."""
    figure, axes = plotting.panels(1, 2, height=3.6)
    for panel, (protocol, tested) in zip(
        axes, tables.under_each_protocol(predictions, protocol_predictions).items(), strict=True
    ):
        plotting.draw_confusion(panel, tested.where(model=tables.ENSEMBLE).confusion(CLASSES), protocol)
    return figure


def correlations(table: pd.DataFrame) -> Figure:
    """Figure 8: each band's correlation in training against that in the test."""
    figure, axes = plotting.panels(1, table["model"].nunique())
    reach = 1.15 * np.nanmax([*table["train"].abs(), *table["test"].abs(), 0.1])
    for panel, (model, rows) in zip(axes, table.groupby("model", sort=False), strict=True):
        panel.axline((0, 0), slope=1, color="#999999", linewidth=1)
        for band, train, test in rows[["band", "train", "test"]].itertuples(index=False):
            panel.plot(train, test, "o", label=band)
        if rows[["train", "test"]].isna().any(axis=1).all():
            panel.text(0.5, 0.85, "undefined: no error\non one side", transform=panel.transAxes, ha="center")
        panel.set(title=model, xlabel="correlation in training", xlim=(-reach, reach), ylim=(-reach, reach))
    axes[0].set(ylabel="on unseen insulators")
    return plotting.with_legend(figure, axes[0])


def robustness(table: pd.DataFrame) -> Figure:
    """Figures 9 and 11: accuracy under anomalous bands and under noise."""
    figure, (anomaly, noise) = plotting.panels(1, 2)
    for factor, rows in table[table["disturbance"] == "anomaly"].groupby("size", sort=False):
        anomaly.errorbar(
            rows["bands"], rows["still_right"], rows["still_right_sd"], marker="o", label=f"areas x {factor:g}"
        )
    anomaly.set(xlabel="anomalous bands", ylabel="right predictions that stay right", xticks=(1, 2, 3))
    rows = table[table["disturbance"].isin(["none", "noise"])]
    noise.errorbar(rows["size"], rows["accuracy"], rows["accuracy_sd"], marker="o")
    noise.set(xlabel="noise at each point, absorbance", ylabel="accuracy")
    for panel in (anomaly, noise):
        panel.set(ylim=(0, 1.02))
    anomaly.legend(frameon=False)
    return figure


def noisy_spectra(cleaned: pd.DataFrame) -> Figure:
    """Figure 10: one spectrum under each level of noise."""
    spectrum, random = _usable(cleaned)["absorbance"].iloc[0], np.random.default_rng(0)
    figure, axes = plotting.panels(2, 2, height=2, sharex=True)
    for panel, sd in zip(axes, perturbations.NOISE_SD, strict=True):
        panel.plot(GRID_PER_CM, spectrum + random.normal(0, sd, len(spectrum)), linewidth=0.5)
        panel.plot(GRID_PER_CM, spectrum, linewidth=0.8)
        panel.set(title=f"noise of {sd:g}", xlim=(4000, 650))
    figure.supxlabel("wavenumber, cm⁻¹", fontsize="medium")
    figure.supylabel("absorbance", fontsize="medium")
    return figure


def models(table: pd.DataFrame) -> Figure:
    """Figure 12: each model's scores, with intervals."""
    figure, (accuracy, change) = plotting.panels(1, 2, height=3.8)
    for panel, name in ((accuracy, "accuracy"), (change, "change")):
        panel.hlines(table["model"], table[f"{name}_low"], table[f"{name}_high"])
        panel.plot(table[name], table["model"], "o", label="accuracy")
        panel.invert_yaxis()
    accuracy.plot(table["recall"], table["model"], "|", markersize=10, label="macro recall")
    accuracy.plot(table["f1"], table["model"], "x", label="macro F1")
    accuracy.set(xlabel="score on unseen insulators")
    change.axvline(0, color="#999999", linewidth=1)
    change.set(xlabel="difference from the ensemble's accuracy")
    change.tick_params(labelleft=False)
    return plotting.with_legend(figure, accuracy)


def losses(table: pd.DataFrame) -> Figure:
    """Figure 13: accuracy under each loss and size of training data, with intervals."""
    figure, (panel,) = plotting.panels()
    for offset, (loss, rows) in enumerate(table.groupby("loss", sort=False), -1):
        _with_intervals(panel, rows["data_pct"] + offset, rows, loss)
    panel.set(xlabel="training insulators used, %", ylabel="accuracy", xticks=table["data_pct"].unique())
    return plotting.with_legend(figure, panel)


def _with_intervals(panel: Axes, position: pd.Series, scores: pd.DataFrame, label: object) -> None:
    (line,) = panel.plot(position, scores["accuracy"], marker="o", label=label)
    panel.vlines(position, scores["accuracy_low"], scores["accuracy_high"], color=line.get_color(), alpha=0.5)


def _usable(cleaned: pd.DataFrame) -> pd.DataFrame:
    usable = cleaned[cleaned["quality"] == quality.OK]
    if usable.empty:
        raise NotEnoughData("No spectrum has passed the quality checks.")
    return usable
