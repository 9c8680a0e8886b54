"""PGCA: cross-attention over the base learners, held to the physics, with two heads (PGAE-NN, Eq. 6-16)."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.special import expit, softmax
from torch import Tensor, nn
from torch.nn import functional

from models.bushing import paper_values
from models.bushing.indicators import LEVELS
from models.bushing.ml.base_learners import NAMES, weighted_entropy
from models.ml import training
from models.ml.training import Batch, Examples, Training

WIDTH = 32
RISKS = np.arange(len(LEVELS), dtype=np.float32) / (len(LEVELS) - 1)
_LEAST_SPREAD = 0.01


@dataclass(frozen=True)
class Recipe:
    """The meta-learner's settings; by default the paper's.

    Attributes:
        attends: Fuse by cross-attention; otherwise by one fixed weight for each learner.
        penalty: Beta of Eq. 7, by which a learner's residual lowers the attention that it gets.
        thermal_share: The weight of Arrhenius's residual in Eq. 12; Fick's has the rest.
        strengths: Lambda of Eq. 15, for each quarter of the predicted risk (Table 5).
        warning_weight: The weight of the precursor task in Eq. 15.
        is_literal: Take Eq. 10-11 as printed, with targets that start at one half.
    """

    attends: bool = True
    penalty: float = 0.1
    thermal_share: float = 0.6
    strengths: tuple[float, ...] = paper_values.STRENGTHS
    warning_weight: float = 0.15
    is_literal: bool = False


# What the paper calls "without physical constraints": Arrhenius alone, at one strength.
THERMAL = Recipe(thermal_share=1, strengths=(0.3, 0.3, 0.3, 0.3))


def residual(probabilities: Tensor, targets: Tensor, recipe: Recipe) -> Tensor:
    """How far the risk index (Eq. 16) lies from the two trends (Eq. 10-12). The last axes are level and trend."""
    risk = probabilities @ probabilities.new_tensor(RISKS)
    apart = (risk[..., None] - ((1 + targets) / 2 if recipe.is_literal else targets)).abs()
    return recipe.thermal_share * apart[..., 0] + (1 - recipe.thermal_share) * apart[..., 1]


def physics_loss(probabilities: Tensor, targets: Tensor, recipe: Recipe) -> Tensor:
    """The mean residual, each sample's weighted by its own risk. By the batch's, it would be 0.3 nearly always."""
    quarter = (len(LEVELS) * (probabilities.detach() @ probabilities.new_tensor(RISKS))).long().clamp(max=3)
    return (probabilities.new_tensor(recipe.strengths)[quarter] * residual(probabilities, targets, recipe)).mean()


class Pgca(nn.Module):
    """Gives four logits of the level, then one of the warning. `trends` are those of the training rows."""

    trend_mean: Tensor
    trend_spread: Tensor

    def __init__(self, trends: np.ndarray, recipe: Recipe) -> None:
        super().__init__()
        self.register_buffer("trend_mean", torch.tensor(trends.mean(axis=0), dtype=torch.float32))
        self.register_buffer("trend_spread", torch.tensor(trends.std(axis=0) + _LEAST_SPREAD, dtype=torch.float32))
        self.recipe = recipe
        self.projections = nn.Parameter(0.5 * torch.randn(3, len(NAMES), len(LEVELS), WIDTH))
        self.fixed_scores = nn.Parameter(torch.zeros(len(NAMES)))
        self.level = nn.Linear(WIDTH, len(LEVELS))
        # Twelve probabilities say little about where a bushing is heading, so this head also reads the trends.
        self.warning = nn.Sequential(nn.Linear(WIDTH + trends.shape[1], WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1))

    def forward(self, batch: Batch) -> Tensor:
        base = batch["base"]  # (batch, learner, level)
        q, k, v = torch.einsum("bkl,pkld->pbkd", base, self.projections)
        if self.recipe.attends:
            penalties = self.recipe.penalty * residual(base, batch["targets"][:, None], self.recipe)
            shares = (q @ k.mT / WIDTH**0.5 - penalties[:, None]).softmax(-1).mean(1)
        else:
            shares = self.fixed_scores.softmax(0)
        fused = (shares[..., None] * v).sum(1)
        trends = (batch["trends"] - self.trend_mean) / self.trend_spread
        return torch.cat([self.level(fused), self.warning(torch.cat([fused, trends], 1))], 1)


def loss(network: Pgca, batch: Batch) -> Tensor:
    """Eq. 15."""
    logits, recipe = network(batch), network.recipe
    level, warning = logits[:, :-1], logits[:, -1]
    return (
        weighted_entropy(level, batch)
        + physics_loss(level.softmax(-1), batch["targets"], recipe)
        + recipe.warning_weight * functional.binary_cross_entropy_with_logits(warning, batch["is_precursor"])
    )


def fit(train: Examples, validation: Examples, recipe: Recipe, settings: Training) -> Pgca:
    """Train on `base`, `targets` and `trends`, for `level` and `is_precursor`, under the class `weights`."""
    return training.fit(lambda: Pgca(train.rows["trends"], recipe), loss, train, validation, settings).network


def predict(network: Pgca, examples: Examples) -> tuple[np.ndarray, np.ndarray]:
    """The probability of each level, and that of a worse level within 15 minutes."""
    logits = training.predict(network, Pgca.forward, examples)
    return softmax(logits[:, :-1], axis=1), expit(logits[:, -1])


def residual_of(probabilities: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Eq. 12 under the paper's weights: one yardstick for methods that were trained under others."""
    return residual(torch.tensor(probabilities), torch.tensor(targets), Recipe()).numpy()
