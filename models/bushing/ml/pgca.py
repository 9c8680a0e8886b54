"""PGCA, the meta-learner: cross-attention over the base learners, with physics losses (PGAE-NN, Eq. 6-16)."""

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
from models.ml.training import Batch, Examples, TrainingSettings

WIDTH = 32
RISKS = np.arange(len(LEVELS), dtype=np.float32) / (len(LEVELS) - 1)
_MIN_SPREAD = 0.01


@dataclass(frozen=True)
class Hyperparameters:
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
THERMAL = Hyperparameters(thermal_share=1, strengths=(0.3, 0.3, 0.3, 0.3))


def residual(probabilities: Tensor, targets: Tensor, hyperparameters: Hyperparameters) -> Tensor:
    """How far the risk index (Eq. 16) lies from the two trends (Eq. 10-12). The last axes are level and trend."""
    risk = probabilities @ probabilities.new_tensor(RISKS)
    apart = (risk[..., None] - ((1 + targets) / 2 if hyperparameters.is_literal else targets)).abs()
    return hyperparameters.thermal_share * apart[..., 0] + (1 - hyperparameters.thermal_share) * apart[..., 1]


def physics_loss(probabilities: Tensor, targets: Tensor, hyperparameters: Hyperparameters) -> Tensor:
    """The mean residual, with each sample weighted by its own risk; the batch's risk would hardly vary."""
    quarter = (len(LEVELS) * (probabilities.detach() @ probabilities.new_tensor(RISKS))).long().clamp(max=3)
    return (
        probabilities.new_tensor(hyperparameters.strengths)[quarter] * residual(probabilities, targets, hyperparameters)
    ).mean()


class Pgca(nn.Module):
    """Gives four logits of the level, then one of the warning. `trends` are those of the training rows."""

    trend_mean: Tensor
    trend_spread: Tensor

    def __init__(self, trends: np.ndarray, hyperparameters: Hyperparameters) -> None:
        super().__init__()
        self.register_buffer("trend_mean", torch.tensor(trends.mean(axis=0), dtype=torch.float32))
        self.register_buffer("trend_spread", torch.tensor(trends.std(axis=0) + _MIN_SPREAD, dtype=torch.float32))
        self.hyperparameters = hyperparameters
        self.projections = nn.Parameter(0.5 * torch.randn(3, len(NAMES), len(LEVELS), WIDTH))
        self.fixed_scores = nn.Parameter(torch.zeros(len(NAMES)))
        self.level = nn.Linear(WIDTH, len(LEVELS))
        # Twelve probabilities say little about where a bushing is heading, so this head also reads the trends.
        self.warning = nn.Sequential(nn.Linear(WIDTH + trends.shape[1], WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1))

    def forward(self, batch: Batch) -> Tensor:
        base = batch["base"]  # (batch, learner, level)
        q, k, v = torch.einsum("bkl,pkld->pbkd", base, self.projections)
        if self.hyperparameters.attends:
            penalties = self.hyperparameters.penalty * residual(base, batch["targets"][:, None], self.hyperparameters)
            shares = (q @ k.mT / WIDTH**0.5 - penalties[:, None]).softmax(-1).mean(1)
        else:
            shares = self.fixed_scores.softmax(0)
        fused = (shares[..., None] * v).sum(1)
        trends = (batch["trends"] - self.trend_mean) / self.trend_spread
        return torch.cat([self.level(fused), self.warning(torch.cat([fused, trends], 1))], 1)


def loss(network: Pgca, batch: Batch) -> Tensor:
    """The meta-learner's training loss (Eq. 15)."""
    logits, hyperparameters = network(batch), network.hyperparameters
    level, warning = logits[:, :-1], logits[:, -1]
    return (
        weighted_entropy(level, batch)
        + physics_loss(level.softmax(-1), batch["targets"], hyperparameters)
        + hyperparameters.warning_weight * functional.binary_cross_entropy_with_logits(warning, batch["is_precursor"])
    )


def fit(train: Examples, validation: Examples, hyperparameters: Hyperparameters, settings: TrainingSettings) -> Pgca:
    """Train on `base`, `targets` and `trends`, for `level` and `is_precursor`, under the class `weights`."""
    return training.fit(lambda: Pgca(train.rows["trends"], hyperparameters), loss, train, validation, settings).network


def predict(network: Pgca, examples: Examples) -> tuple[np.ndarray, np.ndarray]:
    """The probability of each level, and that of a worse level within 15 minutes."""
    logits = training.predict(network, Pgca.forward, examples)
    return softmax(logits[:, :-1], axis=1), expit(logits[:, -1])


def reference_residual(probabilities: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Eq. 12 under the paper's weights, by which methods trained under other weights are compared."""
    return residual(torch.tensor(probabilities), torch.tensor(targets), Hyperparameters()).numpy()
