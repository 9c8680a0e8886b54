"""The Dagster definitions of a family's ingestion, with one partition for each campaign."""

from collections.abc import Iterator

import dagster as dg

from assets import ingestion
from assets.factory import metadata
from data_contracts.errors import InputError
from data_contracts.schema.declaration import Schema
from resources.home import Home
from resources.run_settings import RunSettings


def partitions_name(family: str) -> str:
    """The name of the dynamic partitions that are a family's campaigns."""
    return f"{family}_campaigns"


def ingestion_assets(schema: Schema) -> list[dg.AssetsDefinition]:
    """The assets that read a family's campaigns. Bad input fails the contract check but no step."""
    family = schema.family
    partitions = dg.DynamicPartitionsDefinition(name=partitions_name(family))
    raw_spec, *specs = (
        dg.AssetSpec(
            [family, table],
            description=description,
            deps=[] if table == "raw" else [dg.AssetKey([family, "raw"])],
            partitions_def=partitions,
            group_name=family,
            code_version=ingestion.code_version(family),
            kinds={"parquet"},
        )
        for table, description in ingestion.descriptions(schema).items()
    )
    contract = dg.AssetCheckSpec(
        "contract",
        asset=[family, "readings"],
        description="The family's Great Expectations suite. Readings that fail it are never published.",
    )

    @dg.multi_asset(name=f"{family}__raw", specs=[raw_spec])
    def raw(context: dg.AssetExecutionContext, workspace: RunSettings) -> dg.MaterializeResult:
        ingestion.read_campaign(workspace, family, context.partition_key)
        return _result(workspace.home, raw_spec.key, context.partition_key)

    @dg.multi_asset(name=f"{family}__readings", specs=specs, check_specs=[contract])
    def readings(
        context: dg.AssetExecutionContext, workspace: RunSettings
    ) -> Iterator[dg.AssetCheckResult | dg.MaterializeResult]:
        home, name = workspace.home, context.partition_key
        try:
            ingestion.publish_campaign(workspace, family, name)
        except InputError as error:
            raise dg.Failure(str(error)) from None
        intake = home.lake.read(f"{family}/intake", [name]).iloc[0]
        passed = intake["state"] == "accepted"
        yield dg.AssetCheckResult(passed=passed, description=intake["message"], metadata={"campaign": name})
        yield from (_result(home, spec.key, name) for spec in specs)

    return [raw, readings]


def _result(home: Home, key: dg.AssetKey, name: str) -> dg.MaterializeResult:
    family, table = key.path
    preview = ingestion.preview(home, family, table, name, metadata.MAX_ROWS + 1)
    shown = metadata.table_metadata(preview.head, preview.empty_reason) if preview else {}
    return dg.MaterializeResult(asset_key=key, metadata=shown | {"dagster/row_count": preview.rows if preview else 0})
