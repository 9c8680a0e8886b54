"""A unit's served forecaster: an average of members chosen on validation, with calibrated intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from models import top_oil
from models.candidate import Stored
from models.top_oil import baselines, grid, windows
from models.top_oil.series import HORIZONS, Series

COVERAGE = 0.9
_CALIBRATION_H = 24 * 30
_FEWEST_ERRORS = 24
_CONTEXT_H = _CALIBRATION_H + baselines.RIDGE_LAGS + len(HORIZONS)


@dataclass(frozen=True)
class Forecaster:
    """The members to average, and the weights of those that were fitted. The default needs no training."""

    members: Sequence[str] = ("persistence", "yesterday")
    weights: Mapping[str, np.ndarray] = field(default_factory=dict)

    def forecast_c(self, series: Series, origins: np.ndarray) -> np.ndarray:
        """Oil temperature, shaped (origin, horizon)."""
        changes = [self._change(member, series, origins) for member in self.members]
        return series.oil_c[origins, None] + np.mean(changes, axis=0)

    def table(self, series: Series, origins: np.ndarray) -> pd.DataFrame:
        """A row for each origin and horizon, with the 90% interval that the last 30 days' errors imply."""
        recent = np.arange(max(origins[0] - _CALIBRATION_H - len(HORIZONS), 0), origins[-1] + 1)
        forecast = self.forecast_c(series, recent)
        half = _half_width(series, recent, forecast)[origins - recent[0]].ravel()
        centre = forecast[origins - recent[0]].ravel()
        rows = series.rows.iloc[origins.repeat(len(HORIZONS))]
        return pd.DataFrame(
            {
                "equipment_id": rows["equipment_id"].array,
                "origin": rows["time"].array,
                "horizon_h": np.tile(HORIZONS, len(origins)),
                "forecast_c": centre,
                "lower_c": centre - half,
                "upper_c": centre + half,
            }
        )

    def _change(self, member: str, series: Series, origins: np.ndarray) -> np.ndarray:
        if member == "softs":
            return top_oil.network.forecast(self.weights, series, origins)
        if member == "ridge":
            return baselines.ridge(self.weights["ridge"], series, origins)
        return {"persistence": baselines.persistence, "yesterday": baselines.yesterday}[member](series, origins)


def stored(forecasters: Mapping[str, Forecaster]) -> Stored:
    """Every unit's forecaster, for the registry."""
    return Stored(
        {"members": {unit: list(forecaster.members) for unit, forecaster in forecasters.items()}},
        {
            f"{unit}/{name}": array
            for unit, forecaster in forecasters.items()
            for name, array in forecaster.weights.items()
        },
    )


def restored(model: Stored | None, unit: str) -> Forecaster:
    """A unit's forecaster; the plain one where the model does not know the unit."""
    if model is None or unit not in model.settings["members"]:
        return Forecaster()
    named = ((name.rpartition("/"), array) for name, array in model.arrays.items())
    return Forecaster(model.settings["members"][unit], {name: a for (owner, _, name), a in named if owner == unit})


def next_day(readings: pd.DataFrame, model: Stored | None) -> pd.DataFrame:
    """Forecasts from each unit's last reading. A unit whose sensor is frozen gets none."""
    tables = []
    for name, unit in readings.dropna(subset="top_oil_c").groupby("equipment_id"):
        forecaster = restored(model, name)
        last = unit["time"].iloc[-1]
        hours = grid.on_grid(unit[unit["time"] > last - (_CONTEXT_H + windows.VMD_WINDOW_H) * grid.HOUR], last)
        series = Series(windows.with_modes(hours) if "softs" in forecaster.members else hours)
        table = forecaster.table(series, np.array([len(series) - 1]))
        tables.append(table.iloc[: 0 if hours["is_frozen"].iloc[-1] else None])
    return pd.concat(tables, ignore_index=True)


def _half_width(series: Series, origins: np.ndarray, forecast: np.ndarray) -> np.ndarray:
    """At each of consecutive origins, a quantile of the absolute errors that were already known there."""
    targets = np.minimum(series.future(origins), len(series) - 1)
    is_real = ~(series.rows["is_frozen"] | series.rows["is_filled"]).to_numpy()
    is_usable = (series.history_h[targets] > HORIZONS) & is_real[targets] & is_real[origins, None]
    errors = pd.DataFrame(np.where(is_usable, np.abs(series.oil_c[targets] - forecast), np.nan))
    known = errors.apply(lambda column: column.shift(HORIZONS[column.name]))
    return known.rolling(_CALIBRATION_H, min_periods=_FEWEST_ERRORS).quantile(COVERAGE, "higher").to_numpy()
