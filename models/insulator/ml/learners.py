"""The four base learners of Table 3, on standardised areas."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import lightgbm
import numpy as np
from scipy.special import log_expit, softmax
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from models.insulator.ml.dataset import Specimens
from models.ml.artifact import ModelArtifact

NAMES = ("KNN", "SVM", "RF", "GBDT")

Hyperparameters = Mapping[str, Any]


@dataclass(frozen=True)
class Learner:
    """A fitted base learner.

    Attributes:
        scaler: The training mean and standard deviation of each band.
        known: The classes that its training rows held, out of `classes` in all.
    """

    name: str
    estimator: Any
    scaler: np.ndarray
    known: np.ndarray
    classes: int

    def probabilities(self, areas: np.ndarray) -> np.ndarray:
        """Shaped (spectrum, class)."""
        scaled = (areas - self.scaler[0]) / self.scaler[1]
        probabilities = np.zeros((len(areas), self.classes))
        if len(self.known) == 1:
            probabilities[:, self.known] = 1
        elif self.name == "SVM":
            probabilities[:, self.known] = _pairwise_probabilities(
                self.estimator.decision_function(scaled), len(self.known)
            )
        else:
            predict = self.estimator.predict if self.name == "GBDT" else self.estimator.predict_proba
            probabilities[:, self.known] = predict(scaled)
        return probabilities


def fit(name: str, parameters: Hyperparameters, train: Specimens, classes: int, seed: int) -> Learner:
    """A fitted learner: one of `NAMES`, or XGBoost at its defaults for comparison."""
    scaler = np.array([train.areas.mean(axis=0), np.maximum(train.areas.std(axis=0), 1e-12)])
    scaled = (train.areas - scaler[0]) / scaler[1]
    known, label = np.unique(train.label, return_inverse=True)
    estimator = _fit_estimator(name, parameters, scaled, label, seed) if len(known) > 1 else None
    return Learner(name, estimator, scaler, known, classes)


def to_artifact(
    learners: Mapping[str, Learner], parameters: Mapping[str, Hyperparameters], train: Specimens
) -> ModelArtifact:
    """The learners for the registry. Nearest neighbours are no more than their training rows."""
    svm = learners["SVM"]
    return ModelArtifact(
        {"parameters": parameters, "classes": svm.classes, "GBDT": learners["GBDT"].estimator.model_to_string()},
        {"areas": train.areas, "label": train.label, "scaler": svm.scaler},
        {name: learners[name].estimator for name in ("SVM", "RF")},
    )


def from_artifact(model: ModelArtifact) -> dict[str, Learner]:
    """The learners that `to_artifact` stored."""
    areas, label, scaler = (model.arrays[name] for name in ("areas", "label", "scaler"))
    known, label = np.unique(label, return_inverse=True)
    estimators = {
        "KNN": _fit_estimator("KNN", model.settings["parameters"]["KNN"], (areas - scaler[0]) / scaler[1], label, 0),
        "GBDT": lightgbm.Booster(model_str=model.settings["GBDT"]),
        **model.estimators,
    }
    return {name: Learner(name, estimators[name], scaler, known, model.settings["classes"]) for name in NAMES}


def _fit_estimator(name: str, parameters: Hyperparameters, areas: np.ndarray, label: np.ndarray, seed: int) -> Any:
    if name == "KNN":
        neighbours = min(parameters["n_neighbors"], len(label))
        return KNeighborsClassifier(**{**parameters, "n_neighbors": neighbours}).fit(areas, label)
    if name == "SVM":
        return SVC(**parameters, decision_function_shape="ovo").fit(areas, label)
    if name == "RF":
        return RandomForestClassifier(**parameters, random_state=seed).fit(areas, label)
    if name == "GBDT":
        settings = {
            "objective": "multiclass",
            "num_class": label.max() + 1,
            "learning_rate": parameters["learning_rate"],
            "max_depth": parameters["max_depth"],
            "num_leaves": 2 ** parameters["max_depth"],
            # LightGBM limits the leaves, not the node that is split into two of them.
            "min_data_in_leaf": max(parameters["min_samples_split"] // 2, 1),
            "max_bin": 63,
            "force_col_wise": True,
            "seed": seed,
            "verbosity": -1,
        }
        return lightgbm.train(settings, lightgbm.Dataset(areas, label), parameters["n_estimators"])
    import xgboost

    return xgboost.XGBClassifier(random_state=seed).fit(areas, label)


def _pairwise_probabilities(margins: np.ndarray, classes: int) -> np.ndarray:
    """Probabilities from the margins between pairs of classes, with a fixed slope; the second tier calibrates them."""
    margins = margins if classes > 2 else -margins[:, None]
    scores = np.zeros((len(margins), classes))
    for margin, (one, other) in zip(margins.T, combinations(range(classes), 2), strict=True):
        scores[:, one] += log_expit(2 * margin)
        scores[:, other] += log_expit(-2 * margin)
    return softmax(scores, axis=1)
