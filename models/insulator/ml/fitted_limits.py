"""The plainest learner: limits on the loss of methyl groups, fitted to the labels."""

from typing import NamedTuple

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from models.insulator.ml.dataset import CLASSES, Specimens
from models.ml import splits


class FittedLimits(NamedTuple):
    """Rising limits in percent, and the class under the first, between each two and over the last."""

    limits_pct: list[float]
    classes: list[int]

    def predict(self, loss_pct: np.ndarray) -> np.ndarray:
        """The class of each loss. A spectrum without a reference has none, and counts as unaged."""
        return np.array(self.classes)[np.searchsorted(self.limits_pct, np.nan_to_num(loss_pct))]

    def __str__(self) -> str:
        steps = zip(self.classes, self.classes[1:], self.limits_pct, strict=False)
        raised = [f"{CLASSES[above]} over {limit:.1f}%" for below, above, limit in steps if above != below]
        return ", ".join(raised) or f"always {CLASSES[self.classes[0]]}"


def fit(loss_pct: np.ndarray, label: np.ndarray) -> FittedLimits:
    """The limits of a decision tree with a leaf for each class.

    Example:
        >>> print(fit(np.array([2.0, 8, 12, 20, 30, 50]), np.array([0, 0, 1, 1, 2, 2])))
        medium over 10.0%, severe over 25.0%
    """
    tree = DecisionTreeClassifier(max_leaf_nodes=len(CLASSES)).fit(np.nan_to_num(loss_pct)[:, None], label)
    limits = np.sort(tree.tree_.threshold[tree.tree_.feature == 0])
    inside = np.append(limits - 1e-4, limits.max(initial=0) + 1)
    return FittedLimits(limits.tolist(), tree.predict(inside[:, None]).tolist())


def out_of_fold(loss_pct: np.ndarray, train: Specimens, count: int, seed: int) -> np.ndarray:
    """Each training spectrum's class, from limits that were fitted without its insulator."""
    predicted = np.zeros(len(train), dtype=int)
    for kept, held_out in splits.group_folds(train.insulator, train.label, count, seed):
        predicted[held_out] = fit(loss_pct[kept], train.label[kept]).predict(loss_pct[held_out])
    return predicted
