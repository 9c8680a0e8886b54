"""The tables of each campaign, alike in every family: `raw`, then `readings`, `rejected`, `merged` and `intake`."""

from typing import Any

import pandas as pd

from assets.factory.metadata import Preview
from assets.factory.versioning import digest, modules_version
from data_contracts.errors import InputError
from data_contracts.families import FAMILIES
from data_contracts.ingest import deduplicate, equipment_ids, intake
from data_contracts.schema.declaration import Campaign, Schema
from resources.home import Home
from resources.lake import unit_days
from resources.lake.readings import ReadingsView
from resources.lake.store import PartMetadata
from resources.run_settings import RunSettings

TABLES = ("raw", "readings", "rejected", "merged", "intake")
INTAKE_COLUMNS = ["campaign", "family", "state", "message", "rows_read", "accepted", "repeated", "rejected"]


def code_version(family: str) -> str:
    """A digest of the code that reads a family's files, and of its libraries."""
    return modules_version(intake.__name__, f"data_contracts.families.{family}")


def campaign_cache_key(home: Home, family: str, name: str) -> str:
    """A digest of all that a campaign's tables depend on: its files and our code."""
    return digest(code_version(family), home.campaigns.fingerprint(name))


def descriptions(schema: Schema) -> dict[str, str]:
    """The description of each of `TABLES`."""
    glossary = "".join(f"\n- `{q.name}`: {q.description}." for q in schema.quantities)
    return {
        "raw": "A campaign's files as read, under their own headers.",
        "readings": f"Readings that passed the contract, in our names, units and UTC.\n{glossary}",
        "rejected": "Each row that was left out, with its file, its row and the reason.",
        "merged": "Each row that went into another's reading: joined to it, repeated, or corrected, with the change.",
        "intake": "Whether the campaign was accepted, and where each of its rows went.",
    }


def is_ingested(home: Home, family: str, name: str) -> bool:
    """Whether the lake holds a campaign's present files. A refused one never counts, so it is tried again."""
    cache_key = campaign_cache_key(home, family, name)
    return all(
        (metadata := home.lake.metadata(f"{family}/{table}", name)) and metadata.cache_key == cache_key
        for table in TABLES
    )


def remove_withdrawn(home: Home) -> None:
    """Delete the tables of campaigns that have left a family. One with an invalid manifest keeps its own."""
    valid, invalid = home.campaigns.open_all()
    for family in FAMILIES:
        kept = {*invalid, *(name for name in valid if valid[name].schema.family == family)}
        for table in TABLES:
            home.lake.keep_only(f"{family}/{table}", kept)


def preview(home: Home, family: str, table: str, name: str, max_rows: int) -> Preview | None:
    """What the UI shows of a campaign's rows in one of `TABLES`, or None if it has never been written."""
    key = f"{family}/{table}"
    if (metadata := home.lake.metadata(key, name)) is None:
        return None
    rows = home.lake.read(key, [name])
    return Preview(rows.head(max_rows).copy(), len(rows), metadata.empty_reason, metadata.cache_key)


def read_campaign(run_settings: RunSettings, family: str, name: str) -> None:
    """Write a campaign's `raw`. Bad input raises nothing here; `publish_campaign` reports it."""
    home = run_settings.home
    cache_key, problem, notes = campaign_cache_key(home, family, name), None, ""
    try:
        campaign = home.campaigns.open(name)
        table, notes = intake.read(campaign), "\n".join(campaign.notes)
    except InputError as error:
        table, problem = pd.DataFrame(columns=["source_file"], dtype="str"), str(error)
    home.lake.write(f"{family}/raw", table, PartMetadata(cache_key, problem, notes), name)


def publish_campaign(run_settings: RunSettings, family: str, name: str) -> None:
    """Write a campaign's other tables from its `raw`. If it is refused, `intake` says why and earlier readings stay."""
    home = run_settings.home
    raw_metadata = home.lake.metadata(f"{family}/raw", name)
    if raw_metadata is None:
        raise InputError(f"Materialize {family}/raw for {name} first.")
    try:
        record = _publish(run_settings, family, name, raw_metadata)
    except InputError as error:
        record = {"state": "refused", "message": str(error)}
    # Written last: its cache key tells the next run that this campaign is done.
    summary = pd.DataFrame([{"campaign": name, "family": family, **record}], columns=[*INTAKE_COLUMNS, "notes"])
    summary = summary.astype(dict.fromkeys(INTAKE_COLUMNS[4:], "Int64") | {"notes": "str"})
    home.lake.write(f"{family}/intake", summary, PartMetadata(raw_metadata.cache_key), name)


def _publish(run_settings: RunSettings, family: str, name: str, raw_metadata: PartMetadata) -> dict[str, Any]:
    """Write the validated tables. Returns the row of `intake`."""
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
        days = unit_days.describe(rows) if table == "readings" else None
        home.lake.write(f"{family}/{table}", rows, metadata, name, days)
    summary_text = _intake_summary(admitted, name, ReadingsView(home.lake, family, run_settings.now))
    return {"state": "accepted", "rows_read": sum(admitted.counts.values()), **admitted.counts, **summary_text}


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
