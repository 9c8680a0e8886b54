"""Bringing a campaign's ledger up to the files in its folder.

A source that is unchanged is not opened, and of one that has grown only the new lines are parsed. One that cannot be
read keeps the rows of its earlier version, and holds back no other.
"""

import hashlib
import uuid
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from data_contracts.errors import InputError
from data_contracts.ingest import admission
from data_contracts.ingest.admission import ALL_FILES
from data_contracts.readers import pieces, tables
from data_contracts.readers.pieces import Piece, Survey, Version
from resources.campaigns import folder, kept
from resources.campaigns.kept import Kept
from resources.ingestion import reading
from resources.ingestion.ledger import Ledger, Record
from resources.ingestion.reading import Job

# A file that is refused in pieces is tried whole, unless it is larger than this.
_MAX_BYTES_TO_RETRY = 200_000_000


class _Change(NamedTuple):
    path: Path
    signature: str
    survey: Survey

    def whole(self) -> "_Change":
        return self._replace(survey=Survey(self.survey.version, (Piece(self.path.stat().st_size),)))

    def may_pass_whole(self, record: Record) -> bool:
        is_refused_in_pieces = record.findings.problems and self.survey.pieces[0].span is not None
        return bool(is_refused_in_pieces) and (
            record.findings.needs_whole or self.path.stat().st_size <= _MAX_BYTES_TO_RETRY
        )


class Staging:
    """One look at a campaign's folder. `code_version` is a digest of the code that reads its files."""

    def __init__(self, ledger: Ledger, kept_rows: Kept, code_version: str) -> None:
        self._ledger, self._campaign, self._kept, self._code_version = ledger, ledger.campaign, kept_rows, code_version
        self._problems: list[str] = []

    def is_current(self) -> bool:
        """Whether every source has been read as it is. It notes the new signature of one that was only copied."""
        sources, records = self._kept_sources() | self._files, self._ledger.records
        signatures = [record.signature for record in records.values()]
        if self._ledger.problems or sources.keys() != records.keys() or any(self._changes(sources, is_forced=False)):
            return False
        if signatures != [record.signature for record in records.values()]:
            self._ledger.commit()
        return not self._problems

    def update(self, is_forced: bool) -> None:
        """Read what has changed, or everything, and commit the ledger."""
        ledger = self._ledger
        try:
            if not self._files:
                raise tables.no_data_error(self._campaign, [])
        except InputError as error:
            self._problems += error.problems
        else:
            gone = ledger.records.keys() - self._files.keys() - self._kept_sources().keys()
            moved = set(filter(self._has_moved, gone))
            self._withdraw(gone - moved)
            self._read(dict(self._changes(self._files, is_forced)))
            self._read(dict(self._changes(self._kept_sources(), is_forced)))
            self._withdraw(set() if self._problems else moved)
            ledger.compact()
        ledger.problems, ledger.edition = list(dict.fromkeys(self._problems)), uuid.uuid4().hex
        ledger.commit()

    @cached_property
    def _files(self) -> dict[str, Path]:
        return admission.sources(self._campaign)

    def _kept_sources(self) -> dict[str, Path]:
        found = self._kept.sources(self._campaign.name)
        return {name: path for name, path in found.items() if kept.origin(name) in self._files}

    def _has_moved(self, name: str) -> bool:
        """Whether a source's files may now belong to another. Its rows stand until that one has been read."""
        return bool(self._campaign.schema.sources) and (self._campaign.folder / kept.origin(name)).exists()

    def _withdraw(self, names: set[str]) -> None:
        """Forget the sources that were taken away. Those in a folder that is only gone for the night stand."""
        campaign, withdrawn = self._campaign, []
        for name in sorted(names):
            if gap := folder.gap_above(campaign.folder, kept.origin(name)):
                self._problems.append(f"{campaign.name}/{gap} {folder.GONE}")
            else:
                withdrawn.append(name)
        self._kept.set_aside(campaign.name, set(map(kept.origin, withdrawn)) - self._files.keys())
        self._ledger.drop(dict.fromkeys(withdrawn, 0))
        for name in withdrawn:
            del self._ledger.records[name]

    def _changes(self, sources: Mapping[str, Path], is_forced: bool) -> Iterator[tuple[str, _Change]]:
        for name, path in sources.items():
            earlier, signature = self._ledger.records.get(name, Record()), folder.signature(path)
            is_same_recipe = earlier.recipe == self._recipe(name, earlier.has_images) and not is_forced
            if is_same_recipe and earlier.signature == signature:
                continue
            try:
                survey = self._survey(name, path, earlier.version if is_same_recipe else None)
            except InputError as error:
                self._problems += error.problems
                continue
            if is_same_recipe and survey.version.digest == earlier.version.digest:
                earlier.signature = signature
            else:
                yield name, _Change(path, signature, survey)

    def _survey(self, name: str, path: Path, earlier: Version | None) -> Survey:
        with tables.parser_errors_as_input_errors(f"{self._campaign.name}/{name}"):
            if name == ALL_FILES or kept.is_kept(name):
                return Survey(Version(folder.content_digest(path)), (Piece(0),))
            return pieces.survey(path, self._campaign.for_file(name), earlier)

    def _recipe(self, name: str, has_images: bool) -> str:
        """A digest of all that shapes a source's rows beside its bytes. An override counts only where it may apply."""
        campaign, is_all = self._campaign, name == ALL_FILES
        left_out = {"use", "origin"} if is_all else {"use", "origin", "files", "overrides"}
        options = campaign.for_file(name).manifest.model_dump_json(exclude=left_out)
        of_sheets = [each for each in campaign.manifest.overrides.items() if "]" in each[0]]
        shaping = self._code_version, options, of_sheets, self._images if has_images else ""
        return hashlib.sha256(repr(shaping).encode()).hexdigest()[:16]

    @cached_property
    def _images(self) -> str:
        return folder.content_digest(self._campaign.folder, without=self._files.values())

    def _read(self, changes: dict[str, _Change]) -> None:
        """Read these sources. Each that passes replaces or continues its earlier version."""
        ledger, fresh = self._ledger, self._stage(changes)
        again = {name: each.whole() for name, each in changes.items() if each.may_pass_whole(fresh.records[name])}
        retried, changes = self._stage(again), changes | again
        fresh.records |= retried.records
        fresh.add_runs(retried.runs)
        self._problems += [problem for record in fresh.records.values() for problem in record.findings.problems]
        passed = {name: each for name, each in changes.items() if not fresh.records[name].findings.problems}
        known = {name: each for name, each in passed.items() if name in ledger.records}
        self._keep_rolled_rows({name: each for name, each in known.items() if not each.survey.goes_on}, fresh.runs)
        ledger.drop({name: ledger.records[name].version.lines * each.survey.goes_on for name, each in known.items()})
        for name, change in passed.items():
            record = ledger.records[name] = ledger.records[name] if change.survey.goes_on else Record()
            record.add(fresh.records[name])
            record.signature, record.version = change.signature, change.survey.version
            record.recipe = self._recipe(name, record.has_images)
        ledger.add_runs(fresh.runs)

    def _stage(self, changes: Mapping[str, _Change]) -> Ledger:
        """A ledger of only these changes, with no rows of a source that is refused."""
        jobs = [Job(name, each.path, piece) for name, each in changes.items() for piece in each.survey.pieces]
        fresh = reading.read(self._ledger.batches, jobs, is_alone=len(self._files) == 1)
        for name, change in changes.items():
            record = fresh.records.setdefault(name, Record())
            record.findings.problems += [] if change.survey.goes_on else self._losses(name, record)
        fresh.drop({name: 0 for name, record in fresh.records.items() if record.findings.problems})
        return fresh

    def _losses(self, name: str, record: Record) -> list[str]:
        """Why a source's new version must not replace the last: it has no rows, or has lost a required quantity."""
        earlier, lacks = self._ledger.records.get(name), record.findings.lacks
        if earlier is None or not earlier.last_rows or record.findings.problems:
            return []
        if not record.last_rows:
            return record.findings.notes
        required = {quantity.name for quantity in self._campaign.schema.quantities if quantity.is_required}
        had = required if earlier.findings.lacks is None else required - earlier.findings.lacks.keys()
        is_same_recipe = earlier.recipe == self._recipe(name, earlier.has_images)
        return [message for column, message in (lacks or {}).items() if column in had and is_same_recipe]

    def _keep_rolled_rows(self, replaced: Mapping[str, _Change], fresh_runs: pd.DataFrame) -> None:
        """Keep each replaced file's rows from before its new version's first."""
        ledger = self._ledger
        if not replaced or ledger.runs.empty or fresh_runs.empty:
            return
        spans = fresh_runs.groupby("source")["time"].agg(["min", "max"])
        runs = ledger.runs[ledger.runs["source"].isin(replaced.keys() & set(spans.index) - {ALL_FILES})]
        for name, own in runs.groupby("source"):
            (first, last), digest = spans.loc[name], ledger.records[name].version.digest
            # Of a file that was read in format 1 it is not known whether it has changed, unless it now ends later.
            has_changed = digest != replaced[name].survey.version.digest if digest else last > own["time"].max()
            for _, before in own[(own["time"] < first) & has_changed & (not kept.is_kept(name))].groupby("batch"):
                rows = ledger.batches.staged_rows(before)
                self._kept.add(self._campaign.name, name, rows[rows["time"] < first])
