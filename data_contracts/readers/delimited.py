"""Cells from text with commas, semicolons, tabs or bars between them, a block of rows at a time."""

import csv
import gzip
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path
from typing import IO, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from data_contracts import size_limits
from data_contracts.errors import InputError
from data_contracts.parsing.encoding import detect_encoding
from data_contracts.parsing.headers import Vocabulary
from data_contracts.readers import header_detection
from data_contracts.schema.manifest import MANIFEST

SEPARATORS = "\t;|,"
_BLOCK = 8_000_000
_MAX_LINES_IN_A_CELL = 200

csv.field_size_limit(2 * _BLOCK)


@dataclass(frozen=True)
class DelimitedFile:
    """A delimited text file that is within the size limits.

    Attributes:
        size: Its bytes, unpacked.
        width: The cells in its header.
        usual_width: The cells in most of its rows.
    """

    path: Path
    shown_as: str
    encoding: str
    size: int
    separator: str
    width: int
    usual_width: int

    @classmethod
    def open(cls, path: Path, shown_as: str, vocabulary: Vocabulary, encoding: str | None = None) -> "DelimitedFile":
        """Check the file's size, and detect its encoding, separator and width."""
        size, lines, sample = _scan_file(path, shown_as)
        is_stated, encoding = bool(encoding), encoding or detect_encoding(sample)
        with io.TextIOWrapper(_open_binary(path), encoding, "replace") as file:
            text = next(_text_blocks(file, shown_as, size_limits.LINE.maximum // 4), "")
        if sum(character < "\t" or "\r" < character < " " for character in text[:4000]) > 40:
            raise InputError(f"{shown_as} is not text. Export it again as CSV or as an Excel workbook.")
        if not is_stated and not encoding.startswith("utf") and re.search(r"[^\x00-\x7f]{4}", text[:4000]):
            advice = f"Add a line such as `encoding: gb18030` or `cp1251` to its {MANIFEST}, or save it as UTF-8."
            raise InputError(f"{shown_as} is neither UTF-8 nor Western European text. {advice}")
        if re.match(r"(?i)\s*<(\?xml|!doctype|html|table|meta)", text):
            raise InputError(f"{shown_as} is a web page or XML. Open it in a spreadsheet, and save it as .xlsx or CSV.")
        separator = _detect_separator(text, vocabulary)
        head = _head(text, separator)
        if not head:
            return cls(path, shown_as, encoding, size, separator, 1, 1)
        size_limits.COLUMNS.check(max(map(len, head.values())), shown_as)
        at = header_detection.header_row(head, vocabulary)
        usual = Counter(len(cells) for row, cells in reversed(head.items()) if row >= at).most_common(1)[0][0]
        size_limits.CELLS.check(lines * max(len(head[at]), usual), shown_as)
        return cls(path, shown_as, encoding, size, separator, len(head[at]), usual)

    def blocks(self) -> Iterator[pa.Table]:
        """The rows in blocks: `width` columns of text, `source_row`, and `source_problem` for a malformed row."""
        first_row = 1
        with io.TextIOWrapper(_open_binary(self.path), self.encoding, "replace") as file:
            for text in _text_blocks(file, self.shown_as, _BLOCK):
                block = self._parse_block(text, first_row)
                first_row += len(block)
                yield block

    def _parse_block(self, text: str, first_row: int) -> pa.Table:
        ragged: dict[int, str] = {}

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            ragged[row.number - 1] = row.text
            return "skip"

        content, names = text.encode(), [str(column) for column in range(self.usual_width)]
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(content) + 1, column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
        )
        rows = np.delete(np.arange(len(table) + len(ragged)), list(ragged)) + first_row
        block = self._fit_to_header(table.columns, rows)
        if ragged:
            is_cut_off = not text.endswith("\n") and len(table) + len(ragged) - 1 in ragged
            others = self._ragged_rows(ragged, first_row, block, is_cut_off)
            block = pa.concat_tables([block, others]).sort_by("source_row")
        if '"' in text and len(block) < text.count("\n") + (not text.endswith("\n")):
            self._refuse_an_open_quote(block)
        return block

    def _ragged_rows(self, lines: dict[int, str], first_row: int, regular: pa.Table, is_cut_off: bool) -> pa.Table:
        """Rows of an unusual width. A short one is filled with blanks, as a spreadsheet would."""
        records = [next(_reader(line, self.separator), []) for line in lines.values()]
        may_be_blank = pc.any(pc.equal(regular[self.width - 1], "")).as_py()
        for cells in records:
            surplus = "".join(cells[self.width :]).strip()
            # An unquoted 3,850 pushes a number into a last column that is mostly blank, and a blank beyond it.
            if len(cells) > max(self.width, self.usual_width) and may_be_blank and cells[self.width - 1].isdigit():
                surplus = "pushed"
            cells[self.width :] = [surplus] * bool(surplus)
        columns = [pa.array(cells, pa.string()) for cells in zip_longest(*records, fillvalue="")]
        table = self._fit_to_header(columns, np.array(list(lines)) + first_row)
        if is_cut_off and len(records[-1]) < min(self.width, self.usual_width):
            problems = [*table["source_problem"].to_pylist()[:-1], "the file breaks off in this row"]
            table = table.drop_columns("source_problem").append_column("source_problem", pa.array(problems))
        return table

    def _fit_to_header(self, columns: list[pa.Array], rows: np.ndarray) -> pa.Table:
        problem = pa.nulls(len(rows), pa.string())
        for surplus in columns[self.width :]:
            message = f"it has more cells than the header; put quotes around any that holds {self.separator!r}"
            problem = pc.if_else(pc.equal(pc.utf8_trim_whitespace(surplus), ""), problem, message)
        padded = [*columns[: self.width], *[pa.repeat("", len(rows))] * (self.width - len(columns))]
        return pa.table([*padded, rows, problem], [*map(str, range(self.width)), "source_row", "source_problem"])

    def _refuse_an_open_quote(self, block: pa.Table) -> None:
        """Raise `InputError` at a quote that is never closed, which would swallow the rows after it."""
        mark = "\\" + self.separator if self.separator == "|" else self.separator
        whole_row = rf"\n([^\n{mark}]*{mark}){{{min(max(self.usual_width - 1, 1), 100)}}}"
        for cells in block.columns[: self.width]:
            if rows := block["source_row"].filter(pc.match_substring_regex(cells, whole_row)).to_pylist():
                raise InputError(f'{self.shown_as}, row {rows[0]}: a quote (") opens and is not closed. Take it out.')


def rows(text: str) -> list[list[str]]:
    """The cells of each line of a small text. Where it has no separator, spaces part them."""
    separator = _detect_separator(text, Vocabulary())
    records = list(_reader(text, separator))
    if 2 * sum(len(cells) > 1 for cells in records) > sum(map(bool, records)):
        return records
    return [line.split() for line in text.splitlines()]


def _open_binary(path: Path) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb")


def _scan_file(path: Path, shown_as: str) -> tuple[int, int, bytes]:
    """The bytes and lines of a file, and its first piece that is not plain ASCII."""
    packed, size, lines, sample = path.stat().st_size, 0, 0, b""
    with _open_binary(path) as file:
        while piece := file.read(_BLOCK):
            while piece[-1] > 127 and len(piece) < _BLOCK + 100 and (more := file.read(4)):
                piece += more  # So that it ends with a whole character.
            size += len(piece)
            lines += piece.count(b"\n") or piece.count(b"\r")
            size_limits.check_unpacked(size, packed, shown_as)
            size_limits.ROWS.check(lines, shown_as)
            if not sample and not piece.isascii():
                sample = piece
    return size, lines, sample


def _text_blocks(file: IO[str], shown_as: str, size: int) -> Iterator[str]:
    """Pieces of about `size` characters that end with a row."""
    while text := file.read(size):
        rest, quotes = [], text.count('"')
        for _ in range(_MAX_LINES_IN_A_CELL):
            rest.append(file.readline(size_limits.LINE.maximum + 1))
            size_limits.LINE.check(len(rest[-1]), shown_as)
            quotes += rest[-1].count('"')
            if quotes % 2 == 0 or not rest[-1]:
                break
        if text := (text + "".join(rest)).replace("\0", "").replace("\ufeff", "").removesuffix("\x1a"):
            yield text


def _reader(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)


def _head(text: str, separator: str) -> dict[int, list[str]]:
    filled = ((row, cells) for row, cells in enumerate(_reader(text, separator), 1) if "".join(cells).strip())
    return {row: [cell.strip() for cell in cells] for row, cells in islice(filled, header_detection.HEAD_ROWS)}


def _detect_separator(text: str, vocabulary: Vocabulary) -> str:
    """The one that brings out most of our headers; failing that, the one that gives most rows the same width."""

    def score(separator: str) -> tuple[int, int]:
        split = [cells for cells in _head(text, separator).values() if len(cells) > 1]
        known = max((vocabulary.count_known(cells[: size_limits.COLUMNS.maximum]) for cells in split), default=0)
        return known * (known > 1), max(Counter(map(len, split)).values(), default=0)

    present = [separator for separator in SEPARATORS if separator in text] or [","]
    return max(present, key=score) if len(present) > 1 else present[0]
