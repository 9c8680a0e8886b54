"""From a campaign's staged rows to its `readings` and `merged`, for the unit-days whose rows have changed."""

import json
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import filterfalse

import numpy as np
import pandas as pd

from data_contracts.ingest import admission, deduplicate, intake, wrong_units
from data_contracts.ingest.admission import Findings
from data_contracts.ingest.wrong_units import Stretch
from data_contracts.schema.declaration import Campaign
from models.parallel import parallel_map
from resources.campaigns import kept
from resources.ingestion.batches import Batches
from resources.ingestion.ledger import Ledger
from resources.lake import layout, unit_days
from resources.lake.layout import Rewrite
from resources.lake.part_file import PartMetadata
from resources.lake.readings import parts_by_campaign
from resources.lake.store import Lake

# Remarks on rejected rows are drawn from about so many of the newest.
_MAX_REJECTED_READ = 200_000


@dataclass(frozen=True)
class Publishing:
    """Brings a campaign's readings up to its ledger. `code_version` is a digest of the code that joins rows."""

    ledger: Ledger
    code_version: str

    def update(self, is_forced: bool) -> None:
        """Write what has changed, or all. Raises `InputError`, and writes nothing, if it is unusable."""
        ledger, campaign, lake = self.ledger, self._campaign, self._lake
        findings = [Findings(ledger.problems), *self._findings]
        admission.refuse_if_unusable(findings, len(ledger.runs), self._rejected(), campaign)
        stored, wanted = self._stored_days(), self._wanted_days()
        rewrites = layout.plan(stored, wanted, campaign.name, lake.parts(self._key("readings")), is_forced)
        runs = self._runs.reset_index(drop=True)
        part_of = pd.concat([pd.Series(each.part, each.fresh["id"]) for each in rewrites] or [pd.Series()])
        runs_of = dict(list(runs.groupby(runs["id"].map(part_of))))
        tasks = [(rewrite, runs_of.get(rewrite.part, runs[:0])) for rewrite in rewrites]
        is_small = sum(rewrite.fresh["rows"].sum() for rewrite in rewrites) < 4 * layout.PART_ROWS
        parallel_map(partial(_write_part, ledger.batches, self.stretches), tasks, f"joining {campaign.name}", is_small)
        absorbed = intake.with_absorbed(pd.DataFrame(), self._findings, campaign)
        if len(absorbed):
            _write_merged(
                lake, self._key("merged"), absorbed, PartMetadata(campaign=campaign.name), self._absorbed_part
            )

    @cached_property
    def stretches(self) -> list[Stretch]:
        """Where a unit's values are in another unit of measure."""
        return wrong_units.find(self._runs[self._runs["day"] != unit_days.UNDATED], self._campaign)

    def account(self) -> intake.Account:
        """Where the campaign's rows went."""
        readings, rejected = (sum(self._rows(table).values()) for table in ("readings", "rejected"))
        kinds = sum((Counter(json.loads(part.notes)) for part in self._parts("merged").values()), Counter[str]())
        return intake.Account(readings, rejected, kinds)

    def remarks(self) -> list[str]:
        """What the user should know of the campaign."""
        campaign, key = self._campaign, self._key("merged")
        notes = intake.notes_of(self._findings, self._runs["equipment_id"].unique(), campaign)
        corrected = [part for part, metadata in self._parts("merged").items() if "corrected" in metadata.notes]
        merged = self._lake.read(key, corrected[-4:]) if corrected else pd.DataFrame(columns=["kind"])
        rolled = self._runs[~self._runs["is_live"]]
        rolled_notes = [
            f"{campaign.name}/{file} no longer holds {rows:,} earlier rows. They are kept in "
            f"kept/{campaign.name}/{file}/: back that folder up, or delete it to forget them."
            for file, rows in rolled.groupby(rolled["source"].map(kept.origin))["rows"].sum().items()
        ]
        return intake.remarks([*rolled_notes[:3], *notes], merged, self._rejected())

    @property
    def _campaign(self) -> Campaign:
        return self.ledger.campaign

    @property
    def _lake(self) -> Lake:
        return self.ledger.lake

    @property
    def _findings(self) -> list[Findings]:
        return [self.ledger.records[name].findings for name in sorted(self.ledger.records)]

    @property
    def _absorbed_part(self) -> str:
        """The part of `merged` for the rows that belong to no unit-day. No part of `readings` gets this number."""
        return f"{self._campaign.name}~000000"

    @cached_property
    def _runs(self) -> pd.DataFrame:
        """The ledger's runs, each before those that overrule it, with their final names and unit-day's `id`."""
        runs = self.ledger.runs
        runs = runs.assign(is_live=runs["source"].isin(list(filterfalse(kept.is_kept, self.ledger.records))))
        runs = runs.sort_values(["is_live", "source", "first_row"])
        runs = admission.name_units(runs, self._campaign)
        return runs.assign(id=unit_days.unit_ids(runs["equipment_id"]) + runs["day"].to_numpy())

    def _wanted_days(self) -> pd.DataFrame:
        runs, manifest = self._runs, self._campaign.manifest
        runs = runs.assign(key=unit_days.row_digests(runs[["equipment_id", "transformer"]]) + runs["digest"])
        days = runs.groupby("id", as_index=False).agg(
            {"equipment_id": "first", "transformer": "first", "day": "first", "rows": "sum", "key": "sum"}
        )
        key = days["key"].to_numpy(copy=True)
        for each in self.stretches:
            is_near = days["equipment_id"].eq(each.equipment_id) & days["day"].between(
                each.first_day - 1, each.last_day + 1
            )
            is_inside = days["day"].between(each.first_day, each.last_day, "neither")
            key += unit_days.mix(is_inside.to_numpy(np.uint64), f"{each.quantity} {each.beyond}") * is_near.to_numpy()
        key = unit_days.mix(key, f"{self.code_version} {manifest.origin} {manifest.use}")
        return days.assign(key=key, kin=days["transformer"].fillna(days["equipment_id"]))

    def _stored_days(self) -> pd.DataFrame:
        """The unit-days of the campaign's readings, without a key in a part whose `merged` is not its own."""
        lake, readings, merged = self._lake, self._parts("readings"), self._parts("merged")
        # A large part of format 1 is cut anew. Its rows are staged already.
        outsized = [
            part
            for part, rows in self._rows("readings").items()
            if rows > layout.PART_ROWS and not readings[part].campaign
        ]
        lake.remove(self._key("readings"), outsized)
        parts = [part for part in readings if part not in outsized]
        lake.remove(self._key("merged"), merged.keys() - set(parts))
        days = layout.stored_days(lake, self._key("readings"), parts)
        whole = [part for part in parts if part in merged and merged[part].cache_key == readings[part].cache_key]
        return days.assign(key=days["key"] * days["part"].isin(whole).to_numpy())

    def _rejected(self) -> pd.DataFrame:
        sizes = pd.Series(self._rows("rejected"), dtype=int).sort_index(ascending=False)
        newest = sizes.index[(sizes > 0) & (sizes.cumsum() - sizes < _MAX_REJECTED_READ)]
        return self._lake.read(self._key("rejected"), newest).reindex(columns=admission.REJECTED_COLUMNS)

    def _rows(self, table: str) -> dict[str, int]:
        footers = {part: self._lake.footer(self._key(table), part) for part in self._parts(table)}
        return {part: footer.rows for part, footer in footers.items() if footer}

    def _parts(self, table: str) -> dict[str, PartMetadata]:
        return parts_by_campaign(self._lake, self._key(table)).get(self._campaign.name, {})

    def _key(self, table: str) -> str:
        return f"{self._campaign.schema.family}/{table}"


def _write_part(batches: Batches, stretches: list[Stretch], task: tuple[Rewrite, pd.DataFrame]) -> None:
    (rewrite, runs), lake, campaign = task, batches.lake, batches.campaign
    readings_key, merged_key = (f"{campaign.schema.family}/{table}" for table in ("readings", "merged"))
    readings, merged = _join(batches, runs, stretches) if len(runs) else (layout.blank(), layout.blank())
    readings = rewrite.merge(lake, readings_key, readings)
    if readings.empty:
        for key in (readings_key, merged_key):
            lake.remove(key, [rewrite.part])
        return
    time = readings["time"]
    metadata = PartMetadata(
        rewrite.cache_key, campaign=campaign.name, origin=campaign.manifest.origin, use=campaign.manifest.use
    )
    _write_merged(lake, merged_key, rewrite.merge(lake, merged_key, merged), metadata, rewrite.part)
    metadata = replace(
        metadata, first_time=None if time.hasnans else time.min(), last_time=time.max() if time.notna().any() else None
    )
    rewrite.write(lake, readings_key, admission.without_unused_text(readings, campaign), metadata)


def _join(batches: Batches, runs: pd.DataFrame, stretches: list[Stretch]) -> deduplicate.Resolved:
    """The readings of these runs, and the rows that were merged into them."""
    runs = runs.sort_values(["equipment_id", "day"], kind="stable")
    rows = batches.staged_rows(runs)
    named = runs[["equipment_id", "transformer", "day"]].iloc[np.arange(len(runs)).repeat(runs["rows"])]
    rows["equipment_id"] = named["equipment_id"].array
    if "transformer" in rows:
        rows["transformer"] = rows["transformer"].fillna(named["transformer"].reset_index(drop=True))
    wrong_units.blank(rows, named["day"].to_numpy(), stretches)
    return deduplicate.resolve(dict(rows.items()), batches.campaign.schema.identity)


def _write_merged(lake: Lake, key: str, merged: pd.DataFrame, metadata: PartMetadata, part: str) -> None:
    kinds = merged["kind"].value_counts().to_dict() if len(merged) else {}
    lake.write(key, merged, replace(metadata, notes=json.dumps(kinds)), part)
