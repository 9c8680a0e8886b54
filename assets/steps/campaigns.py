"""The Dagster definitions of a family's ingestion, with one partition for each campaign, and their checks."""

import os
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import Any

import dagster as dg

from assets import ingestion, sources
from assets.factory import metadata
from assets.steps.running import step
from data_contracts.errors import InputError
from data_contracts.schema.declaration import Schema
from data_contracts.schema.manifest import MANIFEST
from resources.home import Home
from resources.run_settings import RunSettings

# In the metadata of the failure of a step whose campaign was refused.
REFUSED = "refused campaign"
_CONTRACT = "contract"
_MAX_FILES_LISTED = 200


def partitions_name(family: str) -> str:
    """The name of the dynamic partitions that are a family's campaigns."""
    return f"{family}_campaigns"


def ingestion_keys(schema: Schema) -> list[dg.AssetKey]:
    """The keys of the assets that read a family's campaigns."""
    return [dg.AssetKey([schema.family, table]) for table in ingestion.descriptions(schema)]


def ingestion_assets(schema: Schema) -> list[dg.AssetsDefinition]:
    """The assets that read a family's campaigns. A refused campaign fails the check, and its own `readings`."""
    family = schema.family
    partitions = dg.DynamicPartitionsDefinition(name=partitions_name(family))
    specs = {
        table: dg.AssetSpec(
            [family, table],
            description=description,
            deps=[sources.files_key(family) if table == "raw" else dg.AssetKey([family, "raw"])],
            partitions_def=partitions,
            group_name=family,
            code_version=ingestion.code_version(family),
            kinds={"parquet"},
        )
        for table, description in ingestion.descriptions(schema).items()
    }
    raw_spec = specs.pop("raw")
    contract = dg.AssetCheckSpec(
        _CONTRACT,
        asset=specs["readings"].key,
        description="Every campaign of the family passes its Great Expectations suite. What fails is never published.",
    )

    @dg.multi_asset(name=f"{family}__raw", specs=[raw_spec])
    def raw(context: dg.AssetExecutionContext, workspace: RunSettings) -> dg.MaterializeResult:
        home, name = workspace.home, context.partition_key
        with step(workspace) as workers:
            workers.run_step(partial(ingestion.read_campaign, workspace, family, name))
            return _result(home, raw_spec.key, name, files=_file_list(home, name))

    @dg.multi_asset(name=f"{family}__readings", specs=list(specs.values()), check_specs=[contract])
    def readings(
        context: dg.AssetExecutionContext, workspace: RunSettings
    ) -> Iterator[dg.AssetCheckResult | dg.MaterializeResult]:
        home, name = workspace.home, context.partition_key
        with step(workspace) as workers:
            workers.run_step(partial(ingestion.publish_campaign, workspace, family, name))
            intake = _intake(home, family, context.instance.get_dynamic_partitions(partitions_name(family)))
            results = {table: _result(home, spec.key, name) for table, spec in specs.items()}
        yield dg.AssetCheckResult(**_verdict(intake))
        # In a backfill, a failed partition would hold back all that follows it, the fleet's report included.
        if name in intake and intake[name]["state"] == "refused" and "dagster/backfill" not in context.run.tags:
            yield results["intake"]
            raise dg.Failure(f"{name} was refused.\n{intake[name]['message']}", {REFUSED: name})
        yield from results.values()

    return [raw, readings]


def contract_evaluation(home: Home, family: str, campaigns: Collection[str]) -> dg.AssetCheckEvaluation:
    """The result of a family's contract check, when these campaigns are all that it has left."""
    return dg.AssetCheckEvaluation(
        dg.AssetKey([family, "readings"]), _CONTRACT, **_verdict(_intake(home, family, campaigns))
    )


def refused_campaigns(home: Home) -> list[dict[str, str]]:
    """The rows of `fleet/campaigns` that were not accepted."""
    return [row for row in home.lake.read("fleet/campaigns").to_dict("records") if row["state"] != "accepted"]


@dg.asset_check(asset=dg.AssetKey(["fleet", "campaigns"]), name="accepted")
def campaigns_accepted(workspace: RunSettings) -> dg.AssetCheckResult:
    """Every folder in `campaigns/` has a valid manifest, and was accepted."""
    return dg.AssetCheckResult(**_verdict({row["campaign"]: row for row in refused_campaigns(workspace.home)}))


def _intake(home: Home, family: str, campaigns: Collection[str]) -> dict[str, Mapping[str, str]]:
    rows = home.lake.read(f"{family}/intake").to_dict("records")
    return {row["campaign"]: row for row in rows if row["campaign"] in campaigns}


def _verdict(intake: Mapping[str, Mapping[str, str]]) -> dict[str, Any]:
    """The fields of a check's result. It speaks of all campaigns, so that a sound one cannot hide a refused one."""
    refused = {name: row["message"] for name, row in intake.items() if row["state"] != "accepted"}
    return {
        "passed": not refused,
        "description": f"Refused: {', '.join(refused)}." if refused else "No campaign is refused.",
        "metadata": {name: dg.MetadataValue.text(message) for name, message in refused.items()},
    }


def _file_list(home: Home, name: str) -> dg.MetadataValue:
    try:
        campaign = home.campaigns.open(name)
        files = [os.path.relpath(path, campaign.folder) for path in campaign.files(("",)) if path.name != MANIFEST]
    except InputError:  # `intake` says why.
        files = []
    unlisted = len(files) - _MAX_FILES_LISTED
    return dg.MetadataValue.json([*files[:_MAX_FILES_LISTED], *[f"and {unlisted:,} more"] * (unlisted > 0)])


def _result(home: Home, key: dg.AssetKey, name: str, **more: dg.MetadataValue) -> dg.MaterializeResult:
    family, table = key.path
    preview = ingestion.preview(home, family, table, name, metadata.MAX_ROWS + 1)
    if preview is None:
        return dg.MaterializeResult(asset_key=key, metadata={"dagster/row_count": 0, **more})
    return metadata.materialization(key, preview, more=more)
