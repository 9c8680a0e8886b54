"""Which reader a spectrum file needs, told from its content."""

import re
from pathlib import Path

from data_contracts.spectra import exports, jcamp, omnic, opus
from data_contracts.spectra.scan import Scan, Unusable
from data_contracts.text import decoded

LARGEST_FILE_MB = 200

WORKBOOKS = (".xlsx", ".xls")
_TEXT = (".csv", ".tsv", ".txt", ".dat", ".dpt", ".asc", ".prn", ".xy", ".jdx", ".dx", ".jcm", ".jcamp")
_CLOSED = (".sp", ".spc", ".ispd", ".jws")
_NAMED = (*_TEXT, *WORKBOOKS, *_CLOSED, ".spa", ".spg", ".parquet")
SUFFIXES = (*_NAMED, *"0123456789")


def is_candidate(path: Path) -> bool:
    """Whether a file's name says that it may hold spectra or a sample sheet. OPUS numbers its files."""
    return path.suffix.lower() in _NAMED or path.suffix[1:].isdigit()


def read(path: Path) -> list[Scan]:
    """The spectra in a file; none if it is a table of something else."""
    suffix = path.suffix.lower()
    if suffix in _CLOSED:
        raise Unusable(f"{suffix} files cannot be read; export the spectrum as JCAMP-DX or as text")
    if suffix == ".parquet":
        return []
    if path.stat().st_size > LARGEST_FILE_MB * 2**20:
        raise Unusable(f"larger than {LARGEST_FILE_MB} MB; split it")
    if suffix in WORKBOOKS:
        return _from_workbook(path)
    content = path.read_bytes()
    if content.startswith(omnic.MAGIC):
        return omnic.read(content)
    if content.startswith(opus.MAGIC):
        return opus.read(path)
    text = decoded(content)
    is_jcamp = re.search(r"##\s*(JCAMP|XYDATA|XYPOINTS)", text[:2000], re.IGNORECASE)
    return jcamp.read(text) if is_jcamp else exports.from_text(text)


def _from_workbook(path: Path) -> list[Scan]:
    return []
