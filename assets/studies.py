"""The asset that spans all studies: a page for each paper."""

from pathlib import Path
from typing import Any

import dagster as dg

from assets.factory.asset_def import AssetDef, AssetKind
from assets.factory.discovery import FAMILIES
from models.profile import Profile
from resources.lake.readings import ReadingsView
from resources.run_settings import RunSettings


def _outputs(family: str, kind: AssetKind) -> dict[str, str]:
    """The description of each table that a family's assets of one kind write."""
    asset_defs = (each for each in FAMILIES[family].asset_defs if each.kind is kind)
    return {output: description for each in asset_defs for output, description in each.outputs.items()}


@dg.asset(
    key_prefix="studies",
    group_name="studies",
    kinds={"html"},
    deps=[dg.AssetKey([family, name]) for family in FAMILIES for name in _outputs(family, AssetKind.PAPER_OUTPUT)],
)
def report(workspace: RunSettings) -> dg.MaterializeResult:
    """A page for each paper: our tables beside the published values, the figures, the leak and our departures."""
    return dg.MaterializeResult(metadata={"page": dg.MetadataValue.path(write_pages(workspace))})


def write_pages(run_settings: RunSettings) -> Path:
    """Write the pages of the studies that were run, each saying whether it is out of date. Returns the overview."""
    from resources.report.views import studies

    found = []
    for name, family in FAMILIES.items():
        readings = run_settings.readings(name)
        is_current = all(_is_unchanged(each, run_settings, readings) for each in family.asset_defs if each.is_study)
        captions, experiments = _outputs(name, AssetKind.PAPER_OUTPUT), list(_outputs(name, AssetKind.EXPERIMENT))
        found.append(studies.Study(name, captions, experiments, readings.for_training, is_current))
    return studies.write(run_settings.home, found)


def _is_unchanged(asset_def: AssetDef, run_settings: RunSettings, readings: ReadingsView) -> bool:
    """Whether the asset, if it was ever made, is current under the seed and profile that it was made with."""
    if (made := run_settings.home.lake.metadata(asset_def.table_keys[0])) is None:
        return True
    own: dict[str, Any] = {"seed": made.seed or 0, "profile": Profile(made.profile or run_settings.profile)}
    return asset_def.is_current(RunSettings(**run_settings.model_dump() | own), readings)
