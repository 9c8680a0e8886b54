"""The CNN-LSTM with its input scaling: fitting, predicting and storing it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from models.arrester.features.indicators import KEY
from models.arrester.features.windows import SHAPES
from models.arrester.ml import network
from models.arrester.ml.dataset import Split, acquisition_of
from models.arrester.ml.network import CnnLstm
from models.ml import training
from models.ml.artifact import ModelArtifact
from models.ml.training import Examples, TrainingSettings

_POINTS = 40
_PATIENCE = 10
_MAX_REACH = 2.0


@dataclass(frozen=True)
class Hyperparameters:
    """The five hyperparameters of Table 12. The defaults are everyday values: the network "without SSA"."""

    hidden: int = 32
    batch_size: int = 16
    learning_rate: float = 1e-3
    l2: float = 1e-4
    epochs: int = 50

    @classmethod
    def from_mapping(cls, values: Mapping[str, Any]) -> "Hyperparameters":
        """The hyperparameters among these values, such as a row of a search's trials."""
        return cls(**{field.name: type(getattr(cls, field.name))(values[field.name]) for field in fields(cls)})

    def __str__(self) -> str:
        return (
            f"{self.hidden} hidden units, batch {self.batch_size}, learning rate {self.learning_rate:.2g}, "
            f"L2 {self.l2:.2g}, {self.epochs} epochs"
        )


@dataclass(frozen=True)
class Scaling:
    """Standardises each source by the mean window and one spread of the training rows, so that amplitude survives.

    Attributes:
        arrays: `SOURCE/mean`, `SOURCE/spread`, and `SOURCE/reach`: the farthest that a training window lay.
        is_literal: Keep every sample, as the paper does, where we reduce a wave to 40 points.
    """

    sources: Sequence[str]
    arrays: Mapping[str, np.ndarray]
    is_literal: bool = False

    @classmethod
    def fit(cls, train: pd.DataFrame, sources: Sequence[str], is_literal: bool = False) -> "Scaling":
        arrays: dict[str, np.ndarray] = {}
        for source in sources:
            values = _downsample(train, source, is_literal)
            mean = values.mean(axis=0)
            spread = np.array([(values - mean).std() or 1], dtype=np.float32)
            reach = _distance((values - mean) / spread).max(keepdims=True)
            arrays |= {f"{source}/mean": mean, f"{source}/spread": spread, f"{source}/reach": reach}
        return cls(sources, arrays, is_literal)

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {source: self.arrays[f"{source}/mean"].shape for source in self.sources}

    def examples(self, rows: pd.DataFrame) -> Examples:
        """The scaled windows, with their labels if these are numbers."""
        scaled = {
            source: (_downsample(rows, source, self.is_literal) - self.arrays[f"{source}/mean"])
            / self.arrays[f"{source}/spread"]
            for source in self.sources
        }
        return Examples(scaled | ({"label": rows["label"].to_numpy()} if rows["label"].dtype.kind == "i" else {}))

    def is_familiar(self, examples: Examples) -> np.ndarray:
        """Whether each window is at most twice as far from the mean as any in training.

        A window from another type of arrester usually is not.
        """
        near = [_distance(examples.rows[s]) <= _MAX_REACH * self.arrays[f"{s}/reach"] for s in self.sources]
        return np.all(near, axis=0)


@dataclass(frozen=True)
class Classifier:
    """A fitted network, and the scaling that it expects."""

    network: CnnLstm
    scaling: Scaling
    hyperparameters: Hyperparameters

    def predict(self, rows: pd.DataFrame, each_window: bool = False) -> pd.DataFrame:
        """For each acquisition, from the mean over its windows: `predicted`, `confidence` and `is_familiar`."""
        examples = self.scaling.examples(rows)
        case = np.arange(len(rows)) if each_window else acquisition_of(rows)
        probabilities = (
            pd.DataFrame(training.predict(self.network, network.probabilities, examples)).groupby(case).mean()
        )
        return (
            rows[[*KEY, "label"]]
            .iloc[np.unique(case, return_index=True)[1]]
            .reset_index(drop=True)
            .assign(
                predicted=probabilities.idxmax(axis=1),
                confidence=probabilities.max(axis=1).astype(float),
                is_familiar=pd.Series(self.scaling.is_familiar(examples)).groupby(case).all(),
            )
        )

    def to_artifact(self, **settings: object) -> ModelArtifact:
        """The classifier for the registry, with further `settings`."""
        described_by = {"recipe": asdict(self.hyperparameters), "classes": self.network.output.out_features}
        arrays = {**self.scaling.arrays, **training.export_weights(self.network, "network/")}
        return ModelArtifact({"sources": list(self.scaling.sources), **described_by, **settings}, arrays)

    @classmethod
    def from_artifact(cls, model: ModelArtifact) -> "Classifier":
        scaling, hyperparameters = (
            Scaling(model.settings["sources"], model.arrays),
            Hyperparameters(**model.settings["recipe"]),
        )
        blank = CnnLstm(scaling.shapes, model.settings["classes"], hyperparameters.hidden)
        return cls(training.load_weights(blank, model.arrays, "network/"), scaling, hyperparameters)


class TrainingSet:
    """Training and validation windows, scaled once for any number of fits."""

    def __init__(self, parts: Split, sources: Sequence[str], epoch_share: float, is_literal: bool = False) -> None:
        self.scaling = Scaling.fit(parts.train, sources, is_literal)
        self.train, self.validation = map(self.scaling.examples, parts[:2])
        self.classes = max(int(part["label"].max()) for part in parts[:2]) + 1
        self.epoch_share = epoch_share
        # The windows of one acquisition differ only by noise, so an epoch draws one for each, but not too few.
        self.epoch_size = max(int(acquisition_of(parts.train).max()) + 1, 96)

    def fit(
        self,
        hyperparameters: Hyperparameters,
        seed: int,
        after_epoch: Callable[[CnnLstm, int], Mapping[str, float]] | None = None,
    ) -> tuple[Classifier, pd.DataFrame]:
        """The network at its best epoch on validation, and the history of its training."""
        epochs = math.ceil(hyperparameters.epochs * self.epoch_share)
        settings = TrainingSettings(
            epochs,
            hyperparameters.batch_size,
            hyperparameters.learning_rate,
            hyperparameters.l2,
            _PATIENCE,
            self.epoch_size,
            seed=seed,
        )
        fitted = training.fit(
            lambda: CnnLstm(self.scaling.shapes, self.classes, hyperparameters.hidden, self.scaling.is_literal),
            *(network.loss, self.train, self.validation, settings, after_epoch),
        )
        return Classifier(fitted.network, self.scaling, hyperparameters), fitted.history


def _downsample(rows: pd.DataFrame, source: str, is_literal: bool) -> np.ndarray:
    """A source's windows with a wave cut to 40 points: means for a cycle, and peaks for a UHF pulse's envelope."""
    values = np.stack(rows[source].to_list()).astype(np.float32).reshape(len(rows), *SHAPES[source])
    if is_literal or values.ndim > 2:
        return values
    edges = np.linspace(0, values.shape[1], _POINTS + 1).astype(int)
    if source == "uhf":
        return np.maximum.reduceat(np.abs(values), edges[:-1], axis=1)
    return (np.add.reduceat(values, edges[:-1], axis=1) / np.diff(edges)).astype(np.float32)


def _distance(scaled: np.ndarray) -> np.ndarray:
    return np.sqrt(np.square(scaled).reshape(len(scaled), -1).mean(axis=1))
