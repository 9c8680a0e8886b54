"""Numbers as people write them: with either decimal mark, with thousands, with a unit, or as a bound."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from data_contracts.errors import InputError
from data_contracts.parsing import strings
from data_contracts.schema import units
from data_contracts.schema.declaration import Campaign, Quantity

# (1.5) and 1.5-, as accounting formats write a negative.
ACCOUNTING_NEGATIVE = r"^\s*(?:\(([\d.,]+)\)|([\d.,]+)-)\s*$"
_MARKS = {"point": ".", "comma": ","}
_AMBIGUOUS = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_PARTS = r"^(?P<sign>[<≤>≥]?)=? ?(?P<figures>[+-]?[.,]?\d(?:[\d.,'’]| \d)*(?:[eE][+-]?\d+)?) ?(?P<unit>\D*)$"  # noqa: RUF001
_WITH_MARK = {
    mark: rf"^[+-]?(\d*|[1-9]\d{{0,2}}({gap}\d{{2,3}})*{gap}\d{{3}})([{mark}]\d*)?([eE][+-]?\d+)?$"
    for mark, gap in ((".", "[, '\u2019]"), (",", "[. '\u2019]"))
}
# A laboratory's marks after a value: U for undetected; stars, and letters for high, low and estimated.
_UNDER = r"^\s*<? ?([\d.,]+) ?U\s*$"
_FLAGGED = r"(\d) ?(?:[*!]+|[HLJ]|\([HLJ*]\))\s*$"
_UNDETECTED = r"(?i)^(n[./ ]?d\.?|n\.n\.|bdl|(not|none) detect\w*|non-?detect\w*|[<≤] ?(lod|loq|m?dl|rl))$"


class Numbers(NamedTuple):
    """A column's values and, if any cell is no plain number, the text of each such cell and whether it is a bound."""

    values: pd.Series
    text: pd.Series | None = None
    is_bound: pd.Series | None = None

    def columns(self, name: str) -> dict[str, pd.Series]:
        """`NAME` and, where needed, `NAME_text` and `NAME_is_bound`."""
        named = {name: self.values, f"{name}_text": self.text, f"{name}_is_bound": self.is_bound}
        return {name: column for name, column in named.items() if column is not None}


@dataclass(frozen=True)
class Notation:
    """What one file shows of its decimal mark, which decides ambiguous cells such as `1,234`.

    Attributes:
        columns: All of its columns of numbers.
    """

    columns: tuple[pd.Series, ...] = ()
    separator: str = ","

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks of the cells that can be read in one way only."""
        texts = [cells for cells in self.columns if cells.dtype != float]
        return {mark for cells in texts for mark in _SplitCells.of(pa.array(cells.dropna().unique())).marks}


def parse(
    cells: pd.Series,
    campaign: Campaign,
    location: str,
    quantity: Quantity | None = None,
    unit: str | None = None,
    notation: Notation | None = None,
) -> Numbers:
    """A column's numbers, in the quantity's unit.

    `<1` is the value 1 and a bound, `ND` is missing and a bound, and any other word is missing. `>5000` is the
    value 5000 and no bound, so that it still counts against a limit.

    Args:
        cells: Named by their header and indexed by their row, for messages.
        unit: The unit of cells that name none; by default the quantity's.
    """
    notation, target = notation or Notation(), quantity.unit if quantity else ""
    unit = unit or target
    if (plain := _plain_numbers(cells, campaign, notation)) is not None:
        return Numbers(pd.Series(units.convert(plain, unit, target), cells.index, copy=False))

    codes, distinct = cells.fillna("").factorize()
    split = _SplitCells.of(pa.array(_without_lab_marks(distinct, quantity)))
    mark = _MARKS.get(campaign.manifest.decimal or "", ".")
    if split.is_ambiguous.any() and not campaign.manifest.decimal:
        largest = _largest_possible(quantity, unit) if quantity else np.inf
        inferred = _infer_decimal_mark(split, np.bincount(codes), largest, notation)
        mark = inferred or _refuse_ambiguous(cells[split.is_ambiguous[codes]], campaign, location)
    values = _in_target_unit(split.values(mark), split.unit, unit, target)
    return _with_text_and_bounds(values, split, codes, cells.index)


def _plain_numbers(cells: pd.Series, campaign: Campaign, notation: Notation) -> np.ndarray | None:
    """The column's values if every cell is blank or an unambiguous plain number, which is the usual and fast case."""
    if cells.dtype == float:
        return cells.to_numpy()
    if campaign.manifest.decimal == "comma":
        return None
    column = try_cast(pa.chunked_array(pa.array(cells)), notation.separator)
    if column is None or (cells.str.match(_AMBIGUOUS).any() and "," in notation.marks):
        return None
    return column.to_numpy()


def _without_lab_marks(cells: pd.Index, quantity: Quantity | None) -> pd.Index:
    """The cells with `(1.5)` as `-1.5` and `1 U` as `<1`, and without flags such as `H` or `*`."""
    if not quantity or quantity.possible[0] < 0:  # Elsewhere, brackets are a laboratory's mark of an estimate.
        cells = cells.str.replace(ACCOUNTING_NEGATIVE, r"-\1\2", regex=True)
    return cells.str.replace(_UNDER, r"<\1", regex=True).str.replace(_FLAGGED, r"\1", regex=True)


def _in_target_unit(values: np.ndarray, cell_units: np.ndarray, default_unit: str, target: str) -> np.ndarray:
    """Each value converted from its cell's own unit, or else the default; missing if that is not convertible."""
    converted = np.full(len(values), np.nan)
    for written in pd.unique(cell_units):
        unit, has_it = (units.parse_unit(written) or "") if written else default_unit, cell_units == written
        if not written or (unit and target and units.is_convertible(unit, target)):
            converted[has_it] = units.convert(values[has_it], unit, target)
    return converted


def _with_text_and_bounds(values: np.ndarray, split: "_SplitCells", codes: np.ndarray, index: pd.Index) -> Numbers:
    """The column, from the `values` of its distinct cells and each row's code among those."""
    is_bound = (np.isin(split.sign, ["<", "≤"]) & ~np.isnan(values)) | _matches(split.text, _UNDETECTED)
    text = pd.array(split.text, dtype="str")
    text[(text == "") | ((split.sign == "") & ~np.isnan(values))] = None
    if text.isna().all():
        return Numbers(pd.Series(values[codes], index))
    return Numbers(*(pd.Series(column.take(codes), index) for column in (values, text, is_bound)))


def try_cast(cells: pa.ChunkedArray, separator: str) -> pa.ChunkedArray | None:
    """The column as numbers if every cell is blank or an unambiguous plain number; otherwise None."""
    lengths = pc.binary_length(cells)
    if pc.min(lengths).as_py() == 0:
        cells = pc.if_else(pc.equal(lengths, 0), None, cells)
    if separator != ",":
        head = pc.drop_null(cells[:1000])
        marks = _SplitCells.of(pc.unique(head)).marks
        if marks == {","} and not pc.any(pc.match_substring(cells, ".")).as_py():
            cells = pc.replace_substring(cells, ",", ".")
        elif marks != {"."} and pc.any(pc.match_substring(cells, ".")).as_py():
            return None
    try:
        cells[:100].cast(pa.float64())  # A cast that fails is slow, so a little is tried first.
        values = cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    return values if pc.all(pc.is_finite(values), min_count=0).as_py() else None


def to_text(value: float) -> str:
    """A number as text that cannot be misread as having a thousands separator: 1.234 becomes `1.2340`."""
    text = repr(value).removesuffix(".0")
    return text + "0" if text[-4:-3] == "." and re.match(_AMBIGUOUS, text) else text


def column_to_text(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """`to_text` for a whole column, with empty text for what is missing."""
    text = values.cast(pa.string()).fill_null("")
    return pc.replace_substring_regex(pc.if_else(pc.equal(text, "nan"), "", text), f"({_AMBIGUOUS})", r"\10")


@dataclass(frozen=True)
class _SplitCells:
    """Distinct cells, each taken apart into a sign of a bound, figures and a unit."""

    text: pa.Array
    sign: np.ndarray
    figures: pa.Array
    unit: np.ndarray

    @classmethod
    def of(cls, cells: pa.Array | pa.ChunkedArray) -> "_SplitCells":
        text = pa.chunked_array([cells]).cast(pa.string()).combine_chunks()
        is_odd = pc.match_substring_regex(text, r"[^\d.,eE+-]")
        tidied = pa.array([strings.tidy_cell(cell, "NFKC") for cell in text.filter(is_odd).to_pylist()], pa.string())
        text = pc.replace_with_mask(text, is_odd, tidied)
        sign, figures, unit = (part.fill_null("") for part in pc.extract_regex(text, _PARTS).flatten())
        return cls(text, sign.to_numpy(zero_copy_only=False), figures, unit.to_numpy(zero_copy_only=False))

    @cached_property
    def is_ambiguous(self) -> np.ndarray:
        return _matches(self.figures, _AMBIGUOUS)

    @cached_property
    def readable(self) -> dict[str, np.ndarray]:
        """For each decimal mark, the figures that are a number with it."""
        has_figures = _matches(self.figures, r"\d")
        return {mark: _matches(self.figures, pattern) & has_figures for mark, pattern in _WITH_MARK.items()}

    @property
    def marks(self) -> set[str]:
        point, comma = self.readable["."], self.readable[","]
        return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}

    def values(self, preferred: str) -> np.ndarray:
        """Each cell's number, read with the preferred decimal mark if it can be."""
        values = np.full(len(self.figures), np.nan)
        for mark in sorted(".,", key=preferred.__eq__):
            figures = pc.replace_substring_regex(self.figures.filter(self.readable[mark]), rf"[^\d{mark}eE+-]", "")
            values[self.readable[mark]] = pc.replace_substring(figures, ",", ".").cast(pa.float64()).to_numpy()
        return np.where(np.isfinite(values), values, np.nan)


def _infer_decimal_mark(split: _SplitCells, counts: np.ndarray, largest: float, notation: Notation) -> str | None:
    """The decimal mark of a column with ambiguous cells, if its range, other cells or file show it."""
    ambiguous = split.figures.filter(split.is_ambiguous)
    used = [mark for mark in ".," if pc.any(pc.match_substring(ambiguous, mark)).as_py()]
    is_usual = 2 * counts[split.is_ambiguous].sum() > counts[split.readable["."]].sum()
    if len(used) == 1 and is_usual and largest < 1000:
        return used[0]
    if marks := split.marks or notation.marks:
        return next(iter(marks)) if len(marks) == 1 else None
    return "." if used == ["."] and notation.separator == "," else None


def _largest_possible(quantity: Quantity, unit: str) -> float:
    return float(units.convert(np.abs(np.array(quantity.possible, float)), quantity.unit, unit).max())


def _refuse_ambiguous(ambiguous: pd.Series, campaign: Campaign, location: str) -> str:
    cell = ambiguous.iloc[0].strip()
    raise InputError(
        f'{location}, row {ambiguous.index[0]}: "{ambiguous.name}" {cell} could be {re.sub("[.,]", "", cell)} or '
        f"{cell.replace(',', '.')}. {campaign.advice('`decimal: point` or `decimal: comma`')}"
    )


def _matches(text: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(text, pattern).to_numpy(zero_copy_only=False)
