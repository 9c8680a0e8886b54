"""What a family's training hands to the registry: the fitted model, and the evidence for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd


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
        holdout: `equipment_id`, `time`, `loss` and `baseline_loss` of rows that were scored without being
            learned from, and whatever else the family needs to find those rows again.
        learned: `equipment_id` and `time` of the rows that `model` learned from.
        scores: Further figures for the model's card.
        tables: By-products of the same fit, such as a backtest, by asset name.
    """

    model: ModelArtifact
    recipe: str
    loss: str
    baseline: str
    holdout: pd.DataFrame
    learned: pd.DataFrame
    scores: Mapping[str, float] = field(default_factory=dict)
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
