"""The two neural base learners (PGAE-NN, 2.4.2). Each takes windows shaped (batch, time, indicator)."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.bushing.features.windows import LENGTH
from models.bushing.indicators import LEVELS

KERNELS, CHANNELS = (3, 5, 7), (32, 64, 128)
WIDTH, LAYERS, HEADS, HIDDEN, DROPOUT = 64, 2, 4, 256, 0.1
# The convolutions are unpadded, so this many of their outputs lie within one window.
_OUTPUTS = LENGTH - sum(kernel - 1 for kernel in KERNELS)
# So many windows at a time keep their activations in the processor's cache.
_CACHED_WINDOWS = 64


class Convolution(nn.Module):
    """Three stacked convolutions, each with batch normalization and ReLU, then the mean over time."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for before, after, kernel in zip((inputs, *CHANNELS), CHANNELS, KERNELS, strict=False):
            # Two dimensions, because only those can keep channels last, as the windows are and the CPU wants them.
            layers += [nn.Conv2d(before, after, (1, kernel), bias=False), nn.BatchNorm2d(after), nn.ReLU(inplace=True)]
        self.layers, self.head = nn.Sequential(*layers), nn.Linear(CHANNELS[-1], len(LEVELS))

    def forward(self, windows: Tensor) -> Tensor:
        return self.sliding_logits(windows)[:, 0]

    def sliding_logits(self, series: Tensor) -> Tensor:
        """Logits of every window of longer series, shaped (batch, window, level). Overlaps are convolved once."""
        features = self.layers(series[:, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1)[:, 0]
        return (features @ self.head.weight.T).unfold(1, _OUTPUTS, 1).mean(-1) + self.head.bias


class Encoder(nn.Module):
    """`nn.TransformerEncoder` over learned positions, then the mean over time: the same sums, arranged for speed."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.embedding, self.head = nn.Linear(inputs, WIDTH), nn.Linear(WIDTH, len(LEVELS))
        self.positions = nn.Parameter(0.02 * torch.randn(LENGTH, WIDTH))
        self.layers = nn.ModuleList(_Layer() for _ in range(LAYERS))
        self.masks = _Masks()

    def forward(self, windows: Tensor) -> Tensor:
        pieces = windows.split(_CACHED_WINDOWS) if windows.device.type == "cpu" else [windows]
        return torch.cat([self._logits(piece.transpose(0, 1).contiguous()) for piece in pieces])

    def _logits(self, windows: Tensor) -> Tensor:
        """With time first, every head of every window is a matrix within one array, and none has to be copied out."""
        embedding, offsets = self.embedding.weight, (self.positions + self.embedding.bias)[:, None]

        def of_embedded(weight: Tensor, bias: Tensor | None) -> Tensor:
            # Two linear maps are one, and this one starts from 8 numbers, not 64.
            return _linear(windows, weight @ embedding, functional.linear(offsets, weight, bias))

        x, masks = _linear(windows, embedding, offsets), self.masks if self.training else None
        for depth, layer in enumerate(self.layers):
            x = layer(x, partial(_linear, x) if depth else of_embedded, masks)
        return self.head(x.mean(0))


class _Masks:
    """Dropout masks, cut at a random place from one long draw. Drawing each afresh takes as long as all the rest."""

    def __init__(self) -> None:
        self.kept = torch.empty(0)

    def __call__(self, like: Tensor) -> Tensor:
        if len(self.kept) < 2 * like.numel():
            self.kept = like.new_empty(2 * like.numel()).bernoulli_(1 - DROPOUT)
        start = int(torch.randint(len(self.kept) - like.numel(), ()))
        return self.kept[start : start + like.numel()].view_as(like)


class _Layer(nn.Module):
    """The weights of an `nn.TransformerEncoderLayer`, under its names."""

    def __init__(self) -> None:
        super().__init__()
        self.self_attn = nn.MultiheadAttention(WIDTH, HEADS)
        self.linear1, self.linear2 = nn.Linear(WIDTH, HIDDEN), nn.Linear(HIDDEN, WIDTH)
        self.norm1, self.norm2 = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)

    def forward(self, x: Tensor, project: Callable[[Tensor, Tensor | None], Tensor], masks: _Masks | None) -> Tensor:
        """`x` is shaped (time, batch, width), and `project` gives any linear map of it."""
        # Dropout scales up what it keeps. Here that is done to the weights, which are far fewer.
        gain, scale = 1 / (1 - DROPOUT) if masks else 1, (WIDTH // HEADS) ** -0.5

        def added(base: Tensor, change: Tensor) -> Tensor:
            return torch.addcmul(base, change, masks(change)) if masks else change.add_(base)

        weights, biases = self.self_attn.in_proj_weight.chunk(3), self.self_attn.in_proj_bias.chunk(3)
        # A bias on the keys moves all scores of a query alike, which softmax undoes.
        parts = (
            project(weights[0] * scale, biases[0] * scale),
            project(weights[1], None),
            project(weights[2], biases[2]),
        )
        q, k, v = (part.view(LENGTH, -1, WIDTH // HEADS).transpose(0, 1) for part in parts)  # (batch * head, time, 16)
        attention = torch.bmm(q, k.mT).softmax(-1)
        mixed = torch.bmm(attention * masks(attention) if masks else attention, v).transpose(0, 1).reshape(x.shape)
        out = self.self_attn.out_proj
        x = self.norm1(added(x, _linear(mixed, out.weight * gain**2, out.bias * gain)))

        hidden = _linear(x, self.linear1.weight, self.linear1.bias)
        if masks:  # Unseen by autograd: ReLU passes no gradient through a zero, so it does the mask's work too.
            hidden.detach().mul_(masks(hidden))
        return self.norm2(added(x, _linear(hidden.relu_(), self.linear2.weight * gain**2, self.linear2.bias * gain)))


def _linear(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    product = x @ weight.T
    return product if bias is None else product.add_(bias)
