"""Gradient-boosted trees that the whole fleet shares, one model for all horizons."""

import lightgbm
import numpy as np

from models.top_oil.features.series import HORIZONS
from models.top_oil.features.splits import FleetOrigins
from models.top_oil.features.tabular import Features

_HORIZONS_AN_ORIGIN = 6
# Neighbouring hours are near copies, so the trees are kept weak: random cuts, large leaves, few features each.
_SETTINGS = {
    "num_leaves": 31,
    "min_data_in_leaf": 200,
    "feature_fraction": 0.4,
    "extra_trees": True,
    "max_bin": 63,
    "force_col_wise": True,
    "deterministic": True,
    "verbose": -1,
}
_TOTAL_STEP = 14.0


def fit(pool: FleetOrigins, rounds: int, seed: int) -> lightgbm.Booster:
    """Learn from a few random horizons of each origin."""
    random, inputs, targets = np.random.default_rng(seed), [], []
    for series, origins in pool:
        features, rows = Features(series, origins), np.arange(len(origins)).repeat(_HORIZONS_AN_ORIGIN)
        horizons = random.choice(HORIZONS, len(rows))
        inputs.append(features.by_horizon(rows, horizons))
        targets.append(features.residual()[rows, horizons - 1])
    settings = _SETTINGS | {"learning_rate": min(_TOTAL_STEP / rounds, 0.15), "seed": seed}
    return lightgbm.train(settings, lightgbm.Dataset(np.vstack(inputs), np.concatenate(targets)), rounds)


def from_text(text: str) -> lightgbm.Booster:
    """The trees that `model_to_string` wrote."""
    return lightgbm.Booster(model_str=text)


def change_k(trees: lightgbm.Booster, features: Features) -> np.ndarray:
    """The change from each origin, shaped (origin, horizon)."""
    return features.change_k(np.reshape(trees.predict(features.every_horizon()), (-1, len(HORIZONS))))
