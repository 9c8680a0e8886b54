"""Large and growing files in pieces, so that memory follows the piece and no row is read twice.

Plain text is cut between lines, and Parquet between row groups. Any other file is one piece.
"""

import hashlib
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from data_contracts import size_limits
from data_contracts.readers import excel, header_detection, tables
from data_contracts.schema.declaration import Campaign

PIECE_BYTES = 24_000_000
# A smaller file is read whole again when it grows, which costs no more than to find out how it goes on.
MIN_BYTES = 256_000
_BYTES_A_VALUE = 6
_SAMPLE_LINES = 50
_NOT_PLAIN = (tables.PARQUET, *excel.SIGNATURES, b"\x1f\x8b", b"\xff\xfe", b"\xfe\xff")


@dataclass(frozen=True)
class Piece:
    """Some of a file's rows, or all of them.

    Attributes:
        size: About how many bytes of text they are.
        span: Their bytes, or in Parquet their row groups; None for the whole file.
        rows_before: The lines, or in Parquet the rows, that come before them.
    """

    size: int
    span: range | None = None
    rows_before: int = 0


class Version(NamedTuple):
    """A file's content.

    Attributes:
        digest: Of all its bytes.
        lines, lines_end, lines_digest: The number of its whole lines, and the count and digest of their bytes. They are
            zero and empty if it cannot be read in pieces.
    """

    digest: str
    lines: int = 0
    lines_end: int = 0
    lines_digest: str = ""


class Survey(NamedTuple):
    """A file's version and the pieces to read. If it `goes_on` from an earlier version, they are what follows."""

    version: Version
    pieces: tuple[Piece, ...]
    goes_on: bool = False


def survey(path: Path, campaign: Campaign, earlier: Version | None = None) -> Survey:
    """Hash a file and cut it into pieces. `earlier` is a version that has been read."""
    size = path.stat().st_size
    if size > size_limits.FILE.maximum:  # The reader will refuse it.
        return Survey(Version(str(size)), (Piece(size),))
    with path.open("rb") as file:
        start = file.read(4)
        file.seek(0)
        is_plain = size >= MIN_BYTES and not start.startswith(_NOT_PLAIN) and not campaign.manifest.fill_down
        if is_plain and (found := _survey_lines(file, earlier)):
            return found
        file.seek(0)
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return Survey(Version(digest), _row_group_pieces(path) if start == tables.PARQUET else (Piece(size),))


def read(path: Path, name: str, piece: Piece, campaign: Campaign, is_sampled: bool = False) -> pd.DataFrame:
    """The `raw` rows of a piece. Of text it gives some rows before the piece too, which show how to parse it.

    Args:
        is_sampled: Also give lines from all over the earlier text, where a day after the 12th may show the date order.
    """
    with path.open("rb") as file:
        if piece.span is None or file.read(4) == tables.PARQUET:
            raw = tables.read_one(path, name, campaign, piece.span)
            return raw.assign(source_row=raw["source_row"] + piece.rows_before) if len(raw) else raw
        head, overlap = _context(file, piece.span.start, is_sampled)
        file.seek(piece.span.start)
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, path.name)
            copy.write_bytes(head + overlap + file.read(len(piece.span)))
            raw = tables.read_one(copy, name, campaign)
    if not head or raw.empty:
        return raw
    head_lines = head.count(b"\n")
    skipped, is_below = piece.rows_before - head_lines - overlap.count(b"\n"), raw["source_row"] > head_lines
    raw["source_row"] += skipped * is_below
    return raw if is_sampled else raw[is_below].reset_index(drop=True)


def _survey_lines(file: BinaryIO, earlier: Version | None) -> Survey | None:
    """The survey of a text file; None if a cell holds a line break, or the file has none."""
    digest, pieces, lines, end, goes_on, rest = hashlib.sha256(), list[Piece](), 0, 0, False, b""
    if earlier and earlier.lines_end:
        while (left := earlier.lines_end - file.tell()) and (block := file.read(min(left, PIECE_BYTES))):
            digest.update(block)
        if digest.hexdigest() != earlier.lines_digest:
            file.seek(0)
            return _survey_lines(file, None)
        lines, end, goes_on = earlier.lines, earlier.lines_end, True
    while block := file.read(PIECE_BYTES) + file.readline(size_limits.LINE.maximum):
        whole = block[: block.rfind(b"\n") + 1]
        if rest or _has_odd_line_ends(whole):
            return None
        digest.update(whole)
        pieces.append(Piece(len(block), range(end, end + len(block)), lines))
        lines, end, rest = lines + whole.count(b"\n"), end + len(whole), block[len(whole) :]
    lines_digest = digest.hexdigest()
    digest.update(rest)
    if len(pieces) == 1 and not goes_on:
        pieces = [Piece(pieces[0].size)]
    return Survey(Version(digest.hexdigest(), lines, end, lines_digest), tuple(pieces), goes_on) if lines else None


def _has_odd_line_ends(text: bytes) -> bool:
    """Whether rows and lines may not be the same: a line break stands in quotes, or is a bare carriage return."""
    if b"\r" in text and text.count(b"\r") != text.count(b"\r\n"):
        return True
    if b'"' not in text:
        return False
    characters = np.frombuffer(text, np.uint8)
    quotes, breaks = np.flatnonzero(characters == ord('"')), np.flatnonzero(characters == ord("\n"))
    return bool((quotes.searchsorted(breaks) % 2).any())


def _context(file: BinaryIO, start: int, is_sampled: bool) -> tuple[bytes, bytes]:
    """The file's first lines with any samples, and the lines just before `start`. If they meet, all is the latter."""
    file.seek(0)
    head = [file.readline() for _ in range(2 * header_detection.HEAD_ROWS)]
    head_end, overlap_start = file.tell(), start - int(np.clip(start // 100, MIN_BYTES // 4, 4 * MIN_BYTES))
    if overlap_start <= 2 * head_end:
        file.seek(0)
        return b"", file.read(start)
    head += _lines_between(file, head_end, overlap_start) if is_sampled else []
    file.seek(overlap_start)
    file.readline()
    return b"".join(head), file.read(start - file.tell())


def _lines_between(file: BinaryIO, start: int, stop: int) -> Iterator[bytes]:
    for place in np.linspace(start, stop, _SAMPLE_LINES, endpoint=False, dtype=int):
        if place >= file.tell():
            file.seek(place)
            file.readline()
            if (line := file.readline()) and file.tell() <= stop:
                yield line


def _row_group_pieces(path: Path) -> tuple[Piece, ...]:
    with tables.parser_errors_as_input_errors(path.name):
        footer = pq.read_metadata(path)
    rows = np.array([footer.row_group(number).num_rows for number in range(footer.num_row_groups)], int)
    before, width = rows.cumsum() - rows, _BYTES_A_VALUE * footer.num_columns
    starts = np.unique(before * width // PIECE_BYTES, return_index=True)[1].tolist()
    if len(starts) < 2:
        return (Piece(footer.num_rows * width),)
    spans = map(range, starts, [*starts[1:], len(rows)])
    return tuple(Piece(int(rows[span].sum()) * width, span, int(before[span.start])) for span in spans)
