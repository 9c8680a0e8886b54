"""The forecaster: for each unit a blend of its own models and of those that the fleet shares."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from models.ml.artifact import ModelArtifact
from models.thermal import ThermalConstants
from models.top_oil import look_back, ml
from models.top_oil.features import resample
from models.top_oil.features.outlook import Outlooks
from models.top_oil.features.series import HORIZONS, HourlyArrays
from models.top_oil.features.tabular import Features
from models.top_oil.features.windows import MODES
from models.top_oil.ml import baselines, intervals
from models.top_oil.ml.foresight import Foresight, Informed
from models.top_oil.ml.intervals import Calibration
from models.top_oil.ml.linear import Linear
from models.top_oil.rules import cooling

FORMAT = 1
# For a unit that the model has not learned from. The network is left out: it has fitted the fleet's time of day.
_NEW_UNIT_SHARES = {"linear": 0.6, "trees": 0.2, "plain": 0.2}
_MIN_HOURS_FOR_SHARED = 72
# From this long after the first forecast with an outlook, the errors of those correct their own intervals.
_RECORD_H = 72
_COLUMNS = {"equipment_id": "str", "origin": "datetime64[us, UTC]", "horizon_h": "int64"}
_COLUMNS |= dict.fromkeys(["forecast_c", "lower_c", "upper_c"], "float64")
_CONTEXT = pd.Timedelta(days=look_back.FORECAST_DAYS)


@dataclass(frozen=True)
class SharedModels:
    """The models of the whole fleet. The trees and the network are None where no unit's blend has them."""

    linear: Linear
    trees: Any = None
    softs: Any = None


@dataclass(frozen=True)
class Forecaster:
    """One unit's forecaster. The default needs no training.

    Attributes:
        shares: Of each member in the blend.
        foresight: What it makes of an outlook.
        learned_hour: The last hour that it learned from; only later errors say how wide its intervals must be.
    """

    shares: Mapping[str, float] = field(default_factory=lambda: {"plain": 1.0})
    shared: SharedModels | None = None
    linear: Linear | None = None
    ridge: np.ndarray | None = None
    thermal: ThermalConstants | None = None
    calibration: Calibration = field(default_factory=Calibration)
    learned_hour: int | None = None
    foresight: Foresight = field(default_factory=Foresight)

    def members_k(self, series: HourlyArrays, origins: np.ndarray, names: Iterable[str]) -> dict[str, np.ndarray]:
        """These members' forecasts of the change from each origin, shaped (origin, horizon)."""
        features = Features(series, origins)
        return {name: self._member_k(name, features) for name in names}

    def blend_k(self, members: Mapping[str, np.ndarray]) -> np.ndarray:
        """The blend's change, from `members_k`. It knows no outlook."""
        return np.sum([share * members[name] for name, share in self.shares.items()], axis=0)

    def inform(self, series: HourlyArrays, origins: np.ndarray, blend_k: np.ndarray) -> Informed:
        """What the outlook adds to the blend's change."""
        return self.foresight.inform(series, origins, blend_k, self.thermal or ThermalConstants())

    def change_k(self, series: HourlyArrays, origins: np.ndarray) -> tuple[np.ndarray, Informed]:
        """The served change from each origin, and the outlook's part in it."""
        blend_k = self.blend_k(self.members_k(series, origins, self.shares))
        informed = self.inform(series, origins, blend_k)
        return self.foresight.change_k(blend_k, informed), informed

    def half_width_k(
        self, series: HourlyArrays, origins: np.ndarray, spread: np.ndarray, informed: Informed
    ) -> np.ndarray:
        """Half the width of the 90% interval, from the linear member's errors as a cheap stand-in for the blend's."""
        unlearned = 0 if self.learned_hour is None else int(np.searchsorted(series.hour, self.learned_hour))
        tracked = intervals.trackable(series, max(origins[0] - intervals.TRACKED_H - 6, unlearned), origins[-1])
        truth = stand_in = series.changes(tracked)
        if len(tracked):
            stand_in = self._member_k("linear" if self.linear else "plain", Features(series, tracked))
        width_k = partial(intervals.half_width_k, self.calibration, spread, origins)
        without_k = with_k = width_k(tracked, stand_in - truth)
        if informed.is_informed.any() and len(tracked):
            earlier = self.inform(series, tracked, stand_in)
            errors = self.foresight.change_k(stand_in - truth, earlier) / self.foresight.narrowing
            if (used := earlier.is_informed[:, -1]).any():
                has_record = origins >= tracked[used][0] + _RECORD_H
                with_k = np.where(has_record[:, None], width_k(tracked[used], errors[used]), without_k)
        return self.foresight.half_width_k(with_k, without_k, informed)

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
class FleetForecaster:
    """Every unit's forecaster."""

    units: Mapping[str, Forecaster] = field(default_factory=dict)
    shared: SharedModels | None = None

    def for_unit(self, name: str, hours: int) -> Forecaster:
        """A unit's own forecaster; else the shared one, once it has a few days of `hours`; else the untrained one."""
        if name in self.units:
            return self.units[name]
        if self.shared and hours >= _MIN_HOURS_FOR_SHARED:
            return Forecaster(_NEW_UNIT_SHARES, self.shared, self.shared.linear)
        return Forecaster()

    def to_artifact(self) -> ModelArtifact:
        """The forecasters for the registry."""
        assert self.shared is not None
        arrays, units = {"linear": self.shared.linear.weights}, {}
        if any("softs" in unit.shares for unit in self.units.values()):
            arrays |= ml.network.to_arrays(self.shared.softs, "softs/")
        for number, (name, unit) in enumerate(self.units.items()):
            assert unit.linear is not None
            arrays |= {f"{number}/linear": unit.linear.weights, f"{number}/stretch": unit.calibration.stretch}
            if unit.ridge is not None and "ridge" in unit.shares:
                arrays[f"{number}/ridge"] = unit.ridge
            foresight, foresight_arrays = unit.foresight.to_stored(f"{number}/foresight/")
            arrays |= foresight_arrays
            units[name] = {
                "number": number,
                "shares": unit.shares,
                "covariates": list(unit.linear.covariates),
                "thermal": asdict(unit.thermal) if unit.thermal else None,
                "tracked": unit.calibration.tracked,
                "learned_hour": unit.learned_hour,
                "foresight": foresight,
            }
        return ModelArtifact({"format": FORMAT, "units": units, "trees": self.shared.trees.model_to_string()}, arrays)

    @classmethod
    def from_artifact(cls, model: ModelArtifact | None) -> "FleetForecaster":
        """The forecasters that `to_artifact` stored. Without a model, every unit gets the untrained forecast."""
        if model is None:
            return cls()
        arrays, units = model.arrays, model.settings["units"]
        has_softs = any("softs" in unit["shares"] for unit in units.values())
        softs = ml.network.from_arrays(arrays, "softs/") if has_softs else None
        shared = SharedModels(Linear(arrays["linear"]), ml.trees.from_text(model.settings["trees"]), softs)

        def forecaster(unit: Mapping[str, Any]) -> Forecaster:
            return Forecaster(
                unit["shares"],
                shared,
                Linear(arrays[f"{unit['number']}/linear"], unit["covariates"]),
                arrays.get(f"{unit['number']}/ridge"),
                ThermalConstants(**unit["thermal"]) if unit["thermal"] else None,
                Calibration(arrays[f"{unit['number']}/stretch"], unit["tracked"]),
                unit["learned_hour"],
                Foresight.from_stored(unit.get("foresight"), arrays, f"{unit['number']}/foresight/"),
            )

        return cls({name: forecaster(unit) for name, unit in units.items()}, shared)


def forecast_table(
    series: HourlyArrays, origins: np.ndarray, change_k: np.ndarray, half_width_k: np.ndarray
) -> pd.DataFrame:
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


def forecast_next_day(
    readings: pd.DataFrame, windows: pd.DataFrame, model: ModelArtifact | None, outlooks: Outlooks | None = None
) -> pd.DataFrame:
    """Forecasts from each unit's last reading. A unit whose sensor is frozen gets none.

    The grid is laid anew so that it ends on that reading; the modes come from the feature store.
    """
    fleet, tables = FleetForecaster.from_artifact(model), []
    stored_rows, modes = windows.groupby("equipment_id").indices, windows.reindex(columns=MODES).to_numpy(float)
    for name, unit in readings.groupby("equipment_id"):
        if not len(read_at := unit["time"][~np.isnan(resample.measured(unit, "top_oil_c"))]):
            continue
        hours = resample.resample_unit(unit[unit["time"] >= read_at.iloc[-1] - _CONTEXT], to_last=True)
        forecaster = fleet.for_unit(name, len(hours))
        if "softs" in forecaster.shares and name in stored_rows:
            positions = stored_rows[name]
            latest = windows["time"].array[positions].searchsorted(hours["time"].array, side="right") - 1
            known = np.where(latest[:, None] >= 0, modes[positions[latest]], np.nan)
            hours = pd.concat([hours, pd.DataFrame(known, columns=MODES)], axis=1)
        series, last = HourlyArrays(hours, outlooks), np.array([len(hours) - 1])
        if not series.is_frozen[-1]:
            change, informed = forecaster.change_k(series, last)
            half_width = forecaster.half_width_k(series, last, intervals.spread_k(series), informed)
            tables.append(forecast_table(series, last, change, half_width))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=list(_COLUMNS)).astype(_COLUMNS)
