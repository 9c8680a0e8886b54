"""The paper's six tables and the study's own, from the experiments' predictions."""

import json

import numpy as np
import pandas as pd

from models.errors import NotEnoughData
from models.evaluation.paper_values import join_paper_values
from models.evaluation.predictions import ClassPredictions, in_percent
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
    """Table 1: each class's criteria, and its counts of the spectra that are trained or tested on."""
    rows = specimens[specimens["part"] != "batch"]
    by_class = rows.groupby("label")["equipment_id"]
    grown = Specimens.from_windows(rows[rows["part"] == "train"]).augment(seed)
    table = pd.DataFrame({"criteria": _CRITERIA}).assign(
        insulators=by_class.nunique().reindex(CLASSES, fill_value=0),
        spectra=by_class.size().reindex(CLASSES, fill_value=0),
        augmented_for_training=np.bincount(grown.label, minlength=len(CLASSES)),
    )
    return join_paper_values(table.reset_index(names="ageing_class"), "ageing_class", paper_values.SPECTRA)


def band_areas(windows: pd.DataFrame) -> pd.DataFrame:
    """Table 2: each band's range, and its median area in all usable spectra and in each class."""
    usable = windows[windows["quality"] == quality.OK]
    rows = [
        {
            "band": band.title,
            "range_per_cm": f"{band.low:g}-{band.high:g}",
            "median_area": usable[area].median(),
            **{f"{name}_area": usable.loc[usable["label"] == name, area].median() for name in CLASSES},
            "published_range_per_cm": paper_values.BANDS[band.title][0],
        }
        for area, band in BANDS.items()
    ]
    return pd.DataFrame(rows)


def hyperparameters(chosen: pd.DataFrame) -> pd.DataFrame:
    """Table 3: the tuned hyperparameters of each base learner."""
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


def read_predictions(table: pd.DataFrame) -> ClassPredictions:
    """An experiment's table of predictions. Intervals resample whole insulators."""
    return ClassPredictions.from_table(table, "truth", "called", "insulator")


def under_each_protocol(predictions: pd.DataFrame, protocol_predictions: pd.DataFrame) -> dict[str, ClassPredictions]:
    """The predictions on true labels: ours on unseen insulators, and those under the paper's protocol."""
    return {
        OURS: read_predictions(predictions).where(part="test"),
        PAPERS: read_predictions(protocol_predictions).where(labels="true"),
    }


def class_performance(predictions: pd.DataFrame, protocol_predictions: pd.DataFrame) -> pd.DataFrame:
    """Table 4: the ensemble's scores for each class, under each protocol."""
    published = paper_values.CLASS_SCORES.frame.add_prefix("published_")
    tables = []
    for protocol, tested in under_each_protocol(predictions, protocol_predictions).items():
        ensemble = tested.where(model=ENSEMBLE)
        table = ensemble.class_scores(CLASSES).assign(**ensemble.mean_score().named("accuracy")).join(published)
        tables.append(table.reset_index(names="ageing_class").assign(protocol=protocol))
    return _with_first_column("protocol", pd.concat(tables, ignore_index=True))


def fit_of_correlations(correlations: pd.DataFrame) -> pd.DataFrame:
    """Table 5: how far the correlations in the test lie from those in training."""
    rows = [
        (
            model,
            *shap.squared_errors(part_rows["train"].to_numpy(), part_rows["test"].to_numpy()),
            *paper_values.SSE[model],
        )
        for model, part_rows in correlations.groupby("model", sort=False)
    ]
    return pd.DataFrame(rows, columns=["model", "sse", "sse_about_diagonal", "published_sse"])


def ablations(predictions: pd.DataFrame, protocol_predictions: pd.DataFrame) -> pd.DataFrame:
    """Table 6: the accuracy without each part of the method, under each protocol."""
    published = {"nothing": (paper_values.ACCURACY_PCT, np.nan), **paper_values.ABLATIONS}
    rows = []
    for protocol, tested in under_each_protocol(predictions, protocol_predictions).items():
        by_model = scores(tested).set_index("model")
        for removed, (accuracy_pct, change_pct) in published.items():
            row = by_model.loc[ENSEMBLE if removed == "nothing" else f"without {removed}"]
            ours = in_percent(row, "accuracy", "change")
            theirs = {"published_accuracy_pct": accuracy_pct, "published_change_pct": change_pct}
            rows.append({"protocol": protocol, "removed": removed, **ours, **theirs})
    return pd.DataFrame(rows)


def scores(predictions: ClassPredictions) -> pd.DataFrame:
    """Each model's scores and, if the ensemble is among them, its `change` in accuracy from the ensemble's."""
    table = predictions.score_table("model").drop(columns="cases")
    if not (ensemble := predictions.where(model=ENSEMBLE)):
        return table
    return table.join(pd.DataFrame(part.lead_over(ensemble).named("change") for _, part in predictions.by("model")))


def models(predictions: pd.DataFrame, part: str) -> pd.DataFrame:
    """Scores of the ensemble, each learner, each ablation and the baselines, and severe spectra taken for light."""
    part_rows = predictions[
        (predictions["part"] == part) & ~predictions["model"].str.contains(",|weighting|augmentation")
    ]
    if part_rows.empty:
        raise NotEnoughData("A separate batch is a newer labelled campaign, with at most a quarter of all the spectra.")
    severe = part_rows[part_rows["truth"] == CLASSES.index("severe")]
    missed = (severe["called"] == CLASSES.index("light")).groupby(severe["model"]).agg(["size", "sum"])
    table = scores(read_predictions(part_rows)).assign(spectra=(part_rows["model"] == ENSEMBLE).sum())
    table[["severe_spectra", "severe_called_light"]] = missed.reindex(table["model"], fill_value=0).to_numpy()
    published = paper_values.ACCURACY_PCT if part == "test" else paper_values.BATCH_ACCURACY_PCT
    return table.assign(published_accuracy=np.where(table["model"] == ENSEMBLE, published / 100, np.nan))


def leak(predictions: pd.DataFrame, protocol_predictions: pd.DataFrame) -> pd.DataFrame:
    """The ensemble's accuracy under each protocol, beside that of always naming the commonest test class."""
    ours = predictions[predictions["part"] == "test"].assign(protocol=OURS, labels="true")
    both = read_predictions(pd.concat([ours, protocol_predictions])).where(model=ENSEMBLE)
    table = both.leak_table(OURS, "labels").rename(columns={"cases": "spectra"})
    is_papers = table["labels"].eq("true") & table["protocol"].eq(PAPERS)
    table = table[["labels", "protocol", "spectra", "accuracy", "accuracy_low", "accuracy_high"]].assign(
        commonest_class=[part.commonest_share() for _, part in both.by("labels", "protocol")],
        published_accuracy=np.where(is_papers, paper_values.ACCURACY_PCT / 100, np.nan),
    )
    return table.sort_values(["labels", "protocol"], ascending=False, ignore_index=True)


def losses(loss_predictions: pd.DataFrame) -> pd.DataFrame:
    """The scores under each loss and each size of the training data, which Figure 13 shows."""
    table = read_predictions(loss_predictions).score_table("data_pct", "model")
    return table.drop(columns="cases").rename(columns={"model": "loss"})


def _with_first_column(name: str, table: pd.DataFrame) -> pd.DataFrame:
    return table[[name, *table.columns.drop(name)]]
