"""The one training loop of every torch network."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from models.ml import devices
from models.progress import progress_bar

Network = TypeVar("Network", bound=nn.Module)
Batch = dict[str, Tensor]

_SCORING_BATCH = 1024


@dataclass(frozen=True)
class Examples:
    """The inputs of a network, for training or for prediction.

    Attributes:
        rows: Arrays with one entry for each example; a batch holds a slice of each.
        whole: Arrays that every batch holds entire, such as a series from which it cuts windows by position.
    """

    rows: Mapping[str, np.ndarray]
    whole: Mapping[str, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(next(iter(self.rows.values())))

    def take(self, positions: np.ndarray) -> "Examples":
        """The examples at these positions."""
        return Examples({name: array[positions] for name, array in self.rows.items()}, self.whole)


@dataclass(frozen=True)
class TrainingSettings:
    """How to train, with Adam.

    Attributes:
        patience: Epochs without a better validation loss before training stops.
        epoch_size: Examples drawn for each epoch; all by default.
        cosine: Let the learning rate fall along a cosine over the epochs.
        mixed_precision: The network is as accurate in bfloat16, so use it where the hardware makes it faster.
    """

    epochs: int
    batch_size: int
    learning_rate: float = 1e-3
    weight_decay: float = 0.0
    patience: int = 5
    epoch_size: int | None = None
    cosine: bool = False
    mixed_precision: bool = False
    seed: int = 0


@dataclass(frozen=True)
class Fitted(Generic[Network]):
    """A network at its best epoch, on the CPU, and a row for each epoch of its training."""

    network: Network
    history: pd.DataFrame


def fit(
    build: Callable[[], Network],
    loss: Callable[[Network, Batch], Tensor],
    train: Examples,
    validation: Examples,
    settings: TrainingSettings,
    after_epoch: Callable[[Network, int], Mapping[str, float]] | None = None,
) -> Fitted[Network]:
    """Train until the validation loss stops falling. The same seed gives the same network.

    Args:
        build: Makes the network; it is called under the seed.
        loss: Mean loss of a batch. A training batch also holds `epoch`, counted from 0.
        train: The examples to learn from, moved to the device once.
        validation: The examples that decide when to stop.
        settings: Budget, optimiser and seed.
        after_epoch: Gives further columns of the history, such as an accuracy.
    """
    return devices.train_on_best(lambda device: fit_on(device, build, loss, train, validation, settings, after_epoch))


def fit_on(
    device: torch.device,
    build: Callable[[], Network],
    loss: Callable[[Network, Batch], Tensor],
    train: Examples,
    validation: Examples,
    settings: TrainingSettings,
    after_epoch: Callable[[Network, int], Mapping[str, float]] | None = None,
) -> Fitted[Network]:
    """What `fit` gives on this device. A fit on the CPU never wakes a GPU."""
    in_bfloat16 = settings.mixed_precision and _has_fast_bfloat16(device)
    with (
        torch.random.fork_rng(devices=[0] if device.type == "cuda" else []),
        torch.backends.cudnn.flags(enabled=True, deterministic=True),
    ):
        torch.manual_seed(settings.seed)
        network = build().to(device)
        train_batches, validation_batches = _OnDevice(train, device), _OnDevice(validation, device)
        optimiser = _Adam(network, settings.weight_decay)
        history: list[dict[str, float]] = []
        best_loss, best_epoch, best = math.inf, -1, export_weights(network)
        for epoch in progress_bar(range(settings.epochs), f"training {type(network).__name__}"):
            fall = (1 + math.cos(math.pi * epoch / settings.epochs)) / 2 if settings.cosine else 1
            order = torch.randperm(len(train))[: settings.epoch_size].to(device)
            total = torch.zeros((), device=device)
            network.train()
            for size, batch in train_batches.batches(settings.batch_size, order):
                with torch.autocast(device.type, torch.bfloat16, enabled=in_bfloat16):
                    value = loss(network, batch | {"epoch": torch.tensor(epoch)})
                optimiser.step(value, settings.learning_rate * fall)
                total += value.detach() * size

            network.eval()
            with torch.no_grad():
                sums = [loss(network, batch) * size for size, batch in validation_batches.batches(_SCORING_BATCH)]
            validation_loss = float(torch.stack(sums).sum()) / len(validation)
            history.append(
                {
                    "epoch": epoch + 1,
                    "train_loss": float(total) / len(order),
                    "validation_loss": validation_loss,
                }
                | dict(after_epoch(network, epoch) if after_epoch else {})
            )
            if validation_loss < best_loss:
                best_loss, best_epoch, best = validation_loss, epoch, export_weights(network)
            elif epoch - best_epoch >= settings.patience:
                break
    return Fitted(load_weights(network.cpu(), best), pd.DataFrame(history))


def predict(network: Network, forward: Callable[[Network, Batch], Tensor], examples: Examples) -> np.ndarray:
    """The network's output for every example, in full precision, on the device that holds the network."""
    batches = _OnDevice(examples, next(network.parameters()).device).batches(_SCORING_BATCH)
    if network.training:  # Walking the modules would be a sixth of the time for one example.
        network.eval()
    with torch.inference_mode():
        return torch.cat([forward(network, batch) for _, batch in batches]).cpu().numpy()


def export_weights(network: nn.Module, prefix: str = "") -> dict[str, np.ndarray]:
    """A copy of the network's state as plain arrays, which load on any device."""
    return {prefix + name: value.cpu().numpy().copy() for name, value in network.state_dict().items()}


def load_weights(network: Network, arrays: Mapping[str, np.ndarray], prefix: str = "") -> Network:
    """The network, ready to predict, with the state from `export_weights`."""
    network.load_state_dict({name: torch.tensor(arrays[prefix + name]) for name in network.state_dict()})
    return network.eval()


def _has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and any(map(torch.cpu.get_capabilities().get, ("amx_bf16", "avx512_bf16")))


class _Adam:
    """The steps of `torch.optim.Adam`. That class imports torch's compiler, and wakes any GPU even for CPU weights."""

    def __init__(self, network: nn.Module, weight_decay: float) -> None:
        self.weight_decay = weight_decay
        # Beside each tensor of weights: the mean of its gradients, that of their squares, and its count of steps.
        self.states = [
            (weights, torch.zeros_like(weights), torch.zeros_like(weights), torch.zeros((), device=weights.device))
            for weights in network.parameters()
        ]

    def step(self, loss: Tensor, learning_rate: float) -> None:
        for state in self.states:
            state[0].grad = None
        loss.backward()
        reached = [(state[0].grad, *state) for state in self.states if state[0].grad is not None]
        gradients, weights, means, squares, steps = map(list, zip(*reached, strict=True))
        with torch.no_grad():
            adam(
                *(weights, gradients, means, squares, [], steps),
                fused=True,
                lr=learning_rate,
                weight_decay=self.weight_decay,
                beta1=0.9,
                beta2=0.999,
                eps=1e-8,
                amsgrad=False,
                maximize=False,
            )


class _OnDevice:
    def __init__(self, examples: Examples, device: torch.device) -> None:
        def to_device(array: np.ndarray) -> Tensor:
            return torch.tensor(array, dtype=torch.float32 if array.dtype.kind == "f" else None, device=device)

        self.rows = {name: to_device(array) for name, array in examples.rows.items()}
        self.whole = {name: to_device(array) for name, array in examples.whole.items()}
        self.in_order = torch.arange(len(examples), device=device)

    def batches(self, size: int, order: Tensor | None = None) -> Iterator[tuple[int, Batch]]:
        for positions in (self.in_order if order is None else order).split(size):
            yield len(positions), {name: rows[positions] for name, rows in self.rows.items()} | self.whole
