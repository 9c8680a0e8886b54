"""What a family's training hands to the registry, and whether it should replace the served model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Stored:
    """A fitted model in forms that load without unpickling.

    Attributes:
        settings: Anything that JSON holds, LightGBM's model text included.
        arrays: Weights and scalers, kept as safetensors.
        estimators: Fitted scikit-learn estimators, kept with skops.
    """

    settings: Mapping[str, Any]
    arrays: Mapping[str, np.ndarray] = field(default_factory=dict)
    estimators: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Candidate:
    """A newly trained model with the evidence for it.

    Attributes:
        model: What would be served.
        recipe: What it is, in a few words.
        loss: What `holdout` measures, with its unit; less is better.
        baseline: The plain method that it has to beat.
        holdout: `equipment_id`, `time`, `loss` and `baseline_loss` of rows that were scored without being
            learned from, and whatever else the family needs to find those rows again.
        learned: `equipment_id` and `time` of the rows that `model` learned from.
        scores: Further figures for the model's card.
        tables: By-products of the same fit, such as a backtest, by asset name.
    """

    model: Stored
    recipe: str
    loss: str
    baseline: str
    holdout: pd.DataFrame
    learned: pd.DataFrame
    scores: Mapping[str, float] = field(default_factory=dict)
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)


class Decision(NamedTuple):
    """Whether the candidate is promoted, and why."""

    is_promoted: bool
    reason: str


def learned_until(learned: pd.DataFrame) -> pd.DataFrame:
    """The last time learned from, for each equipment; missing for undated cases."""
    return learned.groupby("equipment_id", as_index=False)["time"].max()


def unseen(holdout: pd.DataFrame, until: pd.DataFrame) -> pd.DataFrame:
    """The rows of `holdout` that a model, whose `learned_until` is given, cannot have learned from."""
    last = until.set_index("equipment_id")["time"].reindex(holdout["equipment_id"]).set_axis(holdout.index)
    return holdout[~holdout["equipment_id"].isin(until["equipment_id"]) | (holdout["time"] > last)]


def against_baseline(holdout: pd.DataFrame, baseline: str) -> Decision:
    """A candidate must beat the plain baseline on rows that it did not learn from."""
    ours, theirs = holdout["loss"].mean(), holdout["baseline_loss"].mean()
    verb = "beats" if ours < theirs else "does not beat"
    return Decision(
        bool(ours < theirs),
        f"The candidate {verb} {baseline} on {len(holdout):,} held-out rows (loss {ours:.4g} against {theirs:.4g}).",
    )


def against_served(rows: pd.DataFrame, served_loss: np.ndarray) -> Decision:
    """A candidate must beat the served model on rows that neither learned from."""
    ours, theirs = rows["loss"].mean(), float(np.mean(served_loss))
    verb = "beats" if ours < theirs else "does not beat"
    return Decision(
        bool(ours < theirs),
        f"The candidate {verb} the served model on {len(rows):,} rows that neither learned from "
        f"(loss {ours:.4g} against {theirs:.4g}).",
    )
