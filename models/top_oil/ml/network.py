"""Any network as a forecaster: windows cut from hourly channels, the training, and the change that it foresees."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from torch import Tensor, nn

from models.ml import training
from models.top_oil.features.series import DAY_H, HORIZONS, Series
from models.top_oil.features.splits import Pool
from models.top_oil.features.tabular import YEAR_H, waves
from models.top_oil.features.windows import MODES, completed
from models.top_oil.ml.softs import Softs

_SERVED_LOOKBACK_H = 48


class Channels(NamedTuple):
    """What a network reads of a series, shaped (row, channel).

    Attributes:
        measured: The oil first, then whatever else is forecast beside it.
        context: Channels that only inform, such as the clock.
        unit_k: Kelvin for each unit of the oil's channel.
    """

    series: Series
    measured: np.ndarray
    context: np.ndarray
    unit_k: float = 1.0


def examples(parts: Sequence[tuple[Channels, np.ndarray]], lookback_h: int, scored: bool = True) -> training.Examples:
    """The windows up to these origins; if `scored`, with the true change and the scale of its error."""
    starts = np.cumsum([0, *(len(channels.series) for channels, _ in parts)])
    rows = []
    for start, (channels, origins) in zip(starts, parts, strict=False):
        series = channels.series
        row = {"past": start + series.past(origins, lookback_h), "unit_k": np.full((len(origins), 1), channels.unit_k)}
        rows.append(
            row | ({"change": series.changes(origins), "scale": series.oil.scale[origins, None]} if scored else {})
        )
    return training.Examples(
        {name: np.concatenate([row[name] for row in rows]) for name in rows[0]},
        {name: np.vstack([getattr(own, name) for own, _ in parts], dtype="f4") for name in ("measured", "context")},
    )


def change(network: nn.Module, batch: training.Batch) -> Tensor:
    """The oil's change from the origin in kelvin, shaped (origin, horizon)."""
    windows, context = (batch[name][batch["past"]].mT for name in ("measured", "context"))
    return (network(windows, context, outputs=1)[:, 0] - windows[:, 0, -1:]) * batch["unit_k"]


def loss(network: nn.Module, batch: training.Batch) -> Tensor:
    """Squared error in the unit's own scale, so that no transformer and no season outweighs the others."""
    return ((change(network, batch) - batch["change"]) / batch["scale"]).square().mean()


def fit_served(train: Pool, validation: Pool, settings: training.Training) -> nn.Module:
    """One SOFTS for the whole fleet, on the oil and its modes."""
    learning, checking = (
        examples([(_served_channels(series), origins) for series, origins in pool], _SERVED_LOOKBACK_H)
        for pool in (train, validation)
    )
    return training.fit(_served, loss, learning, checking, settings).network


def served_change_k(network: nn.Module, series: Series, origins: np.ndarray) -> np.ndarray:
    """The forecast of `fit_served`'s network."""
    asked = examples([(_served_channels(series), origins)], _SERVED_LOOKBACK_H, scored=False)
    return training.predict(network, change, asked)


def stored(network: nn.Module, prefix: str) -> dict[str, np.ndarray]:
    """The served network's weights."""
    return training.weights(network, prefix)


def restored(arrays: Mapping[str, np.ndarray], prefix: str) -> nn.Module:
    """The served network with these weights."""
    return training.with_weights(_served(), arrays, prefix)


def _served() -> nn.Module:
    return Softs(_SERVED_LOOKBACK_H, len(HORIZONS), d_model=64, d_core=32, d_ff=64)


def _served_channels(series: Series) -> Channels:
    modes = completed(np.column_stack([series.measured(name) for name in MODES]), series.oil_c)
    # SOFTS takes the level out of each window, so where the oil stands against its past month comes as context.
    standing = series.oil.level(np.arange(len(series)), 240) / series.oil.scale
    context = np.column_stack([waves(series.hour, DAY_H, 1), waves(series.hour, YEAR_H, 1)[:, 1], standing])
    return Channels(series, np.column_stack([series.oil_c, modes]), context)
