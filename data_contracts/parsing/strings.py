"""Text cells, cleaned of what typing and spreadsheets add to them."""

import re
import unicodedata
from collections.abc import Callable
from typing import Literal

import numpy as np
import pandas as pd

_FORMULA = "=+-@"


def tidy(cells: pd.Series) -> pd.Series:
    """Each cell in one Unicode form, with single spaces and without wrapping quotes; missing where blank."""
    return map_distinct(cells, lambda cell: tidy_cell(cell) or None)


def tidy_cell(cell: str, form: Literal["NFC", "NFKC"] = "NFC") -> str:
    """One cell, cleaned as by `tidy`. `="007"` and `'=A1` are how spreadsheets are told that a cell is text."""
    cell = " ".join(unicodedata.normalize(form, cell).replace("\u200b", "").replace("\u2212", "-").split())
    if cell[:1] in "=\"'":
        return re.sub(rf"^=?\"(.*)\"$|^'(?=[\d{re.escape(_FORMULA)}])", lambda found: found[1] or "", cell).strip()
    return cell


def unify_case(cells: pd.Series) -> pd.Series:
    """The names, with those that differ only in letter case all spelt as the first of them."""
    first: dict[str, str] = {}
    return map_distinct(cells, lambda cell: first.setdefault(cell.casefold(), cell))


def escape_formulas(cells: pd.Series) -> pd.Series:
    """The cells, with an apostrophe before any that a spreadsheet would run as a formula. `tidy` undoes it."""
    return map_distinct(cells, lambda cell: "'" + cell if cell[:1] and cell[0] in _FORMULA else cell)


def constant(text: str | None, index: pd.Index) -> pd.Series:
    """A column that holds one text."""
    return pd.Series(pd.array([text], dtype="str").take(np.zeros(len(index), np.int8)), index)


def sample(cells: pd.Series) -> list[str]:
    """About two dozen non-blank cells, spread evenly over a column."""
    filled = cells[cells != ""] if cells.dtype == "str" else cells
    return [cell for cell in map(tidy_cell, map(str, filled.iloc[:: len(filled) // 23 + 1])) if cell]


def map_distinct(cells: pd.Series, change: Callable[[str], str | None]) -> pd.Series:
    """`change` applied to a column of text, once for each distinct cell."""
    codes, distinct = cells.astype("str").factorize()
    before = distinct.tolist()
    after = list(map(change, before))
    if after == before:
        return cells.astype("str")
    return pd.Series(pd.array(after, dtype="str").take(codes, allow_fill=True), cells.index, name=cells.name)
