"""A paper's values as it prints them, and their place beside ours: in `published_` columns, never among our results."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import pandas as pd

PUBLISHED = "published_"
_BLANK = "-"


class PrintedTable(Mapping[Any, tuple[Any, ...]]):
    """One of a paper's tables, digit for digit, under our names for its rows and columns.

    As a mapping it gives the values of each row by its key.

    Args:
        text: Two spaces or more part the cells, and `-` is a blank. What a key has in brackets is only shown.
        keys: How many columns name a row.

    Example:
        >>> table = PrintedTable('''
        ...     modes  rmse_c
        ...     5      0.50
        ... ''')
        >>> table[5], table.as_printed("rmse_c", 0.5)
        ((0.5,), '0.50')
    """

    def __init__(self, text: str, keys: int = 1) -> None:
        self.header, *self.cells = (re.split(r" {2,}", line.strip()) for line in text.strip().splitlines())
        self.columns = self.header[keys:]
        self._rows: dict[Any, tuple[Any, ...]] = {}
        self._texts: dict[tuple[str, Any], str] = {}
        for row in self.cells:
            key, values = tuple(_value(cell.partition(" (")[0]) for cell in row[:keys]), tuple(map(_value, row[keys:]))
            self._rows[key if keys > 1 else key[0]] = values
            self._texts |= zip(zip(self.columns, values, strict=True), row[keys:], strict=True)

    def __getitem__(self, key: Any) -> tuple[Any, ...]:
        return self._rows[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The values, indexed by key."""
        return pd.DataFrame(list(self.values()), list(self), self.columns)

    def column(self, name: str) -> dict[Any, Any]:
        """One column's values by key, without the blanks."""
        at = self.columns.index(name)
        return {key: row[at] for key, row in self.items() if row[at] is not None}

    def as_printed(self, column: str, value: object) -> str | None:
        """A value of a column as the paper writes it; None if that column does not hold it."""
        return self._texts.get((column, value))

    def numbers(self) -> set[tuple[str, str]]:
        """The column and the text of each number."""
        return {(column, text) for (column, value), text in self._texts.items() if isinstance(value, int | float)}


def join_paper_values(
    table: pd.DataFrame, key: str, printed: PrintedTable | pd.DataFrame, where: pd.Series | None = None
) -> pd.DataFrame:
    """`table` with the row of the paper's that its column `key` names, as `published_` columns.

    Args:
        where: The rows that are comparable with the paper's; all by default.
    """
    published = printed.frame if isinstance(printed, PrintedTable) else printed
    published = published.astype(dict.fromkeys(published.select_dtypes("integer"), "Int64")).add_prefix(PUBLISHED)
    keys = table[key] if where is None else table[key].where(where)
    return pd.concat([table.reset_index(drop=True), published.reindex(keys).reset_index(drop=True)], axis=1)


def _value(cell: str) -> Any:
    """A cell's number if it is one, such as `11,880` or `2.5·10⁻³`; else its text, or None for a blank."""
    plain = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-").replace("·10", "e").replace(",", "")
    if re.fullmatch(r"-?\d+(\.\d+)?(e-\d)?", plain):
        return float(plain) if "." in plain else int(plain)
    return None if cell == _BLANK else cell
