"""Any network as a forecaster: windows cut from hourly channels, training, and the predicted change."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from torch import Tensor, nn

from models.ml import training
from models.top_oil.features.series import DAY_H, HORIZONS, HourlyArrays
from models.top_oil.features.splits import FleetOrigins
from models.top_oil.features.tabular import YEAR_H, harmonics
from models.top_oil.features.windows import MODES, fill_missing_modes
from models.top_oil.ml.softs import Softs

_SERVED_LOOKBACK_H = 48


class Channels(NamedTuple):
    """What a network reads of a series, shaped (row, channel).

    Attributes:
        measured: The oil first, then whatever else is forecast beside it.
        context: Channels that only inform, such as the clock.
        unit_k: Kelvin for each unit of the oil's channel.
    """

    series: HourlyArrays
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
        {
            name: np.vstack([getattr(channels, name) for channels, _ in parts], dtype="f4")
            for name in ("measured", "context")
        },
    )


def change(network: nn.Module, batch: training.Batch) -> Tensor:
    """The oil's change from the origin in kelvin, shaped (origin, horizon)."""
    windows, context = (batch[name][batch["past"]].mT for name in ("measured", "context"))
    return (network(windows, context, outputs=1)[:, 0] - windows[:, 0, -1:]) * batch["unit_k"]


def loss(network: nn.Module, batch: training.Batch) -> Tensor:
    """Squared error in the unit's own scale, so that no transformer and no season outweighs the others."""
    return ((change(network, batch) - batch["change"]) / batch["scale"]).square().mean()


def fit_served(train: FleetOrigins, validation: FleetOrigins, settings: training.TrainingSettings) -> nn.Module:
    """One SOFTS for the whole fleet, on the oil and its modes."""
    train_examples, validation_examples = (
        examples([(_served_channels(series), origins) for series, origins in pool], _SERVED_LOOKBACK_H)
        for pool in (train, validation)
    )
    return training.fit(_build_served, loss, train_examples, validation_examples, settings).network


def served_change_k(network: nn.Module, series: HourlyArrays, origins: np.ndarray) -> np.ndarray:
    """The forecast of `fit_served`'s network."""
    inputs = examples([(_served_channels(series), origins)], _SERVED_LOOKBACK_H, scored=False)
    return training.predict(network, change, inputs)


def to_arrays(network: nn.Module, prefix: str) -> dict[str, np.ndarray]:
    """The served network's weights."""
    return training.export_weights(network, prefix)


def from_arrays(arrays: Mapping[str, np.ndarray], prefix: str) -> nn.Module:
    """The served network with these weights."""
    return training.load_weights(_build_served(), arrays, prefix)


def _build_served() -> nn.Module:
    return Softs(_SERVED_LOOKBACK_H, len(HORIZONS), d_model=64, d_core=32, d_ff=64)


def _served_channels(series: HourlyArrays) -> Channels:
    modes = fill_missing_modes(np.column_stack([series.measured(name) for name in MODES]), series.oil_c)
    # SOFTS takes the level out of each window, so where the oil stands against its past month comes as context.
    below_mean = series.oil.level(np.arange(len(series)), 240) / series.oil.scale
    context = np.column_stack([harmonics(series.hour, DAY_H, 1), harmonics(series.hour, YEAR_H, 1)[:, 1], below_mean])
    return Channels(series, np.column_stack([series.oil_c, modes]), context)
