"""Kernel PCA (top-oil paper, Eq. 4-6) in memory that grows linearly with the rows."""

from typing import Literal

import numpy as np
from sklearn.decomposition import PCA
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import make_pipeline

LANDMARKS = 256


def components(
    rows: np.ndarray, learned: int, count: int, seed: int, kernel: Literal["rbf", "poly"] = "rbf"
) -> np.ndarray:
    """The leading components of all rows, fitted on the first `learned`.

    Nyström's method holds each row's kernel with a few landmarks, in place of that with every other row. The paper
    names the RBF kernel and prints the polynomial one; either can be had.
    """
    gamma = 1 / max(rows[:learned].var(axis=0).sum(), 1e-12) / 2
    landmarks = Nystroem(kernel, gamma=gamma, n_components=min(LANDMARKS, learned), random_state=seed)
    return make_pipeline(landmarks, PCA(count, svd_solver="covariance_eigh")).fit(rows[:learned]).transform(rows)
