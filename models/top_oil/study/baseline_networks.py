"""The four networks of the paper's Table 6. They read what SOFTS reads, normalised as SOFTS does it."""

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, gelu, pad

from models.top_oil.features.series import HORIZONS
from models.top_oil.ml.softs import normalised

_HEADS = 4
_KERNELS = (1, 3, 5)


class OilOnly(nn.Module):
    """Wraps a `body`, from (batch, time, channel) to the oil's (batch, horizon), so that it is called as `Softs` is."""

    def __init__(self, body: nn.Module) -> None:
        super().__init__()
        self.body = body

    def forward(self, windows: Tensor, context: Tensor, outputs: int = 1) -> Tensor:
        normal, mean, spread = normalised(windows)
        return self.body(torch.cat([normal, context], dim=1).mT)[:, None] * spread[:, :1] + mean[:, :1]


class Perceptron(nn.Sequential):
    """The paper's "BP": a plain network trained by back-propagation."""

    def __init__(self, lookback: int, channels: int, d_model: int, layers: int, dropout: float) -> None:
        widths = [lookback * channels] + [d_model] * (layers - 1)
        hidden = [nn.Sequential(nn.Linear(width, d_model), nn.ReLU(), nn.Dropout(dropout)) for width in widths]
        super().__init__(nn.Flatten(), *hidden, nn.Linear(d_model, len(HORIZONS)))


class Lstm(nn.Module):
    """All horizons from the last hidden state."""

    def __init__(self, lookback: int, channels: int, d_model: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.cells = nn.LSTM(channels, d_model, layers, batch_first=True)
        self.head = nn.Sequential(nn.Dropout(dropout), nn.Linear(d_model, len(HORIZONS)))

    def forward(self, steps: Tensor) -> Tensor:
        return self.head(self.cells(steps)[0][:, -1])


class Transformer(nn.Module):
    """An encoder over the hours of the window, read out at the newest."""

    def __init__(self, lookback: int, channels: int, d_model: int, d_ff: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.embed, self.positions = nn.Linear(channels, d_model), nn.Parameter(0.1 * torch.randn(lookback, d_model))
        # Dropout within attention costs several times the rest on a CPU, so it is at the head alone, as in the LSTM.
        self.layers = nn.Sequential(
            *(nn.TransformerEncoderLayer(d_model, _HEADS, d_ff, 0.0, "gelu", batch_first=True) for _ in range(layers))
        )
        self.head = nn.Sequential(nn.Dropout(dropout), nn.Linear(d_model, len(HORIZONS)))

    def forward(self, steps: Tensor) -> Tensor:
        return self.head(self.layers(self.embed(steps) + self.positions)[:, -1])


class TimesNet(nn.Module):
    """The window, stretched over the horizon, is folded at its strongest periods and convolved in two dimensions."""

    def __init__(
        self, lookback: int, channels: int, d_model: int, d_ff: int, layers: int, dropout: float, top_k: int
    ) -> None:
        super().__init__()
        length = lookback + len(HORIZONS)
        self.embed, self.stretch = nn.Linear(channels, d_model), nn.Linear(lookback, length)
        self.blocks = nn.Sequential(*(TimesBlock(length, d_model, d_ff, top_k) for _ in range(layers)))
        self.head = nn.Sequential(nn.Dropout(dropout), nn.Linear(d_model, 1))

    def forward(self, steps: Tensor) -> Tensor:
        return self.head(self.blocks(self.embed(self.stretch(steps.mT).mT))[:, -len(HORIZONS) :])[..., 0]


class TimesBlock(nn.Module):
    """One layer of TimesNet.

    The original finds the periods in whatever batch it is given, so later windows would sway an earlier forecast.
    Here they come from a running spectrum that only training changes.
    """

    spectrum: Tensor

    def __init__(self, length: int, d_model: int, d_ff: int, top_k: int) -> None:
        super().__init__()
        self.top_k, self.norm = top_k, nn.LayerNorm(d_model)
        self.first, self.second = Inception(d_model, d_ff), Inception(d_ff, d_model)
        self.register_buffer("spectrum", torch.zeros(length // 2))

    def forward(self, steps: Tensor) -> Tensor:
        length = steps.shape[1]
        amplitude = torch.fft.rfft(steps.detach(), dim=1)[:, 1:].abs().mean(dim=2)  # (batch, frequency)
        if self.training:
            self.spectrum.lerp_(amplitude.mean(dim=0), 0.1)
        strongest, views = self.spectrum.topk(self.top_k).indices, []
        for period in (length // (strongest + 1)).tolist():
            folded = pad(steps, (0, 0, 0, -length % period)).unflatten(1, (-1, period)).permute(0, 3, 1, 2)
            views.append(self.second(gelu(self.first(folded))).flatten(2).mT[:, :length])
        shares = amplitude[:, strongest].softmax(dim=1).T[..., None, None]
        return self.norm(steps + (torch.stack(views) * shares).sum(dim=0))


class Inception(nn.Module):
    """The mean of convolutions of several sizes, computed as one."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.kernels = nn.ParameterList(nn.Conv2d(inputs, outputs, size).weight for size in _KERNELS)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, image: Tensor) -> Tensor:
        padded = [pad(kernel, [(max(_KERNELS) - kernel.shape[-1]) // 2] * 4) for kernel in self.kernels]
        return conv2d(image, torch.stack(padded).mean(dim=0), self.bias, padding=max(_KERNELS) // 2)
