"""What a family's training hands to the registry: the fitted model, and the evidence for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

# A family serves one main output, and may serve further ones, such as `warning`. Each has models of its own.
MAIN = ""


def asset_name(output: str, stage: str) -> str:
    """The name of an output's `candidate` or `model`: plain for the main output, else such as `warning_model`."""
    return f"{output}_{stage}" if output else stage


def output_of(name: str, stage: str) -> str | None:
    """The output whose `asset_name` at this stage is `name`; None if it is no such name."""
    output, _, last = name.rpartition("_")
    return output if last == stage else None


@dataclass(frozen=True)
class ModelArtifact:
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
        holdout: `campaign`, `equipment_id`, `time`, `loss` and `baseline_loss` of rows that were scored without
            being learned from, and whatever else the family needs to find those rows again.
        learned: `campaign`, `equipment_id` and `time` of the rows that `model` learned from.
        scores: Further figures for the model's card.
        tables: By-products of the same fit, such as a backtest, by asset name.
        others: The candidates for further outputs that the same fit gave, by output; or why there is none.
        objection: Why it must not serve, whatever its loss.
        notes: Sentences for its page, which follow from the fit.
        shares: The weight of each member of a blend, a column a member, indexed by `equipment_id`.
    """

    model: ModelArtifact
    recipe: str
    loss: str
    baseline: str
    holdout: pd.DataFrame
    learned: pd.DataFrame
    scores: Mapping[str, float] = field(default_factory=dict)
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    others: Mapping[str, "Candidate | str"] = field(default_factory=dict)
    objection: str = ""
    notes: Sequence[str] = ()
    shares: pd.DataFrame | None = None
