"""`plan.xlsx`: the week's plan on two worksheets, each of which prints on one page."""

import io
import textwrap
from collections.abc import Mapping
from typing import Any

import pandas as pd
from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font, NamedStyle, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from resources.report import formatting
from resources.report.views.plan import Plan

# Each column's heading and width.
_UNIT = {"site": ("Site", 15), "equipment_id": ("Equipment", 13)}
_VISITS = {
    **_UNIT,
    **{"description": ("What it is", 14), "rank": ("Rank", 5), "status": ("Status", 9)},
    **{"reason": ("Reason", 80), "action": ("Action", 32), "due": ("Due", 11)},
}
_SAMPLES = {**_UNIT, "status": ("Status", 10), "what": ("Order", 18), "due": ("Due", 11)}
_CHANGES = {**_UNIT, "what": ("Change", 52)}
_FIRST_ROW, _PRINTED_ROWS = 3, 48
_LINE_POINTS, _LETTERS_IN_A_WIDTH = 11.5, 1.2


def as_xlsx(plan: Plan, now: pd.Timestamp, is_simulated: bool) -> bytes:
    """The workbook. The second worksheet holds every sample and change, and prints the first of them."""
    book, suffix = Workbook(), f", as of {formatting.day(now)}" + " (simulated data)" * is_simulated
    for style in _styles():
        book.add_named_style(style)
    visits, lists = book.active, book.create_sheet("Samples and changes")
    visits.title = "Visits"
    _write_table(visits, 1, f"Visits for the week{suffix}", plan.visits, _VISITS, is_wrapped=True)
    _fit_heights(visits, plan.visits)
    _write_table(lists, 1, f"Samples to order ({len(plan.samples):,}){suffix}", plan.samples, _SAMPLES)
    _write_table(lists, len(_SAMPLES) + 2, f"Changed in the last week ({len(plan.changes):,})", plan.changes, _CHANGES)
    lists.column_dimensions[get_column_letter(len(_SAMPLES) + 1)].width = 3
    lists.print_area = f"A1:{get_column_letter(lists.max_column)}{min(lists.max_row, _PRINTED_ROWS)}"
    for sheet in (visits, lists):
        sheet.freeze_panes = f"A{_FIRST_ROW}"
        sheet.sheet_properties.pageSetUpPr.fitToPage = True
        sheet.page_setup.orientation = "landscape"
        sheet.page_margins.left = sheet.page_margins.right = sheet.page_margins.top = sheet.page_margins.bottom = 0.4
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _styles() -> list[NamedStyle]:
    font, top = Font(name="Arial", size=9), Alignment(vertical="top", horizontal="left")
    wrapped = Alignment(vertical="top", wrap_text=True)
    return [
        NamedStyle("title", Font(name="Arial", size=12, bold=True)),
        NamedStyle("heading", Font(name="Arial", size=9, bold=True), PatternFill("solid", fgColor="E8EBF0")),
        NamedStyle("text", font, alignment=top, number_format="@"),
        NamedStyle("wrapped", font, alignment=wrapped, number_format="@"),
        NamedStyle("number", font, alignment=top),
        NamedStyle("date", font, alignment=top, number_format="yyyy-mm-dd"),
    ]


def _write_table(
    sheet: Worksheet,
    first_column: int,
    title: str,
    table: pd.DataFrame,
    columns: Mapping[str, tuple[str, int]],
    is_wrapped: bool = False,
) -> None:
    sheet.cell(1, first_column, title).style = "title"
    for column, (name, (heading, width)) in enumerate(columns.items(), first_column):
        sheet.cell(_FIRST_ROW - 1, column, heading).style = "heading"
        sheet.column_dimensions[get_column_letter(column)].width = width
        for row, value in enumerate(table[name], _FIRST_ROW):
            if pd.notna(value):
                _write_cell(sheet.cell(row, column), value, is_wrapped)


def _fit_heights(sheet: Worksheet, visits: pd.DataFrame) -> None:
    """Make each row as high as its longest text, which not every spreadsheet does on opening."""
    widths = {name: int(width * _LETTERS_IN_A_WIDTH) for name, (_, width) in _VISITS.items() if name != "due"}
    for row, visit in enumerate(visits.to_dict("records"), _FIRST_ROW):
        lines = max(len(textwrap.wrap(str(visit[name]), width)) for name, width in widths.items())
        sheet.row_dimensions[row].height = min(_LINE_POINTS * lines + 4, 409)


def _write_cell(cell: Any, value: object, is_wrapped: bool) -> None:
    if isinstance(value, str):
        cell.value, cell.style = ILLEGAL_CHARACTERS_RE.sub("", value), "wrapped" if is_wrapped else "text"
        cell.data_type = "s"  # Or else a name that begins with "=" would be a formula.
    elif isinstance(value, pd.Timestamp):
        cell.value, cell.style = value.date(), "date"
    else:
        cell.value, cell.style = value, "number"
