"""Reading sources into new batches, which the workers share."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from data_contracts.errors import InputError
from data_contracts.ingest import admission
from data_contracts.ingest.admission import Admitted, Findings, NeedsWholeFile
from data_contracts.readers import pieces
from data_contracts.readers.pieces import Piece
from models.parallel import parallel_map
from resources.campaigns import kept
from resources.ingestion.batches import Batches
from resources.ingestion.ledger import Ledger, Record
from resources.lake import part_file, unit_days

# Opening and parsing a file costs as much as this many bytes do.
_FILE_OVERHEAD_BYTES = 200_000


class Job(NamedTuple):
    """A piece of a source."""

    name: str
    path: Path
    piece: Piece


def read(batches: Batches, jobs: list[Job], is_alone: bool) -> Ledger:
    """A ledger of only these pieces, which is not committed. A refused source's record has problems, and perhaps rows.

    Args:
        is_alone: The campaign has a single file.
    """
    costs = pd.Series([job.piece.size + _FILE_OVERHEAD_BYTES for job in jobs], dtype=int)
    lots = costs.groupby((costs.cumsum() - costs) // pieces.PIECE_BYTES).groups.values()
    tasks = list(zip(batches.free_names(), ([jobs[number] for number in lot] for lot in lots), strict=False))
    is_small = costs.sum() < 3 * pieces.PIECE_BYTES
    results = parallel_map(partial(_read_batch, batches, is_alone), tasks, f"reading {batches.campaign.name}", is_small)
    ledger = Ledger(batches.lake, batches.campaign)
    for (_, lot), (records, _) in zip(tasks, results, strict=True):
        for job, record in zip(lot, records, strict=True):
            ledger.records.setdefault(job.name, Record()).add(record)
    ledger.add_runs(*(runs for _, runs in results))
    return ledger


def _read_batch(batches: Batches, is_alone: bool, task: tuple[str, list[Job]]) -> tuple[list[Record], pd.DataFrame]:
    """Read some pieces, put them to the contract and write those that pass. Returns each one's record, and the runs."""
    batch, jobs = task
    admitted: Mapping[str, Admitted] = {str(n): _admit(job, batches, is_alone) for n, job in enumerate(jobs)}
    admission.enforce(admitted, batches.campaign, is_alone)
    passed = [Admitted(each.findings) if each.findings.problems else each for each in admitted.values()]
    records = [_record(each, batch) for each in passed]
    raws = [part_file.to_arrow(each.raw) for each in passed if len(each.raw)]
    rejected = [part_file.to_arrow(each.rejected) for each in passed if len(each.rejected)]
    staged = [
        part_file.to_arrow(unit_days.in_order(each.rows).assign(source=job.name))
        for job, each in zip(jobs, passed, strict=True)
        if len(each.rows)
    ]
    del admitted, passed
    return records, batches.write(batch, raws, rejected, staged) if raws or staged else pd.DataFrame()


def _admit(job: Job, batches: Batches, is_alone: bool) -> Admitted:
    try:
        if kept.is_kept(job.name):
            return Admitted(Findings(), rows=kept.read(job.path).assign(campaign=batches.campaign.name))
        return admission.admit(job.path, job.name, batches.campaign, is_alone, job.piece)
    except InputError as error:
        return Admitted(Findings(list(error.problems), needs_whole=isinstance(error, NeedsWholeFile)))


def _record(source: Admitted, batch: str) -> Record:
    filled = [table for table in (source.raw, source.rows, source.rejected) if len(table)]
    sheets = list(dict.fromkeys(sheet for table in filled for sheet in table["source_file"].unique()))
    last_rows = {batch: max(1, *(int(table["source_row"].max()) for table in filled))} if filled else {}
    return Record(findings=source.findings, sheets=sheets, last_rows=last_rows, has_images="ir_pixels" in source.rows)
