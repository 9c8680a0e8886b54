"""Cells from the sheets of an Excel workbook."""

import datetime
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from data_contracts import size_limits
from data_contracts.errors import InputError, quote_list
from data_contracts.parsing import numbers

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c [^>]*?\br=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>""")
_XLSX_1904 = re.compile(rb"""date1904=["'](1|true)["']""")
_XLS_1904 = b"\x22\x00\x02\x00\x01\x00\x0e\x00\x02\x00"  # The record Date1904, set, and the one that follows it.
_DAY_COUNT = re.compile(r"[2-6]\d{4}(\.\d+)?")


def sheets(path: Path, shown_as: str, wanted: list[str]) -> Iterator[tuple[str, pa.Table]]:
    """The name and cells of each `wanted` sheet, or of each visible one, in the form of `DelimitedFile.blocks`."""
    if zipfile.is_zipfile(path):
        _check_size(path, shown_as)
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
        if absent := [name for name in wanted if name not in workbook.sheet_names]:
            raise InputError(
                f"{shown_as} has no sheet {quote_list(absent)}, only {quote_list(workbook.sheet_names)}. "
                "Mend `sheets` in the manifest."
            )
        for listed in workbook.sheets_metadata:
            is_shown = listed.visible == SheetVisibleEnum.Visible and listed.typ == SheetTypeEnum.WorkSheet
            if listed.name in wanted or (is_shown and not wanted):
                sheet = workbook.get_sheet_by_name(listed.name, load_merged_cells=True)
                if sheet.end:
                    size_limits.COLUMNS.check(sheet.end[1] + 1, shown_as)
                    yield listed.name, _cells(sheet)


def counts_from_1904(path: Path) -> bool:
    """Whether the workbook counts its days from 1904, as Excel for the Mac did, and not from 1900."""
    if not zipfile.is_zipfile(path):
        return _XLS_1904 in path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        return "xl/workbook.xml" in archive.namelist() and bool(_XLSX_1904.search(archive.read("xl/workbook.xml")))


def days_from_1900(cells: pa.ChunkedArray) -> pa.Array:
    """The times of a 1904 workbook, with each count of days that lacks a date's format counted from 1900."""
    return pa.array(
        [numbers.to_text(float(cell) + 1462) if _DAY_COUNT.fullmatch(cell) else cell for cell in cells.to_pylist()],
        pa.string(),
    )


def _cells(sheet: CalamineSheet) -> pa.Table:
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        # A name or a date that is merged down over several rows belongs to each.
        if top < len(rows) and left < len(rows[top]) and not isinstance(rows[top][left], float):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    columns = {
        str(position): pa.array(map(_cell_text, cells), pa.string())
        for position, cells in enumerate(zip(*rows, strict=True))
    }
    source_columns = {"source_row": np.arange(len(rows)) + 1, "source_problem": pa.nulls(len(rows), pa.string())}
    return pa.table(columns | source_columns)


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return numbers.to_text(cell)
    if isinstance(cell, datetime.datetime):  # Excel's times are fractions of a day, and fall just short.
        return (cell + datetime.timedelta(microseconds=500)).isoformat(" ", "milliseconds").removesuffix(".000")
    return str(cell)


def _check_size(path: Path, shown_as: str) -> None:
    """Enforce the size limits before loading: one stray cell in a far corner would take all memory."""
    with zipfile.ZipFile(path) as archive:
        size_limits.check_unpacked(sum(part.file_size for part in archive.infolist()), path.stat().st_size, shown_as)
        for part in archive.namelist():
            height, width, rest = 0, 0, b""
            with archive.open(part) as file:
                while part.endswith(".xml") and (piece := file.read(1_000_000)):
                    if cells := _FILLED_CELL.findall(rest + piece):
                        letters, figures = map(set, zip(*cells, strict=True))
                        height = max(height, *map(int, figures))
                        width = max(width, *map(_column_number, letters))
                    rest = piece[-200:]
                    size_limits.COLUMNS.check(width, shown_as)
                    size_limits.SHEET_CELLS.check(height * width, shown_as)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters[:5])))
