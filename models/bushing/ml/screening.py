"""From twelve candidate indicators to the inputs of the model (PGAE-NN, 2.1), and their weights (2.3.4)."""

import numpy as np
import pandas as pd

from models.bushing.indicators import CORE

REDUNDANT_R = 0.85
LEAST_FISHER_RATIO = 0.5


def fisher_ratios(indicators: pd.DataFrame, level: np.ndarray) -> pd.Series:
    """Each indicator's variance between the levels over its variance within them."""
    means = indicators.groupby(level).transform("mean").where(indicators.notna())
    return means.var(ddof=0) / ((indicators - means) ** 2).mean()


def screen(indicators: pd.DataFrame, level: np.ndarray) -> pd.DataFrame:
    """A row for each candidate: its Fisher ratio, its likeness to an earlier one, and what follows.

    A core indicator is an input whenever it varies, whatever the screen says: the next defect may show in one that
    today's defects leave still. The screen decides on the other four.
    """
    earlier = np.tri(indicators.shape[1], k=-1, dtype=bool)
    likeness = indicators.corr().abs().where(earlier)
    correlation, fisher = likeness.max(axis=1), fisher_ratios(indicators, level)
    varies = indicators.max() > indicators.min()
    finding = np.select(
        [indicators.isna().all(), ~varies, correlation >= REDUNDANT_R, fisher < LEAST_FISHER_RATIO],
        ["not measured", "constant", "redundant", "weak"],
        "passes",
    )
    return pd.DataFrame(
        {
            "fisher_ratio": fisher,
            "correlation": correlation,
            "correlated_with": likeness.dropna(how="all").idxmax(axis=1).reindex(fisher.index),
            "screen": finding,
            "is_input": varies & (indicators.columns.isin(CORE) | (finding == "passes")),
        }
    )


def min_max(indicators: pd.DataFrame) -> pd.DataFrame:
    """Each indicator from 0 to 1 over these rows (Eq. 1)."""
    return (indicators - indicators.min()) / (indicators.max() - indicators.min())


def variation_weights(spread: pd.Series, mean: pd.Series) -> pd.Series:
    """Weights that sum to one, by each scaled indicator's coefficient of variation (Eq. 3-4)."""
    variation = spread / mean
    return variation / variation.sum()


def component_weights(scaled: pd.DataFrame) -> pd.Series:
    """Weights that sum to one, by the size of the principal components' loadings times their variance (3.9)."""
    measured = scaled.dropna(axis=1, how="all")
    variances, loadings = np.linalg.eigh(measured.cov().fillna(0))
    weights = pd.Series(np.abs(loadings) @ np.maximum(variances, 0), index=measured.columns)
    return (weights / weights.sum()).reindex(scaled.columns)
