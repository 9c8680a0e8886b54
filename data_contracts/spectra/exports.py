"""Spectra exported as text or to a workbook: two columns, or a table of many, in columns, in rows or in long form."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from data_contracts.parsing import numbers
from data_contracts.readers import delimited, tables
from data_contracts.schema.declaration import Campaign
from data_contracts.spectra.scan import MIN_POINTS, Scan, as_wavenumbers, stated_ordinate

Rows = Sequence[Sequence[str]]

_NUMERIC = re.compile(r"[+\N{MINUS SIGN}-]?[.,]?\d[\d.,' ]*(?:[eE][+-]?\d+)?")
_LINE_OF_NUMBERS = re.compile(r"^ *[\d.+-][\d.,eE+ -]*[,;\t][\d.eE+,;\t -]+\r?$", re.MULTILINE)
_SPACED_DECIMAL_COMMAS = re.compile(r"^ *\d+,[\deE+-]+ +-?\d+,\d", re.MULTILINE)
_AXIS_TITLE = re.compile(r"(?i)wave.?(number|length)|cm\W*[1¹]|1/cm")
_WAVELENGTHS = {"nm": re.compile(r"(?i)\bnm\b|nanomet"), "um": re.compile(r"(?i)\b[uµμ]m\b|microm")}


def from_text(text: str, campaign: Campaign, location: str) -> list[Scan]:
    """The spectra of delimited text; none if it is some other table."""
    if _SPACED_DECIMAL_COMMAS.search(text, 0, 5000):
        text = re.sub(r"(?<=\S) +", "\t", text)
    if scans := _parse_plain(text):
        return scans
    with tables.parser_errors_as_input_errors(location):
        rows = delimited.rows(text)
    return from_cells(rows, campaign, location)


def from_cells(rows: Rows, campaign: Campaign, location: str) -> list[Scan]:
    """The spectra of a grid of cells; none if it is some other table."""
    rows = [[cell.strip() for cell in row] for row in rows if "".join(row).strip()]
    if not rows or len(rows) * max(map(len, rows)) > 20 * sum(map(len, rows)):
        return []
    cells = np.array(list(zip_longest(*rows, fillvalue="")), dtype=object).T
    is_numeric = np.array(list(map(_is_numeric, cells.flat))).reshape(cells.shape)
    return _spectra_in_columns(cells, is_numeric, campaign, location) or _spectra_in_columns(
        cells.T, is_numeric.T, campaign, location
    )


def _is_numeric(cell: str) -> bool:
    return bool(_NUMERIC.fullmatch(unicodedata.normalize("NFKC", cell).rstrip("% ")))


def _parse_plain(text: str) -> list[Scan]:
    """The spectra of the usual export, a header over plain numbers, which Arrow parses twenty times faster."""
    if not (first := _LINE_OF_NUMBERS.search(text, 0, 100_000)):
        return []
    separator = next(mark for mark in delimited.SEPARATORS if mark in first[0])
    names = list(map(str, range(first[0].count(separator) + 1)))
    head = text[: first.start()]
    header = [[cell.strip() for cell in line.split(separator)] for line in head.splitlines()]
    if '"' in head or any(_is_numeric(row[0]) for row in header):
        return []
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text[first.start() :].encode()),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=separator, quote_char=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.float64()),
                null_values=[""],
                decimal_point="," if separator != "," and "," in first[0] else ".",
            ),
        )
    except pa.ArrowInvalid:
        return []
    return _scans(header, [], np.array([column.to_numpy() for column in table.columns]))


def _spectra_in_columns(cells: np.ndarray, is_numeric: np.ndarray, campaign: Campaign, location: str) -> list[Scan]:
    """The spectra that run down the columns. Words beside the points name the spectra of a long table."""
    is_point = is_numeric.sum(axis=1) > 1
    if is_point.sum() < MIN_POINTS:
        return []
    is_text = ((cells[is_point] != "") & ~is_numeric[is_point]).mean(axis=0) > 0.5
    groups, names = pd.factorize(np.array([" ".join(words) for words in cells[is_point][:, is_text]], dtype=object))
    if len(names) * MIN_POINTS > len(groups):
        return []
    is_read = is_numeric & is_point[:, None]
    numeric = pd.Series(cells[is_read], is_read.nonzero()[0] + 1, "str", "the number").str.rstrip("% ")
    values = np.full(cells.shape, np.nan)
    values[is_read] = numbers.parse(numeric, campaign, location).values

    if len(names) == 1:
        # Notes on the spectra may be numbers too, such as labels, but have a word in the first column, the axis.
        axis = (is_read.sum(axis=0) >= MIN_POINTS).argmax()
        first = is_read[:, axis].argmax()
        is_point &= (is_read[:, axis] | (cells[:, axis] == "")) & (np.arange(len(cells)) >= first)
        return _scans(cells[:first].tolist(), cells[first:][~is_point[first:]].tolist(), values[is_point].T)
    header, scans = cells[: is_point.argmax()].tolist(), []
    for name, rows in zip(names, pd.Series(np.flatnonzero(is_point)).groupby(groups).agg(list), strict=True):
        is_fixed = (cells[rows] == cells[rows[0]]).all(axis=0)
        notes = {header[-1][column]: cells[rows[0], column] for column in np.flatnonzero(is_fixed)} if header else {}
        found = _scans(header, [], np.where(is_fixed, np.nan, values[rows]).T)
        scans += [replace(scan, name=f"{name} {scan.name}" if found[1:] else name, notes=notes) for scan in found]
    return scans


def _scans(above: Rows, below: Rows, columns: np.ndarray) -> list[Scan]:
    """A spectrum for each column of numbers, against the nearest axis to its left.

    Args:
        above: The rows over the numbers.
        below: The rows of words under them.
        columns: Shaped (column, row).
    """
    headings = _Headings([row for row in above if any(row)], below)
    axes, spectra = _axes_and_spectra(columns, headings)
    names, is_alone, scans = headings.names(spectra), len(spectra) == 1, []
    x_units, y_units = headings.units_note("x"), headings.units_note("y")
    for index in spectra:
        axis = max((axis for axis in axes if axis < index), default=axes[0])
        wavenumbers = as_wavenumbers(columns[axis], _wavelength_unit(f"{headings.title(axis)} {x_units}"))
        # Over one of many columns stands the sample's name, which may hold any word.
        ordinate = stated_ordinate(f"{headings.title(index) if is_alone else ''} {y_units}")
        notes = {} if is_alone else headings.notes(axis, index)
        scans.append(Scan(wavenumbers, columns[index], ordinate, _cell(names, index), notes=notes))
    return scans


class _Headings(NamedTuple):
    """The rows of text above a table's numbers, and below them."""

    above: Rows
    below: Rows

    def title(self, column: int) -> str:
        """The text right above a column."""
        return _cell(self.above[-1], column) if self.above else ""

    def names(self, spectra: list[int]) -> Sequence[str]:
        """The first row that has a different name for each of these columns; empty if none has."""
        distinct = (row for row in self.above if len({_cell(row, index) for index in spectra} - {""}) == len(spectra))
        return next(distinct, [])

    def units_note(self, axis: str) -> str:
        """The text of the rows that start with `X units` or `Y units`."""
        rows = [*self.above, *self.below]
        return " ".join(" ".join(row) for row in rows if re.match(rf"(?i)\W*{axis}.?unit", row[0]))

    def notes(self, axis: int, column: int) -> dict[str, str]:
        """What each row says of one spectrum, by the row's label in the column of the axis."""
        return {_cell(row, axis): _cell(row, column) for row in (*self.above, *self.below) if _cell(row, axis)}


def _axes_and_spectra(columns: np.ndarray, headings: _Headings) -> tuple[list[int], list[int]]:
    """The indices of the columns that are axes, and of those that are spectra; none if this is some other table."""
    points = {index: column[np.isfinite(column)] for index, column in enumerate(columns)}
    points = {i: values for i, values in points.items() if len(values) >= MIN_POINTS and not _is_row_number(values)}
    axes = [index for index, values in points.items() if _is_axis(values)]
    spectra = [index for index in points if index not in axes]
    if not axes or (len(spectra) > 1 and _is_other_table(points, axes[0], spectra[0], headings)):
        return [], []
    return axes, spectra


def _is_other_table(points: dict[int, np.ndarray], axis: int, first_spectrum: int, headings: _Headings) -> bool:
    """Whether the numbers are a trend with an untitled axis on its right, or decimal commas split at the commas."""
    is_trend = axis > first_spectrum and not _AXIS_TITLE.search(headings.title(axis))
    return is_trend or all((values % 1 == 0).all() for values in points.values())


def _wavelength_unit(text: str) -> str:
    """`nm` or `um` if the text names one; empty for wavenumbers."""
    return next((unit for unit, pattern in _WAVELENGTHS.items() if pattern.search(text)), "")


def _cell(row: Sequence[str], index: int) -> str:
    return row[index] if index < len(row) else ""


def _is_row_number(values: np.ndarray) -> bool:
    return values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _is_axis(values: np.ndarray) -> bool:
    """An axis runs one way, in steps that are mostly not zero; no spectrum does. A few serial numbers are none."""
    rising, falling = np.count_nonzero(values[1:] > values[:-1]), np.count_nonzero(values[1:] < values[:-1])
    if min(rising, falling) > len(values) // 200 or rising + falling <= len(values) // 5:
        return False
    return np.ptp(values) >= 200 or (values.max() > 2 and bool((values % 1).any()))
