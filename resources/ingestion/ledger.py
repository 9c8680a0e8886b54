"""What the lake has read of one campaign: which version of each source, and the batches that hold its rows.

The ledger is one file, and only the batches that it names count. So a run that is killed before it has written the
ledger has changed nothing.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd
from pydantic import TypeAdapter

from data_contracts.ingest import admission
from data_contracts.ingest.admission import Findings
from data_contracts.readers.pieces import Version
from data_contracts.schema.declaration import Campaign
from resources.ingestion.batches import Batches
from resources.lake import layout, part_file
from resources.lake.part_file import PartMetadata
from resources.lake.store import WORK, Lake

_MAX_SMALL_BATCHES = 8


@dataclass
class Record:
    """The version of a source whose rows are staged.

    Attributes:
        signature: Of the size, inode and times that the file had. While they are the same it is not even hashed.
        recipe: A digest of the code and the manifest by which it was read.
        sheets: Its names in the column `source_file`.
        last_rows: For each batch that holds rows of it, the last of those.
        has_images: Its rows name images, so that it must be read again when one of those changes.
    """

    signature: str = ""
    recipe: str = ""
    version: Version = field(default_factory=lambda: Version(""))
    findings: Findings = field(default_factory=Findings)
    sheets: list[str] = field(default_factory=list)
    last_rows: dict[str, int] = field(default_factory=dict)
    has_images: bool = False

    def add(self, other: "Record") -> None:
        """Take in the rows and the findings of another piece of the same source."""
        self.findings.add(other.findings)
        self.sheets = list(dict.fromkeys(self.sheets + other.sheets))
        self.last_rows |= other.last_rows
        self.has_images |= other.has_images


_STORED = TypeAdapter(tuple[dict[str, Record], list[str]])


def key_of(family: str) -> str:
    """The table that has a family's ledgers as its parts."""
    return f"{WORK}/{family}/ledger"


class Ledger:
    """One campaign's sources in the lake.

    Attributes:
        records: By the source's name.
        problems: Why the present version of some sources, or of all, could not be read. What was read before stands.
        edition: Changes with each reading of files, so that what was made of an earlier one is known to be out of date.
    """

    def __init__(self, lake: Lake, campaign: Campaign) -> None:
        self.lake, self.campaign, self.batches = lake, campaign, Batches(lake, campaign)
        self.records: dict[str, Record] = {}
        self.problems: list[str] = []
        self.edition = ""
        self._runs: pd.DataFrame | None = pd.DataFrame()

    @classmethod
    def load(cls, lake: Lake, campaign: Campaign) -> "Ledger | None":
        """A campaign's ledger, or None if it has none. A source of which a batch is lost must be read again."""
        if (metadata := lake.metadata(key_of(campaign.schema.family), campaign.name)) is None:
            return None
        ledger = cls(lake, campaign)
        (ledger.records, ledger.problems), ledger._runs = _STORED.validate_json(metadata.notes), None
        ledger.edition, whole = metadata.cache_key, ledger.batches.whole()
        for record in (record for record in ledger.records.values() if not whole.issuperset(record.last_rows)):
            record.recipe = ""
            record.last_rows = {batch: row for batch, row in record.last_rows.items() if batch in whole}
        return ledger

    @classmethod
    def begin(cls, lake: Lake, campaign: Campaign) -> "Ledger":
        """A campaign's first ledger. Its tables of format 1 become a batch, so they stand until they are read anew."""
        ledger, name, key = cls(lake, campaign), campaign.name, f"{campaign.schema.family}/readings"
        if (metadata := lake.metadata(key, name)) is None or metadata.campaign:
            return ledger

        def source_of(sheet: str) -> str:
            return admission.ALL_FILES if campaign.schema.read else re.sub(r"( \[[^][]*\])+$", "", sheet)

        rows, batch = lake.read(key, [name]), next(ledger.batches.free_names())
        staged = part_file.to_arrow(rows.assign(source=rows["source_file"].map(source_of).astype("str")))
        raws, rejected = (
            [lake.read_rows(key, name, None)] if lake.footer(key, name) else [] for key in ledger.batches.keys[:2]
        )
        for sheet in {
            sheet for table in (*raws, *rejected, staged) for sheet in table["source_file"].unique().to_pylist()
        }:
            ledger.records.setdefault(source_of(sheet), Record(last_rows={batch: 2**62})).sheets.append(sheet)
        ledger.add_runs(ledger.batches.write(batch, raws, rejected, [staged]))
        ledger.commit()
        return ledger

    @property
    def runs(self) -> pd.DataFrame:
        """The runs of all its batches. Without any, it has no columns either."""
        if self._runs is None:
            runs = self.lake.read(key_of(self.campaign.schema.family), [self.campaign.name])
            self._runs = runs[runs["batch"].isin(self._batch_names)] if len(runs) else pd.DataFrame()
        return self._runs

    def add_runs(self, *runs: pd.DataFrame) -> None:
        """Take in the runs of new batches."""
        self._runs = pd.concat(
            [each for each in (self.runs, *runs) if len(each)] or [pd.DataFrame()], ignore_index=True
        )

    def drop(self, last_rows: Mapping[str, int]) -> None:
        """Take out each named source's rows past this row. With 0, it is left without any."""
        held = (
            (batch, row > last)
            for name, last in last_rows.items()
            for batch, row in self.records[name].last_rows.items()
        )
        for batch in sorted({batch for batch, goes_past in held if goes_past}):
            self._replace([batch], last_rows)

    def compact(self) -> None:
        """Join the small batches, once there are several."""
        sizes = self.runs.groupby("batch")["rows"].sum() if len(self.runs) else pd.Series()
        small = [batch for batch in sorted(self._batch_names) if sizes.get(batch, 0) < layout.SMALL_ROWS]
        if len(small) > _MAX_SMALL_BATCHES:
            lots = (sizes.reindex(small, fill_value=0).cumsum() // layout.PART_ROWS).rename_axis("batch").reset_index()
            for _, lot in lots.groupby(lots.columns[-1])["batch"]:
                self._replace(list(lot), {})

    def commit(self) -> None:
        """Write the ledger, and remove the batches that do not count."""
        metadata = PartMetadata(self.edition, notes=_STORED.dump_json((self.records, self.problems)).decode())
        runs = self.runs if len(self.runs) else layout.blank()
        self.lake.write(key_of(self.campaign.schema.family), runs, metadata, self.campaign.name)
        self.batches.keep_only(self._batch_names)

    @property
    def _batch_names(self) -> set[str]:
        return {batch for record in self.records.values() for batch in record.last_rows}

    def _replace(self, old: list[str], last_rows: Mapping[str, int]) -> None:
        """Replace some batches by one, without each named source's rows past its last."""
        runs, new, kept = self.runs, next(self.batches.free_names()), dict[str, int]()
        for name, record in self.records.items():
            held = max((record.last_rows.pop(batch, 0) for batch in old), default=0)
            if last := min(held, last_rows.get(name, held)):
                record.last_rows[new] = last
                kept |= dict.fromkeys(record.sheets, last)
        self._runs = runs[~runs["batch"].isin(old)] if len(runs) else runs
        if kept:
            self.add_runs(self.batches.copy(old, new, kept))
