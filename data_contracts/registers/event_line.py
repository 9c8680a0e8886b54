"""Adds a line to `events.csv` in the file's own columns, separator, line ends and encoding."""

import csv
import io
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from data_contracts.parsing import headers, strings
from data_contracts.parsing.encoding import detect_encoding
from data_contracts.readers import header_detection
from data_contracts.readers.delimited import DelimitedFile
from data_contracts.registers import events

_ORDER = [*events.NEEDED, *(name for name in events.COLUMNS if name not in events.NEEDED)]


def with_line(path: Path, cells: Mapping[str, str]) -> bytes:
    """The file's content with one more line. Its lines stay as they are, but the header gains any column that it lacks.

    Args:
        path: The file, which may be absent or empty.
        cells: The text under each of our columns.
    """
    content = path.read_bytes() if path.exists() else b""
    encoding = detect_encoding(content)
    lines = io.StringIO(content.decode(encoding), newline="").readlines()
    if "".join(lines).strip("\ufeff \t\r\n"):
        separator, at, names = _header(path)
    else:
        # The mark tells a spreadsheet that the file is UTF-8.
        encoding, separator, at, names = "utf-8", ",", 0, _ORDER
        lines = ["\ufeff" * (not "".join(cells.values()).isascii()) + ",".join(names) + "\n"]

    header = lines[at].rstrip("\r\n")
    line_end = lines[at].removeprefix(header) or "\n"
    added = [name for name in _ORDER if name in cells and name not in names]
    lines[at] = separator.join([header, *added]) + line_end
    lines[-1] += line_end * (not lines[-1].endswith(("\r", "\n")))
    line = io.StringIO()
    values = strings.escape_formulas(pd.Series([cells.get(name, "") for name in [*names, *added]]))
    csv.writer(line, delimiter=separator, lineterminator=line_end).writerow(values)
    text = "".join([*lines, line.getvalue()])
    try:
        return text.encode(encoding)
    except UnicodeEncodeError:
        return text.encode("utf-8-sig")


def _header(path: Path) -> tuple[str, int, list[str]]:
    """The file's separator, the index of its header line, and our name of each column, or "" where we have none."""
    register = events.register_at(path)
    vocabulary = headers.Vocabulary.of(register)
    file = DelimitedFile.open(path, path.name, vocabulary)
    head = header_detection.head(next(file.blocks()))
    row = header_detection.header_row(head, vocabulary)
    ours = {found[0].header: name for name, found in headers.match(head[row], register, path.name).items()}
    return file.separator, row - 1, [ours.get(header, "") for header in head[row]]
