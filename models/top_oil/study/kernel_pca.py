"""Kernel PCA (top-oil paper, Eq. 4-6) in memory that grows linearly with the rows."""

from typing import Literal

import numpy as np
from sklearn.decomposition import PCA
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import make_pipeline

LANDMARKS = 256


def components(
    rows: np.ndarray, training_rows: int, count: int, seed: int, kernel: Literal["rbf", "poly"] = "rbf"
) -> np.ndarray:
    """The leading kernel principal components of all rows, fitted on the first of them.

    Nyström's method holds each row's kernel with a few landmarks, in place of that with every other row.

    Args:
        rows: Standardised features, shaped (row, feature).
        training_rows: How many rows, from the first, the components are fitted on.
        count: How many components to keep.
        seed: Picks the landmarks.
        kernel: The paper names the RBF kernel and prints the polynomial one.

    Returns:
        Shaped (row, component), by falling variance.

    Example:
        >>> rows = np.random.default_rng(0).normal(size=(300, 6))
        >>> np.corrcoef(components(rows, 200, 2, seed=0)[:200].T).round(6) == np.eye(2)  # uncorrelated
        array([[ True,  True],
               [ True,  True]])
    """
    gamma = 1 / max(rows[:training_rows].var(axis=0).sum(), 1e-12) / 2
    landmarks = Nystroem(kernel, gamma=gamma, n_components=min(LANDMARKS, training_rows), random_state=seed)
    return make_pipeline(landmarks, PCA(count, svd_solver="covariance_eigh")).fit(rows[:training_rows]).transform(rows)
