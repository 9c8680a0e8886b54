"""Every asset, and which of a family's steps are out of date."""

import warnings
from collections.abc import Callable, Collection
from functools import cache
from graphlib import TopologicalSorter

import dagster as dg

from assets import fleet
from assets.factory.asset_def import Step
from assets.factory.discovery import FAMILIES
from data_contracts.errors import Refusal
from resources.lake.readings import Published
from resources.run_settings import Workspace


@cache
def all_assets() -> list[dg.AssetsDefinition]:
    """The whole graph."""
    return [*(asset for family in FAMILIES.values() for asset in family.assets), *fleet.ASSETS]


def group(name: str) -> set[dg.AssetKey]:
    """The assets of a group that spans the families."""
    return {spec.key for asset in fleet.ASSETS for spec in asset.specs if spec.group_name == name}


def selected(query: str) -> set[dg.AssetKey]:
    """The assets that one selection in Dagster's syntax names."""
    try:
        with warnings.catch_warnings(category=dg.BetaWarning, action="ignore"):  # Its parser warns of its own call.
            keys = set(dg.AssetSelection.from_string(query).resolve(all_assets()))
    except Exception:  # The parser's errors share no base of their own.
        keys = set()
    if not keys:
        raise Refusal(f"{query!r} selects no asset. Write keys such as top_oil/forecasts.")
    return keys


def steps(family: str, is_wanted: Callable[[Step], bool]) -> list[Step]:
    """Some of a family's steps, each after those that it reads."""
    own = FAMILIES[family].steps
    order = TopologicalSorter({step: list(filter(step.follows, own)) for step in own}).static_order()
    return list(filter(is_wanted, order))


def leading_to(last: Step) -> list[Step]:
    """A step, after all that it rests on."""
    found = [last]
    for step in reversed(steps(last.family, lambda _: True)):
        if any(later.follows(step) for later in found):
            found.append(step)
    return found[::-1]


def stale(family: str, ordered: Collection[Step], workspace: Workspace) -> list[Step]:
    """Those of these steps that are out of date, or will be once the ones before them have run."""
    published, found = Published(workspace.home.lake, family, workspace.now), list[Step]()
    for step in ordered:
        if any(map(step.follows, found)) or not step.is_current(workspace, published):
            found.append(step)
    return found
