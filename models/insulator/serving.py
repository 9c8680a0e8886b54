"""The served ensemble: training a candidate, scoring it against the band-ratio rule, and predicting with it.

It reads ratios where the paper reads areas. A light press on the crystal shrinks every area, as ageing does.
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
from models.insulator.ml import ensemble, tuning
from models.insulator.ml.dataset import CLASSES, Specimens
from models.insulator.rules import reference
from models.ml.artifact import Candidate, ModelArtifact
from models.profile import Profile

RULE = "band-ratio rule"


def train_candidate(
    rows: pd.DataFrame, windows: pd.DataFrame, limits: AgeingLimits, profile: Profile, seed: int
) -> Candidate:
    """An ensemble tuned and fitted on the train part of `rows`, and scored on the test part."""
    train, test = rows[rows["part"] == "train"], rows[rows["part"] == "test"]
    folds = tuning.Folds(Specimens.from_windows(train, RATIOS), len(CLASSES), BUDGETS[profile].folds, seed)
    tuned = tuning.tune(folds, BUDGETS[profile])
    fitted, _ = ensemble.fit(folds, tuned.parameters, tuned.out_of_fold)
    model = ensemble.to_artifact(fitted, tuned.parameters, folds.whole)

    truth, predicted = Specimens.from_windows(test).label, fitted.predict(test[RATIOS].to_numpy())
    tested = test[["equipment_id"]].assign(truth=truth, predicted=predicted)
    by_rule = predict_by_rule(windows, train, limits)[test.index]
    return Candidate(
        replace(model, settings={**model.settings, "setups": sorted(set(reference.setups(train).str.casefold()))}),
        recipe="KNN, SVM, random forest and gradient boosting under two tiers, on four band ratios",
        loss="ageing classes between the prediction and the label",
        baseline=f"the {RULE}",
        holdout=test[["equipment_id", "time", "shed", "label", *RATIOS]].assign(
            loss=np.abs(predicted - truth).astype(float), baseline_loss=np.abs(by_rule - truth).astype(float)
        ),
        learned=train[["equipment_id", "time"]],
        scores=ClassPredictions.from_table(tested, "truth", "predicted", "equipment_id").scores(),
    )


def losses(model: ModelArtifact, rows: pd.DataFrame) -> np.ndarray:
    """A stored model's loss on each of a candidate's held-out rows."""
    held_out = Specimens.from_windows(rows, RATIOS)
    return np.abs(ensemble.from_artifact(model).predict(held_out.areas) - held_out.label)


def predict(windows: pd.DataFrame, model: ModelArtifact) -> pd.DataFrame:
    """`ageing_class` and `confidence` of each usable spectrum, if the model has learned from its set-up."""
    is_familiar = reference.setups(windows).str.casefold().isin(model.settings["setups"])
    rows = windows[is_familiar & (windows["quality"] == quality.OK)]
    probabilities = (
        ensemble.from_artifact(model).probabilities(rows[RATIOS].to_numpy()) if len(rows) else np.zeros((0, 1))
    )
    predicted = pd.array(CLASSES, dtype="str").take(probabilities.argmax(axis=1))
    return pd.DataFrame({"ageing_class": predicted, "confidence": probabilities.max(axis=1)}, rows.index)


def predict_by_rule(windows: pd.DataFrame, train: pd.DataFrame, limits: AgeingLimits) -> pd.Series:
    """The class that the rule's status stands for; the commonest training class where it is unknown."""
    status = assess.assess_readings(windows, None, limits)["status"]
    ranks = status.map({"normal": 0, "attention": 1, "abnormal": 2, "severe": 2})
    return ranks.fillna(CLASSES.index(train["label"].mode()[0])).astype(int)
