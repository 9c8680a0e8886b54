"""Finds the header row of a table below any titles, and the names of its columns."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import pyarrow as pa

from data_contracts.errors import InputError
from data_contracts.parsing.headers import Vocabulary
from data_contracts.schema import units
from data_contracts.schema.declaration import Campaign

HEAD_ROWS = 100
SOURCE_COLUMNS = ("source_file", "source_row", "source_separator", "source_problem")

_VALUE = re.compile(r"[<>≤]?\s*[+-]?\d[\d\s.,:/TZ+-]*|n\.?d\.?", re.IGNORECASE)


class Layout(NamedTuple):
    """A name for each column, empty where it has none, and the last row of the heading.

    Attributes:
        titles: What stands above the table and holds for each row, such as `Serial No: 0731`.
    """

    names: list[str]
    ends_at: int
    titles: dict[str, str]


def head(block: pa.Table) -> dict[int, list[str]]:
    """The cells of a block's first rows, by number."""
    *columns, rows, _ = (cells.to_pylist() for cells in block.slice(0, HEAD_ROWS).columns)
    return {row: [cell.strip() for cell in cells] for row, *cells in zip(rows, *columns, strict=True)}


def find(head: Mapping[int, list[str]], campaign: Campaign | None, shown_as: str) -> Layout:
    """The heading of a table, from its first filled rows by number.

    It is the row that names most of our columns. A row of units below it joins it, and a name that is written
    only in the row above comes down.
    """
    vocabulary = Vocabulary.of(campaign)
    at = _checked_header_row(head, vocabulary, campaign, shown_as) if campaign else header_row(head, vocabulary)
    names = [" ".join(cell.split()) for cell in head[at]]
    titles = _titles([cells for row, cells in head.items() if row < at], names, campaign) if campaign else {}
    if not titles:
        names = _fill_from_above(names, head.get(at - 1, []))
    below = next((row for row in head if row > at), at)
    if below != at and _holds_units(head[below], names, vocabulary):
        at, names = below, list(map(_with_unit, names, head[below]))
    return Layout(make_unique([f"{name} (theirs)" if name in SOURCE_COLUMNS else name for name in names]), at, titles)


def _checked_header_row(
    head: Mapping[int, list[str]], vocabulary: Vocabulary, campaign: Campaign, shown_as: str
) -> int:
    """The row that the manifest states, or else the one that is found, provided that no other contradicts it."""
    if stated := campaign.manifest.header_row:
        if stated not in head:
            remedy = f"Mend `header_row` in {campaign.manifest_name}."
            raise InputError(f"{shown_as} has no headers in row {stated}. {remedy}")
        return stated
    found = header_row(head, vocabulary)
    _refuse_conflicting_headers(head, found, vocabulary, campaign, shown_as)
    return found


def _fill_from_above(names: list[str], above: list[str]) -> list[str]:
    """The names, with a blank one taken from the row above if that is a row of headers too."""
    if sum(map(bool, above)) < 2:
        return names
    return [name or " ".join(upper.split()) for name, upper in zip(names, above, strict=True)]


def make_unique(names: list[str]) -> list[str]:
    """The names, with its column's number added to each that has come before."""
    first = {name: number for number, name in reversed(list(enumerate(names, 1)))}
    return [f"{name} [column {n}]" if name and first[name] != n else name for n, name in enumerate(names, 1)]


def header_row(head: Mapping[int, list[str]], vocabulary: Vocabulary) -> int:
    """The first row that names most of our columns; failing that, the first that is about as full as any."""
    known = {row: vocabulary.count_known(cells) for row, cells in head.items()}
    filled = {row: sum(map(bool, cells)) for row, cells in head.items()}
    full = [row for row in head if 2 * filled[row] > max(filled.values())]
    best = max(known, key=lambda row: (known[row], row in full))
    # A lone match is likelier to be a title such as "Date: 3 May", or a word among the data.
    return best if known[best] > 1 or (known[best] and best in full and not has_value(head[best])) else full[0]


def _titles(rows: list[list[str]], names: list[str], campaign: Campaign) -> dict[str, str]:
    """The equipment, tank and fluid that only the lines above a table name."""
    vocabulary = Vocabulary.of(campaign)
    wanted = {name for name in ("equipment_id", "tank", "fluid") if not getattr(campaign.manifest, name, None)}
    wanted -= {match.name for match in map(vocabulary.match_header, names) if match}
    pairs = (pair for cells in rows for pair in labelled_values(cells))
    return {
        label: value for label, value in pairs if (match := vocabulary.match_header(label)) and match.name in wanted
    }


def labelled_values(cells: list[str]) -> Iterator[tuple[str, str]]:
    """The labels and values in a title row, written as `Serial No: 0731` or as two cells side by side."""
    filled = [cell for cell in cells if cell]
    for cell, following in pairwise([*filled, ""]):
        label, colon, value = (part.strip() for part in cell.partition(":"))
        value = value or following
        if (colon or len(filled) == 2) and len(label) < 50 and value and not value.endswith(":"):
            yield label, value


def has_value(cells: list[str]) -> bool:
    """Whether any cell is a number, a date or a bound, as no cell of a row of headers is."""
    return any(map(_VALUE.fullmatch, cells))


def _holds_units(cells: list[str], names: list[str], vocabulary: Vocabulary) -> bool:
    if has_value(cells):
        return False
    filled = [(vocabulary.match_header(name), cell.strip("-()[] ")) for name, cell in zip(names, cells, strict=True)]
    claimed = {match.name: cell for match, cell in filled if match and cell}
    measures = {"value", *vocabulary.quantities}
    has_unit = any(units.parse_unit(cell) for name, cell in claimed.items() if name in measures)
    only_explains = all(name in measures or "yy" in cell.lower() for name, cell in claimed.items())
    return has_unit or (only_explains and (bool(claimed) or "-" in cells))


def _with_unit(name: str, unit: str) -> str:
    unit = " ".join(unit.strip("-()[] ").split())
    return f"{name} ({unit})" if name and unit else name or unit


def _refuse_conflicting_headers(
    head: Mapping[int, list[str]], at: int, vocabulary: Vocabulary, campaign: Campaign, shown_as: str
) -> None:
    """Raise `InputError` if another row of headers names a column as a different quantity."""

    def quantities(row: int) -> dict[int, str]:
        matches = enumerate(map(vocabulary.match_header, head[row]))
        return {column: match.name for column, match in matches if match and match.name in vocabulary.quantities}

    chosen = quantities(at)
    for row in head:
        if row == at or (row > at and has_value(head[row])):
            continue
        other = quantities(row)
        differing = [column for column in other if chosen.get(column, other[column]) != other[column]]
        if differing and len(other) > 1:
            column = differing[0]
            raise InputError(
                f'{shown_as}: column {column + 1} is headed "{head[row][column]}" in row {row} but '
                f'"{head[at][column]}" in row {at}. If row {at} is right for all that follows it: '
                + campaign.advice(f"`header_row: {at}`")
            )
