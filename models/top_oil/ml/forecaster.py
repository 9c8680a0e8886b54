"""The forecaster: for each unit a blend of its own models and of those that the fleet shares."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from models.ml.artifact import Stored
from models.thermal import Thermal
from models.top_oil import ml
from models.top_oil.features import resample
from models.top_oil.features.series import HORIZONS, Series
from models.top_oil.features.tabular import Features
from models.top_oil.features.windows import MODES
from models.top_oil.ml import baselines, intervals
from models.top_oil.ml.intervals import Calibration
from models.top_oil.ml.linear import Linear
from models.top_oil.rules import cooling

FORMAT = 1
# For a unit that the model has not learned from. The network is left out: it knows the fleet's clock too well.
_STRANGER = {"linear": 0.6, "trees": 0.2, "plain": 0.2}
_FEWEST_HOURS_FOR_FLEET = 72
_CONTEXT = pd.Timedelta(days=150)


@dataclass(frozen=True)
class Shared:
    """The models of the whole fleet. The trees and the network are None where no unit's blend has them."""

    linear: Linear
    trees: Any = None
    softs: Any = None


@dataclass(frozen=True)
class Forecaster:
    """One unit's forecaster. The default needs no training.

    Attributes:
        shares: Of each member in the blend.
        learned_hour: The last hour that it learned from; only later errors say how wide its intervals must be.
    """

    shares: Mapping[str, float] = field(default_factory=lambda: {"plain": 1.0})
    shared: Shared | None = None
    linear: Linear | None = None
    ridge: np.ndarray | None = None
    thermal: Thermal | None = None
    calibration: Calibration = field(default_factory=Calibration)
    learned_hour: int | None = None

    def members_k(self, series: Series, origins: np.ndarray, names: Iterable[str]) -> dict[str, np.ndarray]:
        """These members' forecasts of the change from each origin, shaped (origin, horizon)."""
        features = Features(series, origins)
        return {name: self._member_k(name, features) for name in names}

    def blended_k(self, members: Mapping[str, np.ndarray]) -> np.ndarray:
        """The served change, from `members_k`."""
        return np.sum([share * members[name] for name, share in self.shares.items()], axis=0)

    def change_k(self, series: Series, origins: np.ndarray) -> np.ndarray:
        """The served change from each origin."""
        return self.blended_k(self.members_k(series, origins, self.shares))

    def half_width_k(self, series: Series, origins: np.ndarray, spread: np.ndarray) -> np.ndarray:
        """Half of the 90% interval. The linear member's errors steer it: they are the blend's, at far less cost."""
        unlearned = 0 if self.learned_hour is None else int(np.searchsorted(series.hour, self.learned_hour))
        tracked = intervals.trackable(series, max(origins[0] - intervals.TRACKED_H - 6, unlearned), origins[-1])
        errors = series.changes(tracked)
        if len(tracked):
            errors -= self._member_k("linear" if self.linear else "plain", Features(series, tracked))
        return intervals.half_width_k(self.calibration, spread, origins, tracked, errors)

    def _member_k(self, name: str, features: Features) -> np.ndarray:
        series, origins = features.series, features.origins
        match name:
            case "plain":
                return features.plain * features.scale
            case "persistence":
                return baselines.persistence(series, origins)
            case "yesterday":
                return baselines.yesterday(series, origins)
            case "ridge" if self.ridge is not None:
                return baselines.ridge(self.ridge, series, origins)
            case "linear" if self.linear:
                return self.linear.change_k(features)
            case "thermal" if self.thermal:
                return cooling.change_k(self.thermal, series, origins)
            case "trees" if self.shared:
                return ml.trees.change_k(self.shared.trees, features)
            case "softs" if self.shared:
                return ml.network.served_change_k(self.shared.softs, series, origins)
        raise ValueError(f"This forecaster has no member {name!r}.")


@dataclass(frozen=True)
class Fleet:
    """Every unit's forecaster."""

    units: Mapping[str, Forecaster] = field(default_factory=dict)
    shared: Shared | None = None

    def of(self, name: str, hours: int) -> Forecaster:
        """A unit's own; else the fleet's, once it has a few days of `hours` to read; else the plain one."""
        if name in self.units:
            return self.units[name]
        if self.shared and hours >= _FEWEST_HOURS_FOR_FLEET:
            return Forecaster(_STRANGER, self.shared, self.shared.linear)
        return Forecaster()

    def stored(self) -> Stored:
        """For the registry."""
        assert self.shared is not None
        arrays, units = {"linear": self.shared.linear.weights}, {}
        if any("softs" in unit.shares for unit in self.units.values()):
            arrays |= ml.network.stored(self.shared.softs, "softs/")
        for number, (name, unit) in enumerate(self.units.items()):
            assert unit.linear is not None
            arrays |= {f"{number}/linear": unit.linear.weights, f"{number}/stretch": unit.calibration.stretch}
            if unit.ridge is not None and "ridge" in unit.shares:
                arrays[f"{number}/ridge"] = unit.ridge
            units[name] = {
                "number": number,
                "shares": unit.shares,
                "covariates": list(unit.linear.covariates),
                "thermal": asdict(unit.thermal) if unit.thermal else None,
                "tracked": unit.calibration.tracked,
                "learned_hour": unit.learned_hour,
            }
        return Stored({"format": FORMAT, "units": units, "trees": self.shared.trees.model_to_string()}, arrays)

    @classmethod
    def restored(cls, model: Stored | None) -> "Fleet":
        """From the registry; without a model, every unit gets the plain forecast."""
        if model is None:
            return cls()
        arrays, units = model.arrays, model.settings["units"]
        has_softs = any("softs" in unit["shares"] for unit in units.values())
        softs = ml.network.restored(arrays, "softs/") if has_softs else None
        shared = Shared(Linear(arrays["linear"]), ml.trees.restored(model.settings["trees"]), softs)

        def forecaster(unit: Mapping[str, Any]) -> Forecaster:
            return Forecaster(
                unit["shares"],
                shared,
                Linear(arrays[f"{unit['number']}/linear"], unit["covariates"]),
                arrays.get(f"{unit['number']}/ridge"),
                Thermal(**unit["thermal"]) if unit["thermal"] else None,
                Calibration(arrays[f"{unit['number']}/stretch"], unit["tracked"]),
                unit["learned_hour"],
            )

        return cls({name: forecaster(unit) for name, unit in units.items()}, shared)


def table(series: Series, origins: np.ndarray, change_k: np.ndarray, half_width_k: np.ndarray) -> pd.DataFrame:
    """A row for each origin and horizon."""
    rows, forecast = origins.repeat(len(HORIZONS)), (series.oil_c[origins, None] + change_k).ravel()
    return pd.DataFrame(
        {
            "equipment_id": series.rows["equipment_id"].array[rows],
            "origin": series.rows["time"].array[rows],
            "horizon_h": np.tile(HORIZONS, len(origins)),
            "forecast_c": forecast,
            "lower_c": forecast - half_width_k.ravel(),
            "upper_c": forecast + half_width_k.ravel(),
        }
    )


def next_day(readings: pd.DataFrame, windows: pd.DataFrame, model: Stored | None) -> pd.DataFrame:
    """Forecasts from each unit's last reading. A unit whose sensor is frozen gets none.

    The grid is laid anew so that it ends on that reading; the modes come from the feature store.
    """
    fleet, tables = Fleet.restored(model), []
    stored_rows, modes = windows.groupby("equipment_id").indices, windows[MODES].to_numpy()
    for name, unit in readings.groupby("equipment_id"):
        hours = resample.on_grid(unit.iloc[unit["time"].searchsorted(unit["time"].iloc[-1] - _CONTEXT) :], to_last=True)
        forecaster = fleet.of(name, len(hours))
        if "softs" in forecaster.shares and name in stored_rows:
            own = stored_rows[name]
            latest = windows["time"].array[own].searchsorted(hours["time"].array, side="right") - 1
            known = np.where(latest[:, None] >= 0, modes[own[latest]], np.nan)
            hours = pd.concat([hours, pd.DataFrame(known, columns=MODES)], axis=1)
        series, last = Series(hours), np.array([len(hours) - 1])
        half_width = forecaster.half_width_k(series, last, intervals.spread_k(series))
        forecast = table(series, last, forecaster.change_k(series, last), half_width)
        tables.append(forecast.iloc[:0] if series.is_frozen[-1] else forecast)
    return pd.concat(tables, ignore_index=True)
