"""The asset graph: all assets, their order, and which are out of date."""

import warnings
from collections.abc import Callable, Collection
from functools import cache
from graphlib import TopologicalSorter

import dagster as dg

from assets import fleet
from assets.factory.asset_def import AssetDef
from assets.factory.dagster_asset import family_assets
from assets.factory.discovery import FAMILIES
from data_contracts.errors import InputError
from resources.lake.readings import ReadingsView
from resources.run_settings import RunSettings


@cache
def all_assets() -> list[dg.AssetsDefinition]:
    """The assets of every family, and those that span the families."""
    return [*(asset for family in FAMILIES.values() for asset in family_assets(family)), *fleet.ASSETS]


def group_keys(name: str) -> set[dg.AssetKey]:
    """The keys of the assets in a group that spans the families, such as `fleet`."""
    return {spec.key for asset in fleet.ASSETS for spec in asset.specs if spec.group_name == name}


def resolve_selection(query: str) -> set[dg.AssetKey]:
    """The keys of the assets that a selection in Dagster's syntax names."""
    try:
        with warnings.catch_warnings(category=dg.BetaWarning, action="ignore"):  # Its parser warns of its own call.
            keys = set(dg.AssetSelection.from_string(query).resolve(all_assets()))
    except Exception:  # The parser's errors share no base of their own.
        keys = set()
    if not keys:
        raise InputError(f"{query!r} selects no asset. Write keys such as top_oil/forecasts.")
    return keys


def asset_defs(family: str, is_wanted: Callable[[AssetDef], bool]) -> list[AssetDef]:
    """Those of a family's assets that `is_wanted` accepts, in dependency order."""
    defined = FAMILIES[family].asset_defs
    order = TopologicalSorter(
        {asset_def: list(filter(asset_def.depends_on, defined)) for asset_def in defined}
    ).static_order()
    return list(filter(is_wanted, order))


def with_upstream(last: AssetDef) -> list[AssetDef]:
    """An asset and all that it depends on, in dependency order."""
    found = [last]
    for asset_def in reversed(asset_defs(last.family, lambda _: True)):
        if any(later.depends_on(asset_def) for later in found):
            found.append(asset_def)
    return found[::-1]


def out_of_date(family: str, ordered: Collection[AssetDef], run_settings: RunSettings) -> list[AssetDef]:
    """Those of these assets that are out of date, or depend on one that is."""
    readings, found = ReadingsView(run_settings.home.lake, family, run_settings.now), list[AssetDef]()
    for asset_def in ordered:
        if any(map(asset_def.depends_on, found)) or not asset_def.is_current(run_settings, readings):
            found.append(asset_def)
    return found
