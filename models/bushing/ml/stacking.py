"""The base learners' outputs as a table, and the meta-learners that are fitted on it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from models.bushing.indicators import LEVELS
from models.bushing.ml import labels, pgca, warning
from models.bushing.ml.base_learners import NAMES
from models.bushing.ml.pgca import Hyperparameters, Pgca
from models.bushing.ml.scoring import prediction_rows
from models.ml.training import Examples, TrainingSettings

THERMAL_SHARES = (0.6, 0.5, 0.7)
WARNING_WEIGHTS = (0.15, 0.05, 0.10, 0.20, 0.25)
_THERMAL, _WARNING = "Arrhenius share", "precursor weight"
_BASE = [f"{learner}_{level}" for learner in ("trees", "cnn", "encoder") for level in LEVELS]
_TARGETS = ["arrhenius_target", "fick_target"]


def to_frame(samples: pd.DataFrame, meta_inputs: dict[str, np.ndarray]) -> pd.DataFrame:
    """These samples with a column for each of their `pgae.meta_inputs`."""
    trends = [f"trend_{number}" for number in range(meta_inputs["trends"].shape[1])]
    numbers = np.hstack([meta_inputs["base"].reshape(len(samples), -1), meta_inputs["targets"], meta_inputs["trends"]])
    return samples.join(pd.DataFrame(numbers, samples.index, [*_BASE, *_TARGETS, *trends]))


def split_outputs(outputs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The training, validation and test rows."""
    is_train, is_validation = outputs["part"] == "train", outputs["part"] == "validation"
    return outputs[is_train], outputs[is_validation], outputs[~is_train & ~is_validation]


def base_probabilities(outputs: pd.DataFrame) -> np.ndarray:
    """The base learners' probabilities, shaped (row, learner, level)."""
    return outputs[_BASE].to_numpy().reshape(-1, len(NAMES), len(LEVELS))


def examples(outputs: pd.DataFrame, weighted_as: pd.DataFrame) -> Examples:
    """These rows for the meta-learner, under the class weights of the training rows `weighted_as`."""
    rows = {
        "base": base_probabilities(outputs),
        "targets": outputs[_TARGETS].to_numpy(),
        "trends": outputs.filter(regex="^trend_").to_numpy(),
        "level": outputs["level"].to_numpy(),
        "is_precursor": outputs["is_precursor"].to_numpy(np.float32),
    }
    return Examples(rows, {"weights": labels.class_weights(weighted_as["level"].to_numpy())})


class MetaLearner(NamedTuple):
    """A meta-learner, with the threshold of its warning and its scores on the validation rows."""

    network: Pgca
    threshold: float
    accuracy: float
    warning_f1: float

    @property
    def harmonic_mean(self) -> float:
        return 2 * self.accuracy * self.warning_f1 / (self.accuracy + self.warning_f1 or 1)

    def predict(self, method: str, outputs: pd.DataFrame) -> pd.DataFrame:
        """Its predictions, with the residual under the paper's weights, and the warning where it has cause."""
        inputs = examples(outputs, outputs)
        levels, warning_probability = pgca.predict(self.network, inputs)
        is_warning = warning_probability >= self.threshold if self.network.hyperparameters.warning_weight else None
        residual = pgca.reference_residual(levels, inputs.rows["targets"])
        served = warning_probability * warning.has_cause(levels, inputs.rows["trends"])
        return prediction_rows(method, outputs, levels, is_warning).assign(
            residual=residual, warning_probability=warning_probability, served_probability=served
        )


def fit(
    train: pd.DataFrame, validation: pd.DataFrame, hyperparameters: Hyperparameters, settings: TrainingSettings
) -> MetaLearner:
    """Train on out-of-fold rows. The threshold is set on validation rows, or where they hold no precursor on both."""
    validation_examples = examples(validation, train)
    network = pgca.fit(examples(train, train), validation_examples, hyperparameters, settings)
    accuracy = float(np.mean(pgca.predict(network, validation_examples)[0].argmax(axis=1) == validation["level"]))
    known = validation if validation["is_precursor"].any() else pd.concat([train, validation])
    warning_probability = pgca.predict(network, examples(known, train))[1]
    threshold, f1 = warning.best_threshold(warning_probability, known["is_precursor"].to_numpy())
    return MetaLearner(network, threshold, accuracy, f1)


def search(
    train: pd.DataFrame, validation: pd.DataFrame, settings: TrainingSettings
) -> tuple[MetaLearner, pd.DataFrame]:
    """The best meta-learner of the paper's two grids, and a row for each point. In a tie the paper's value wins."""
    shares = {share: fit(train, validation, Hyperparameters(thermal_share=share), settings) for share in THERMAL_SHARES}
    first = max(shares.values(), key=lambda meta_learner: meta_learner.accuracy)
    grid_points = [replace(first.network.hyperparameters, warning_weight=weight) for weight in WARNING_WEIGHTS]
    weights = {
        hyperparameters.warning_weight: first
        if hyperparameters == first.network.hyperparameters
        else fit(train, validation, hyperparameters, settings)
        for hyperparameters in grid_points
    }
    best = max(weights.values(), key=lambda meta_learner: meta_learner.harmonic_mean)
    points = [
        {
            "setting": setting,
            "value": value,
            "accuracy_pct": 100 * meta_learner.accuracy,
            "warning_f1": meta_learner.warning_f1,
            "harmonic_mean": meta_learner.harmonic_mean,
            "is_chosen": meta_learner is winner,
            "published_choice": value == next(iter(grid)),
        }
        for setting, grid, winner in ((_THERMAL, shares, first), (_WARNING, weights, best))
        for value, meta_learner in sorted(grid.items())
    ]
    return best, pd.DataFrame(points)


def best_hyperparameters(grids: pd.DataFrame) -> Hyperparameters:
    """The hyperparameters that won the two grid searches."""
    values = grids[grids["is_chosen"]].set_index("setting")["value"]
    return Hyperparameters(thermal_share=float(values[_THERMAL]), warning_weight=float(values[_WARNING]))
