"""SOFTS as a forecaster of one unit: its inputs from the feature store, its training and its forecast."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from models import training
from models.top_oil.series import HORIZONS, Series
from models.top_oil.softs import Softs
from models.top_oil.windows import MODES

LOOKBACK_H = 96


def fit(
    series: Series, train: np.ndarray, validation: np.ndarray, settings: training.Training
) -> dict[str, np.ndarray]:
    """Weights of a network trained on the origins `train` and stopped on `validation`."""

    def examples(origins: np.ndarray) -> training.Examples:
        inputs = _inputs(series, origins)
        return training.Examples({**inputs.rows, "change": series.changes(origins)}, inputs.whole)

    def loss(network: Softs, batch: training.Batch) -> Tensor:
        return (_change(network, batch) - batch["change"]).square().mean()

    fitted = training.fit(_build, loss, examples(train), examples(validation), settings)
    return training.weights(fitted.network)


def forecast(weights: Mapping[str, np.ndarray], series: Series, origins: np.ndarray) -> np.ndarray:
    """The change from each origin, shaped (origin, horizon)."""
    return training.predict(training.with_weights(_build(), weights), _change, _inputs(series, origins))


def _build() -> Softs:
    return Softs(LOOKBACK_H, len(HORIZONS))


def _inputs(series: Series, origins: np.ndarray) -> training.Examples:
    modes = series.rows[MODES].astype(float).fillna({MODES[0]: series.rows["top_oil_c"]}).fillna(0)
    angle = 2 * np.pi * series.hour / 24
    channels = np.column_stack([series.oil_c, modes, np.sin(angle), np.cos(angle)])
    return training.Examples({"past": series.past(origins, LOOKBACK_H)}, {"channels": channels})


def _change(network: Softs, batch: training.Batch) -> Tensor:
    windows, calendar = torch.tensor_split(batch["channels"][batch["past"]].mT, [-2], dim=1)
    return network(windows, calendar)[:, 0] - windows[:, 0, -1:]
