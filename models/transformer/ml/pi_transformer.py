"""The PI-Transformer (Eq. 5-17), and the CNN-LSTM with multiscale attention that the paper compares it with."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.ml.training import Batch
from models.transformer.faults import STATES
from models.transformer.features.windows import FEATURES, SOURCES
from models.transformer.gases import KEY_GASES
from models.transformer.ml.dataset import SOURCE_OF, STEPS
from models.transformer.ml.infrared import ImageEncoder

_GASES, _INFRARED, _OPERATION = (list(SOURCES).index(name) for name in ("gases", "infrared", "operation"))
_MAX_IQRS = 8
# Without a fresh offset for each window, a network learns to know a transformer by its sensors. The key gases
# get a small one, since their ratios are the diagnosis. In interquartile ranges, chosen on validation transformers.
_OFFSET_IQRS = [0.1 if name in KEY_GASES else 1.2 for name in FEATURES]


@dataclass(frozen=True)
class Architecture:
    """The network's sizes and the weights of its biases. The paper gives no values.

    Attributes:
        thermal_bias: Lambda 1 of Eq. 11, as `gas_bias` is lambda 2.
        offsets: Scales the sensor offsets that are drawn for each training window.
    """

    locations: int = 0
    image_channels: int = 16
    source_width: int = 8
    width: int = 32
    layers: int = 1
    heads: int = 2
    thermal_bias: float = 1.0
    gas_bias: float = 1.0
    offsets: float = 1.0


class Outputs(NamedTuple):
    """The heads' outputs at every step, each shaped (window, step, ...)."""

    state: Tensor
    severity: Tensor
    location: Tensor
    hot_spot: Tensor
    ratios: Tensor


class Diagnoser(nn.Module, ABC):
    """What both networks share: the robust scaler of Eq. 3 before, and the heads after."""

    median: Tensor
    spread: Tensor

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.register_buffer("median", torch.zeros(len(FEATURES)))
        self.register_buffer("spread", torch.ones(len(FEATURES)))
        self.shape = shape
        self.sizes = [len(STATES), 1, shape.locations, 1, 3]
        self.heads = nn.Linear(shape.width, sum(self.sizes))

    @abstractmethod
    def encode(self, scaled: Tensor, is_measured: Tensor, batch: Batch) -> Tensor:
        """A state for each step, shaped (window, step, width)."""

    def forward(self, batch: Batch) -> Outputs:
        scaled = ((batch["features"] - self.median) / self.spread).clamp(-_MAX_IQRS, _MAX_IQRS)
        if self.training:
            scaled = scaled + self.shape.offsets * scaled.new_tensor(_OFFSET_IQRS) * torch.randn_like(scaled[:, :1])
        encoded = self.encode(scaled.nan_to_num(), ~scaled.isnan(), batch)
        state, severity, location, hot_spot, ratios = self.heads(encoded).split(self.sizes, dim=-1)
        return Outputs(state, severity[..., 0].sigmoid(), location, hot_spot[..., 0], ratios)


def attention(projected: Tensor, heads: int, bias: Tensor) -> Tensor:
    """Multi-head attention with a bias on its scores (Eq. 11, 14-17). No step sees a later one.

    Args:
        projected: Queries, keys and values side by side, shaped (window, step, 3 * width).
        heads: How many.
        bias: Shaped (window, step, step), or broadcasting to it.
    """
    query, key, value = projected.unflatten(-1, (3, heads, -1)).permute(2, 0, 3, 1, 4)
    later = projected.new_full((projected.shape[1],) * 2, -torch.inf).triu(1)
    mixed = functional.scaled_dot_product_attention(query, key, value, (bias + later)[:, None])
    return mixed.transpose(1, 2).flatten(2)


class PhysicsLayer(nn.Module):
    """An encoder layer whose attention takes the physical biases."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.merge = nn.Linear(width, width)
        self.feed = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, x: Tensor, bias: Tensor) -> Tensor:
        x = x + self.merge(attention(self.project(x), self.heads, bias))
        return x + self.feed(x)


class PiTransformer(Diagnoser):
    """Six encoders, gated and fused by a GRU, under attention that physics biases."""

    belongs: Tensor

    def __init__(self, shape: Architecture) -> None:
        super().__init__(shape)
        sources, narrow = len(SOURCES), shape.source_width
        self.register_buffer("belongs", functional.one_hot(torch.tensor(SOURCE_OF)).float(), persistent=False)
        self.embedding = nn.Parameter(0.5 * torch.randn(len(FEATURES), 1, narrow))
        self.position = nn.Parameter(0.1 * torch.randn(STEPS, sources, narrow))
        self.projection = nn.Parameter(torch.randn(sources, narrow, 3 * narrow) / narrow**0.5)
        self.images = ImageEncoder(shape.image_channels, narrow)
        self.gate = nn.Linear(2 * narrow, 1)
        self.fusion = nn.GRU(sources * narrow, shape.width, batch_first=True)
        is_physical = [
            source == _GASES or name.endswith("_c") for name, source in zip(FEATURES, SOURCE_OF, strict=True)
        ]
        self.physical = [index for index, counts in enumerate(is_physical) if counts]
        self.physics = nn.Linear(len(self.physical), shape.width)
        self.layers = nn.ModuleList(PhysicsLayer(shape.width, shape.heads) for _ in range(shape.layers))

    def encode(self, scaled: Tensor, is_measured: Tensor, batch: Batch) -> Tensor:
        # Each source is embedded and attends over its own history (Eq. 5): one head a source, all in one call.
        by_source = (self.embedding * self.belongs[..., None]).flatten(1)
        x = (scaled @ by_source).unflatten(-1, (len(SOURCES), -1)) + self.position  # (window, step, source, narrow)
        projected = torch.einsum("wtsn,snk->wtsk", x, self.projection).unflatten(-1, (3, -1)).transpose(2, 3)
        x = x + attention(projected.flatten(2), len(SOURCES), x.new_zeros(1, 1, 1)).view_as(x)
        x = x * (is_measured.float() @ self.belongs > 0)[..., None]
        if len(batch["maps"]):
            seen = (
                self.images(batch["maps"], batch["image"])
                + self.position[:, _INFRARED] * (batch["image"] >= 0)[..., None]
            )
            x = x + functional.pad(seen[:, :, None], (0, 0, _INFRARED, len(SOURCES) - _INFRARED - 1))

        gates = self.gate(torch.cat([x, x[:, :, _OPERATION, None].expand_as(x)], dim=-1)).sigmoid()  # Eq. 7
        fused = self.fusion((gates * x).flatten(2))[0] + self.physics(scaled[..., self.physical])  # Eq. 8-10
        bias = self.shape.thermal_bias * batch["thermal_bias"] + self.shape.gas_bias * batch["gas_bias"]
        for layer in self.layers:
            fused = layer(fused, bias)
        return fused


class CnnLstm(Diagnoser):
    """Causal convolutions at three scales, weighted by attention at each step, then an LSTM."""

    def __init__(self, shape: Architecture) -> None:
        super().__init__(shape)
        self.scales = nn.ModuleList(
            nn.Sequential(nn.ZeroPad1d((size - 1, 0)), nn.Conv1d(len(FEATURES), shape.width, size), nn.ReLU())
            for size in (1, 3, 5)
        )
        self.score = nn.Linear(shape.width, 1)
        self.memory = nn.LSTM(shape.width, shape.width, batch_first=True)

    def encode(self, scaled: Tensor, is_measured: Tensor, batch: Batch) -> Tensor:
        scales = torch.stack([scale(scaled.mT).mT for scale in self.scales])  # (scale, window, step, width)
        return self.memory((self.score(scales).softmax(dim=0) * scales).sum(dim=0))[0]
