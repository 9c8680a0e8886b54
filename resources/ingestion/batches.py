"""Batches: the rows of some sources as they were read together, each a part of `raw`, `rejected` and the staged rows.

A batch is never changed. Its staged rows are described by their runs: for each stretch of rows of one source, unit-day
and phase, where it lies, its digest and its medians. So a campaign is planned from its runs, without reading a row.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from data_contracts.ingest import admission, wrong_units
from data_contracts.readers import tables
from data_contracts.schema.declaration import Campaign
from resources.lake import layout, part_file, unit_days
from resources.lake.part_file import PartMetadata
from resources.lake.readings import parts_by_campaign
from resources.lake.store import WORK, Lake

_NO_CELLS = pa.schema({"source_file": pa.large_string(), "source_row": pa.int64()}).empty_table()


def keys_of(family: str) -> tuple[str, str, str]:
    """The tables of a family's raw rows, its rejected ones, and its usable ones before they are joined."""
    return f"{family}/raw", f"{family}/rejected", f"{WORK}/{family}/staged"


@dataclass(frozen=True)
class Batches:
    """The batches of one campaign."""

    lake: Lake
    campaign: Campaign

    @property
    def keys(self) -> tuple[str, str, str]:
        return keys_of(self.campaign.schema.family)

    def free_names(self) -> Iterator[str]:
        """Names that no batch has."""
        return layout.free_names(self.campaign.name, [part for key in self.keys for part in self.lake.parts(key)])

    def whole(self) -> set[str]:
        """The names of the batches of which no part is lost."""
        return set.intersection(*(set(self.lake.parts(key)) for key in self.keys))

    def write(self, batch: str, raws: list[pa.Table], rejected: list[pa.Table], staged: list[pa.Table]) -> pd.DataFrame:
        """Write a batch, and return its runs. Each staged row names its `source`."""
        none_rejected = _NO_CELLS.to_pandas().assign(campaign="", reason="")[admission.REJECTED_COLUMNS]
        rows = part_file.to_frame(staged) if staged else layout.blank()
        cells = tables.concat(raws or [_NO_CELLS]).to_pandas()
        frames = cells, part_file.to_frame(rejected) if rejected else none_rejected, rows
        for key, frame in zip(self.keys, frames, strict=True):
            self.lake.write(key, frame, PartMetadata(campaign=self.campaign.name), batch)
        return self._runs(rows).assign(batch=batch) if len(rows) else pd.DataFrame()

    def copy(self, old: Sequence[str], new: str, last_rows: Mapping[str, int]) -> pd.DataFrame:
        """Write a batch of the rows of others, of each `source_file` up to its last row. Returns its runs."""

        def rows_of(key: str, batch: str) -> pa.Table:
            table = self.lake.read_rows(key, batch, None)
            if not len(table):
                return table
            places = table.select(tables.SOURCE).to_pandas()
            return table.filter((places["source_row"] <= places["source_file"].map(last_rows).astype(float)).to_numpy())

        return self.write(new, *([rows_of(key, batch) for batch in old] for key in self.keys))

    def staged_rows(self, runs: pd.DataFrame) -> pd.DataFrame:
        """The staged rows of these runs, in their order."""
        placed = runs.reset_index(drop=True).sort_values(["batch", "start"])
        wanted = {
            str(batch): unit_days.positions(each["start"].to_numpy(), each["rows"].to_numpy())
            for batch, each in placed.groupby("batch")
        }
        rows = part_file.to_frame(self.lake.read_rows(self.keys[2], *each) for each in wanted.items())
        if not placed.index.is_monotonic_increasing:
            starts = (placed["rows"].cumsum() - placed["rows"]).sort_index().to_numpy()
            rows = rows.take(unit_days.positions(starts, runs["rows"].to_numpy())).reset_index(drop=True)
        return rows.drop(columns="source")

    def keep_only(self, batches: set[str]) -> None:
        """Remove the campaign's other batches."""
        for key in self.keys:
            if any(layout.is_of(part, self.campaign.name) for part in set(self.lake.parts(key)) - batches):
                self.lake.remove(key, parts_by_campaign(self.lake, key).get(self.campaign.name, {}).keys() - batches)

    def _runs(self, rows: pd.DataFrame) -> pd.DataFrame:
        labels = rows.filter(["source", "phase"])
        codes = [unit_days.ids_of(rows), *(cells.factorize()[0] for _, cells in labels.items())]
        is_start = np.append(True, np.any([code[1:] != code[:-1] for code in codes], axis=0))
        starts = np.flatnonzero(is_start)
        runs = unit_days.describe_runs(rows, starts)[["equipment_id", "day", "rows", "digest", "transformer"]]
        firsts = labels.assign(time=rows["time"]).iloc[starts].reset_index(drop=True)
        levels = rows.filter([quantity.name for quantity in wrong_units.checked(self.campaign.schema)]).astype(float)
        runs = runs.join([firsts, levels.groupby(is_start.cumsum() - 1).median()])
        return runs.assign(start=starts, first_row=np.minimum.reduceat(rows["source_row"].to_numpy(), starts))
