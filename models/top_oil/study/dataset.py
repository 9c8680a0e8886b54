"""The study's one transformer, cut 7:1:2 in time, and the fitting of any network on any of its channels."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from torch import Tensor, nn

from models.errors import NotEnoughData
from models.ml import training
from models.profile import Profile
from models.top_oil.budgets import STUDY_BUDGETS
from models.top_oil.features import resample
from models.top_oil.features.series import DAY_H, HORIZONS
from models.top_oil.features.splits import split, subsample
from models.top_oil.features.tabular import harmonics
from models.top_oil.features.windows import MODES
from models.top_oil.ml import network
from models.top_oil.ml.softs import Softs
from models.top_oil.study import baseline_networks

AHEAD = [f"ahead_{horizon:02}_c" for horizon in HORIZONS]
MEASURED = "measured"
BASELINE_NETWORKS = ("Transformer", "TimesNet", "LSTM", "BP")


@dataclass(frozen=True)
class Hyperparameters:
    """A network and its training. The defaults are the paper's base parameters, which stand for "before tuning"."""

    lookback_h: int
    epochs: int
    architecture: str = "SOFTS"
    learning_rate: float = 0.0032
    batch_size: int = 64
    d_model: int = 32
    d_ff: int = 32
    layers: int = 1
    dropout: float = 0.1
    top_k: int = 2

    def build(self, channels: int) -> nn.Module:
        """The untrained network."""
        lookback, d_model, d_ff, layers, dropout = self.lookback_h, self.d_model, self.d_ff, self.layers, self.dropout
        bodies: dict[str, Callable[..., nn.Module]] = {
            "Transformer": partial(baseline_networks.Transformer, d_ff=d_ff),
            "TimesNet": partial(baseline_networks.TimesNet, d_ff=d_ff, top_k=self.top_k),
            "LSTM": baseline_networks.Lstm,
            "BP": baseline_networks.Perceptron,
        }
        if self.architecture == "SOFTS":
            return Softs(lookback, len(HORIZONS), d_model, d_model // 2, d_ff, layers, dropout)
        return baseline_networks.OilOnly(
            bodies[self.architecture](lookback, channels, d_model, layers=layers, dropout=dropout)
        )


@dataclass(frozen=True)
class Fit:
    """A trained network with what it reads."""

    hyperparameters: Hyperparameters
    channels: network.Channels
    network: nn.Module
    training_s: float

    def change_k(self, origins: np.ndarray) -> np.ndarray:
        """The change from each origin, shaped (origin, horizon)."""
        examples = network.examples([(self.channels, origins)], self.hyperparameters.lookback_h, scored=False)
        return training.predict(self.network, network.change, examples)


def select_transformer(windows: pd.DataFrame, profile: Profile) -> pd.DataFrame:
    """The newest hours of the transformer with the longest history, with the covariates that vary in training."""
    for _, rows in sorted(windows.groupby("equipment_id"), key=lambda named: -len(named[1])):
        rows = rows.tail(STUDY_BUDGETS[profile].hours).drop(columns=MODES, errors="ignore").reset_index(drop=True)
        rows["history_h"] = resample.unbroken_hours(rows["hour"].to_numpy())
        if unit := split(rows):
            known = rows[: unit.validation_start]
            return rows.drop(columns=[name for name in resample.covariates(rows) if known[name].nunique() < 2])
    raise NotEnoughData("The study needs about three weeks of readings from one transformer.")


class StudyDataset:
    """The rows of the study's transformer, with any further channels. All fitting uses the first 70%."""

    def __init__(self, rows: pd.DataFrame, profile: Profile, seed: int) -> None:
        unit = split(rows)
        assert unit is not None
        self.series, self.train_rows, self.budget = unit.series, unit.validation_start, STUDY_BUDGETS[profile]
        self.profile, self.seed = profile, seed
        self.train, self.validation, self.test = unit.train, unit.validation, unit.test
        self._fits: dict[tuple[Hyperparameters, tuple[str, ...]], Fit] = {}

    def with_rows(self, rows: pd.DataFrame) -> "StudyDataset":
        """The same hours with other channels."""
        return StudyDataset(rows, self.profile, self.seed)

    def sample(self, origins: np.ndarray, max_origins: int) -> np.ndarray:
        """A random part of these origins."""
        return subsample([(self.series, origins)], max_origins, self.seed)[0][1]

    def scale(self, values: np.ndarray) -> np.ndarray:
        """The values scaled to the training rows' range (Eq. 1). A missing value takes the one before it."""
        table = pd.DataFrame(values).ffill()
        low, high = table[: self.train_rows].min(), table[: self.train_rows].max()
        return ((table - low) / (high - low).where(high > low, 1)).fillna(0.5).to_numpy()

    def untuned(self, lookback_h: int) -> Hyperparameters:
        """The hyperparameters of SOFTS before any search."""
        return Hyperparameters(lookback_h, self.budget.epochs[1])

    def fit(self, hyperparameters: Hyperparameters, inputs: Sequence[str]) -> Fit:
        """Train on the oil, the hour of day and these columns, until the validation error stops falling."""
        if (key := (hyperparameters, tuple(inputs))) not in self._fits:
            self._fits[key] = self._train(hyperparameters, self.channels(inputs))
        return self._fits[key]

    def validation_errors(self, fit: Fit) -> dict[str, float]:
        """Errors over all validation origins and horizons; every choice of the study rests on these."""
        error = fit.change_k(self.validation) - self.series.changes(self.validation)
        return {"rmse_c": float(np.sqrt(np.mean(error**2))), "mae_c": float(np.abs(error).mean())}

    def prediction_rows(self, changes_k: Mapping[str, np.ndarray]) -> pd.DataFrame:
        """A row for each method and test origin, with a column for each horizon; the truth is the first method."""
        origins = self.series.rows.loc[self.test, ["equipment_id", "time"]].reset_index(drop=True)
        return pd.concat(
            [
                origins.assign(method=name).join(
                    pd.DataFrame(self.series.oil_c[self.test, None] + change, columns=AHEAD)
                )
                for name, change in {MEASURED: self.series.changes(self.test), **changes_k}.items()
            ],
            ignore_index=True,
        )

    def channels(self, inputs: Sequence[str]) -> network.Channels:
        """The oil and these columns, scaled, and the hour of day."""
        measured = self.scale(self.series.rows[["top_oil_c", *inputs]].to_numpy(float))
        range_k = float(np.ptp(self.series.oil_c[: self.train_rows]))  # Eq. 2
        return network.Channels(self.series, measured, harmonics(self.series.hour, DAY_H, 1), range_k)

    def _train(self, hyperparameters: Hyperparameters, channels: network.Channels) -> Fit:
        started, count = time.perf_counter(), channels.measured.shape[1] + channels.context.shape[1]
        train, validation = (
            network.examples([(channels, origins)], hyperparameters.lookback_h)
            for origins in (self.train, self.sample(self.validation, self.budget.checked))
        )
        settings = training.TrainingSettings(
            hyperparameters.epochs,
            hyperparameters.batch_size,
            hyperparameters.learning_rate,
            patience=3,
            epoch_size=self.budget.epoch_size,
            cosine=True,
            seed=self.seed,
        )
        fitted = training.fit(partial(hyperparameters.build, count), squared_error, train, validation, settings)
        return Fit(hyperparameters, channels, fitted.network, time.perf_counter() - started)


def squared_error(forecaster: nn.Module, batch: training.Batch) -> Tensor:
    """The mean squared error in K² (Eq. 15)."""
    return nn.functional.mse_loss(network.change(forecaster, batch), batch["change"])
