"""Where a table starts among titles, and what its columns are called."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from data_contracts import headers, units
from data_contracts.headers import Vocabulary
from data_contracts.refusal import Refusal
from data_contracts.schema import Campaign

HEAD_ROWS = 100
OURS = ("source_file", "source_row", "source_separator", "source_problem")

_VALUE = re.compile(r"[<>≤]?\s*[+-]?\d[\d\s.,:/TZ+-]*|n\.?d\.?", re.IGNORECASE)


class Layout(NamedTuple):
    """A name for each column, empty where it has none, and the last row of the heading."""

    names: list[str]
    ends_at: int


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
    above = head.get(at - 1, [])
    if sum(map(bool, above)) > 1:
        names = [name or " ".join(upper.split()) for name, upper in zip(names, above, strict=True)]
    below = next((row for row in head if row > at), at)
    if below != at and _holds_units(head[below], names, vocabulary):
        at = below
        names = [_with_unit(name, unit) for name, unit in zip(names, head[below], strict=True)]
    seen = set(OURS)
    for position, name in enumerate(names):
        if name and name in seen:
            names[position] += headers.AGAIN.format(position + 1)
        seen.add(name)
    return Layout(names, at)


def header_row(head: Mapping[int, list[str]], vocabulary: Vocabulary) -> int:
    """The first row that names most of our columns; failing that, the first that is about as full as any."""
    known = {row: vocabulary.known(cells) for row, cells in head.items()}
    filled = {row: sum(map(bool, cells)) for row, cells in head.items()}
    full = [row for row in head if 2 * filled[row] > max(filled.values())]
    best = max(known, key=lambda row: (known[row], row in full))
    # A lone match is likelier to be a title such as "Date: 3 May", or a word among the data.
    return best if known[best] > 1 or (known[best] and best in full and not _has_value(head[best])) else full[0]


def _has_value(cells: list[str]) -> bool:
    return any(map(_VALUE.fullmatch, cells))


def _holds_units(cells: list[str], names: list[str], vocabulary: Vocabulary) -> bool:
    if _has_value(cells):
        return False
    if any(units.spelled(cell.strip("()[]")) for cell in cells if len(cell) > 1 or cell in ("%", "C", "F", "K")):
        return True
    claims = [vocabulary.claim(name) for name, cell in zip(names, cells, strict=True) if cell.strip("-()[] ")]
    return not any(claim and claim.name in ("equipment_id", "time") for claim in claims)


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
