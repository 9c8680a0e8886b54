"""Spectra exported as text or to a workbook: two columns, or a table of many, in columns, in rows or in long form."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from data_contracts.parsing import numbers
from data_contracts.readers import delimited, tables
from data_contracts.schema.declaration import Campaign
from data_contracts.spectra.scan import FEWEST_POINTS, Scan, as_wavenumbers, stated_ordinate

Rows = Sequence[Sequence[str]]

_FIGURES = re.compile(r"[+\N{MINUS SIGN}-]?[.,]?\d[\d.,' ]*(?:[eE][+-]?\d+)?")
_LINE_OF_NUMBERS = re.compile(r"^ *[\d.+-][\d.,eE+ -]*[,;\t][\d.eE+,;\t -]+\r?$", re.MULTILINE)
_SPACED_DECIMAL_COMMAS = re.compile(r"^ *\d+,[\deE+-]+ +-?\d+,\d", re.MULTILINE)
_AXIS_TITLE = re.compile(r"(?i)wave.?(number|length)|cm\W*[1¹]|1/cm")
_WAVELENGTHS = {"nm": re.compile(r"(?i)\bnm\b|nanomet"), "um": re.compile(r"(?i)\b[uµμ]m\b|microm")}


def from_text(text: str, campaign: Campaign, place: str) -> list[Scan]:
    """The spectra of delimited text; none if it is some other table."""
    if _SPACED_DECIMAL_COMMAS.search(text, 0, 5000):
        text = re.sub(r"(?<=\S) +", "\t", text)
    if scans := _plain(text):
        return scans
    with tables.blaming(place):
        rows = delimited.rows(text)
    return from_cells(rows, campaign, place)


def from_cells(rows: Rows, campaign: Campaign, place: str) -> list[Scan]:
    """The spectra of a grid of cells; none if it is some other table."""
    rows = [[cell.strip() for cell in row] for row in rows if "".join(row).strip()]
    if not rows or len(rows) * max(map(len, rows)) > 20 * sum(map(len, rows)):
        return []
    cells = np.array(list(zip_longest(*rows, fillvalue="")), dtype=object).T
    is_figures = np.array(list(map(_is_figures, cells.flat))).reshape(cells.shape)
    return _down(cells, is_figures, campaign, place) or _down(cells.T, is_figures.T, campaign, place)


def _is_figures(cell: str) -> bool:
    return bool(_FIGURES.fullmatch(unicodedata.normalize("NFKC", cell).rstrip("% ")))


def _plain(text: str) -> list[Scan]:
    """The usual export, a header over nothing but plain numbers, which Arrow parses twenty times faster."""
    if not (first := _LINE_OF_NUMBERS.search(text, 0, 100_000)):
        return []
    separator = next(mark for mark in delimited.SEPARATORS if mark in first[0])
    names = list(map(str, range(first[0].count(separator) + 1)))
    head = text[: first.start()]
    header = [[cell.strip() for cell in line.split(separator)] for line in head.splitlines()]
    if '"' in head or any(_is_figures(row[0]) for row in header):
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


def _down(cells: np.ndarray, is_figures: np.ndarray, campaign: Campaign, place: str) -> list[Scan]:
    """The spectra that run down the columns. Words beside the points name the spectra of a long table."""
    is_point = is_figures.sum(axis=1) > 1
    if is_point.sum() < FEWEST_POINTS:
        return []
    is_worded = ((cells[is_point] != "") & ~is_figures[is_point]).mean(axis=0) > 0.5
    groups, names = pd.factorize(np.array([" ".join(words) for words in cells[is_point][:, is_worded]], dtype=object))
    if len(names) * FEWEST_POINTS > len(groups):
        return []
    is_read = is_figures & is_point[:, None]
    figures = pd.Series(cells[is_read], is_read.nonzero()[0] + 1, "str", "the number").str.rstrip("% ")
    values = np.full(cells.shape, np.nan)
    values[is_read] = numbers.parse(figures, campaign, place).values

    if len(names) == 1:
        # Notes on the spectra may be numbers too, such as labels, but have a word in the first column, the axis.
        axis = (is_read.sum(axis=0) >= FEWEST_POINTS).argmax()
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
    points = {index: column[np.isfinite(column)] for index, column in enumerate(columns)}
    points = {index: own for index, own in points.items() if len(own) >= FEWEST_POINTS and not _is_row_number(own)}
    axes = [index for index, own in points.items() if _is_axis(own)]
    spectra = [index for index in points if index not in axes]
    if not axes or not spectra:
        return []

    def cell(row: Sequence[str], index: int) -> str:
        return row[index] if index < len(row) else ""

    above = [row for row in above if any(row)]
    titles, words = above[-1] if above else [], [*above, *below]
    # Whole numbers throughout are decimal commas between commas; an untitled axis after several columns is a trend.
    is_trend = axes[0] > spectra[0] and not _AXIS_TITLE.search(cell(titles, axes[0]))
    if len(spectra) > 1 and (is_trend or all((own % 1 == 0).all() for own in points.values())):
        return []
    names = next((row for row in above if len({cell(row, index) for index in spectra} - {""}) == len(spectra)), [])
    x_units, y_units = (
        " ".join(" ".join(row) for row in words if re.match(rf"(?i)\W*{on}.?unit", row[0])) for on in "xy"
    )
    scans = []
    for index in spectra:
        axis = max((axis for axis in axes if axis < index), default=axes[0])
        unit = next((unit for unit, word in _WAVELENGTHS.items() if word.search(f"{cell(titles, axis)} {x_units}")), "")
        # Over one of many columns stands the sample's name, which may hold any word.
        ordinate = stated_ordinate(f"{'' if spectra[1:] else cell(titles, index)} {y_units}")
        notes = {cell(row, axis): cell(row, index) for row in words if spectra[1:] and cell(row, axis)}
        scans.append(
            Scan(as_wavenumbers(columns[axis], unit), columns[index], ordinate, cell(names, index), notes=notes)
        )
    return scans


def _is_row_number(values: np.ndarray) -> bool:
    return values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _is_axis(values: np.ndarray) -> bool:
    """An axis runs one way, in steps that are mostly not zero; no spectrum does. A few serial numbers are none."""
    rising, falling = np.count_nonzero(values[1:] > values[:-1]), np.count_nonzero(values[1:] < values[:-1])
    if min(rising, falling) > len(values) // 200 or rising + falling <= len(values) // 5:
        return False
    return np.ptp(values) >= 200 or (values.max() > 2 and bool((values % 1).any()))
