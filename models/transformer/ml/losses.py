"""The data loss and the three physics losses (PI-Transformer, Eq. 18-24). A missing target costs nothing."""

import math
from dataclasses import dataclass

from torch import Tensor
from torch.nn import functional

from models.ml.training import Batch
from models.transformer.ml.pi_transformer import Outputs

# The paper gives no values for gamma, mu and tau, nor for those of Eq. 24.
_GRADIENT_WEIGHT, _JUMP_WEIGHT, _JUMP = 0.5, 1.0, 0.5
BETA_0, BETA_MIN, DECAY_EPOCHS = 0.5, 0.05, 3.0
_SEVERITY_WEIGHT, _LOCATION_WEIGHT = 1.0, 0.3


@dataclass(frozen=True)
class PhysicsLoss:
    """The weights of the three physics losses: beta 1, 2 and 3 of Eq. 18."""

    thermal: float = 1.0
    temporal: float = 1.0
    ratio: float = 1.0

    def loss(self, outputs: Outputs, batch: Batch) -> Tensor:
        """Eq. 22, which needs no label."""
        return (
            self.thermal * thermal(outputs.hot_spot, batch["hot_spot"])
            + self.temporal * temporal(outputs.state.softmax(dim=-1))
            + self.ratio * ratio(outputs.ratios, batch["ratios"])
        )


def beta(epoch: float) -> float:
    """The weight of physics, which decays as fine-tuning goes on (Eq. 24)."""
    return BETA_0 * math.exp(-epoch / DECAY_EPOCHS) + BETA_MIN


def thermal(predicted: Tensor, physical: Tensor) -> Tensor:
    """The hot spot and its change from step to step, against the heat balance (Eq. 19)."""
    return (
        _error(predicted, physical).square().mean()
        + _GRADIENT_WEIGHT * _error(predicted.diff(), physical.diff()).abs().mean()
    )


def ratio(predicted: Tensor, standard: Tensor) -> Tensor:
    """Gas ratios against the standard's (Eq. 20), as a mean so that the window's length does not weigh it."""
    return _error(predicted, standard).square().mean()


def temporal(probabilities: Tensor) -> Tensor:
    """Changes of the diagnosis from step to step (Eq. 21). A hinge stands for the indicator, which has no gradient."""
    change = probabilities.diff(dim=1).square().sum(dim=-1)
    return change.mean() + _JUMP_WEIGHT * ((change + 1e-12).sqrt() - _JUMP).relu().mean()


def data_loss(outputs: Outputs, batch: Batch) -> Tensor:
    """State, severity and location at the window's end, under the sample weights."""
    loss = functional.cross_entropy(outputs.state[:, -1], batch["state"], reduction="none")
    loss = loss + _SEVERITY_WEIGHT * _error(outputs.severity[:, -1], batch["severity"]).square()
    if outputs.location.shape[-1]:
        location = functional.cross_entropy(
            outputs.location[:, -1], batch["location"], reduction="none", ignore_index=-1
        )
        loss = loss + _LOCATION_WEIGHT * location
    return (batch["weight"] * loss).mean()


def _error(predicted: Tensor, target: Tensor) -> Tensor:
    return (predicted - target.nan_to_num()) * ~target.isnan()
