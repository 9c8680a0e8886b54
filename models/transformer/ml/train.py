"""The labelled windows of a home, and a network's two stages of training on them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import torch

from models.errors import NotEnoughData
from models.ml import splits, training
from models.ml.splits import Split
from models.ml.training import Batch, Examples, TrainingSettings
from models.transformer import faults
from models.transformer.budgets import Budget
from models.transformer.faults import STATES
from models.transformer.features import alignment
from models.transformer.gases import KEY_GASES
from models.transformer.ml import labels, losses, sample_weights
from models.transformer.ml.dataset import Windows
from models.transformer.ml.losses import PhysicsLoss
from models.transformer.ml.pi_transformer import Architecture, Diagnoser, PiTransformer
from models.transformer.ml.protocols import GROUPED, RANDOM

MIN_SAMPLES, MIN_GROUPS = 100, 10
# The paper's 61, 8 and 7 transformers, and its random 4:1 with a tenth of the four set aside for stopping.
_SHARES = {GROUPED: (8 / 76, 7 / 76), RANDOM: (0.08, 0.2)}
_MAX_UNLABELLED = 20_000


@dataclass(frozen=True)
class Hyperparameters:
    """Which parts of the method are on. The default is the whole method, and an ablation turns one off."""

    network: type[Diagnoser] = PiTransformer
    thermal_bias: float = 1.0
    gas_bias: float = 1.0
    offsets: float = 1.0
    physics: PhysicsLoss | None = PhysicsLoss()  # noqa: RUF009  (It is frozen.)
    is_pretrained: bool = True
    is_warped: bool = True
    is_weighted: bool = True


class TrainingSet:
    """Windows to learn from: the labelled ones first, then unlabelled ones of the same transformers.

    Attributes:
        rows: The store's row at the end of each labelled window.
        groups: What must stay on one side of a split, for every window.
    """

    def __init__(self, store: pd.DataFrame, is_usable: np.ndarray, backbone: Mapping[str, np.ndarray]) -> None:
        is_labelled = is_usable & store["label"].notna().to_numpy()
        self.rows = store[is_labelled].reset_index(drop=True)
        is_spare = is_usable & ~is_labelled & store["equipment_id"].isin(self.rows["equipment_id"])
        spare = np.flatnonzero(is_spare)
        ends = np.r_[np.flatnonzero(is_labelled), spare[:: len(spare) // _MAX_UNLABELLED + 1]]
        ppm = store[KEY_GASES].to_numpy()[ends]
        self.groups = labels.groups_of(store.iloc[ends], ppm)
        count = len(set(self.groups))
        if len(self.rows) < MIN_SAMPLES or count < MIN_GROUPS or self.rows["label"].nunique() < 2:
            raise NotEnoughData(
                f"The network needs {MIN_SAMPLES} labelled samples of two states from {MIN_GROUPS} "
                f"transformers; there are {len(self.rows)} from {count}."
            )
        self.labels = self.rows["label"].to_numpy()
        self.states = labels.states_of(self.labels, ppm[: len(self.rows)])
        self.location, self.locations = pd.factorize(self.rows["known_location"].str.lower(), sort=True)
        self.windows = Windows.cut(store, ends, backbone)

    @cached_property
    def examples(self) -> Examples:
        return self.windows.examples()

    def split(self, protocol: str, seed: int) -> Split:
        """The labelled windows in three parts."""
        count = len(self.rows)
        groups = self.groups[:count] if protocol == GROUPED else np.arange(count)
        split = splits.by_group(groups, *_SHARES[protocol], seed, self.states)
        if len(set(self.states[split.train])) < 2:
            raise NotEnoughData("The training transformers show one state only. Label samples of more transformers.")
        return split

    def scale(self, split: Split) -> tuple[np.ndarray, np.ndarray]:
        """The median and spread of each feature, from training rows."""
        return alignment.robust_scale(self.examples.rows["features"][split.train, -1])

    def newest_scaled(self, split: Split) -> np.ndarray:
        """The last step of each training window, scaled."""
        median, spread = self.scale(split)
        return np.nan_to_num((self.examples.rows["features"][split.train, -1] - median) / spread)


def fit(
    training_set: TrainingSet, split: Split, hyperparameters: Hyperparameters, budget: Budget, seed: int
) -> training.Fitted[Diagnoser]:
    """Pre-train on physics alone (Eq. 22), then fine-tune on the labels under its decaying weight (Eq. 23)."""
    examples = training_set.examples if hyperparameters.is_warped else training_set.windows.examples(is_warped=False)
    shape = Architecture(
        len(training_set.locations),
        training_set.windows.maps.shape[1],
        budget.source_width,
        budget.width,
        budget.layers,
        thermal_bias=hyperparameters.thermal_bias,
        gas_bias=hyperparameters.gas_bias,
        offsets=hyperparameters.offsets,
    )
    settings = TrainingSettings(
        budget.epochs, budget.batch_size, budget.learning_rate, 1e-4, budget.patience, cosine=True, seed=seed
    )
    physics = hyperparameters.physics

    def build() -> Diagnoser:
        network = hyperparameters.network(shape)
        network.median[:], network.spread[:] = map(torch.tensor, training_set.scale(split))
        return network

    start = None
    if physics and hyperparameters.is_pretrained:
        is_spare = np.isin(training_set.groups, training_set.groups[split.train]) & (
            np.arange(len(examples)) >= len(training_set.rows)
        )
        unlabelled = examples.take(np.r_[split.train, np.flatnonzero(is_spare)])
        briefly = replace(settings, epochs=budget.pretraining_epochs, epoch_size=len(split.train))
        start = training.fit(
            build,
            lambda net, batch: physics.loss(net(batch), batch),
            unlabelled,
            examples.take(split.validation),
            briefly,
        ).network

    def labelled(rows: np.ndarray, weight: np.ndarray) -> Examples:
        targets = {
            "state": training_set.states[rows],
            "severity": training_set.rows["known_severity"].to_numpy()[rows],
            "location": training_set.location[rows],
            "weight": weight,
        }
        return Examples({**examples.take(rows).rows, **targets}, examples.whole)

    def loss(network: Diagnoser, batch: Batch) -> torch.Tensor:
        outputs = network(batch)
        if physics and "epoch" in batch:
            return losses.data_loss(outputs, batch) + losses.beta(float(batch["epoch"])) * physics.loss(outputs, batch)
        return losses.data_loss(outputs, batch)

    weight = np.ones(len(split.train))
    if hyperparameters.is_weighted:
        weight = sample_weights.weigh_by_cluster(training_set.newest_scaled(split), training_set.states[split.train])[
            "weight"
        ].to_numpy()
    train, validation = labelled(split.train, weight), labelled(split.validation, np.ones(len(split.validation)))

    def accuracy(network: Diagnoser, _: int) -> dict[str, float]:
        predicted = predict(network, validation).scores.argmax(axis=1)
        return {"validation_accuracy": float(faults.is_right(predicted, training_set.labels[split.validation]).mean())}

    return training.fit(lambda: start or build(), loss, train, validation, settings, accuracy)


@dataclass(frozen=True)
class NetworkPredictions:
    """At each window's end: the log-odds of each state, severity from 0 to 1, and the likeliest location."""

    scores: np.ndarray
    severity: np.ndarray
    location: np.ndarray


def predict(network: Diagnoser, examples: Examples) -> NetworkPredictions:
    """The network's predictions for each window. `location` is -1 if it learned none."""

    def newest(network: Diagnoser, batch: Batch) -> torch.Tensor:
        outputs = network(batch)
        return torch.column_stack([outputs.state[:, -1], outputs.severity[:, -1], outputs.location[:, -1]])

    scores, severity, locations = np.hsplit(training.predict(network, newest, examples), [len(STATES), len(STATES) + 1])
    return NetworkPredictions(
        scores.astype(float),
        severity[:, 0],
        locations.argmax(axis=1) if locations.size else np.full(len(locations), -1),
    )
