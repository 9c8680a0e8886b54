"""Where a table starts among titles, and what its columns are called."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import pyarrow as pa

from data_contracts.errors import Refusal
from data_contracts.parsing.headers import Vocabulary
from data_contracts.schema import units
from data_contracts.schema.declaration import Campaign

HEAD_ROWS = 100
OURS = ("source_file", "source_row", "source_separator", "source_problem")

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
    stated = campaign.manifest.header_row if campaign else None
    if campaign and stated and stated not in head:
        raise Refusal(f"{shown_as} has no headers in row {stated}. Mend `header_row` in {campaign.manifest_name}.")
    at = stated or header_row(head, vocabulary)
    names = [" ".join(cell.split()) for cell in head[at]]
    if campaign and not stated:
        _refuse_a_rival(head, at, vocabulary, campaign, shown_as)
    titles = _titles([cells for row, cells in head.items() if row < at], names, campaign) if campaign else {}
    above = head.get(at - 1, [])
    if sum(map(bool, above)) > 1 and not titles:
        names = [name or " ".join(upper.split()) for name, upper in zip(names, above, strict=True)]
    below = next((row for row in head if row > at), at)
    if below != at and _holds_units(head[below], names, vocabulary):
        at = below
        names = [_with_unit(name, unit) for name, unit in zip(names, head[below], strict=True)]
    return Layout(distinct([f"{name} (theirs)" if name in OURS else name for name in names]), at, titles)


def distinct(names: list[str]) -> list[str]:
    """The names, with its column's number added to each that has come before."""
    first = {name: number for number, name in reversed(list(enumerate(names, 1)))}
    return [f"{name} [column {n}]" if name and first[name] != n else name for n, name in enumerate(names, 1)]


def header_row(head: Mapping[int, list[str]], vocabulary: Vocabulary) -> int:
    """The first row that names most of our columns; failing that, the first that is about as full as any."""
    known = {row: vocabulary.known(cells) for row, cells in head.items()}
    filled = {row: sum(map(bool, cells)) for row, cells in head.items()}
    full = [row for row in head if 2 * filled[row] > max(filled.values())]
    best = max(known, key=lambda row: (known[row], row in full))
    # A lone match is likelier to be a title such as "Date: 3 May", or a word among the data.
    return best if known[best] > 1 or (known[best] and best in full and not _has_value(head[best])) else full[0]


def _titles(rows: list[list[str]], names: list[str], campaign: Campaign) -> dict[str, str]:
    """The equipment, tank and fluid that only the lines above a table name."""
    vocabulary, titles = Vocabulary.of(campaign), {}
    wanted = {name for name in ("equipment_id", "tank", "fluid") if not getattr(campaign.manifest, name, None)}
    wanted -= {claim.name for claim in map(vocabulary.claim, names) if claim}
    for cells in rows:
        filled = [cell for cell in cells if cell]
        for cell, following in pairwise([*filled, ""]):
            title, colon, words = (part.strip() for part in cell.partition(":"))
            claim = vocabulary.claim(title) if (colon or len(filled) == 2) and len(title) < 50 else None
            if claim and claim.name in wanted and (words := words or following) and not words.endswith(":"):
                titles[title] = words
    return titles


def _has_value(cells: list[str]) -> bool:
    return any(map(_VALUE.fullmatch, cells))


def _holds_units(cells: list[str], names: list[str], vocabulary: Vocabulary) -> bool:
    if _has_value(cells):
        return False
    filled = [(vocabulary.claim(name), cell.strip("-()[] ")) for name, cell in zip(names, cells, strict=True)]
    claimed = {claim.name: cell for claim, cell in filled if claim and cell}
    measures = {"value", *vocabulary.quantities}
    has_unit = any(units.spelled(cell) for name, cell in claimed.items() if name in measures)
    only_explains = all(name in measures or "yy" in cell.lower() for name, cell in claimed.items())
    return has_unit or (only_explains and (bool(claimed) or "-" in cells))


def _with_unit(name: str, unit: str) -> str:
    unit = " ".join(unit.strip("-()[] ").split())
    return f"{name} ({unit})" if name and unit else name or unit


def _refuse_a_rival(
    head: Mapping[int, list[str]], at: int, vocabulary: Vocabulary, campaign: Campaign, shown_as: str
) -> None:
    """Two rows of headers that call one column by the names of two quantities leave its meaning open."""

    def quantities(row: int) -> dict[int, str]:
        claims = enumerate(map(vocabulary.claim, head[row]))
        return {column: claim.name for column, claim in claims if claim and claim.name in vocabulary.quantities}

    chosen = quantities(at)
    for row in head:
        if row == at or (row > at and _has_value(head[row])):
            continue
        rival = quantities(row)
        differing = [column for column in rival if chosen.get(column, rival[column]) != rival[column]]
        if differing and len(rival) > 1:
            column = differing[0]
            raise Refusal(
                f'{shown_as}: column {column + 1} is headed "{head[row][column]}" in row {row} but '
                f'"{head[at][column]}" in row {at}. If row {at} is right for all that follows it: '
                + campaign.advice(f"`header_row: {at}`")
            )
