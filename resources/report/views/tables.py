"""Tables for a page, with each interval in its value's cell and the paper's value beside ours."""

import re
from collections.abc import Collection, Sequence
from html import escape
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup

from models.evaluation.paper_values import PUBLISHED, PrintedTable
from resources.report import formatting

_MAX_ROWS = 400
_PROSE_LENGTH = 45
_COLUMN_NAME = re.compile(r"\b[a-z][a-z0-9]*(_[a-z0-9]+)+\b(?!\.\w)")


class Column(NamedTuple):
    """A heading, and the classes of the style sheet for the cells under it."""

    heading: str
    kind: str = ""


class Table(NamedTuple):
    """Each cell is a value and the small print beneath it. The rows of a group share their first cell."""

    columns: Sequence[Column]
    rows: Sequence[Sequence[tuple[str, str]]]
    is_wide: bool = False
    rows_left_out: int = 0
    group_starts: Collection[int] = ()

    def body(self) -> Markup:
        """The rows as HTML. A loop in a template is too slow for thousands of pages."""
        starts, lines = [f'<td class="{column.kind}">' for column in self.columns], []
        for at, row in enumerate(self.rows):
            kind = f' class="{"first" if at in self.group_starts else "further"}"' * bool(self.group_starts)
            cells = (escape(text) + (note and f"<small>{escape(note)}</small>") for text, note in row)
            lines.append(
                f"<tr{kind}>{''.join(f'{start}{cell}</td>' for start, cell in zip(starts, cells, strict=True))}</tr>"
            )
        return Markup("\n".join(lines))


def from_rows(headings: Sequence[str], rows: Sequence[Sequence[object]], is_wide: bool = False) -> Table | None:
    """A small table of values, without its empty columns; nothing if it has no rows."""
    if not rows:
        return None
    cells = [[formatting.cell(value) for value in row] for row in rows]
    filled = [at for at in range(len(headings)) if any(row[at] for row in cells)]
    columns = [Column(headings[at], _style_class([row[at] for row in rows])) for at in filled]
    return Table(columns, [[(row[at], "") for at in filled] for row in cells], is_wide)


def _style_class(values: Sequence[object]) -> str:
    if any(isinstance(value, float) for value in values):
        return "number"
    return "prose" * any(isinstance(value, str) and len(value) > _PROSE_LENGTH for value in values)


def from_frame(frame: pd.DataFrame, printed: PrintedTable | None = None) -> Table:
    """A study's table for a page, with the paper's values as `printed` has them. Only its first 400 rows are shown."""
    if frame.columns.empty:
        return Table([], [])
    shown = frame.head(_MAX_ROWS)
    found = []
    for name in _column_order(list(frame.columns)):
        is_published = name.startswith(PUBLISHED)
        texts = _as_printed(shown[name], printed) if is_published else _format_column(shown[name], shown[name])
        texts = list(map(_in_words, texts))
        column = Column(_heading(name, frame.columns), _column_classes(shown[name], texts))
        found.append((column, list(zip(texts, _interval_notes(shown, name), strict=True))))
    columns, cells = zip(*_with_remarks_last(found), strict=True)
    rows = list(zip(*cells, strict=True))
    starts = {at for at, row in enumerate(rows) if not at or row[0] != rows[at - 1][0]}
    is_grouped = 1 < len(starts) <= len(rows) / 2
    return Table(columns, rows, rows_left_out=len(frame) - len(shown), group_starts=starts if is_grouped else ())


def from_printed(printed: PrintedTable) -> Table:
    """A paper's table by itself."""
    keys, numeric = len(printed.header) - len(printed.columns), {column for column, _ in printed.numbers()}
    kinds = [""] * keys + ["published" + " number" * (name in numeric) for name in printed.columns]
    rows = [[("" if cell == "-" else _in_words(cell), "") for cell in row] for row in printed.cells]
    return Table(list(map(Column, map(formatting.heading, printed.header), kinds)), rows)


def shows_all(frame: pd.DataFrame, printed: PrintedTable) -> bool:
    """Whether a study's table has each of the paper's numbers in its `published_` columns."""
    columns = frame.head(_MAX_ROWS).filter(regex=f"^{PUBLISHED}").items()
    shown = {(name.removeprefix(PUBLISHED), text) for name, values in columns for text in _as_printed(values, printed)}
    return printed.numbers() <= shown


def _as_printed(values: pd.Series, printed: PrintedTable | None) -> list[str]:
    """The paper's values with the digits that it prints, or else with all that they have. None is rounded."""

    def text(value: object) -> str:
        if formatting.is_missing(value):
            return ""
        found = printed and printed.as_printed(str(values.name).removeprefix(PUBLISHED), value)
        return found or (f"{value:.10g}" if isinstance(value, float) else formatting.cell(value))

    return list(map(text, values))


def _in_words(text: str) -> str:
    """The text with each column's name in it, such as `load_pu`, spelled out."""

    def spell(name: re.Match[str]) -> str:
        words = formatting.heading(name[0])
        return words[0].lower() + words[1:] if words[1:2].islower() or words[1] == " " else words

    return _COLUMN_NAME.sub(spell, text)


def _with_remarks_last(columns: list[tuple[Column, Any]]) -> list[tuple[Column, Any]]:
    """The columns, with the prose that would stand between the names of the rows and their first number at the end."""
    is_grouped = len(set(columns[0][1])) < len(columns[0][1])
    first = next((at for at, (column, _) in enumerate(columns) if at and "number" in column.kind), 0)
    is_remark = [0 < at < first and column.kind == "prose" and not is_grouped for at, (column, _) in enumerate(columns)]
    return [pair for _, pair in sorted(zip(is_remark, columns, strict=True), key=itemgetter(0))]


def _has_interval(name: str, names: Collection[str]) -> bool:
    return f"{name}_low" in names and f"{name}_high" in names


def _column_order(names: list[str]) -> list[str]:
    """The columns to show: each paper's value right after ours, and no column for the ends of an interval."""
    interval_ends = {f"{name}_{end}" for name in names if _has_interval(name, names) for end in ("low", "high")}
    moved = {PUBLISHED + name for name in names}
    leading = [name for name in names if name not in interval_ends | moved]
    return [column for name in leading for column in (name, PUBLISHED + name) if column in names]


def _heading(name: str, names: Collection[str]) -> str:
    ours = name.removeprefix(PUBLISHED)
    if name.startswith("weight_"):  # A weight has not the unit of what it weighs.
        return formatting.heading(name).partition(" (")[0]
    if ours == name:
        return formatting.heading(name)
    return "Paper" if ours in names else f"Paper: {formatting.heading(ours)}"


def _column_classes(values: pd.Series, texts: list[str]) -> str:
    classes = {
        "number": pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values),
        "published": str(values.name).startswith("published"),
        "prose": max(map(len, texts), default=0) > _PROSE_LENGTH,
    }
    return " ".join(name for name, applies in classes.items() if applies)


def _interval_notes(frame: pd.DataFrame, name: str) -> list[str]:
    """For each row, the interval of the column's value as "low to high"; empty where it has none."""
    if not _has_interval(name, frame.columns):
        return [""] * len(frame)
    ends = zip(*(_format_column(frame[f"{name}_{end}"], frame[name]) for end in ("low", "high")), strict=True)
    return [f"{low} to {high}" if low and high and low != high else "" for low, high in ends]


def _format_column(values: pd.Series, like: pd.Series) -> list[str]:
    """The values as text. If the numbers in `like` are of one size, all get the same decimals, so that they align.

    A number that those decimals would show as zero keeps one digit.
    """
    if (decimals := _common_decimals(values, like)) is not None:
        forms = np.where(values.astype(float).abs().between(1e-9, 0.5 / 10**decimals), ".1g", f"z,.{decimals}f")
        return ["" if pd.isna(value) else format(value, form) for value, form in zip(values, forms, strict=True)]
    if pd.api.types.is_integer_dtype(values):
        return ["" if pd.isna(value) else f"{int(value):,}" for value in values]
    return [formatting.cell(value) for value in values]


def _common_decimals(values: pd.Series, like: pd.Series) -> int | None:
    """The fewest decimals that show both columns, to four digits at most; None unless `like` has floats of one size."""
    if not (pd.api.types.is_float_dtype(values) and pd.api.types.is_float_dtype(like)):
        return None
    known, is_percent = like.dropna().abs(), str(like.name).endswith("_pct")
    sizes = known[known > 0]
    if not (len(sizes) and 0.01 <= sizes.max() < 1e4 and (is_percent or sizes.max() < 200 * sizes.quantile(0.2))):
        return None
    max_decimals, both = 2 if is_percent else 4 - len(f"{int(sizes.max())}"), pd.concat([known, values.dropna()])
    exact = (count for count in range(max_decimals) if (both.round(count) - both).abs().max() < 1e-9)
    return next(exact, max_decimals)
