"""The four-branch CNN-LSTM of the paper's Table 11."""

from collections.abc import Mapping

import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.ml.training import Batch

Shapes = Mapping[str, tuple[int, ...]]
STEPS = 5


class CnnLstm(nn.Module):
    """A convolutional branch for each source, an LSTM over their joined features, and a score for each class.

    Each branch is pooled to five steps: fifths of a cycle, of a pulse and of the column. With `is_literal` they
    are flattened as printed, which leaves the LSTM one step of 42,368 inputs.
    """

    def __init__(self, shapes: Shapes, classes: int, hidden: int, is_literal: bool = False) -> None:
        super().__init__()
        self.shapes, self.is_literal = dict(shapes), is_literal
        self.branches = nn.ModuleDict({source: _branch(shape, is_literal) for source, shape in shapes.items()})
        self.branches.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        with torch.no_grad():
            self.lstm = nn.LSTM(self._fused(self._blank()).shape[-1], hidden, batch_first=True)
        self.output = nn.Linear(hidden, classes)

    def forward(self, batch: Batch) -> Tensor:
        return self.output(self.lstm(self._fused(batch))[0][:, -1])

    def layers(self) -> pd.DataFrame:
        """Each module's input, layers, output and weights, as a pass through the network finds them."""
        blank = self._blank()
        fused = self._fused(blank)
        state = self.lstm(fused)[0][:, -1]
        rows: list[tuple[str, Tensor | None, str, Tensor, nn.Module]] = [
            (source, blank[source], _describe_layers(branch), self._features(source, blank), branch)
            for source, branch in self.branches.items()
        ]
        rows += [
            ("fusion", None, "Concatenation", fused, nn.Identity()),
            ("lstm", fused, f"LSTM({self.lstm.hidden_size})", state, self.lstm),
            ("output", state, f"Linear({self.output.out_features}) + Softmax", self.output(state), self.output),
        ]
        return pd.DataFrame(
            {
                "module": name,
                "input_size": _size(given),
                "architecture": description,
                "output_size": _size(made),
                "weights": sum(weights.numel() for weights in part.parameters()),
            }
            for name, given, description, made, part in rows
        )

    def _features(self, source: str, batch: Batch) -> Tensor:
        values = batch[source]
        image = values.reshape(len(values), -1, values.shape[-1], 1).permute(0, 3, 1, 2)  # A wave is one row.
        features = self.branches[source](image).flatten(2).transpose(1, 2)  # (batch, step, filter)
        return features.reshape(len(values), 1, -1) if self.is_literal else features

    def _fused(self, batch: Batch) -> Tensor:
        return torch.cat([self._features(source, batch) for source in self.branches], dim=-1)

    def _blank(self) -> Batch:
        return {source: torch.zeros(1, *shape) for source, shape in self.shapes.items()}


def loss(network: CnnLstm, batch: Batch) -> Tensor:
    """Cross-entropy against `label`."""
    return functional.cross_entropy(network(batch), batch["label"])


def probabilities(network: CnnLstm, batch: Batch) -> Tensor:
    """The softmax of Eq. 2."""
    return network(batch).softmax(dim=-1)


def _branch(shape: tuple[int, ...], is_literal: bool) -> nn.Sequential:
    """Table 11's layers, arranged to spare work without changing the result.

    Pooling comes before the ReLU, with which it commutes. Waves go through the 2-D kernels, which are faster with
    channels last. A kernel over a field one instant wide has no sides, since they would meet only padding.
    """
    if len(shape) == 1:
        return nn.Sequential(
            *(nn.Conv2d(1, 32, (1, 3), padding=(0, 1)), nn.ReLU(), nn.Conv2d(32, 64, (1, 3), padding=(0, 1))),
            *(nn.MaxPool2d((1, 2 if is_literal else shape[0] // STEPS)), nn.ReLU()),
        )
    pool = nn.MaxPool2d(2) if is_literal else nn.MaxPool2d(3, ceil_mode=True)
    return nn.Sequential(
        *(nn.Conv2d(1, 32, 3, padding=1), pool, nn.ReLU(), nn.Conv2d(32, 64, 3, padding=1), pool, nn.ReLU()),
        *(nn.Conv2d(64, 128, (3, 1), padding=(1, 0)), nn.ReLU()),
    )


def _describe_layers(branch: nn.Module) -> str:
    def extent(size: int | tuple[int, ...]) -> str:
        return "x".join(str(side) for side in ((size, size) if isinstance(size, int) else size) if side > 1)

    return " + ".join(
        f"Conv({layer.out_channels}, kernel {extent(layer.kernel_size)})"
        if isinstance(layer, nn.Conv2d)
        else f"MaxPool({extent(layer.kernel_size)})"
        for _, layer in branch.named_modules(remove_duplicate=False)
        if isinstance(layer, nn.Conv2d | nn.MaxPool2d)
    )


def _size(values: Tensor | None) -> str:
    return "" if values is None else " x ".join(map(str, values.shape[1:]))
