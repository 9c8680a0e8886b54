"""The two tiers above the base learners: voting weights and meta-learner (the insulator paper, Eq. 6-9, 15-16).

Base outputs are shaped (learner, spectrum, class) throughout.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

Loss = Literal["cross-entropy", "focal", "error-weighted"]

FOCAL_GAMMA = 2.0
_MIN_ERROR = 0.01


class Fusion(NamedTuple):
    """The fitted tiers.

    Attributes:
        weights: One for each base learner; they sum to one.
        coefficients: Of the softmax regression, shaped (learner x class + 1, class).
    """

    weights: np.ndarray
    coefficients: np.ndarray

    def probabilities(self, outputs: np.ndarray) -> np.ndarray:
        """Shaped (spectrum, class)."""
        return softmax(_inputs(outputs, self.weights) @ self.coefficients, axis=1)


def voting_weights(outputs: np.ndarray, label: np.ndarray) -> np.ndarray:
    """The weights under which the vote has the least log loss, by expectation-maximisation."""
    likelihood = np.maximum(outputs[:, np.arange(len(label)), label], 1e-6)
    weights = np.full(len(outputs), 1 / len(outputs))
    for _ in range(200):
        weights *= (likelihood / (weights @ likelihood)).mean(axis=1)
    return weights


def class_errors(outputs: np.ndarray, label: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each class's error rate, averaged over the learners by their weights (Eq. 7).

    It is floored, or a class without errors would drop out of the loss, and scaled to a mean of one over the rows.
    """
    wrong, classes = weights @ (outputs.argmax(axis=2) != label), outputs.shape[2]
    errors = np.bincount(label, wrong, classes) / np.maximum(np.bincount(label, minlength=classes), 1)
    errors = np.maximum(errors, _MIN_ERROR)
    return errors / errors[label].mean()


def focal_loss(logits: np.ndarray, label: np.ndarray, emphasis: np.ndarray, gamma: float) -> tuple[float, np.ndarray]:
    """The summed loss `-emphasis (1 - p)^gamma log p` of the true classes, and its gradient by the logits."""
    logarithms = log_softmax(logits, axis=1)
    log_p = logarithms[np.arange(len(label)), label]
    doubt = np.maximum(-np.expm1(log_p), 1e-12)
    scale = emphasis[label] * doubt**gamma
    slope = scale * (1 - gamma * np.exp(log_p) * log_p / doubt)
    return -float(scale @ log_p), slope[:, None] * (np.exp(logarithms) - np.eye(logits.shape[1])[label])


def fit(
    outputs: np.ndarray,
    label: np.ndarray,
    loss: Loss = "error-weighted",
    is_weighted: bool = True,
    on_step: Callable[[Fusion], None] | None = None,
) -> Fusion:
    """Learn both tiers from out-of-fold outputs.

    Args:
        outputs: Of base learners that did not train on these rows.
        label: The class of each row.
        loss: The meta-learner's.
        is_weighted: Whether the first tier weighs the learners; if not, they count alike.
        on_step: Called with the tiers after each step of the optimiser.
    """
    learners, _, classes = outputs.shape
    weights = voting_weights(outputs, label) if is_weighted else np.full(learners, 1 / learners)
    emphasis = class_errors(outputs, label, weights) if loss == "error-weighted" else np.ones(classes)
    inputs = _inputs(outputs, weights)

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = focal_loss(inputs @ flat.reshape(-1, classes), label, emphasis, FOCAL_GAMMA * (loss == "focal"))
        return value + flat @ flat / 2, (inputs.T @ slope).ravel() + flat

    def report(flat: np.ndarray) -> None:
        if on_step:
            on_step(Fusion(weights, flat.reshape(-1, classes)))

    report(start := np.zeros(inputs.shape[1] * classes))
    return Fusion(
        weights, minimize(objective, start, jac=True, method="L-BFGS-B", callback=report).x.reshape(-1, classes)
    )


def _inputs(outputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    weighted = outputs * (len(weights) * weights)[:, None, None]
    return np.hstack([*weighted, np.ones((outputs.shape[1], 1))])
