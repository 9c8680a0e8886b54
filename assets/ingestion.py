"""The tables of each campaign, alike in every family: `raw`, then `readings`, `rejected`, `merged` and `intake`."""

from contextlib import suppress
from typing import Any

import pandas as pd

from assets.factory.metadata import Preview
from assets.factory.versioning import digest, modules_version, text_version
from data_contracts.errors import InputError
from data_contracts.families import FAMILIES
from data_contracts.ingest import deduplicate, equipment_ids, intake
from data_contracts.schema.declaration import Campaign, Schema
from resources.home import Home
from resources.ingestion import batches, ledger, publishing, reading, staging
from resources.ingestion.ledger import Ledger
from resources.ingestion.publishing import Publishing
from resources.ingestion.staging import Staging
from resources.lake import layout, unit_days
from resources.lake.readings import ReadingsView, parts_by_campaign, stored_campaigns
from resources.lake.store import PartMetadata
from resources.run_settings import RunSettings

TABLES = ("raw", "readings", "rejected", "merged", "intake")
INTAKE_COLUMNS = ["campaign", "family", "state", "message", "rows_read", "accepted", "repeated", "rejected"]


def code_version(family: str) -> str:
    """A digest of the code that reads a family's files, and of its libraries."""
    lake_modules = (module.__name__ for module in (batches, ledger, publishing, reading, staging, unit_days))
    return digest(modules_version(intake.__name__, f"data_contracts.families.{family}"), text_version(*lake_modules))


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
    """Whether the lake holds a campaign's present files. One with a refused file never counts, so it is tried again."""
    with suppress(InputError), home.lock(_lock_name(family, name)):
        found, done = Ledger.load(home.lake, home.campaigns.open(name)), home.lake.metadata(f"{family}/intake", name)
        if found and done and done.cache_key == _cache_key(found):
            return Staging(found, home.kept, code_version(family)).is_current()
    return False


def remove_withdrawn(home: Home) -> None:
    """Delete the tables of campaigns that have left a family. One that cannot be opened keeps its own."""
    valid, invalid = home.campaigns.open_all()
    for family in FAMILIES:
        staying = {*invalid, *(name for name in valid if valid[name].schema.family == family)}
        for key in (ledger.key_of(family), batches.keys_of(family)[-1], *(f"{family}/{table}" for table in TABLES)):
            if {layout.without_number(part) for part in home.lake.parts(key)} <= staying:
                continue
            for name, parts in parts_by_campaign(home.lake, key).items():
                if name not in staying:
                    home.kept.set_aside(name)
                    home.lake.remove(key, parts)
    home.campaigns.remember()


def preview(home: Home, family: str, table: str, name: str, max_rows: int) -> Preview | None:
    """What the UI shows of a campaign's rows in one of `TABLES`, or None if it has none there."""
    key = f"{family}/{table}"
    if not (parts := parts_by_campaign(home.lake, key).get(name)):
        return None
    rows = sum(footer.rows for part in parts if (footer := home.lake.footer(key, part)))
    read = home.lake.metadata(ledger.key_of(family), name) or PartMetadata()
    return Preview(home.lake.head(key, max_rows, parts), rows, None, digest(read.cache_key, *parts.values()))


def read_campaign(run_settings: RunSettings, family: str, name: str) -> None:
    """Write a campaign's `raw` and `rejected`. Bad input raises nothing here; `publish_campaign` reports it."""
    home = run_settings.home
    try:
        campaign = home.campaigns.open(name)
    except InputError:
        return
    with home.lock(_lock_name(family, name)):
        found = Ledger.load(home.lake, campaign) or Ledger.begin(home.lake, campaign)
        Staging(found, home.kept, code_version(family)).update(is_forced=not run_settings.reuse)


def publish_campaign(run_settings: RunSettings, family: str, name: str) -> None:
    """Write a campaign's other tables. If it is refused, `intake` says why and earlier readings stay."""
    home, cache_key = run_settings.home, ""
    with home.lock(_lock_name(family, name)):
        try:
            campaign = home.campaigns.open(name)
            if found := Ledger.load(home.lake, campaign):
                record = _publish(run_settings, found)
                cache_key = _cache_key(found) if record["state"] == "accepted" else ""
        except InputError as error:
            record = {"state": "refused", "message": str(error)}
        else:
            if not found:
                raise InputError(f"Materialize {family}/raw for {name} first.")
        # Written last: its cache key tells the next run that this campaign is done.
        summary = pd.DataFrame([{"campaign": name, "family": family, **record}], columns=[*INTAKE_COLUMNS, "notes"])
        summary = summary.astype(dict.fromkeys(INTAKE_COLUMNS[4:], "Int64") | {"notes": "str"})
        home.lake.write(f"{family}/intake", summary, PartMetadata(cache_key, campaign=name), name)


def _publish(run_settings: RunSettings, found: Ledger) -> dict[str, Any]:
    """Write the readings. Returns the row of `intake`: `partial` if some files or values were refused."""
    home, campaign = run_settings.home, found.campaign
    family, name = campaign.schema.family, campaign.name
    _refuse_mixed_origins(home, campaign)
    published = Publishing(found, code_version(family))
    published.update(is_forced=not run_settings.reuse)
    account, view = published.account(), ReadingsView(home.lake, family, run_settings.now)
    overlap, message = view.overlap(name), str(account)
    others = view.equipment(*(other for other in view.campaigns if other != name))
    notes = [
        *published.remarks(),
        *equipment_ids.lookalike_notes(view.equipment(name), others),
        *deduplicate.corrections(overlap),
    ]
    if len(overlap):
        message += f"; {len(overlap):,} also in other campaigns ({overlap['kind'].eq('corrected').sum():,} corrected)"
    if later := account.readings - view.days["rows"][view.days["campaign"] == name].sum():
        message += f"; {later:,} are dated later than now"
    if problems := [*found.problems, *(stretch.message for stretch in published.stretches)]:
        message = f"{InputError(*problems)}\nThe rest of {name} stands: {message}"
    return {
        "state": "partial" if problems else "accepted",
        "message": message,
        "notes": "\n".join(dict.fromkeys(notes)),
        "rows_read": sum(account.counts.values()),
        **account.counts,
    }


def _cache_key(found: Ledger) -> str:
    """A digest of what was read, of what the manifest says of its use, and of the parts that were made of it."""
    lake, campaign = found.lake, found.campaign
    parts = (lake.parts(f"{campaign.schema.family}/{table}") for table in TABLES[:-1])
    own = [[part for part in names if layout.is_of(part, campaign.name)] for names in parts]
    return digest(found.edition, campaign.manifest.use, campaign.manifest.origin, own)


def _lock_name(family: str, campaign: str) -> str:
    return f"{family}.campaign.{digest(campaign)}"


def _refuse_mixed_origins(home: Home, campaign: Campaign) -> None:
    for family in FAMILIES:
        for name, metadata in stored_campaigns(home.lake, family).items():
            if name != campaign.name and metadata.origin != campaign.manifest.origin:
                line = campaign.advice(f"`origin: {metadata.origin}`")
                raise InputError(
                    f"{campaign.name} is {campaign.manifest.origin}, but this home holds {metadata.origin} "
                    f"data ({name}). Keep the two in separate homes, with --home. "
                    f"If it is {metadata.origin} too: {line}"
                )
