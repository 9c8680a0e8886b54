"""The Dagster definition of an asset function: its specs, its step and what the step reports."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial

import dagster as dg

from assets import sources
from assets.factory import metadata
from assets.factory.asset_def import AssetDef, AssetKind, Tables
from assets.factory.decorators import Family
from assets.factory.discovery import FAMILIES
from assets.factory.inputs import Inputs, upstream
from assets.steps import columns
from assets.steps.campaigns import ingestion_assets
from assets.steps.running import step
from data_contracts import outputs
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
    specs = [
        dg.AssetSpec(
            [family, output],
            description=description,
            deps=[*upstream(family, asset_def.input_names), *sources.read_by(asset_def)],
            group_name=f"{family}_study" if asset_def.is_study else family,
            code_version=asset_def.code_version,
            kinds={"parquet"},
            metadata=columns.schema_metadata(dg.AssetKey([family, output])),
        )
        for output, description in asset_def.outputs.items()
    ]
    checks = columns.check_specs(spec.key for spec in specs)

    @dg.multi_asset(name=f"{family}__{name}", specs=specs, check_specs=checks)
    def materialize(workspace: RunSettings) -> Iterator[dg.AssetCheckResult | dg.MaterializeResult]:
        home = workspace.home
        with step(workspace, asset_def.trains) as workers, home.lock(f"{family}.{name}"):
            refresh = partial(workers.run_step, partial(_refresh, family, name, workspace), asset_def.trains)
            yield from columns.report_checks(checks, refresh)
            results = [_result(asset_def, home.lake, key) for key in asset_def.table_keys]
        yield from results

    return materialize


def _refresh(family: str, name: str, run_settings: RunSettings) -> None:
    """Refresh an asset, checking its columns. It goes by name, so that a worker runs the code that it has."""
    (asset_def,) = [each for each in FAMILIES[family].asset_defs if each.name == name]

    def compute_and_check(inputs: Inputs) -> Tables:
        tables = asset_def.compute(inputs)
        for output, table in tables.items():
            outputs.check(f"{family}/{output}", table)
        return tables

    replace(asset_def, compute=compute_and_check).refresh(run_settings)


def _result(asset_def: AssetDef, lake: Lake, key: str) -> dg.MaterializeResult:
    preview = asset_def.preview(lake, key, metadata.MAX_ROWS + 1)
    is_paper_output = asset_def.kind is AssetKind.PAPER_OUTPUT
    return metadata.materialization(dg.AssetKey.from_user_string(key), preview, is_paper_output)
