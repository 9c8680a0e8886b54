"""How the served forecaster is made: its members are weighed on validation, then fitted again on all that is known."""

from collections.abc import Mapping
from dataclasses import replace

from models.progress import shown
from models.top_oil.budgets import Nightly
from models.top_oil.features import resample
from models.top_oil.features.series import HORIZONS, Series
from models.top_oil.features.splits import Pool, Unit, thinned
from models.top_oil.features.windows import MODES
from models.top_oil.limits import OilLimits
from models.top_oil.ml import baselines, blending, intervals, linear, network, trees
from models.top_oil.ml.forecaster import Fleet, Forecaster, Shared
from models.top_oil.rules import cooling


def members(forecaster: Forecaster) -> list[str]:
    """All that a newly fitted forecaster can blend."""
    always = ["persistence", "yesterday", "plain", "ridge", "linear", "trees", "softs"]
    return [*always, "thermal"] if forecaster.thermal else always


def chosen(units: Mapping[str, Unit], budget: Nightly, seed: int) -> Fleet:
    """Fit on each unit's training rows, then weigh its members and calibrate its intervals on its validation rows."""
    stops = {name: unit.validation_start for name, unit in units.items()}
    train = _pool(units, dict.fromkeys(units, 0), stops)
    validation = _pool(units, stops, {name: unit.test_start for name, unit in units.items()})
    softs = network.fit_served(
        thinned(train, budget.origins, seed),
        thinned(validation, budget.origins // 8, seed),
        replace(budget.training, seed=seed),
    )
    fleet = refitted(Fleet(dict.fromkeys(units, Forecaster())), units, stops, budget, seed, softs)
    weighed = {}
    for name in shown(units, "weighing forecasters"):
        series, origins, forecaster = units[name].series, units[name].validation, fleet.units[name]
        changes = forecaster.members_k(series, origins, members(forecaster))
        errors = {member: change - series.changes(origins) for member, change in changes.items()}
        forecaster = replace(forecaster, shares=blending.shares(errors))
        spread = intervals.spread_k(series)[origins]
        calibration = intervals.calibrated(forecaster.blended_k(errors), errors["linear"], spread)
        weighed[name] = replace(forecaster, calibration=calibration)
    return Fleet(weighed, fleet.shared)


def refitted(
    fleet: Fleet, units: Mapping[str, Unit], stops: Mapping[str, int], budget: Nightly, seed: int, softs: object = None
) -> Fleet:
    """The same blends, fitted on each unit's rows before its stop. The network, which needs validation, stays."""
    pool = thinned(_pool(units, dict.fromkeys(units, 0), stops), budget.origins, seed)
    softs = fleet.shared.softs if fleet.shared else softs
    shared = Shared(linear.fit_fleet(pool), trees.fit(pool, budget.rounds, seed), softs)
    forecasters = {}
    for name in shown(units, "fitting forecasters"):
        series, stop = units[name].series, stops[name]
        known, origins = series.rows.iloc[:stop], series.sound_origins(0, stop)
        covariates = [own for own in resample.covariates(known) if own not in MODES and known[own].nunique() > 1]
        forecasters[name] = replace(
            fleet.units[name],
            shared=shared,
            linear=linear.fit(series, origins, covariates),
            ridge=baselines.fit_ridge(series, origins),
            thermal=cooling.follow(Series(known), OilLimits()).constants or fleet.units[name].thermal,
            learned_hour=int(series.hour[stop - 1]),
        )
    return Fleet(forecasters, shared)


def _pool(units: Mapping[str, Unit], starts: Mapping[str, int], stops: Mapping[str, int]) -> Pool:
    """Every unit's origins between its start and its stop, but none from hours that another unit holds out.

    Neighbours share their weather, so a shared model that saw one unit's week has seen part of the other's.
    """
    held = {
        (unit.series.hour[stops[name]], unit.series.hour[-1])
        for name, unit in units.items()
        if stops[name] < len(unit.series)
    }
    pool = []
    for name, unit in units.items():
        origins = unit.series.sound_origins(starts[name], stops[name])
        for first, last in held:
            hour = unit.series.hour[origins]
            origins = origins[(hour + len(HORIZONS) < first) | (hour > last)]
        if len(origins):
            pool.append((unit.series, origins))
    return pool
