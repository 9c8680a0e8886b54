"""Scores, and intervals that respect how rows depend on each other."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

_RESAMPLES = 1000


class Estimate(NamedTuple):
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float

    def named(self, name: str, times: float = 1) -> dict[str, float]:
        """As the columns `NAME`, `NAME_low` and `NAME_high`."""
        return {name: times * self.value, f"{name}_low": times * self.low, f"{name}_high": times * self.high}


def mean_interval(values: ArrayLike, groups: ArrayLike, seed: int = 0) -> Estimate:
    """The mean, with a bootstrap over whole groups (equipment, or blocks of time).

    The mean of `truth == predicted` is accuracy; that of a difference of two losses compares two methods.
    One group alone gives no interval.
    """
    totals = pd.Series(np.asarray(values, dtype=float)).groupby(np.asarray(groups)).agg(["sum", "count"])
    sums, counts = totals.to_numpy().T
    if len(sums) < 2:
        return Estimate(float(sums.sum() / counts.sum()), np.nan, np.nan)
    drawn = np.random.default_rng(seed).integers(len(sums), size=(_RESAMPLES, len(sums)))
    low, high = np.quantile(sums[drawn].sum(axis=1) / counts[drawn].sum(axis=1), [0.025, 0.975])
    return Estimate(float(sums.sum() / counts.sum()), float(low), float(high))


def wilson_interval(share: float, count: int) -> Estimate:
    """Wilson's 95% interval for a share of `count` independent cases."""
    z = 1.959964
    centre = share + z**2 / (2 * count)
    half = z * np.sqrt(share * (1 - share) / count + z**2 / (4 * count**2))
    scale = 1 + z**2 / count
    return Estimate(share, max(float((centre - half) / scale), 0), min(float((centre + half) / scale), 1))


def regression_scores(actual: ArrayLike, forecast: ArrayLike) -> dict[str, float]:
    """MSE, RMSE, MAE, sMAPE and R², which is the same formula as the Nash-Sutcliffe efficiency."""
    truth, guess = np.asarray(actual, dtype=float), np.asarray(forecast, dtype=float)
    error = guess - truth
    size = np.abs(truth) + np.abs(guess)
    mse = float(np.mean(error**2))
    return {
        "rmse": mse**0.5,
        "mae": float(np.mean(np.abs(error))),
        "mse": mse,
        "smape": float(np.mean(2 * np.abs(error) / np.where(size > 0, size, 1))),
        "r2": 1 - mse / float(truth.var()) if truth.var() > 0 else np.nan,
    }


def confusion(truth: ArrayLike, predicted: ArrayLike, classes: Sequence[object]) -> pd.DataFrame:
    """Counts with the true class in rows and the predicted one in columns."""
    counts = pd.crosstab(np.asarray(truth), np.asarray(predicted), rownames=["truth"], colnames=["predicted"])
    return counts.reindex(index=classes, columns=classes, fill_value=0)


def class_scores(counts: pd.DataFrame) -> pd.DataFrame:
    """Support, precision, recall and F1 of each class of a confusion matrix; missing where undefined."""
    right = pd.Series(np.diag(counts), index=counts.index)
    support, called = counts.sum(axis=1), counts.sum(axis=0)
    return pd.DataFrame(
        {
            "support": support,
            "precision": right / called,
            "recall": right / support,
            "f1": 2 * right / (support + called),
        }
    )


def classification_scores(truth: ArrayLike, predicted: ArrayLike, groups: ArrayLike) -> dict[str, float]:
    """Accuracy with its interval over groups, and macro scores over the classes that truly occur."""
    truth, predicted = np.asarray(truth), np.asarray(predicted)
    scores = class_scores(confusion(truth, predicted, list(np.union1d(truth, predicted))))
    macro = scores[scores["support"] > 0].fillna(0).mean()
    return {
        **mean_interval(truth == predicted, groups).named("accuracy"),
        **{name: float(macro[name]) for name in ("precision", "recall", "f1")},
    }
