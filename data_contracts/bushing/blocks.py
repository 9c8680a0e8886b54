"""Makes one plain table of a test report: titles that name the transformer and the date, then a block for each test."""

import re
from collections.abc import Iterator

import pyarrow as pa

from data_contracts.bushing import headings, offline
from data_contracts.parsing.headers import Vocabulary, match_key
from data_contracts.readers import header_detection
from data_contracts.schema import units
from data_contracts.schema.declaration import Campaign

_MAX_ROWS = 20_000
_TITLES = ("time", "test_temp_c", "oil_temp_c", "ambient_c")
_Row = tuple[int, list[str], str | None]


def rearrange(block: pa.Table, campaign: Campaign) -> pa.Table:
    """The cells of a sheet with one row of headers, if it is laid out as a report; else the cells as they are."""
    if len(block) > _MAX_ROWS or campaign.manifest.header_row:
        return block
    vocabulary, head = Vocabulary.of(campaign), header_detection.head(block)
    at = header_detection.header_row(head, vocabulary)
    if not _has_stacked_headers(head) and not _is_report(head, at, vocabulary):
        return block
    *columns, numbers, problems = (cells.to_pylist() for cells in block.columns)
    rows = [
        (number, [cell.strip() for cell in cells], problem)
        for number, problem, *cells in zip(numbers, problems, *columns, strict=True)
    ]
    records = list(_records(_join_stacked_headers(rows), vocabulary))
    if not records:
        return block
    headers = list(dict.fromkeys(header for _, record, _ in records for header in record))
    table = {
        str(column): pa.array([header, *(record.get(header, "") for _, record, _ in records)])
        for column, header in enumerate(headers)
    }
    numbers, _, problems = zip((records[0][0] - 1, None, None), *records, strict=True)
    return pa.table(table | {"source_row": pa.array(numbers), "source_problem": pa.array(problems, pa.string())})


def _is_report(head: dict[int, list[str]], at: int, vocabulary: Vocabulary) -> bool:
    """Whether the headers are a test's, and the date stands above them or there is a title such as `Bushing C2`."""
    titles = [label for row, cells in head.items() if row < at for label in _titles(cells, vocabulary)]
    is_dated_above, has_date = (
        any(match.name == "time" for match in map(vocabulary.match_header, cells) if match)
        for cells in (titles, head[at])
    )
    has_c2 = any(
        _is_section(cells) and offline.name_of_test(next(filter(None, cells))) == "C2" for cells in head.values()
    )
    return _is_header(head[at]) and ((is_dated_above and not has_date) or has_c2)


def _has_stacked_headers(head: dict[int, list[str]]) -> bool:
    return any(map(_is_row_of_positions, list(head.values())[:20]))


def _is_header(cells: list[str]) -> bool:
    return (
        not header_detection.has_value(cells) and sum(map(bool, cells)) > 1 and any(map(headings.read_heading, cells))
    )


def _is_row_of_positions(cells: list[str]) -> bool:
    positions = {cell for cell in cells if re.fullmatch(f"(?i){headings.POSITION}", cell)}
    return len(positions) > 1 and not header_detection.has_value(cells)


def _is_section(cells: list[str]) -> bool:
    """Whether a row is a title such as `Bushing C2`: its first words name a test, and no number follows."""
    first, *others = [cell for cell in cells if cell] or [""]
    is_named = offline.name_of_test(first) and len(others) < 3 and not _is_header(cells)
    return bool(is_named) and not header_detection.has_value(others)


def _first_spelling(header: str, spellings: dict[object, str]) -> str:
    """The header as the first block that had it spelt it."""
    return spellings.setdefault(headings.read_heading(header) or match_key(header), " ".join(header.split()))


def _join_stacked_headers(rows: list[_Row]) -> list[_Row]:
    """The rows, with a heading of up to three rows, such as `C1` over `%` over `H1`, joined into its last row."""
    at = next((at for at, (_, cells, _) in enumerate(rows[:20]) if _is_row_of_positions(cells)), None)
    if at is None:
        return rows
    body = next((row for row in range(at, len(rows)) if header_detection.has_value(rows[row][1])), at + 1)

    def joined(top: int) -> list[str]:
        layers = [*(_fill_right(cells) for _, cells, _ in rows[top : body - 1]), rows[body - 1][1]]
        return [" ".join(dict.fromkeys(filter(None, words))) for words in zip(*layers, strict=True)]

    # Of equally good headings the tallest wins, since `C1` adds nothing that can be counted.
    top = max(range(max(body - 3, 0), body), key=lambda top: len({*map(headings.read_heading, joined(top))} - {None}))
    return [*rows[:top], (rows[body - 1][0], joined(top), None), *rows[body:]]


def _fill_right(cells: list[str]) -> list[str]:
    """The cells, with each blank taking the words to its left, as a merged cell shows them."""
    filled = list(cells)
    for column in range(1, len(cells)):
        filled[column] = filled[column] or filled[column - 1]
    return filled


def _records(rows: list[_Row], vocabulary: Vocabulary) -> Iterator[tuple[int, dict[str, str], str | None]]:
    """Each row of each block by its headers, with the titles that stand above it."""
    titles: dict[str, str] = {}
    headers: list[str] = []
    spellings: dict[object, str] = {}
    section: dict[str, str] = {}
    is_used = False
    for number, cells, problem in rows:
        if _is_section(cells):
            section, is_used = {"Test block": next(filter(None, cells))}, False
        elif _is_header(cells):
            spelt = header_detection.make_unique([_first_spelling(cell, spellings) for cell in cells])
            # Other headers under no new title are another table. The same ones are the top of a new page.
            headers, section = spelt, {} if is_used and spelt != headers else section
        elif found := _titles(cells, vocabulary):
            titles |= found
        elif header_detection.has_value(cells) and sum(map(bool, cells)) > 1 and (headers or is_used):
            record = {header: cell for header, cell in zip(headers, cells, strict=False) if header}
            yield number, titles | section | record, problem or (None if headers else "it is of another test")
            is_used = True
        elif headers and _is_other_header(cells):
            headers = []


def _is_other_header(cells: list[str]) -> bool:
    """Whether a row without numbers heads a table. A row of units does not, nor that of an untested bushing."""
    words = [cell for cell in cells if cell]
    is_units = all(units.parse_unit(cell.strip("()[]")) for cell in words)
    return len(set(words)) > 2 and not is_units and not re.fullmatch(f"(?i){headings.POSITION}|N", words[0])


def _titles(cells: list[str], vocabulary: Vocabulary) -> dict[str, str]:
    """The transformer, date and temperatures that a row of labels and values gives."""
    filled = [cell for cell in cells if cell]
    pairs = [*header_detection.labelled_values(cells), *zip(filled[::2], filled[1::2], strict=False)]
    titles = {}
    for label, value in pairs:
        match = vocabulary.match_header(label.rstrip(":"))
        if match and not vocabulary.match_header(value) and match.name in ("equipment_id", *_TITLES):
            titles["Transformer" if match.name == "equipment_id" else label.rstrip(":")] = value
    return titles
