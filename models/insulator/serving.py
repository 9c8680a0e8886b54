"""The served ensemble: its training, its contest with the band-ratio rule, and its classes.

It reads ratios where the paper reads areas. A light press on the crystal shrinks every area, as ageing does.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from models.evaluation import metrics
from models.insulator import assess
from models.insulator.budgets import BUDGETS
from models.insulator.features import quality
from models.insulator.features.windows import RATIOS
from models.insulator.limits import AgeingLimits
from models.insulator.ml import ensemble, tuning
from models.insulator.ml.dataset import CLASSES, Specimens
from models.insulator.rules import reference
from models.ml.artifact import Candidate, Stored
from models.profile import Profile

RULE = "band-ratio rule"


def candidate(
    rows: pd.DataFrame, windows: pd.DataFrame, limits: AgeingLimits, profile: Profile, seed: int
) -> Candidate:
    """Tune and fit on the training part of the divided `rows`, and score on the rest; `windows` has the references."""
    train, test = rows[rows["part"] == "train"], rows[rows["part"] == "test"]
    folds = tuning.Folds(Specimens.of(train, RATIOS), len(CLASSES), BUDGETS[profile].folds, seed)
    tuned = tuning.tuned(folds, BUDGETS[profile])
    fitted, _ = ensemble.fit(folds, tuned.parameters, tuned.out_of_fold)
    model = ensemble.stored(fitted, tuned.parameters, folds.whole)

    truth, called = Specimens.of(test).label, fitted.predict(test[RATIOS].to_numpy())
    by_rule = rule_classes(windows, train, limits)[test.index]
    return Candidate(
        replace(model, settings={**model.settings, "setups": sorted(set(reference.setups(train).str.casefold()))}),
        recipe="KNN, SVM, random forest and gradient boosting under two tiers, on four band ratios",
        loss="ageing classes between the call and the label",
        baseline=f"the {RULE}",
        holdout=test[["equipment_id", "time", "shed", "label", *RATIOS]].assign(
            loss=np.abs(called - truth).astype(float), baseline_loss=np.abs(by_rule - truth).astype(float)
        ),
        learned=train[["equipment_id", "time"]],
        scores=metrics.classification_scores(truth, called, test["equipment_id"]),
    )


def losses(model: Stored, rows: pd.DataFrame) -> np.ndarray:
    """A stored model's loss on each of a candidate's held-out rows."""
    held = Specimens.of(rows, RATIOS)
    return np.abs(ensemble.restored(model).predict(held.areas) - held.label)


def classes(windows: pd.DataFrame, model: Stored) -> pd.DataFrame:
    """`ageing_class` and its `confidence` for sound spectra. Areas from a set-up new to the model get none."""
    is_familiar = reference.setups(windows).str.casefold().isin(model.settings["setups"])
    rows = windows[is_familiar & (windows["quality"] == quality.OK)]
    shares = ensemble.restored(model).probabilities(rows[RATIOS].to_numpy()) if len(rows) else np.zeros((0, 1))
    called = pd.array(CLASSES, dtype="str").take(shares.argmax(axis=1))
    return pd.DataFrame({"ageing_class": called, "confidence": shares.max(axis=1)}, rows.index)


def rule_classes(windows: pd.DataFrame, train: pd.DataFrame, limits: AgeingLimits) -> pd.Series:
    """The class that the rule's status stands for; the commonest training class where it is unknown."""
    status = assess.assess_readings(windows, None, limits)["status"]
    ranks = status.map({"normal": 0, "attention": 1, "abnormal": 2, "severe": 2})
    return ranks.fillna(CLASSES.index(train["label"].mode()[0])).astype(int)
