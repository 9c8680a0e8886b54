"""The assets of each campaign, alike in every family: `raw`, then `readings`, `rejected`, `merged` and `intake`."""

from collections.abc import Iterator
from typing import Any

import dagster as dg
import pandas as pd

from assets.factory.metadata import described
from assets.factory.versioning import code_version, digest
from data_contracts.errors import Refusal
from data_contracts.families import FAMILIES
from data_contracts.ingest import deduplicate, equipment_ids, intake
from data_contracts.schema.declaration import Campaign, Schema
from resources.home import Home
from resources.lake.readings import Published
from resources.lake.store import Tag
from resources.run_settings import Workspace

TABLES = ("raw", "readings", "rejected", "merged", "intake")
INTAKE_COLUMNS = ["campaign", "family", "state", "message", "rows_read", "accepted", "repeated", "rejected"]


def partitions_name(family: str) -> str:
    """The name of the dynamic partitions that are a family's campaigns."""
    return f"{family}_campaigns"


def campaign_stamp(home: Home, family: str, name: str) -> str:
    """What a campaign's tables depend on: its files and our code."""
    return digest(code_version(family), home.campaigns.fingerprint(name))


def ingestion_assets(schema: Schema) -> list[dg.AssetsDefinition]:
    """A refusal fails the contract check and no step: earlier readings stand, and the rest of the run goes on."""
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
    def raw(context: dg.AssetExecutionContext, workspace: Workspace) -> dg.MaterializeResult:
        return dg.MaterializeResult(metadata=_read(workspace.home, family, context.partition_key))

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
        context: dg.AssetExecutionContext, workspace: Workspace
    ) -> Iterator[dg.AssetCheckResult | dg.MaterializeResult]:
        home, name = workspace.home, context.partition_key
        read = home.lake.tag(f"{family}/raw", name)
        if read is None:
            raise dg.Failure(f"Materialize {family}/raw for {name} first.")
        try:
            record, shown, expectations = _publish(workspace, family, name, read)
        except Refusal as refusal:
            record, shown = {"state": "refused", "message": str(refusal)}, {}
            yield dg.AssetCheckResult(passed=False, description=str(refusal), metadata={"campaign": name})
        else:
            yield dg.AssetCheckResult(passed=True, metadata={"campaign": name, "expectations": expectations})
        # Written last: its stamp tells the next run that this campaign is done.
        summary = pd.DataFrame([{"campaign": name, "family": family, **record}], columns=[*INTAKE_COLUMNS, "notes"])
        summary = summary.astype(dict.fromkeys(INTAKE_COLUMNS[4:], "Int64") | {"notes": "str"})
        home.lake.write(f"{family}/intake", summary, Tag(read.stamp), name)
        shown["intake"] = described(summary)
        for table in descriptions:
            metadata = shown.get(table, {"refused": "Any earlier result stands."})
            yield dg.MaterializeResult(asset_key=[family, table], metadata=metadata)

    return [raw, readings]


# The tables live in these two functions, because Dagster keeps for good the locals of one that builds a result.
def _read(home: Home, family: str, name: str) -> dict[str, Any]:
    stamp, problem, notes = campaign_stamp(home, family, name), None, ""
    try:
        campaign = home.campaigns.open(name)
        table, notes = intake.read(campaign), "\n".join(campaign.notes)
    except Refusal as refusal:
        table, problem = pd.DataFrame(columns=["source_file"], dtype="str"), str(refusal)
    home.lake.write(f"{family}/raw", table, Tag(stamp, problem, {"notes": notes}), name)
    return described(table, problem)


def _publish(workspace: Workspace, family: str, name: str, read: Tag) -> tuple[dict[str, Any], dict[str, Any], int]:
    """Give the campaign's row of `intake`, each table's metadata, and the number of expectations met."""
    if read.shortage:
        raise Refusal(read.shortage)
    home = workspace.home
    campaign = home.campaigns.open(name)
    _keep_origins_apart(home, campaign)
    campaign.notes.extend(read.facts.get("notes", "").splitlines())
    taken = intake.admit(home.lake.read(f"{family}/raw", [name]), campaign)
    tables = {"rejected": taken.rejected, "merged": taken.merged, "readings": taken.readings}
    time, manifest = taken.readings["time"], campaign.manifest
    facts = {"first": str(time.min(skipna=False)), "last": str(time.max())}
    facts |= {"origin": manifest.origin, "use": manifest.use}
    for table, rows in tables.items():
        home.lake.write(f"{family}/{table}", rows, Tag(read.stamp, facts=facts), name)
    told = _told(taken, name, Published(home.lake, family, workspace.now))
    record = {"state": "accepted", "rows_read": sum(taken.counts.values()), **taken.counts, **told}
    return record, {table: described(rows) for table, rows in tables.items()}, taken.expectations


def _told(taken: intake.Intake, name: str, published: Published) -> dict[str, str]:
    """A line on the campaign, and all else that its owner should know, also of how it meets the others."""
    overlap, message = published.overlap(name), str(taken)
    others = {equipment for other in published.tags if other != name for equipment in published.equipment(other)}
    notes = [
        *taken.remarks(),
        *equipment_ids.lookalikes(published.equipment(name), others),
        *deduplicate.corrections(overlap),
    ]
    if len(overlap):
        message += f"; {len(overlap):,} also in other campaigns ({overlap['kind'].eq('corrected').sum():,} corrected)"
    if later := taken.readings["time"].gt(published.now).sum():
        message += f"; {later:,} lie in the future, and count once their time comes"
    return {"message": message, "notes": "\n".join(dict.fromkeys(notes))}


def _keep_origins_apart(home: Home, campaign: Campaign) -> None:
    for family in FAMILIES:
        for name, tag in home.lake.tags(f"{family}/readings").items():
            if name != campaign.name and tag.facts["origin"] != campaign.manifest.origin:
                raise Refusal(
                    f"{campaign.name} is {campaign.manifest.origin}, but this home holds {tag.facts['origin']} "
                    f"data ({name}). Keep the two in separate homes, with --home."
                )
