"""The Dagster definition of an asset function: its specs, its step and what the step reports."""

from collections.abc import Iterable, Iterator
from functools import cache, partial

import dagster as dg

from assets import sources
from assets.factory import metadata
from assets.factory.asset_def import AssetDef, AssetKind
from assets.factory.dagster_ingestion import ingestion_assets
from assets.factory.decorators import Family
from assets.factory.inputs import upstream
from assets.factory.step import step
from resources.lake.store import Lake
from resources.run_settings import RunSettings


@cache
def family_assets(family: Family) -> list[dg.AssetsDefinition]:
    """Every Dagster asset of a family."""
    return [*ingestion_assets(family.schema), *map(_dagster_asset, family.asset_defs)]


def asset_keys(asset_defs: Iterable[AssetDef]) -> list[dg.AssetKey]:
    """The keys of the tables that these asset functions write."""
    return [dg.AssetKey([each.family, output]) for each in asset_defs for output in each.outputs]


def _dagster_asset(asset_def: AssetDef) -> dg.AssetsDefinition:
    family, name = asset_def.family, asset_def.name
    read_sources = [sources.key_of_input(family, input_name) for input_name in asset_def.input_names]
    specs = [
        dg.AssetSpec(
            [family, output],
            description=description,
            deps=[*upstream(family, asset_def.input_names), *filter(None, read_sources)],
            group_name=f"{family}_study" if asset_def.is_study else family,
            code_version=asset_def.code_version,
            kinds={"parquet"},
        )
        for output, description in asset_def.outputs.items()
    ]

    @dg.multi_asset(name=f"{family}__{name}", specs=specs)
    def materialize(workspace: RunSettings) -> Iterator[dg.MaterializeResult]:
        home = workspace.home
        with step(workspace, asset_def.trains) as workers, home.lock(f"{family}.{name}"):
            workers.run_step(partial(asset_def.refresh, workspace), asset_def.trains)
            results = [_result(asset_def, home.lake, key) for key in asset_def.table_keys]
        yield from results

    return materialize


def _result(asset_def: AssetDef, lake: Lake, key: str) -> dg.MaterializeResult:
    preview = asset_def.preview(lake, key, metadata.MAX_ROWS + 1)
    is_paper_output = asset_def.kind is AssetKind.PAPER_OUTPUT
    return metadata.materialization(dg.AssetKey.from_user_string(key), preview, is_paper_output)
