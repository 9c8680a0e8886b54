"""The three base learners: LightGBM on statistics, and the CNN and the encoder on windows."""

from dataclasses import dataclass, replace

import lightgbm
import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from models.bushing.budgets import Budget
from models.bushing.features.windows import LENGTH, STEP
from models.bushing.indicators import LEVELS
from models.bushing.ml import labels
from models.bushing.ml.inputs import ScaledReadings
from models.bushing.ml.networks import Convolution, Encoder
from models.bushing.ml.splits import subsample
from models.ml import training
from models.ml.training import Batch, Examples, TrainingSettings

NAMES = ["LightGBM", "1D-CNN", "Transformer encoder"]
_TREES = {"learning_rate": 0.05, "max_depth": 6, "num_leaves": 64, "min_child_samples": 20, "max_bin": 63}
_TREES_PATIENCE = 50
_STOPPING_WINDOWS = 128


@dataclass(frozen=True)
class BaseLearners:
    """The three, fitted."""

    trees: lightgbm.Booster
    convolution: Convolution
    encoder: Encoder

    @classmethod
    def fit(
        cls,
        series: ScaledReadings,
        level: np.ndarray,
        train: np.ndarray,
        validation: np.ndarray,
        budget: Budget,
        seed: int,
    ) -> "BaseLearners":
        """Train on the rows `train`, and stop on the rows `validation`."""
        settings = replace(budget.networks, seed=seed)
        return cls(
            fit_trees(series, level, train, validation, budget, seed),
            *fit_networks(series, level, train, validation, settings, budget.windows),
        )

    def probabilities(self, series: ScaledReadings, rows: np.ndarray, statistics: np.ndarray) -> np.ndarray:
        """Shaped (row, learner, level). The encoder reads every fifth window, as in training."""
        position = series.history[rows] - 1
        starts, run = np.unique(rows - position % LENGTH, return_inverse=True)
        starts += LENGTH
        np.minimum.at(starts, run, rows)
        into_run = rows - starts[run]
        runs = Examples({"windows": series.windows(starts, after=int(into_run.max()))})
        convolved = training.predict(
            self.convolution, lambda net, b: net.sliding_logits(b["windows"]).softmax(-1), runs
        )
        ends, end = np.unique(rows - position % STEP, return_inverse=True)
        steps = Examples({"windows": series.windows(ends)})
        encoded = training.predict(self.encoder, lambda net, b: net(b["windows"]).softmax(-1), steps)
        boosted = np.asarray(self.trees.predict(statistics))
        return np.stack([boosted, convolved[run, into_run], encoded[end]], axis=1, dtype=np.float32)


def fit_trees(
    series: ScaledReadings, level: np.ndarray, train: np.ndarray, validation: np.ndarray, budget: Budget, seed: int
) -> lightgbm.Booster:
    """LightGBM with the paper's settings and class weights."""
    weights = labels.class_weights(level[train])

    def dataset(rows: np.ndarray) -> lightgbm.Dataset:
        rows = subsample(rows, budget.windows)
        return lightgbm.Dataset(series.statistics_and_trends(rows)[0], level[rows], weight=weights[level[rows]])

    task = {"objective": "multiclass", "num_class": len(LEVELS), "verbosity": -1}
    return lightgbm.train(
        _TREES | task | {"seed": seed, "deterministic": True, "force_col_wise": True},
        dataset(train),
        budget.rounds,
        valid_sets=[dataset(validation)],
        callbacks=[lightgbm.early_stopping(_TREES_PATIENCE, verbose=False)],
    )


def fit_networks(
    series: ScaledReadings,
    level: np.ndarray,
    train: np.ndarray,
    validation: np.ndarray,
    settings: TrainingSettings,
    max_windows: int,
) -> tuple[Convolution, Encoder]:
    """The CNN and the encoder, each on at most `max_windows` windows, under the weighted cross-entropy of Eq. 13."""
    whole, inputs = {"weights": labels.class_weights(level[train])}, series.values.shape[1]

    def examples(rows: np.ndarray, max_windows: int) -> Examples:
        ends = subsample(rows, max_windows)
        return Examples({"windows": series.windows(ends), "level": level[ends]}, whole)

    def loss(network: nn.Module, batch: Batch) -> Tensor:
        return weighted_entropy(network(batch["windows"]), batch)

    parts = examples(train, max_windows), examples(validation, max(max_windows // 20, _STOPPING_WINDOWS))
    settings = replace(settings, mixed_precision=True)
    return (
        training.fit(lambda: Convolution(inputs), loss, *parts, settings).network,
        training.fit(lambda: Encoder(inputs), loss, *parts, settings).network,
    )


def weighted_entropy(logits: Tensor, batch: Batch) -> Tensor:
    """Eq. 13, against the batch's `level` and under its class `weights`."""
    return functional.cross_entropy(logits, batch["level"], batch["weights"], reduction="none").mean()
