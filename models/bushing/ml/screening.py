"""From twelve candidate indicators to the model's inputs, and their weights (the bushing paper, 2.1 and 2.3.4)."""

import numpy as np
import pandas as pd

from models.bushing.indicators import CORE

REDUNDANT_R = 0.85
MIN_FISHER_RATIO = 0.5


def fisher_ratios(indicators: pd.DataFrame, level: np.ndarray) -> pd.Series:
    """Each indicator's variance between the levels over its variance within them."""
    means = indicators.groupby(level).transform("mean").where(indicators.notna())
    return means.var(ddof=0) / ((indicators - means) ** 2).mean()


def screen(indicators: pd.DataFrame, level: np.ndarray) -> pd.DataFrame:
    """A row for each candidate: its Fisher ratio, its correlation with an earlier one, and whether it is an input.

    A core indicator is an input whenever it varies, whatever the screen says: the next defect may show in one that
    today's defects leave still. The screen decides on the other four.
    """
    earlier = np.tri(indicators.shape[1], k=-1, dtype=bool)
    correlations = indicators.corr().abs().where(earlier)
    correlation, fisher = correlations.max(axis=1), fisher_ratios(indicators, level)
    varies = indicators.max() > indicators.min()
    finding = np.select(
        [indicators.isna().all(), ~varies, correlation >= REDUNDANT_R, fisher < MIN_FISHER_RATIO],
        ["not measured", "constant", "redundant", "weak"],
        "passes",
    )
    return pd.DataFrame(
        {
            "fisher_ratio": fisher,
            "correlation": correlation,
            "correlated_with": correlations.dropna(how="all").idxmax(axis=1).reindex(fisher.index),
            "screen": finding,
            "is_input": varies & (indicators.columns.isin(CORE) | (finding == "passes")),
        }
    )


def min_max(indicators: pd.DataFrame) -> pd.DataFrame:
    """Each indicator from 0 to 1 over these rows (Eq. 1)."""
    return (indicators - indicators.min()) / (indicators.max() - indicators.min())


def variation_weights(spread: pd.Series, mean: pd.Series) -> pd.Series:
    """Weight each indicator by its coefficient of variation (Eq. 3-4).

    Args:
        spread: The standard deviation of each indicator over the training rows, after `min_max`.
        mean: Its mean, likewise.

    Returns:
        Weights that sum to one, indexed by indicator.

    Example:
        >>> variation_weights(pd.Series([0.3, 0.2]), pd.Series([0.1, 0.2])).round(2).tolist()
        [0.75, 0.25]
    """
    variation = spread / mean
    return variation / variation.sum()


def component_weights(scaled: pd.DataFrame) -> pd.Series:
    """Weights that sum to one, by the size of the principal components' loadings times their variance (3.9)."""
    measured = scaled.dropna(axis=1, how="all")
    variances, loadings = np.linalg.eigh(measured.cov().fillna(0))
    weights = pd.Series(np.abs(loadings) @ np.maximum(variances, 0), index=measured.columns)
    return (weights / weights.sum()).reindex(scaled.columns)
