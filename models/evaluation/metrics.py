"""The usual scores, from SciPy and scikit-learn, in the forms that our tables use."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from sklearn import metrics

from models.evaluation.bootstrap import Estimate


def wilson_interval(share: float, count: int) -> Estimate:
    """Wilson's 95% interval for a share of `count` independent cases.

    >>> np.round(wilson_interval(49 / 52, 52), 3)
    array([0.942, 0.844, 0.98 ])
    """
    test = stats.binomtest(round(share * count), count)
    # An accuracy over windows is no whole number of arresters. The test refuses that, but the interval allows it.
    test.k = count if np.isclose(share, 1) else share * count
    low, high = test.proportion_ci(method="wilson")
    return Estimate(share, float(low), float(high))


def regression_scores(actual: ArrayLike, forecast: ArrayLike) -> dict[str, float]:
    """MSE, RMSE, MAE, sMAPE and R², which is the same formula as the Nash-Sutcliffe efficiency."""
    truth, predicted = np.ravel(actual).astype(float), np.ravel(forecast).astype(float)
    size = np.abs(truth) + np.abs(predicted)
    return {
        "rmse": metrics.root_mean_squared_error(truth, predicted),
        "mae": metrics.mean_absolute_error(truth, predicted),
        "mse": metrics.mean_squared_error(truth, predicted),
        "smape": float(np.mean(2 * np.abs(predicted - truth) / np.where(size > 0, size, 1))),
        "r2": metrics.r2_score(truth, predicted) if truth.var() > 0 else np.nan,
    }


def confusion(truth: ArrayLike, predicted: ArrayLike, classes: Sequence[object]) -> pd.DataFrame:
    """Counts with the true class in rows and the predicted one in columns."""
    counts = metrics.confusion_matrix(truth, predicted, labels=classes)
    return pd.DataFrame(counts, pd.Index(classes, name="truth"), pd.Index(classes, name="predicted"))


def class_scores(truth: ArrayLike, predicted: ArrayLike, classes: Sequence[object]) -> pd.DataFrame:
    """Support, precision, recall and F1 of each class; missing where undefined."""
    *scores, support = metrics.precision_recall_fscore_support(truth, predicted, labels=classes, zero_division=np.nan)
    columns = {"support": support.astype(int), **dict(zip(("precision", "recall", "f1"), scores, strict=True))}
    return pd.DataFrame(columns, pd.Index(classes, name="truth"))


def macro_scores(truth: ArrayLike, predicted: ArrayLike) -> dict[str, float]:
    """Precision, recall and F1, averaged over the classes that truly occur. An undefined score counts as 0."""
    return class_scores(truth, predicted, list(np.unique(truth))).drop(columns="support").fillna(0).mean().to_dict()
