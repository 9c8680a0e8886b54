"""SOFTS, the series-core fused forecaster, with its STAR module (top-oil paper, Eq. 12-14)."""

import torch
from torch import Tensor, nn


def _mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), nn.Linear(hidden, outputs))


class Star(nn.Module):
    """Pool all channels into one core and hand it back to each."""

    def __init__(self, d_model: int, d_core: int) -> None:
        super().__init__()
        self.to_core = _mlp(d_model, d_model, d_core)
        self.fuse = _mlp(d_model + d_core, d_model, d_model)

    def forward(self, series: Tensor) -> Tensor:
        offers = self.to_core(series)  # (batch, channel, d_core)
        shares = offers.softmax(dim=1)
        if self.training:
            below = shares.detach().cumsum(dim=1) < torch.rand_like(shares[:, :1])
            core = offers.gather(1, below.sum(dim=1, keepdim=True).clamp(max=series.shape[1] - 1))
        else:
            # The paper samples here too, which would make forecasts random; the SOFTS authors take the mean.
            core = (offers * shares).sum(dim=1, keepdim=True)
        return self.fuse(torch.cat([series, core.expand_as(offers)], dim=-1))


class Layer(nn.Module):
    """STAR, then a feed-forward block, each with a residual and a norm."""

    def __init__(self, d_model: int, d_core: int, d_ff: int, dropout: float) -> None:
        super().__init__()
        self.star, self.feed = Star(d_model, d_core), _mlp(d_model, d_ff, d_model)
        self.star_norm, self.feed_norm = nn.LayerNorm(d_model), nn.LayerNorm(d_model)
        self.dropout = nn.Dropout(dropout)

    def forward(self, series: Tensor) -> Tensor:
        series = self.star_norm(series + self.dropout(self.star(series)))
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
        self.layers = nn.Sequential(*(Layer(d_model, d_core, d_ff, dropout) for _ in range(layers)))
        self.project = nn.Linear(d_model, horizon)

    def forward(self, windows: Tensor, calendar: Tensor) -> Tensor:
        """Windows (batch, channel, lookback) to (batch, channel, horizon); calendar channels only inform."""
        mean = windows.mean(dim=-1, keepdim=True)
        spread = ((windows - mean).square().mean(dim=-1, keepdim=True) + 1e-5).sqrt()
        series = self.layers(self.embed(torch.cat([(windows - mean) / spread, calendar], dim=1)))
        return self.project(series[:, : windows.shape[1]]) * spread + mean
