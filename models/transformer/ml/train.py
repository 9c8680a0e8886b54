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
from models.ml.training import Batch, Examples, Training
from models.transformer import faults
from models.transformer.budgets import Budget
from models.transformer.faults import STATES
from models.transformer.features import alignment
from models.transformer.gases import KEY_GASES
from models.transformer.ml import labels, losses, sample_weights
from models.transformer.ml.dataset import Windows
from models.transformer.ml.losses import Physics
from models.transformer.ml.pi_transformer import Diagnoser, PiTransformer, Shape
from models.transformer.ml.protocols import GROUPED, RANDOM

FEWEST_SAMPLES, FEWEST_GROUPS = 100, 10
# The paper's 61, 8 and 7 transformers, and its random 4:1 with a tenth of the four set aside for stopping.
_SHARES = {GROUPED: (8 / 76, 7 / 76), RANDOM: (0.08, 0.2)}
_MOST_UNLABELLED = 20_000


@dataclass(frozen=True)
class Recipe:
    """The whole method by default; an ablation turns one part off."""

    network: type[Diagnoser] = PiTransformer
    thermal_bias: float = 1.0
    gas_bias: float = 1.0
    offsets: float = 1.0
    physics: Physics | None = Physics()  # noqa: RUF009  (It is frozen.)
    is_pretrained: bool = True
    is_warped: bool = True
    is_weighted: bool = True


class Record:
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
        ends = np.r_[np.flatnonzero(is_labelled), spare[:: len(spare) // _MOST_UNLABELLED + 1]]
        ppm = store[KEY_GASES].to_numpy()[ends]
        self.groups = labels.groups_of(store.iloc[ends], ppm)
        count = len(set(self.groups))
        if len(self.rows) < FEWEST_SAMPLES or count < FEWEST_GROUPS or self.rows["label"].nunique() < 2:
            raise NotEnoughData(
                f"The network needs {FEWEST_SAMPLES} labelled samples of two states from {FEWEST_GROUPS} "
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


def fit(record: Record, split: Split, recipe: Recipe, budget: Budget, seed: int) -> training.Fitted[Diagnoser]:
    """Pre-train on physics alone (Eq. 22), then fine-tune on the labels under its decaying weight (Eq. 23)."""
    examples = record.examples if recipe.is_warped else record.windows.examples(is_warped=False)
    shape = Shape(
        len(record.locations),
        record.windows.maps.shape[1],
        budget.source_width,
        budget.width,
        budget.layers,
        thermal_bias=recipe.thermal_bias,
        gas_bias=recipe.gas_bias,
        offsets=recipe.offsets,
    )
    settings = Training(
        budget.epochs, budget.batch_size, budget.learning_rate, 1e-4, budget.patience, cosine=True, seed=seed
    )
    physics = recipe.physics

    def fresh() -> Diagnoser:
        network = recipe.network(shape)
        network.median[:], network.spread[:] = map(torch.tensor, record.scale(split))
        return network

    start = None
    if physics and recipe.is_pretrained:
        is_spare = np.isin(record.groups, record.groups[split.train]) & (np.arange(len(examples)) >= len(record.rows))
        unlabelled = examples.take(np.r_[split.train, np.flatnonzero(is_spare)])
        briefly = replace(settings, epochs=budget.pretraining_epochs, epoch_size=len(split.train))
        start = training.fit(
            fresh,
            lambda net, batch: physics.loss(net(batch), batch),
            unlabelled,
            examples.take(split.validation),
            briefly,
        ).network

    def labelled(rows: np.ndarray, weight: np.ndarray) -> Examples:
        answers = {
            "state": record.states[rows],
            "severity": record.rows["known_severity"].to_numpy()[rows],
            "location": record.location[rows],
            "weight": weight,
        }
        return Examples({**examples.take(rows).rows, **answers}, examples.whole)

    def loss(network: Diagnoser, batch: Batch) -> torch.Tensor:
        outputs = network(batch)
        if physics and "epoch" in batch:
            return losses.data(outputs, batch) + losses.beta(float(batch["epoch"])) * physics.loss(outputs, batch)
        return losses.data(outputs, batch)

    weight = np.ones(len(split.train))
    if recipe.is_weighted:
        weight = sample_weights.weighted(record.newest_scaled(split), record.states[split.train])["weight"].to_numpy()
    train, validation = labelled(split.train, weight), labelled(split.validation, np.ones(len(split.validation)))

    def accuracy(network: Diagnoser, _: int) -> dict[str, float]:
        called = answers(network, validation).scores.argmax(axis=1)
        return {"validation_accuracy": float(faults.is_right(called, record.labels[split.validation]).mean())}

    return training.fit(lambda: start or fresh(), loss, train, validation, settings, accuracy)


@dataclass(frozen=True)
class Answers:
    """The heads at each window's end: log-odds of each state, severity from 0 to 1, and the likeliest place."""

    scores: np.ndarray
    severity: np.ndarray
    location: np.ndarray


def answers(network: Diagnoser, examples: Examples) -> Answers:
    """What the network says of each window. `location` is -1 if it learned none."""

    def newest(network: Diagnoser, batch: Batch) -> torch.Tensor:
        outputs = network(batch)
        return torch.column_stack([outputs.state[:, -1], outputs.severity[:, -1], outputs.location[:, -1]])

    scores, severity, places = np.hsplit(training.predict(network, newest, examples), [len(STATES), len(STATES) + 1])
    return Answers(
        scores.astype(float), severity[:, 0], places.argmax(axis=1) if places.size else np.full(len(places), -1)
    )
