"""Tables as they stand in CSV, Excel and Parquet files, under the user's own headers.

Cells are text. Only in a large file is a clean column held as numbers or times, which takes half the memory.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from data_contracts import size_limits
from data_contracts.errors import InputError, Problems, quote_list
from data_contracts.parsing import numbers, times
from data_contracts.parsing.headers import Vocabulary, match_key
from data_contracts.readers import excel, header_detection, parquet_size, reshaping
from data_contracts.readers.delimited import DelimitedFile
from data_contracts.schema.declaration import Campaign

SUFFIXES = (".csv", ".tsv", ".txt", ".csv.gz", ".tsv.gz", ".txt.gz", ".xlsx", ".xlsm", ".xls", ".parquet")
SOURCE = ["source_file", "source_row"]
LARGE_BYTES = 16_000_000
PARQUET = b"PAR1"

_UNREADABLE = (".ods", ".xlsb", ".zip", ".json", ".xml", ".pdf", ".mdb", ".accdb")
_READ_IF_LISTED = (".dat", ".log")
_SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|average|avg|mean|median|max(imum)?|min(imum)?|limits?|summe|mittelwert|moyenne)\W*"
)
_Pieces = dict[int, list[pa.ChunkedArray]]


class NoRows(InputError):
    """A file that is empty, or holds only its headers."""


def read(campaign: Campaign) -> pd.DataFrame:
    """All of a campaign's tables, one under another. A blank cell is empty text; an absent column is missing.

    Beside the user's columns stand `source_file` and `source_row` and, only where they have something to say,
    `source_separator` (any but a comma) and `source_problem` (why a row cannot be trusted).
    """
    problems, tables = Problems(), []
    for name, path in data_files(campaign).items():
        with problems.collect():
            tables += _read_named(path, name, campaign, None)
    problems.raise_if_any()
    if not tables:
        raise no_data_error(campaign, campaign.notes)
    campaign.notes.extend(unread_files_note(campaign))
    return concat(tables).to_pandas()


def data_files(campaign: Campaign) -> dict[str, Path]:
    """A campaign's files of tables, by their name in its folder."""
    paths = campaign.files(SUFFIXES + _READ_IF_LISTED * bool(campaign.manifest.files))
    return {path.relative_to(campaign.folder).as_posix().encode(errors="replace").decode(): path for path in paths}


def read_one(path: Path, name: str, campaign: Campaign, row_groups: range | None = None) -> pd.DataFrame:
    """One of `data_files`, or some row groups of a Parquet file, as `read` gives it. If it is empty, a note says so."""
    return concat(_read_named(path, name, campaign, row_groups)).to_pandas()


def no_data_error(campaign: Campaign, notes: Iterable[str]) -> InputError:
    """The error for a campaign without a row, after the notes on its files."""
    wanted = f"matches {quote_list(campaign.manifest.files)} and " * bool(campaign.manifest.files)
    remedy = f"Add one that {wanted}ends in {', '.join(SUFFIXES)}."
    return InputError(*notes, f"{campaign.name} holds no data file. {remedy}")


def unread_files_note(campaign: Campaign) -> list[str]:
    """A note on the files that may hold tables in a form that is not read, if there are any."""
    others = [] if campaign.manifest.files else campaign.files(_UNREADABLE + _READ_IF_LISTED)
    names = quote_list(path.name for path in others)
    return [f"{campaign.name}: not read: {names}. Save any table among them as CSV or .xlsx."] * bool(others)


def _read_named(path: Path, name: str, campaign: Campaign, row_groups: range | None) -> list[pa.Table]:
    for_file = campaign.for_file(name)
    if is_prose(path, for_file):
        return []
    try:
        sheets = _read_tables(path, f"{campaign.name}/{name}", for_file, row_groups)
    except NoRows as empty:  # A month without samples is no reason to refuse the other months.
        campaign.notes.extend(empty.problems)
        return []
    return list(_with_source_file(sheets, name, for_file))


def read_file(path: Path, shown_as: str, campaign: Campaign | None = None) -> pd.DataFrame:
    """One file's rows, each with the `source_row` at which a user sees it. A campaign helps to find the headers."""
    return concat(list(_read_tables(path, shown_as, campaign).values())).to_pandas()


def _with_source_file(sheets: dict[str, pa.Table], name: str, campaign: Campaign) -> Iterator[pa.Table]:
    for sheet, whole in sheets.items():
        parts = reshaping.split_by_equipment(whole, campaign)
        for equipment, table in parts.items():
            source = name + f" [{sheet}]" * (len(sheets) > 1) + f" [{equipment}]" * (len(parts) > 1)
            yield table.append_column("source_file", pa.repeat(pa.scalar(source, pa.large_string()), len(table)))


def is_prose(path: Path, campaign: Campaign) -> bool:
    """Whether this is a `.txt` file, such as a read-me, that the manifest does not name and with no known header."""
    if campaign.manifest.files or path.suffix.lower() != ".txt":
        return False
    vocabulary = Vocabulary.of(campaign)
    with parser_errors_as_input_errors(f"{campaign.name}/{path.name}"):
        text = DelimitedFile.open(path, path.name, vocabulary, campaign.manifest.encoding)
        if any(
            vocabulary.count_known(cells) > 1
            for block in islice(text.blocks(), 1)
            for cells in header_detection.head(block).values()
        ):
            return False
    campaign.notes.append(f"{campaign.name}/{path.name} has no headers that we know, and was not read.")
    return True


def _read_tables(
    path: Path, shown_as: str, campaign: Campaign | None, row_groups: range | None = None
) -> dict[str, pa.Table]:
    """The file's tables, by sheet. Its first bytes tell its kind, since exports are often misnamed."""
    with parser_errors_as_input_errors(shown_as):
        size_limits.FILE.check(path.stat().st_size, shown_as)
        with path.open("rb") as file:
            signature = file.read(4)
        if signature == PARQUET:
            found = {"": _read_parquet(path, shown_as, campaign, row_groups)}
        elif signature in excel.SIGNATURES:
            found = _read_workbook(path, shown_as, campaign)
        else:
            found = {"": _read_delimited(path, shown_as, campaign)}
    if not any(map(len, found.values())):
        raise NoRows(f"{shown_as} has no rows. Export it again, or take it out of the campaign.")
    return found


@contextmanager
def parser_errors_as_input_errors(shown_as: str) -> Iterator[None]:
    """Turn whatever a parser raises into an `InputError` that names the file."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # Each parser has errors of its own, and a panic in Rust is no Exception.
        raise InputError(f"{shown_as} cannot be read: {str(error)[:200]}. Export it again.") from error


def _read_delimited(path: Path, shown_as: str, campaign: Campaign | None) -> pa.Table:
    text = DelimitedFile.open(path, shown_as, Vocabulary.of(campaign), campaign.manifest.encoding if campaign else None)
    table = _apply_header(text.blocks(), shown_as, campaign, text.separator if text.size > LARGE_BYTES else None)
    if text.separator == "," or not len(table):
        return table
    return table.append_column("source_separator", pa.repeat(text.separator, len(table)))


def _read_workbook(path: Path, shown_as: str, campaign: Campaign | None) -> dict[str, pa.Table]:
    """The sheets that hold readings. Notes, limits and summaries are told from them by their headers."""
    wanted, vocabulary = campaign.manifest.sheets if campaign else [], Vocabulary.of(campaign)
    found = {name: _apply_header([cells], shown_as, campaign) for name, cells in excel.sheets(path, shown_as, wanted)}
    found = {name: table for name, table in found.items() if len(table)}
    if excel.counts_from_1904(path):
        found = {name: _with_days_from_1900(table, vocabulary) for name, table in found.items()}

    def score(table: pa.Table) -> tuple[bool, bool]:
        names = {match.name for match in map(vocabulary.match_header, table.column_names) if match}
        measures = bool(
            names & {"value", *vocabulary.quantities} or vocabulary.covariates & {*map(match_key, table.schema.names)}
        )
        return measures, "time" in names

    best = max(map(score, found.values()), default=None)
    unread = [name for name, table in found.items() if not wanted and score(table) != best]
    if campaign and unread:
        advice = campaign.advice("`sheets: [NAME, ...]`")
        campaign.notes.append(
            f"{shown_as}: sheets with no readings were left out: {quote_list(unread)}. If wrong: {advice}"
        )
    return {name: table for name, table in found.items() if name not in unread}


def _with_days_from_1900(table: pa.Table, vocabulary: Vocabulary) -> pa.Table:
    for position, header in enumerate(table.column_names):
        if _column_kind(header, vocabulary) == "time":
            table = table.set_column(position, header, excel.days_from_1900(table[position]))
    return table


def _read_parquet(path: Path, shown_as: str, campaign: Campaign | None, row_groups: range | None) -> pa.Table:
    with pq.ParquetFile(path) as file:
        return _parquet_cells(file, path, shown_as, campaign, row_groups)


def _parquet_cells(
    file: pq.ParquetFile, path: Path, shown_as: str, campaign: Campaign | None, row_groups: range | None
) -> pa.Table:
    footer, vocabulary = file.metadata, Vocabulary.of(campaign)
    size_limits.COLUMNS.check(footer.num_columns, shown_as)
    size_limits.ROWS.check(footer.num_rows, shown_as)
    size_limits.CELLS.check(footer.num_rows * footer.num_columns, shown_as)
    groups = list(range(footer.num_row_groups) if row_groups is None else row_groups)
    size_limits.UNPACKED.check(sum(footer.row_group(n).total_byte_size for n in range(footer.num_row_groups)), shown_as)
    parquet_size.check(path, groups, shown_as)
    is_large = campaign is not None and 8 * footer.num_rows * footer.num_columns > LARGE_BYTES
    columns = {}
    for column in file.schema_arrow:
        if pa.types.is_nested(column.type) or column.name in header_detection.SOURCE_COLUMNS:
            continue
        cells = file.read_row_groups(groups, [column.name])[0]
        if cells.type == pa.float32():  # By way of text, or 0.7 would become 0.699999988.
            cells = cells.cast(pa.string()).cast(pa.float64())
        is_measure = pa.types.is_floating(cells.type) and _column_kind(column.name, vocabulary) == "number"
        is_kept = is_large and cells.null_count < len(cells) and (is_measure or pa.types.is_timestamp(cells.type))
        columns[column.name] = cells if is_kept else _as_text(cells)
    return pa.table(columns | {"source_row": np.arange(sum(footer.row_group(n).num_rows for n in groups)) + 1})


def _apply_header(
    blocks: Iterable[pa.Table], shown_as: str, campaign: Campaign | None, cast_separator: str | None = None
) -> pa.Table:
    """The filled rows below the heading, under its names. `cast_separator` is the separator of a large file."""
    filled = filter(len, map(_without_blank_rows, blocks))
    if (first := next(filled, None)) is None:
        return pa.table({})
    first = reshaping.straighten(first, campaign, shown_as) if campaign and not cast_separator else first
    names, ends_at, titles = header_detection.find(header_detection.head(first), campaign, shown_as)
    body = chain([first.filter(pc.greater(first["source_row"], ends_at))], filled)
    vocabulary = Vocabulary.of(campaign)
    kinds = [_column_kind(name, vocabulary) if campaign and cast_separator else "words" for name in names]
    pieces, last_block = _cast_blocks(body, [*kinds, "words", "words"], cast_separator or ",")
    rows, problem = (_concat_column(pieces.pop(position)) for position in (len(names), len(names) + 1))
    columns = _named_columns(pieces, names)
    if len(rows):
        problem = _flag_summary_rows(problem, last_block)
    for title in titles:
        _refuse_second_table(title, columns.values(), rows, shown_as)
    columns |= {title: pa.repeat(words, len(rows)) for title, words in titles.items()}
    columns["source_row"] = rows
    return pa.table(columns | ({"source_problem": problem} if problem.null_count < len(problem) else {}))


def _cast_blocks(blocks: Iterable[pa.Table], kinds: list[str], separator: str) -> tuple[_Pieces, pa.Table]:
    """The pieces of each column by its position, cast to its kind where that is safe; and the last block as read."""
    pieces = defaultdict(list)
    for block in blocks:
        for position, cells in enumerate(block.columns):
            pieces[position].append(_try_cast(cells, kinds[position], separator))
    return pieces, block


def _named_columns(pieces: _Pieces, names: list[str]) -> dict[str, pa.ChunkedArray]:
    """Each column under its name; one that has neither a name nor a value is left out. It empties `pieces`."""
    columns = {}
    for position, name in enumerate(names):
        cells = _concat_column(pieces.pop(position))
        if cells.null_count == len(cells):
            cells = _as_text(cells)
        if name or (cells.type == pa.string() and pc.any(pc.not_equal(cells, "")).as_py()):
            columns[name or f"[column {position + 1}]"] = cells
    return columns


def _refuse_second_table(title: str, columns: Iterable[pa.ChunkedArray], rows: pa.ChunkedArray, shown_as: str) -> None:
    for cells in (cells for cells in columns if cells.type == pa.string()):
        if again := rows.filter(pc.match_substring_regex(cells, rf"^\s*\Q{title}\E\s*(:|$)"))[:1].to_pylist():
            raise InputError(
                f'{shown_as}, row {again[0]}: another table starts, with "{title}". '
                "Save each table as a file or a sheet of its own."
            )


def _without_blank_rows(block: pa.Table) -> pa.Table:
    is_filled = pc.is_valid(block["source_problem"])
    for cells in block.columns[:-2]:
        is_filled = pc.or_(is_filled, pc.not_equal(pc.utf8_trim_whitespace(cells), ""))
        if pc.all(is_filled).as_py():
            return block
    return block.filter(is_filled)


def _flag_summary_rows(problem: pa.ChunkedArray, last_block: pa.Table) -> pa.ChunkedArray:
    """`problem`, with one for each row of totals or averages at the foot of the table."""
    foot = header_detection.head(last_block.slice(max(len(last_block) - 6, 0))).values()
    is_summary = [bool(_SUMMARY.fullmatch(next(filter(None, cells), "").casefold())) for cells in foot]
    body = len(problem) - len(is_summary)
    messages = pc.if_else(is_summary, "it sums up other rows", problem[body:].combine_chunks())
    return pa.chunked_array([*problem[:body].chunks, messages], pa.string())


def _column_kind(header: str, vocabulary: Vocabulary) -> str:
    match = vocabulary.match_header(header)
    if match is None:
        return "number" if match_key(header) in vocabulary.covariates else "words"
    return "number" if match.name in ("value", *vocabulary.quantities) else "time" if match.name == "time" else "words"


def _try_cast(cells: pa.ChunkedArray, kind: str, separator: str) -> pa.ChunkedArray:
    clean = (
        numbers.try_cast(cells, separator) if kind == "number" else times.try_cast(cells) if kind == "time" else None
    )
    return cells if clean is None else clean


def _as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type):
        return numbers.column_to_text(cells)
    return cells.cast(pa.string()).fill_null("")


def _concat_column(pieces: list[pa.ChunkedArray | int]) -> pa.ChunkedArray:
    """One column from pieces, as text unless all are of one kind. A number stands for that many absent cells."""
    kinds = {piece.type for piece in pieces if not isinstance(piece, int)}
    kind = kinds.pop() if len(kinds) == 1 else pa.string()
    chunks = []
    for piece in pieces:
        if isinstance(piece, int):
            chunks.append(pa.nulls(piece, kind))
        else:
            chunks += (piece if piece.type == kind else _as_text(piece)).chunks
    return pa.chunked_array(chunks, kind)


def concat(tables: list[pa.Table]) -> pa.Table:
    """Tables of cells one under another. A column that they hold as different kinds becomes text."""
    if len(tables) == 1:
        return tables[0]
    names = dict.fromkeys(name for table in tables for name in table.column_names)
    pieces = {
        name: [table[name] if table.schema.get_field_index(name) >= 0 else len(table) for table in tables]
        for name in names
    }
    return pa.table({name: _concat_column(pieces[name]) for name in names})
