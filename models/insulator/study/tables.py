"""The paper's six tables and the study's own, from calls that are already made."""

import json

import numpy as np
import pandas as pd

from models.errors import NotEnoughData
from models.evaluation import metrics
from models.insulator import paper_values
from models.insulator.features import quality
from models.insulator.features.bands import BANDS
from models.insulator.ml.dataset import CLASSES, Specimens
from models.insulator.study import shap

ENSEMBLE = "ensemble"
OURS, PAPERS = "split by insulator", "augment, then split"

_CRITERIA = {
    "light": "HC1-HC3, under 70 Shore A, glossy, smooth and no chalking",
    "medium": "HC4-HC5, 70-80 Shore A, gloss reduced or lost, increased roughness or slight chalking",
    "severe": "HC6-HC7, over 80 Shore A, high roughness or significant chalking",
}


def ageing_classes(specimens: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Table 1, for the spectra that are trained or tested on."""
    rows = specimens[specimens["part"] != "batch"]
    by_class = rows.groupby("label")["equipment_id"]
    grown = Specimens.of(rows[rows["part"] == "train"]).augmented(seed)
    table = pd.DataFrame({"criteria": _CRITERIA}).assign(
        insulators=by_class.nunique().reindex(CLASSES, fill_value=0),
        spectra=by_class.size().reindex(CLASSES, fill_value=0),
        augmented_for_training=np.bincount(grown.label, minlength=len(CLASSES)),
        published_spectra=paper_values.SPECTRA,
        published_augmented=paper_values.AUGMENTED,
    )
    return table.reset_index(names="ageing_class")


def band_areas(windows: pd.DataFrame) -> pd.DataFrame:
    """Table 2, with the median area of all sound spectra and of each class."""
    sound = windows[windows["quality"] == quality.OK]
    rows = [
        {
            "band": band.title,
            "range_per_cm": f"{band.low:g}-{band.high:g}",
            "median_area": sound[area].median(),
            **{f"{name}_area": sound.loc[sound["label"] == name, area].median() for name in CLASSES},
            "published_range_per_cm": paper_values.BANDS_PER_CM[band.title],
        }
        for area, band in BANDS.items()
    ]
    return pd.DataFrame(rows)


def hyperparameters(chosen: pd.DataFrame) -> pd.DataFrame:
    """Table 3."""
    rows = [
        (
            learner,
            name,
            f"{value:.4g}" if isinstance(value, float) else str(value),
            str(paper_values.PARAMETERS[learner][name]),
        )
        for learner, settings in zip(chosen["learner"], chosen["parameters"], strict=True)
        for name, value in json.loads(settings).items()
    ]
    return pd.DataFrame(rows, columns=["learner", "hyperparameter", "value", "published_value"])


def search(trials: pd.DataFrame, chosen: pd.DataFrame) -> pd.DataFrame:
    """Each learner's search, and the weight that the first tier gave it."""
    losses = trials.groupby("learner")["loss"]
    summary = {"trials": losses.size(), "pruned": losses.size() - losses.count(), "out_of_fold_f1": 1 - losses.min()}
    return chosen[["learner", "weight"]].join(pd.DataFrame(summary), on="learner")


def under_each_protocol(calls: pd.DataFrame, protocol_calls: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The calls on true labels: ours on unseen insulators, and the paper's."""
    return {OURS: calls[calls["part"] == "test"], PAPERS: protocol_calls[protocol_calls["labels"] == "true"]}


def confusion(calls: pd.DataFrame) -> pd.DataFrame:
    """The ensemble's, by the names of the classes."""
    own, names = calls[calls["model"] == ENSEMBLE], np.array(CLASSES)
    return metrics.confusion(names[own["truth"]], names[own["called"]], CLASSES)


def class_performance(calls: pd.DataFrame, protocol_calls: pd.DataFrame) -> pd.DataFrame:
    """Table 4."""
    printed = pd.DataFrame(paper_values.CLASS_SCORES, ["precision", "recall", "f1"]).T
    printed = printed.assign(accuracy=paper_values.ACCURACY_PCT / 100).add_prefix("published_")
    tables = []
    for protocol, own in under_each_protocol(calls, protocol_calls).items():
        accuracy = scores(own).set_index("model").loc[ENSEMBLE, ["accuracy", "accuracy_low", "accuracy_high"]]
        table = metrics.class_scores(confusion(own)).assign(**accuracy).join(printed)
        tables.append(table.reset_index(names="ageing_class").assign(protocol=protocol))
    return _led_by("protocol", pd.concat(tables, ignore_index=True))


def fit_of_correlations(correlations: pd.DataFrame) -> pd.DataFrame:
    """Table 5."""
    rows = [
        (model, *shap.squared_errors(own["train"].to_numpy(), own["test"].to_numpy()), paper_values.SSE[model])
        for model, own in correlations.groupby("model", sort=False)
    ]
    return pd.DataFrame(rows, columns=["model", "sse", "sse_about_diagonal", "published_sse"])


def ablations(calls: pd.DataFrame, protocol_calls: pd.DataFrame) -> pd.DataFrame:
    """Table 6."""
    printed = {"nothing": (paper_values.ACCURACY_PCT, 0.0), **paper_values.ABLATIONS}
    rows = []
    for protocol, own in under_each_protocol(calls, protocol_calls).items():
        scored = scores(own).set_index("model")
        for removed, (accuracy_pct, change_pct) in printed.items():
            row = scored.loc[ENSEMBLE if removed == "nothing" else f"without {removed}"]
            ours = {
                f"{name}_pct{end}": 100 * row[name + end]
                for name in ("accuracy", "change")
                for end in ("", "_low", "_high")
            }
            theirs = {"published_accuracy_pct": accuracy_pct, "published_change_pct": change_pct}
            rows.append({"protocol": protocol, "removed": removed, **ours, **theirs})
    return pd.DataFrame(rows)


def scores(calls: pd.DataFrame) -> pd.DataFrame:
    """Each model's scores, and its `change` in accuracy from the ensemble; intervals resample whole insulators.

    A change has no interval where the two were tested on different spectra.
    """
    ensemble = calls[calls["model"] == ENSEMBLE]
    was_right = (ensemble["truth"] == ensemble["called"]).to_numpy(dtype=float)
    rows = []
    for model, own in calls.groupby("model", sort=False):
        row = {"model": model, **metrics.classification_scores(own["truth"], own["called"], own["insulator"])}
        if np.array_equal(own["insulator"], ensemble["insulator"]):
            change = metrics.mean_interval((own["truth"] == own["called"]) - was_right, own["insulator"])
            row |= change.named("change")
        elif len(ensemble):
            row["change"] = np.mean(own["truth"] == own["called"]) - was_right.mean()
        rows.append(row)
    return pd.DataFrame(rows)


def models(calls: pd.DataFrame, part: str) -> pd.DataFrame:
    """The ensemble, its learners, the ensemble less each, and the baselines; and how often severe is called light."""
    own = calls[(calls["part"] == part) & ~calls["model"].str.contains(",|weighting|augmentation")]
    if own.empty:
        raise NotEnoughData("A separate batch is a newer labelled campaign, with at most a quarter of all the spectra.")
    severe = own[own["truth"] == CLASSES.index("severe")]
    missed = (severe["called"] == CLASSES.index("light")).groupby(severe["model"]).agg(["size", "sum"])
    table = scores(own).assign(spectra=(own["model"] == ENSEMBLE).sum())
    table[["severe_spectra", "severe_called_light"]] = missed.reindex(table["model"], fill_value=0).to_numpy()
    printed = paper_values.ACCURACY_PCT if part == "test" else paper_values.BATCH_ACCURACY_PCT
    return table.assign(published_accuracy=np.where(table["model"] == ENSEMBLE, printed / 100, np.nan))


def leak(calls: pd.DataFrame, protocol_calls: pd.DataFrame) -> pd.DataFrame:
    """The ensemble's accuracy under each protocol, beside that of always naming the commonest test class."""
    ours = calls[calls["part"] == "test"].assign(protocol=OURS, labels="true")
    both = pd.concat([ours, protocol_calls])
    rows = []
    for (labels, protocol), own in both[both["model"] == ENSEMBLE].groupby(["labels", "protocol"]):
        accuracy = metrics.mean_interval(own["truth"] == own["called"], own["insulator"])
        printed = paper_values.ACCURACY_PCT / 100 if (labels, protocol) == ("true", PAPERS) else np.nan
        rows.append((labels, protocol, len(own), *accuracy, own["truth"].value_counts(normalize=True).max(), printed))
    names = ["labels", "protocol", "spectra", "accuracy", "accuracy_low", "accuracy_high", "commonest_class"]
    return pd.DataFrame(rows[::-1], columns=[*names, "published_accuracy"])


def losses(loss_calls: pd.DataFrame) -> pd.DataFrame:
    """What Figure 13 shows."""
    tables = [scores(own).assign(data_pct=size) for size, own in loss_calls.groupby("data_pct", sort=False)]
    return _led_by("data_pct", pd.concat(tables, ignore_index=True).rename(columns={"model": "loss"}))


def _led_by(name: str, table: pd.DataFrame) -> pd.DataFrame:
    return table[[name, *table.columns.drop(name)]]
