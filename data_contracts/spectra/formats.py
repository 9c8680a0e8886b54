"""Chooses the reader for a spectrum file by its content."""

import re
from dataclasses import replace
from pathlib import Path

from data_contracts import size_limits
from data_contracts.parsing.encoding import decode
from data_contracts.readers import excel, tables
from data_contracts.schema.declaration import Campaign
from data_contracts.spectra import exports, jcamp, omnic, opus
from data_contracts.spectra.scan import Scan, UnusableSpectrum

_SIZE = size_limits.SizeLimit(200_000_000, "bytes for a file of spectra")
_TEXT = (".csv", ".tsv", ".txt", ".tab", ".dat", ".dpt", ".asc", ".prn", ".xy", ".jdx", ".dx", ".jcm", ".jcamp")
_CLOSED = (".sp", ".spc", ".srs", ".ispd", ".jws", ".asp", ".a2r")
_NAMED = (*_TEXT, *_CLOSED, ".spa", ".spg", ".opus", ".xlsx", ".xlsm", ".xls", ".parquet")
_JCAMP = re.compile(r"(?i)##\s*(JCAMP|XYDATA|XYPOINTS)")


def is_candidate(path: Path) -> bool:
    """Whether a file's name says that it may hold spectra or a sample sheet. OPUS numbers its files."""
    return path.suffix.lower() in _NAMED or path.suffix[1:].isdigit()


def read(path: Path, campaign: Campaign) -> list[Scan]:
    """The spectra in a file; none if it is a table of something else."""
    suffix, location = path.suffix.lower(), f"{campaign.name}/{path.name}"
    if suffix in _CLOSED:
        raise UnusableSpectrum(f"{suffix} files cannot be read; export the spectrum as JCAMP-DX or as text")
    if suffix == ".parquet":
        return []
    _SIZE.check(path.stat().st_size, location)
    content = path.read_bytes()
    if content.startswith(omnic.MAGIC):
        return omnic.read(content)
    if content.startswith(opus.MAGIC):
        return opus.read(path)
    if content.startswith(excel.SIGNATURES):
        return _from_workbook(path, campaign, location)
    text = decode(content)
    return jcamp.read(text) if _JCAMP.search(text, 0, 2000) else exports.from_text(text, campaign, location)


def _from_workbook(path: Path, campaign: Campaign, location: str) -> list[Scan]:
    with tables.parser_errors_as_input_errors(location):
        sheets = dict(excel.sheets(path, location, campaign.manifest.sheets))
    found = {}
    for sheet, table in sheets.items():
        rows = list(zip(*(column.to_pylist() for column in table.columns[:-2]), strict=True))
        found[sheet] = exports.from_cells(rows, campaign, location)
    held = {sheet: scans for sheet, scans in found.items() if scans}
    if held and (others := ", ".join(sheet for sheet in found if sheet not in held)):
        campaign.notes.append(f"{location}: no spectrum in {others}. A sample sheet has to be a file of its own.")
    if len(held) == 1:
        return held.popitem()[1]
    return [
        replace(scan, name=f"{sheet} {scan.name}" if scans[1:] else sheet)
        for sheet, scans in held.items()
        for scan in scans
    ]
