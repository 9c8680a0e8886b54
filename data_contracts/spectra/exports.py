"""Spectra exported as text or to a workbook: two columns, or a table of many, in columns or in rows."""

import csv
import re
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.csv

from data_contracts.spectra.scan import FEWEST_POINTS, NoSampleSpectrum, Ordinate, Scan, Unusable, as_wavenumbers

Rows = Sequence[Sequence[str]]

_NUMBER = re.compile(r"[+-]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][+-]?\d+)?")
_LINE_OF_NUMBERS = re.compile(r"^ *[\d.+-][\d.eE+ -]*[,;\t][\d.eE+,;\t -]+\r?$", re.MULTILINE)
_TYPOGRAPHY = str.maketrans("\N{MINUS SIGN}", "-", " %'\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}")
_ORDINATES: dict[Ordinate, re.Pattern[str]] = {
    "absorbance": re.compile(r"absorbance|^abs\b|extinktion", re.IGNORECASE),
    "transmittance": re.compile(r"transmittance|% ?T\b|^T ?[(\[]?%", re.IGNORECASE),
}
_NO_SAMPLE = re.compile(r"single.?(beam|channel)|interferogram|raman", re.IGNORECASE)
_WAVELENGTHS = {
    "nm": re.compile(r"\bnm\b|nanomet", re.IGNORECASE),
    "um": re.compile(r"\b[uµ]m\b|microm", re.IGNORECASE),
}


def from_text(text: str) -> list[Scan]:
    """The spectra of delimited text; none if it is some other table."""
    separator = _separator(text)
    try:
        return _plain(text, separator) or from_cells(_split(text, separator))
    except csv.Error:
        raise Unusable("neither text in columns nor a spectrometer's file that can be read") from None


def from_cells(rows: Rows) -> list[Scan]:
    """The spectra of a grid of cells; none if it is some other table."""
    rows = [row for row in rows if any(row)]
    if not rows or len(rows) * max(map(len, rows)) > 20 * sum(map(len, rows)):
        return []
    cells = np.array(list(zip_longest(*rows, fillvalue="")), dtype=object).T
    numbers = _numbers(cells)
    for grid, values in ((cells, numbers), (cells.T, numbers.T)):
        if scans := _scans(grid.tolist(), values):
            return scans
    return []


def _separator(text: str) -> str:
    """What stands between the numbers halfway down the file, well below any header."""
    start = max(text.rfind("\n", 0, len(text) // 2), 0)
    line = max(text[start : start + 400].splitlines(), key=lambda line: sum(map(str.isdigit, line)), default="")
    marks = [mark for mark in ";\t|" if mark in line]
    return (
        marks[0]
        if marks
        else " "
        if re.search(r"\d +[\d.+-]", line) and not re.search(r'"|[A-DF-Za-df-z]', line)
        else ","
    )


def _split(text: str, separator: str) -> Rows:
    lines = [line.strip(" ") for line in text.splitlines()]
    return [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=separator, skipinitialspace=True)]


def _plain(text: str, separator: str) -> list[Scan]:
    """The usual export, a header over nothing but plain numbers, which Arrow parses twenty times faster."""
    if not (first := _LINE_OF_NUMBERS.search(text, 0, 100_000)):
        return []
    names = list(map(str, range(first[0].count(separator) + 1)))
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text[first.start() :].encode()),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=separator),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.float64())),
        )
    except pa.ArrowInvalid:
        return []
    header = _split(text[: first.start()], separator)
    if any(row and _NUMBER.fullmatch(row[0]) for row in header):
        return []
    columns = [np.concatenate([np.full(len(header), np.nan), column.to_numpy()]) for column in table.columns]
    return _scans(header, np.array(columns).T)


def _numbers(cells: np.ndarray) -> np.ndarray:
    """Each cell as a number, or missing. Whichever mark is more often plainly decimal is so in the whole table."""
    bare = [cell.translate(_TYPOGRAPHY) for cell in cells.ravel()]
    bare = [cell if _NUMBER.fullmatch(cell) else "" for cell in bare]
    sample = "\n".join(bare[:: 1 + 2 * (len(bare) // 4000)])
    commas, points = (
        len(
            re.findall(
                rf"(?:^-?0|\d{{4}}|[.,]\d{{3}}){mark}\d+$|{mark}(?:\d\d?|\d{{4,}}|\d+[eE].*)$", sample, re.MULTILINE
            )
        )
        for mark in (",", r"\.")
    )
    marks = str.maketrans(",", ".", ".") if commas > points or "." not in sample else str.maketrans("", "", ",")
    plain = (cell.translate(marks) for cell in bare)
    return np.array([float(cell) if cell and cell.count(".") < 2 else np.nan for cell in plain]).reshape(cells.shape)


def _scans(rows: Rows, numbers: np.ndarray) -> list[Scan]:
    """A spectrum for each column of numbers, against the nearest axis to its left.

    Args:
        rows: The cells, or at least the rows above the numbers.
        numbers: Every row as numbers.
    """
    is_number = np.isfinite(numbers)
    filled = [int(column) for column in np.flatnonzero(is_number.sum(axis=0) >= FEWEST_POINTS)]
    points = {column: numbers[is_number[:, column], column] for column in filled}
    filled = [column for column in filled if not _is_row_number(points[column])]
    axes = [column for column in filled if _is_axis(points[column])]
    columns = [column for column in filled if column not in axes]
    if not axes or not columns:
        return []
    if len(columns) > 1 and all((points[column] % 1 == 0).all() for column in filled):
        return []
    if axes[0] > columns[0] and len(columns) > 1:
        return []
    is_point = is_number[:, axes].any(axis=1)
    above = [row for row in rows[: int(is_point.argmax())] if any(row)]
    words = above + [row for row, is_data in zip(rows, is_point, strict=False) if not is_data and any(row)]

    def heading(row: Sequence[str], column: int) -> str:
        return row[column] if column < len(row) else ""

    names = next((row for row in above if len({heading(row, column) for column in columns} - {""}) == len(columns)), [])
    scans = []
    for column in columns:
        axis = max((axis for axis in axes if axis < column), default=axes[0])
        x_title, y_title = (heading(above[-1], index) if above else "" for index in (axis, column))
        stated = " ".join([y_title, *(" ".join(row[1:]) for row in words if re.match(r"\W*y.?units?", row[0], re.I))])
        if len(columns) == 1 and (other := _NO_SAMPLE.search(f"{x_title} {stated}")):
            raise NoSampleSpectrum(other[0].lower())
        unit = next((unit for unit, spelling in _WAVELENGTHS.items() if spelling.search(x_title)), "")
        ordinate = next((kind for kind, spelling in _ORDINATES.items() if spelling.search(stated)), None)
        notes = {heading(row, axis): heading(row, column) for row in words if len(columns) > 1 and heading(row, axis)}
        abscissa, values = numbers[:, axis], numbers[:, column]
        kept = is_number[:, axis]
        scans.append(
            Scan(as_wavenumbers(abscissa[kept], unit), values[kept], ordinate, heading(names, column), None, notes)
        )
    return scans


def _is_row_number(values: np.ndarray) -> bool:
    return values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _is_axis(values: np.ndarray) -> bool:
    """An axis runs one way, in steps that are mostly not zero; no spectrum does."""
    steps = np.diff(values)
    rising, falling = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return min(rising, falling) <= len(steps) // 200 and rising + falling > len(steps) // 5 and values.max() > 2
