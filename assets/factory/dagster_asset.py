"""The Dagster definition of an asset function: its specs, its step and what the step reports."""

from collections.abc import Iterator
from contextlib import nullcontext
from functools import cache

import dagster as dg

from assets.factory import metadata
from assets.factory.asset_def import AssetDef, AssetKind
from assets.factory.dagster_ingestion import ingestion_assets
from assets.factory.decorators import Family
from assets.factory.inputs import upstream
from data_contracts.errors import InputError
from resources.lake.store import Lake
from resources.run_settings import RunSettings

GPU_POOL = "gpu"
# Held by whatever is using the machine's cores: a nightly run, or a training launched on its own.
CORES_LOCK = "cores"


@cache
def family_assets(family: Family) -> list[dg.AssetsDefinition]:
    """Every Dagster asset of a family."""
    return [*ingestion_assets(family.schema), *map(_dagster_asset, family.asset_defs)]


def _dagster_asset(asset_def: AssetDef) -> dg.AssetsDefinition:
    family, name = asset_def.family, asset_def.name
    specs = [
        dg.AssetSpec(
            [family, output],
            description=description,
            deps=upstream(family, asset_def.input_names),
            group_name=f"{family}_study" if asset_def.is_study else family,
            code_version=asset_def.code_version,
            kinds={"parquet"},
        )
        for output, description in asset_def.outputs.items()
    ]

    @dg.multi_asset(name=f"{family}__{name}", specs=specs, pool=GPU_POOL if asset_def.trains else None)
    def materialize(workspace: RunSettings) -> Iterator[dg.MaterializeResult]:
        home = workspace.home
        try:
            # A night holds the cores already, and where there is a GPU the pool makes training take turns.
            must_wait = asset_def.trains and not workspace.reuse and not home.settings().gpu
            with home.lock(CORES_LOCK) if must_wait else nullcontext(), home.lock(f"{family}.{name}"):
                asset_def.refresh(workspace)
                results = [_result(asset_def, home.lake, key) for key in asset_def.table_keys]
        except InputError as refusal:
            raise dg.Failure(str(refusal)) from None
        yield from results

    return materialize


def _result(asset_def: AssetDef, lake: Lake, key: str) -> dg.MaterializeResult:
    preview = asset_def.preview(lake, key, metadata.MAX_ROWS + 1)
    shown = metadata.table_metadata(preview.head, preview.empty_reason, asset_def.kind is AssetKind.PAPER_OUTPUT)
    return dg.MaterializeResult(
        asset_key=dg.AssetKey.from_user_string(key),
        metadata=shown | {"dagster/row_count": preview.rows},
        data_version=dg.DataVersion(preview.version),
    )
