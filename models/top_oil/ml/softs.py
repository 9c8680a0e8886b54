"""SOFTS, the series-core fused forecaster, with its STAR module (top-oil paper, Eq. 12-14)."""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, linear


def _mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), nn.Linear(hidden, outputs))


class Star(nn.Module):
    """Pool all channels into one core and hand it back to each."""

    def __init__(self, d_model: int, d_core: int) -> None:
        super().__init__()
        self.to_core = _mlp(d_model, d_model, d_core)
        self.fuse_in, self.fuse_out = nn.Linear(d_model + d_core, d_model), nn.Linear(d_model, d_model)

    def forward(self, series: Tensor, receivers: int | None = None) -> Tensor:
        offers = self.to_core(series)  # (batch, channel, d_core)
        shares = offers.softmax(dim=1)
        if self.training:
            below = shares.detach().cumsum(dim=1) < torch.rand_like(shares[:, :1])
            core = offers.gather(1, below.sum(dim=1, keepdim=True).clamp(max=series.shape[1] - 1))
        else:
            # The paper samples here too, which would make forecasts random; the SOFTS authors take the mean.
            core = (offers * shares).sum(dim=1, keepdim=True)
        # Eq. 13 repeats the core beside every channel. Its part of the first product is the same for all, so once.
        of_series, of_core = self.fuse_in.weight.split([series.shape[-1], core.shape[-1]], dim=1)
        return self.fuse_out(gelu(linear(series[:, :receivers], of_series) + linear(core, of_core, self.fuse_in.bias)))


class Layer(nn.Module):
    """STAR, then a feed-forward block, each with a residual and a norm."""

    def __init__(self, d_model: int, d_core: int, d_ff: int, dropout: float) -> None:
        super().__init__()
        self.star, self.feed = Star(d_model, d_core), _mlp(d_model, d_ff, d_model)
        self.star_norm, self.feed_norm = nn.LayerNorm(d_model), nn.LayerNorm(d_model)
        self.dropout = nn.Dropout(dropout)

    def forward(self, series: Tensor, receivers: int | None = None) -> Tensor:
        series = self.star_norm(series[:, :receivers] + self.dropout(self.star(series, receivers)))
        return self.feed_norm(series + self.dropout(self.feed(series)))


class Softs(nn.Module):
    """Forecast every channel from its own window and the core of all."""

    def __init__(
        self,
        lookback: int,
        horizon: int,
        d_model: int = 64,
        d_core: int = 32,
        d_ff: int = 64,
        layers: int = 1,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.embed = nn.Linear(lookback, d_model)
        self.layers = nn.ModuleList(Layer(d_model, d_core, d_ff, dropout) for _ in range(layers))
        self.project = nn.Linear(d_model, horizon)

    def forward(self, windows: Tensor, context: Tensor, outputs: int | None = None) -> Tensor:
        """Windows (batch, channel, lookback) to (batch, channel, horizon); context channels only inform.

        The last layer works only on the channels that are forecast: the first `outputs`, or all of the windows.
        """
        outputs = outputs or windows.shape[1]
        normal, mean, spread = normalised(windows)
        series = self.embed(torch.cat([normal, context], dim=1))
        for depth, layer in enumerate(self.layers, start=1):
            series = layer(series, outputs if depth == len(self.layers) else None)
        return self.project(series) * spread[:, :outputs] + mean[:, :outputs]


def normalised(windows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each window with zero mean and unit variance, and the mean and the spread that were taken out."""
    mean = windows.mean(dim=-1, keepdim=True)
    centred = windows - mean
    spread = (centred.square().mean(dim=-1, keepdim=True) + 1e-5).sqrt()
    return centred / spread, mean, spread
