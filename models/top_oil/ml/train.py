"""Trains the served forecaster: its members are weighted on validation, then fitted again on all known rows."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from models.progress import progress_bar
from models.thermal import ThermalConstants
from models.top_oil.budgets import ServingBudget
from models.top_oil.features import resample
from models.top_oil.features.series import HORIZONS, HourlyArrays
from models.top_oil.features.splits import FleetOrigins, SplitSeries, subsample
from models.top_oil.features.windows import MODES
from models.top_oil.ml import baselines, blending, foresight, intervals, linear, network, trees
from models.top_oil.ml.forecaster import FleetForecaster, Forecaster, SharedModels
from models.top_oil.rules import cooling


def members(forecaster: Forecaster) -> list[str]:
    """The names of the members that a newly fitted forecaster can blend."""
    always = ["persistence", "yesterday", "plain", "ridge", "linear", "trees", "softs"]
    return [*always, "thermal"] if forecaster.thermal else always


def fit_and_blend(units: Mapping[str, SplitSeries], budget: ServingBudget, seed: int) -> FleetForecaster:
    """Fit on each unit's training rows, then weigh its members and calibrate its intervals on its validation rows."""
    stops = {name: unit.validation_start for name, unit in units.items()}
    train = _fleet_origins(units, dict.fromkeys(units, 0), stops)
    validation = _fleet_origins(units, stops, {name: unit.test_start for name, unit in units.items()})
    softs = network.fit_served(
        subsample(train, budget.origins, seed),
        subsample(validation, budget.origins // 8, seed),
        replace(budget.training, seed=seed),
    )
    fleet = refit(FleetForecaster(dict.fromkeys(units, Forecaster())), units, stops, budget, seed, softs)
    blended = {}
    for name in progress_bar(units, "weighing forecasters"):
        series, origins, forecaster = units[name].series, units[name].validation, fleet.units[name]
        changes = forecaster.members_k(series, origins, members(forecaster))
        errors = {member: change - series.changes(origins) for member, change in changes.items()}
        forecaster = replace(forecaster, shares=blending.shares(errors))
        spread = intervals.spread_k(series)[origins]
        calibration = intervals.calibrate(forecaster.blend_k(errors), errors["linear"], spread)
        informed = forecaster.inform(series, origins, forecaster.blend_k(changes))
        weighed = forecaster.foresight.weigh(forecaster.blend_k(errors), informed, spread)
        blended[name] = replace(forecaster, calibration=calibration, foresight=weighed)
    return FleetForecaster(blended, fleet.shared)


def refit(
    fleet: FleetForecaster,
    units: Mapping[str, SplitSeries],
    stops: Mapping[str, int],
    budget: ServingBudget,
    seed: int,
    softs: object = None,
) -> FleetForecaster:
    """The same blends, fitted on each unit's rows before its stop. The network, which needs validation, stays."""
    pool = subsample(_fleet_origins(units, dict.fromkeys(units, 0), stops), budget.origins, seed)
    softs = fleet.shared.softs if fleet.shared else softs
    shared = SharedModels(linear.fit_fleet(pool), trees.fit(pool, budget.rounds, seed), softs)
    forecasters = {}
    for name in progress_bar(units, "fitting forecasters"):
        series, stop = units[name].series, stops[name]
        known, origins = series.rows.iloc[:stop], series.valid_origins(0, stop)
        covariates = [
            column for column in resample.covariates(known) if column not in MODES and known[column].nunique() > 1
        ]
        thermal = cooling.last_constants(HourlyArrays(known)) or fleet.units[name].thermal
        forecasters[name] = replace(
            fleet.units[name],
            shared=shared,
            linear=linear.fit(series, origins, covariates),
            ridge=baselines.fit_ridge(series, origins),
            thermal=thermal,
            foresight=foresight.fit(
                series, stop, covariates, thermal or ThermalConstants(), fleet.units[name].foresight
            ),
            learned_hour=int(series.hour[stop - 1]),
        )
    return FleetForecaster(forecasters, shared)


def _fleet_origins(
    units: Mapping[str, SplitSeries], starts: Mapping[str, int], stops: Mapping[str, int]
) -> FleetOrigins:
    """Every unit's origins between its start and its stop, but none from hours that another unit holds out.

    Neighbours share their weather, so a shared model that saw one unit's week has seen part of the other's.
    """
    spans = [unit.series.hour[[stops[name], -1]] for name, unit in units.items() if stops[name] < len(unit.series)]
    first, last = np.unique(np.reshape(spans, (-1, 2)), axis=0).T
    pool = []
    for name, unit in units.items():
        origins = unit.series.valid_origins(starts[name], stops[name])
        hour = unit.series.hour[origins, None]
        if len(origins := origins[((hour + len(HORIZONS) < first) | (hour > last)).all(axis=1)]):
            pool.append((unit.series, origins))
    return pool
