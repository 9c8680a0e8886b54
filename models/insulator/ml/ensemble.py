"""The paper's classifier: four base learners under two tiers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from models.insulator.ml import fusion, learners
from models.insulator.ml.dataset import Specimens
from models.insulator.ml.fusion import Fusion
from models.insulator.ml.learners import NAMES, Hyperparameters, Learner
from models.insulator.ml.tuning import Folds
from models.ml.artifact import ModelArtifact


@dataclass(frozen=True)
class Ensemble:
    """Fitted base learners, and the tiers that join them."""

    learners: Mapping[str, Learner]
    tiers: Fusion

    def outputs(self, areas: np.ndarray) -> np.ndarray:
        """The base learners' probabilities, shaped (learner, spectrum, class)."""
        return np.array([self.learners[name].probabilities(areas) for name in NAMES])

    def probabilities(self, areas: np.ndarray) -> np.ndarray:
        """Shaped (spectrum, class)."""
        return self.tiers.probabilities(self.outputs(areas))

    def predict(self, areas: np.ndarray) -> np.ndarray:
        """The likeliest class of each spectrum."""
        return self.probabilities(areas).argmax(axis=1)


def fit(
    folds: Folds, parameters: Mapping[str, Hyperparameters], known: Mapping[str, np.ndarray] | None = None
) -> tuple[Ensemble, np.ndarray]:
    """The fitted ensemble, and the out-of-fold outputs that its tiers learned from; `known` supplies those."""
    out_of_fold = np.array([known[name] if known else folds.out_of_fold(name, parameters[name]) for name in NAMES])
    fitted = {name: learners.fit(name, parameters[name], folds.whole, folds.classes, folds.seed) for name in NAMES}
    return Ensemble(fitted, fusion.fit(out_of_fold, folds.train.label)), out_of_fold


def to_artifact(ensemble: Ensemble, parameters: Mapping[str, Hyperparameters], train: Specimens) -> ModelArtifact:
    """The ensemble for the registry, with the settings and the rows from which it was made."""
    base = learners.to_artifact(ensemble.learners, parameters, train)
    return replace(base, arrays={**base.arrays, **ensemble.tiers._asdict()})


def from_artifact(model: ModelArtifact) -> Ensemble:
    """The ensemble that `to_artifact` stored."""
    return Ensemble(learners.from_artifact(model), Fusion(*(model.arrays[name] for name in Fusion._fields)))
