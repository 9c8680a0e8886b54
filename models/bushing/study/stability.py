"""How the rule layer's grades move when its inputs or its weights do (PGAE-NN, 3.9)."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from models.bushing.indicators import CORE, INDICATORS
from models.bushing.limits import BushingLimits
from models.bushing.ml import inputs, screening
from models.bushing.ml.splits import split, subsample
from models.bushing.rules import weighted_index
from models.errors import NotEnoughData
from models.evaluation import robustness

Disturbance = Callable[[np.ndarray, np.random.Generator], np.ndarray]
_ROWS = 10_000
_ONE_CHANNEL_NOISE = 0.1


def scaled_core(samples: pd.DataFrame) -> pd.DataFrame:
    """The core indicators of the training rows, from 0 to 1."""
    scaled = screening.min_max(inputs.candidates(samples.iloc[split(samples).train])[CORE])
    if scaled.isna().all(axis=None):
        raise NotEnoughData("No indicator varies in the training rows.")
    return scaled


def sweep_disturbances(samples: pd.DataFrame, limits: BushingLimits, repeats: int, seed: int) -> pd.DataFrame:
    """A row for each of the paper's ten scenarios, and for noise on each channel alone."""
    grader = _Grader(samples, limits)
    medians = grader.rows.groupby("equipment_id")[CORE].transform("median").to_numpy()

    def noise(spread: float | np.ndarray) -> Disturbance:
        return lambda values, random: values * (1 + spread * random.standard_normal(values.shape))

    def dropout(share: float) -> Disturbance:
        return lambda values, random: np.where(random.random(values.shape) < share, medians, values)

    def shift(share: float) -> Disturbance:
        return lambda values, _: values * (1 + share)

    def sweep(disturbances: Mapping[str, Disturbance]) -> pd.DataFrame:
        return robustness.sweep(grader.values, disturbances, grader.change, repeats, seed)

    every = {
        **{f"noise {spread:.0%}": noise(spread) for spread in (0.05, 0.1, 0.2)},
        **{f"dropout {share:.0%}": dropout(share) for share in (0.1, 0.2, 0.3)},
        **{f"shift {share:+.0%}": shift(share) for share in (0.05, -0.05, 0.1, -0.1)},
    }
    alone = {INDICATORS[name].title: noise(_ONE_CHANNEL_NOISE * (np.array(CORE) == name)) for name in CORE}
    return pd.concat([sweep(every).assign(is_one_channel=False), sweep(alone).assign(is_one_channel=True)])


def weighting_schemes(samples: pd.DataFrame, limits: BushingLimits) -> pd.DataFrame:
    """A row for each set of weights: how far it moves the index and the grades from those of Table 4's."""
    grader = _Grader(samples, limits)
    schemes = {
        "coefficient of variation": grader.layer.weights,
        "equal": np.full(len(CORE), 1 / len(CORE)),
        "principal components": screening.component_weights(scaled_core(samples)).fillna(0).to_numpy(),
        "the paper's Table 4, as served": weighted_index.LevelRule(limits).weights,
    }
    return pd.DataFrame(
        {"weights": name, **grader.change(grader.values, weighted_index.LevelRule(limits, weights))}
        | {f"weight_{indicator}": float(weight) for indicator, weight in zip(CORE, weights, strict=True)}
        for name, weights in schemes.items()
    )


class _Grader:
    """The rule layer on single readings of the core indicators, under weights from the training rows."""

    def __init__(self, samples: pd.DataFrame, limits: BushingLimits) -> None:
        scaled = scaled_core(samples)
        self.layer = weighted_index.LevelRule(
            limits, screening.variation_weights(scaled.std(), scaled.mean()).fillna(0).to_numpy()
        )
        self.rows = samples.iloc[subsample(np.arange(len(samples)), _ROWS, step=1)]
        self.values = self.rows[CORE].to_numpy()
        self.level, self.index = self._grade(self.values, self.layer)

    def change(self, values: np.ndarray, layer: weighted_index.LevelRule | None = None) -> dict[str, float]:
        level, index = self._grade(values, layer or self.layer)
        drift, cuts = np.abs(index - self.index), weighted_index.INDEX_CUTS
        return {
            "flips_pct": 100 * float(np.mean(level != self.level)),
            "flips_by_two_levels_pct": 100 * float(np.mean(np.abs(level - self.level) > 1)),
            "index_flips_pct": 100 * float(np.mean(np.digitize(index, cuts) != np.digitize(self.index, cuts))),
            "mean_index_change": float(drift.mean()),
            "p95_index_change": float(np.quantile(drift, 0.95)),
        }

    def _grade(self, values: np.ndarray, layer: weighted_index.LevelRule) -> tuple[np.ndarray, np.ndarray]:
        columns = {name: self.rows[name].to_numpy() for name in ("tap_reference_ma", "pressure_reference_kpa")}
        columns |= dict(zip(CORE, values.T, strict=True)) | {"c2h2_ppm": np.full(len(values), np.nan)}
        measured = weighted_index.measures(columns)
        return layer.level(measured), layer.index(measured)
