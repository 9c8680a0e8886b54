"""The base learners' outputs as a table, and every meta-learner that is fitted on it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from models.bushing.indicators import LEVELS
from models.bushing.ml import labels, pgca, warning
from models.bushing.ml.base_learners import NAMES
from models.bushing.ml.pgca import Pgca, Recipe
from models.bushing.ml.scoring import predictions
from models.ml.training import Examples, Training

THERMAL_SHARES = (0.6, 0.5, 0.7)
WARNING_WEIGHTS = (0.15, 0.05, 0.10, 0.20, 0.25)
_THERMAL, _WARNING = "Arrhenius share", "precursor weight"
_BASE = [f"{learner}_{level}" for learner in ("trees", "cnn", "encoder") for level in LEVELS]
_TARGETS = ["arrhenius_target", "fick_target"]


def tabled(samples: pd.DataFrame, evidence: dict[str, np.ndarray]) -> pd.DataFrame:
    """These samples with what `pgae.evidence` says of them."""
    trends = [f"trend_{number}" for number in range(evidence["trends"].shape[1])]
    numbers = np.hstack([evidence["base"].reshape(len(samples), -1), evidence["targets"], evidence["trends"]])
    return samples.join(pd.DataFrame(numbers, samples.index, [*_BASE, *_TARGETS, *trends]))


def parts(outputs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The training, validation and test rows."""
    is_train, is_validation = outputs["part"] == "train", outputs["part"] == "validation"
    return outputs[is_train], outputs[is_validation], outputs[~is_train & ~is_validation]


def base(outputs: pd.DataFrame) -> np.ndarray:
    """The base learners' probabilities, shaped (row, learner, level)."""
    return outputs[_BASE].to_numpy().reshape(-1, len(NAMES), len(LEVELS))


def examples(outputs: pd.DataFrame, weighted_as: pd.DataFrame) -> Examples:
    """These rows for the meta-learner, under the class weights of the training rows `weighted_as`."""
    rows = {
        "base": base(outputs),
        "targets": outputs[_TARGETS].to_numpy(),
        "trends": outputs.filter(regex="^trend_").to_numpy(),
        "level": outputs["level"].to_numpy(),
        "is_precursor": outputs["is_precursor"].to_numpy(np.float32),
    }
    return Examples(rows, {"weights": labels.class_weights(weighted_as["level"].to_numpy())})


class Fused(NamedTuple):
    """A meta-learner, with the threshold of its warning and its scores on the validation rows."""

    network: Pgca
    threshold: float
    accuracy: float
    warning_f1: float

    @property
    def harmonic_mean(self) -> float:
        return 2 * self.accuracy * self.warning_f1 / (self.accuracy + self.warning_f1 or 1)

    def scored(self, method: str, outputs: pd.DataFrame) -> pd.DataFrame:
        """Its predictions for these rows, with the residual under the paper's weights."""
        inputs = examples(outputs, outputs)
        levels, chance = pgca.predict(self.network, inputs)
        is_warning = chance >= self.threshold if self.network.recipe.warning_weight else None
        residual = pgca.residual_of(levels, inputs.rows["targets"])
        has_cause = warning.has_cause(levels, inputs.rows["trends"])
        return predictions(method, outputs, levels, is_warning).assign(
            residual=residual, warning_probability=chance, has_cause=has_cause
        )


def fit(train: pd.DataFrame, validation: pd.DataFrame, recipe: Recipe, settings: Training) -> Fused:
    """Train on out-of-fold rows. The threshold is set on validation rows, or where they hold no precursor on both."""
    checking = examples(validation, train)
    network = pgca.fit(examples(train, train), checking, recipe, settings)
    accuracy = float(np.mean(pgca.predict(network, checking)[0].argmax(axis=1) == validation["level"]))
    known = validation if validation["is_precursor"].any() else pd.concat([train, validation])
    chance = pgca.predict(network, examples(known, train))[1]
    threshold, f1 = warning.best_threshold(chance, known["is_precursor"].to_numpy())
    return Fused(network, threshold, accuracy, f1)


def search(train: pd.DataFrame, validation: pd.DataFrame, settings: Training) -> tuple[Fused, pd.DataFrame]:
    """The paper's two grids in turn: the winner, and a row for each point. In a tie the paper's value stands."""
    shares = {share: fit(train, validation, Recipe(thermal_share=share), settings) for share in THERMAL_SHARES}
    first = max(shares.values(), key=lambda fused: fused.accuracy)
    recipes = [replace(first.network.recipe, warning_weight=weight) for weight in WARNING_WEIGHTS]
    weights = {
        recipe.warning_weight: first if recipe == first.network.recipe else fit(train, validation, recipe, settings)
        for recipe in recipes
    }
    best = max(weights.values(), key=lambda fused: fused.harmonic_mean)
    points = [
        {
            "setting": setting,
            "value": value,
            "accuracy_pct": 100 * fused.accuracy,
            "warning_f1": fused.warning_f1,
            "harmonic_mean": fused.harmonic_mean,
            "is_chosen": fused is winner,
            "published_choice": value == next(iter(grid)),
        }
        for setting, grid, winner in ((_THERMAL, shares, first), (_WARNING, weights, best))
        for value, fused in sorted(grid.items())
    ]
    return best, pd.DataFrame(points)


def chosen(grids: pd.DataFrame) -> Recipe:
    """The recipe that won the searches."""
    values = grids[grids["is_chosen"]].set_index("setting")["value"]
    return Recipe(thermal_share=float(values[_THERMAL]), warning_weight=float(values[_WARNING]))
