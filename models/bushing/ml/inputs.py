"""From the feature store to what the learners see: scaled and weighted windows, their statistics and trends."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.bushing.features import windows
from models.bushing.features.windows import ELECTRICAL_LENGTH, LENGTH
from models.bushing.indicators import ELECTRICAL, INDICATORS
from models.bushing.ml import screening
from models.bushing.rules.weighted_index import Columns
from models.errors import NotEnoughData

_SPANNING_DECADES = ("pd_pc", "h2_ppm", "c2h2_ppm")
# The least range that is scaled to 1, in the form that the learners see. An indicator that the training defects leave
# still would otherwise have its noise stretched over the whole scale.
_MIN_RANGE = {
    "pd_pc": 2.5,
    "tan_delta_pct": 0.3,
    "delta_c_pct": 3,
    "tap_current_ma": 0.3,
    "thd_pct": 4,
    "h2_ppm": 2,
    "moisture_ppm": 20,
    "oil_pressure_kpa": 20,
    "c2h2_ppm": 1,
    "oil_temp_c": 20,
    "ambient_c": 20,
    "load_pu": 0.5,
}
_BEYOND_RANGE = (-0.5, 2)
_CHUNK = 4096


def comparable_values(columns: Columns, name: str) -> np.ndarray:
    """An indicator in a form that is comparable between bushings, such as a ratio to its reference."""
    values = np.asarray(columns[name])
    if name == "tap_current_ma":
        return values / np.asarray(columns["tap_reference_ma"])
    if name == "oil_pressure_kpa":
        return values - np.asarray(columns["pressure_reference_kpa"])
    return np.abs(values) if name == "delta_c_pct" else values


def candidates(rows: pd.DataFrame) -> pd.DataFrame:
    """The twelve candidate indicators of these rows."""
    return pd.DataFrame({name: comparable_values(rows, name) for name in INDICATORS}, dtype=float)


def _transform(columns: Columns, names: Sequence[str]) -> np.ndarray:
    """The comparable values, shaped (row, input), as logarithms for those that span decades."""
    values = [comparable_values(columns, name) for name in names]
    return np.column_stack([np.log1p(v) if n in _SPANNING_DECADES else v for n, v in zip(names, values, strict=True)])


@dataclass(frozen=True)
class Scaler:
    """The inputs, with their range (Eq. 1), their weights (Eq. 5) and the healthy value that stands in for a gap."""

    names: Sequence[str]
    low: Sequence[float]
    high: Sequence[float]
    weights: Sequence[float]
    healthy: Sequence[float]

    @classmethod
    def fit(cls, train: pd.DataFrame) -> "Scaler":
        """Screen, scale and weight, on training rows alone."""
        level = train["level"].to_numpy()
        names = list(screening.screen(candidates(train), level).query("is_input").index)
        if not names:
            raise NotEnoughData("No indicator varies in the training rows.")
        values = pd.DataFrame(_transform(train, names), dtype=float)
        scaled = screening.min_max(values)
        weights = screening.variation_weights(scaled.std(), scaled.mean())
        healthy = values[level == level.min()].median().fillna(values.min())
        high = np.maximum(values.max(), values.min() + [_MIN_RANGE[name] for name in names])
        return cls(names, *(column.tolist() for column in (values.min(), high, weights, healthy)))

    def transform(self, columns: Columns) -> "ScaledReadings":
        """These rows as the learners see them. The weights are brought to a mean of 1, which suits the networks."""
        values = _transform(columns, self.names)
        scaled = (np.where(np.isnan(values), self.healthy, values) - self.low) / np.subtract(self.high, self.low)
        gains = np.float32(len(self.names)) * np.array(self.weights, np.float32)
        weighted = np.clip(scaled, *_BEYOND_RANGE).astype(np.float32) * gains
        history = np.minimum(np.asarray(columns["history"]), np.arange(len(values)) + 1)
        is_electrical = np.array([name in ELECTRICAL for name in self.names])
        return ScaledReadings(weighted, history, np.asarray(columns["elapsed_h"]), is_electrical, gains)


@dataclass(frozen=True)
class ScaledReadings:
    """Scaled readings, shaped (row, input). Whatever is cut from them at a row uses no later row."""

    values: np.ndarray
    history: np.ndarray
    elapsed_h: np.ndarray
    is_electrical: np.ndarray
    gains: np.ndarray

    def windows(self, rows: np.ndarray, after: int = 0) -> np.ndarray:
        """Shaped (row, time, input); see `windows.positions`."""
        return self.values[windows.positions(rows, self.history, after)]

    def statistics_and_trends(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The statistics that LightGBM reads, and the trends that the warning reads.

        The statistics are each input's value, mean, spread, maximum and slope: over 10 readings if it is electrical,
        else over 60. The trends are its mean over 10 and its slopes over both lengths, and last of all the fastest
        rise of any input over a whole window, in training ranges an hour.
        """
        statistics, trends = [], []
        for chunk in np.split(rows, range(_CHUNK, len(rows), _CHUNK)):
            past = windows.positions(chunk, self.history)
            step_h = (self.elapsed_h[chunk] - self.elapsed_h[past[:, 0]]) / np.maximum(chunk - past[:, 0], 1)
            cut, step_h = self.values[past.T], np.maximum(step_h, 1 / 3600, dtype=np.float32)[:, None]
            short, long = (_window_statistics(cut[-length:], step_h) for length in (ELECTRICAL_LENGTH, LENGTH))
            statistics.append(np.hstack([cut[-1], *np.where(self.is_electrical, short, long)]))
            rise = (long[3] / self.gains).max(axis=1, keepdims=True) * (self.history[chunk, None] >= LENGTH)
            trends.append(np.hstack([short[0], np.arcsinh(short[3]), np.arcsinh(long[3]), rise]))
        return np.vstack(statistics), np.vstack(trends)


def _window_statistics(cut: np.ndarray, step_h: np.ndarray) -> np.ndarray:
    """Mean, spread, maximum and least-squares slope an hour of windows shaped (time, row, input)."""
    position, mean = np.arange(len(cut), dtype=np.float32) - (len(cut) - 1) / 2, cut.mean(axis=0)
    change = cut - cut[-1]  # Exactly zero where a value is held, so that no tree can split on rounding.
    slope = np.einsum("t,tri->ri", position / (position @ position), change)
    return np.array([mean, change.std(axis=0), cut.max(axis=0), slope / step_h])
