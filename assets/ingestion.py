"""The assets of each campaign, alike in every family: `raw`, then `readings`, `rejected`, `merged` and `intake`."""

from collections.abc import Iterator
from typing import Any

import dagster as dg
import pandas as pd

from assets.factory.metadata import table_metadata
from assets.factory.versioning import code_version, digest
from data_contracts.errors import InputError
from data_contracts.families import FAMILIES
from data_contracts.ingest import deduplicate, equipment_ids, intake
from data_contracts.schema.declaration import Campaign, Schema
from resources.home import Home
from resources.lake.readings import ReadingsView
from resources.lake.store import PartMetadata
from resources.run_settings import RunSettings

TABLES = ("raw", "readings", "rejected", "merged", "intake")
INTAKE_COLUMNS = ["campaign", "family", "state", "message", "rows_read", "accepted", "repeated", "rejected"]


def partitions_name(family: str) -> str:
    """The name of the dynamic partitions that are a family's campaigns."""
    return f"{family}_campaigns"


def campaign_cache_key(home: Home, family: str, name: str) -> str:
    """A digest of all that a campaign's tables depend on: its files and our code."""
    return digest(code_version(family), home.campaigns.fingerprint(name))


def ingestion_assets(schema: Schema) -> list[dg.AssetsDefinition]:
    """The assets that read a family's campaigns, with one partition for each campaign.

    Bad input fails the contract check but no step, so earlier readings remain and the rest of the run goes on.
    """
    family = schema.family
    partitions = dg.DynamicPartitionsDefinition(name=partitions_name(family))

    def spec(name: str, description: str, upstream: list[list[str]]) -> dg.AssetSpec:
        return dg.AssetSpec(
            [family, name],
            description=description,
            deps=map(dg.AssetKey, upstream),
            partitions_def=partitions,
            group_name=family,
            code_version=code_version(family),
            kinds={"parquet"},
        )

    @dg.multi_asset(
        name=f"{family}__raw", specs=[spec("raw", "A campaign's files as read, under their own headers.", [])]
    )
    def raw(context: dg.AssetExecutionContext, workspace: RunSettings) -> dg.MaterializeResult:
        return dg.MaterializeResult(metadata=_write_raw(workspace.home, family, context.partition_key))

    glossary = "".join(f"\n- `{q.name}`: {q.description}." for q in schema.quantities)
    descriptions = {
        "readings": f"Readings that passed the contract, in our names, units and UTC.\n{glossary}",
        "rejected": "Each row that was left out, with its file, its row and the reason.",
        "merged": "Each row that went into another's reading: joined to it, repeated, or corrected, with the change.",
        "intake": "Whether the campaign was accepted, and where each of its rows went.",
    }
    contract = dg.AssetCheckSpec(
        "contract",
        asset=[family, "readings"],
        description="The family's Great Expectations suite. Readings that fail it are never published.",
    )

    @dg.multi_asset(
        name=f"{family}__readings",
        specs=[spec(name, text, [[family, "raw"]]) for name, text in descriptions.items()],
        check_specs=[contract],
    )
    def readings(
        context: dg.AssetExecutionContext, workspace: RunSettings
    ) -> Iterator[dg.AssetCheckResult | dg.MaterializeResult]:
        home, name = workspace.home, context.partition_key
        raw_metadata = home.lake.metadata(f"{family}/raw", name)
        if raw_metadata is None:
            raise dg.Failure(f"Materialize {family}/raw for {name} first.")
        try:
            record, metadata_of, expectations = _publish(workspace, family, name, raw_metadata)
        except InputError as error:
            record, metadata_of = {"state": "refused", "message": str(error)}, {}
            yield dg.AssetCheckResult(passed=False, description=str(error), metadata={"campaign": name})
        else:
            yield dg.AssetCheckResult(passed=True, metadata={"campaign": name, "expectations": expectations})
        # Written last: its cache key tells the next run that this campaign is done.
        summary = pd.DataFrame([{"campaign": name, "family": family, **record}], columns=[*INTAKE_COLUMNS, "notes"])
        summary = summary.astype(dict.fromkeys(INTAKE_COLUMNS[4:], "Int64") | {"notes": "str"})
        home.lake.write(f"{family}/intake", summary, PartMetadata(raw_metadata.cache_key), name)
        metadata_of["intake"] = table_metadata(summary)
        for table in descriptions:
            metadata = metadata_of.get(table, {"refused": "Any earlier result stands."})
            yield dg.MaterializeResult(asset_key=[family, table], metadata=metadata)

    return [raw, readings]


# Tables are held only in these two functions: Dagster never frees the locals of one that builds a result.
def _write_raw(home: Home, family: str, name: str) -> dict[str, Any]:
    cache_key, problem, notes = campaign_cache_key(home, family, name), None, ""
    try:
        campaign = home.campaigns.open(name)
        table, notes = intake.read(campaign), "\n".join(campaign.notes)
    except InputError as error:
        table, problem = pd.DataFrame(columns=["source_file"], dtype="str"), str(error)
    home.lake.write(f"{family}/raw", table, PartMetadata(cache_key, problem, notes), name)
    return table_metadata(table, problem)


def _publish(
    run_settings: RunSettings, family: str, name: str, raw_metadata: PartMetadata
) -> tuple[dict[str, Any], dict[str, Any], int]:
    """Write the validated tables. Returns the row of `intake`, each table's metadata and the expectations met."""
    if raw_metadata.empty_reason:
        raise InputError(raw_metadata.empty_reason)
    home = run_settings.home
    campaign = home.campaigns.open(name)
    _refuse_mixed_origins(home, campaign)
    campaign.notes.extend(raw_metadata.notes.splitlines())
    admitted = intake.admit(home.lake.read(f"{family}/raw", [name]), campaign)
    tables = {"rejected": admitted.rejected, "merged": admitted.merged, "readings": admitted.readings}
    time, manifest = admitted.readings["time"], campaign.manifest
    metadata = PartMetadata(
        raw_metadata.cache_key,
        origin=manifest.origin,
        use=manifest.use,
        first_time=None if time.hasnans else time.min(),
        last_time=time.max() if time.notna().any() else None,
    )
    for table, rows in tables.items():
        home.lake.write(f"{family}/{table}", rows, metadata, name)
    summary_text = _intake_summary(admitted, name, ReadingsView(home.lake, family, run_settings.now))
    record = {"state": "accepted", "rows_read": sum(admitted.counts.values()), **admitted.counts, **summary_text}
    return record, {table: table_metadata(rows) for table, rows in tables.items()}, admitted.expectations


def _intake_summary(admitted: intake.Intake, name: str, view: ReadingsView) -> dict[str, str]:
    """The `message` and `notes` of a campaign's row of `intake`, overlaps with other campaigns included."""
    overlap, message = view.overlap(name), str(admitted)
    others = {equipment for other in view.campaigns if other != name for equipment in view.equipment(other)}
    notes = [
        *admitted.remarks(),
        *equipment_ids.lookalike_notes(view.equipment(name), others),
        *deduplicate.corrections(overlap),
    ]
    if len(overlap):
        message += f"; {len(overlap):,} also in other campaigns ({overlap['kind'].eq('corrected').sum():,} corrected)"
    if later := admitted.readings["time"].gt(view.now).sum():
        message += f"; {later:,} lie in the future, and count once their time comes"
    return {"message": message, "notes": "\n".join(dict.fromkeys(notes))}


def _refuse_mixed_origins(home: Home, campaign: Campaign) -> None:
    for family in FAMILIES:
        for name, metadata in home.lake.metadata_by_part(f"{family}/readings").items():
            if name != campaign.name and metadata.origin != campaign.manifest.origin:
                raise InputError(
                    f"{campaign.name} is {campaign.manifest.origin}, but this home holds {metadata.origin} "
                    f"data ({name}). Keep the two in separate homes, with --home."
                )
