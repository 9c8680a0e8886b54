"""The served model: the ensemble or two fitted limits, whichever does better on insulators that it has not seen.

The ensemble reads ratios where the paper reads areas. A light press on the crystal shrinks every area, as ageing does.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from models.evaluation.predictions import ClassPredictions
from models.insulator import assess
from models.insulator.budgets import BUDGETS
from models.insulator.features import quality
from models.insulator.features.windows import RATIOS
from models.insulator.limits import AgeingLimits
from models.insulator.ml import ensemble, fitted_limits, tuning
from models.insulator.ml.dataset import CLASSES, Specimens
from models.insulator.ml.fitted_limits import FittedLimits
from models.insulator.rules import reference
from models.ml.artifact import Candidate, ModelArtifact
from models.profile import Profile

RULE = "band-ratio rule"
_ENSEMBLE = "KNN, SVM, random forest and gradient boosting under two tiers, on four band ratios"


def train_candidate(
    rows: pd.DataFrame, windows: pd.DataFrame, limits: AgeingLimits, profile: Profile, seed: int
) -> Candidate:
    """The better of the two in cross-validation on the train part of `rows`, scored on the test part."""
    rows = rows.join(_methyl_loss(windows))
    train, test = rows[rows["part"] == "train"], rows[rows["part"] == "test"]
    model, recipe, note = _fit_both(train, profile, seed)
    truth, predicted = Specimens.from_windows(test).label, _classify(model, test)[0]
    tested = test[["equipment_id"]].assign(truth=truth, predicted=predicted)
    by_rule = predict_by_rule(windows, train, limits)[test.index]
    return Candidate(
        replace(model, settings={**model.settings, "setups": sorted(set(reference.setups(train).str.casefold()))}),
        recipe=recipe,
        loss="ageing classes between the prediction and the label",
        baseline=f"the {RULE}",
        holdout=test[["campaign", "equipment_id", "time", "shed", "label", "methyl_loss_pct", *RATIOS]].assign(
            loss=np.abs(predicted - truth).astype(float), baseline_loss=np.abs(by_rule - truth).astype(float)
        ),
        learned=train[["campaign", "equipment_id", "time"]],
        scores=ClassPredictions.from_table(tested, "truth", "predicted", "equipment_id").scores(),
        notes=[note],
    )


def _fit_both(train: pd.DataFrame, profile: Profile, seed: int) -> tuple[ModelArtifact, str, str]:
    """The better model, its recipe, and a sentence on the comparison.

    The ensemble was tuned on the folds that score it, so it has to lead by a standard error over insulators.
    """
    specimens, budget = Specimens.from_windows(train, RATIOS), BUDGETS[profile]
    folds = tuning.Folds(specimens, len(CLASSES), budget.folds, seed)
    tuned = tuning.tune(folds, budget)
    fitted, out_of_fold = ensemble.fit(folds, tuned.parameters, tuned.out_of_fold)
    loss_pct = train["methyl_loss_pct"].to_numpy()
    cuts = fitted_limits.fit(loss_pct, specimens.label)
    of_ensemble = np.abs(fitted.tiers.probabilities(out_of_fold).argmax(axis=1) - specimens.label)
    of_limits = np.abs(fitted_limits.out_of_fold(loss_pct, specimens, budget.folds, seed) - specimens.label)
    lead = pd.Series(of_limits - of_ensemble).groupby(specimens.insulator).mean()
    note = (
        f"In cross-validation the ensemble was off by {of_ensemble.mean():.3f} classes on average, "
        f"and limits fitted to the methyl loss ({cuts}) by {of_limits.mean():.3f}. "
        f"The ensemble has to lead by {lead.sem():.3f}."
    )
    if (of_limits - of_ensemble).mean() > lead.sem() or np.isnan(loss_pct).all():
        return ensemble.to_artifact(fitted, tuned.parameters, folds.whole), _ENSEMBLE, note
    return ModelArtifact({"fitted_limits": cuts._asdict()}), f"Limits fitted to the methyl loss: {cuts}", note


def losses(model: ModelArtifact, rows: pd.DataFrame) -> np.ndarray:
    """A stored model's loss on each of a candidate's held-out rows."""
    return np.abs(_classify(model, rows)[0] - Specimens.from_windows(rows, RATIOS).label)


def predict(windows: pd.DataFrame, model: ModelArtifact) -> pd.DataFrame:
    """`ageing_class` and `confidence` of each usable spectrum, if the model has learned from its set-up."""
    is_familiar = reference.setups(windows).str.casefold().isin(model.settings["setups"])
    rows = windows.join(_methyl_loss(windows))[is_familiar & (windows["quality"] == quality.OK)]
    if "fitted_limits" in model.settings:
        rows = rows.dropna(subset="methyl_loss_pct")
    predicted, confidence = _classify(model, rows) if len(rows) else (np.arange(0), np.zeros(0))
    classes = pd.array(CLASSES, dtype="str").take(predicted)
    return pd.DataFrame({"ageing_class": classes, "confidence": confidence}, rows.index)


def _methyl_loss(windows: pd.DataFrame) -> pd.Series:
    comparison = reference.compare_to_unaged(windows)
    return comparison["methyl_loss_pct"].where(reference.is_alike(comparison))


def _classify(model: ModelArtifact, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each row's class and its probability, which limits do not give."""
    if cuts := model.settings.get("fitted_limits"):
        loss_pct = rows.reindex(columns=["methyl_loss_pct"]).to_numpy().ravel()
        return FittedLimits(**cuts).predict(loss_pct), np.full(len(rows), np.nan)
    probabilities = ensemble.from_artifact(model).probabilities(rows[RATIOS].to_numpy())
    return probabilities.argmax(axis=1), probabilities.max(axis=1)


def predict_by_rule(windows: pd.DataFrame, train: pd.DataFrame, limits: AgeingLimits) -> pd.Series:
    """The class that the rule's status stands for; the commonest training class where it is unknown."""
    status = assess.assess_readings(windows, None, pd.DataFrame(), limits).assessments["status"]
    ranks = status.map({"normal": 0, "attention": 1, "abnormal": 2, "severe": 2})
    return ranks.fillna(CLASSES.index(train["label"].mode()[0])).astype(int)
