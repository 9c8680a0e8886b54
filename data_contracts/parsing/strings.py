"""Cells that hold names and keywords, freed of what typing and spreadsheets add to them."""

import re
import unicodedata
from collections.abc import Callable
from typing import Literal

import numpy as np
import pandas as pd

_FORMULA = "=+-@"


def tidy(cells: pd.Series) -> pd.Series:
    """Each cell in one Unicode form, with single spaces and without wrapping quotes; missing where blank."""
    return mapped(cells, lambda cell: tidied(cell) or None)


def tidied(cell: str, form: Literal["NFC", "NFKC"] = "NFC") -> str:
    """One cell, as `tidy` leaves it. `="007"` and `'=A1` are how spreadsheets are told that a cell is text."""
    cell = " ".join(unicodedata.normalize(form, cell).replace("\u200b", "").replace("\u2212", "-").split())
    if cell[:1] in "=\"'":
        return re.sub(rf"^=?\"(.*)\"$|^'(?=[\d{re.escape(_FORMULA)}])", lambda found: found[1] or "", cell).strip()
    return cell


def in_one_case(cells: pd.Series) -> pd.Series:
    """Names that differ only in letter case, each as it is first spelt."""
    first: dict[str, str] = {}
    return mapped(cells, lambda cell: first.setdefault(cell.casefold(), cell))


def inert(cells: pd.Series) -> pd.Series:
    """Text that a spreadsheet will not take for a formula. `tidy` undoes it."""
    return mapped(cells, lambda cell: "'" + cell if cell[:1] and cell[0] in _FORMULA else cell)


def constant(text: str | None, index: pd.Index) -> pd.Series:
    """A column that holds one text."""
    return pd.Series(pd.array([text], dtype="str").take(np.zeros(len(index), np.int8)), index)


def sample(cells: pd.Series) -> list[str]:
    """A few filled cells from all through a column."""
    filled = cells[cells != ""] if cells.dtype == "str" else cells
    return [cell for cell in map(tidied, map(str, filled.iloc[:: len(filled) // 23 + 1])) if cell]


def mapped(cells: pd.Series, change: Callable[[str], str | None]) -> pd.Series:
    """`change` applied to a column of text, once for each distinct cell."""
    codes, distinct = cells.astype("str").factorize()
    before = distinct.tolist()
    after = list(map(change, before))
    if after == before:
        return cells.astype("str")
    return pd.Series(pd.array(after, dtype="str").take(codes, allow_fill=True), cells.index, name=cells.name)
