"""One Parquet file of the lake: its footer, its checksums, and reading some of its rows."""

import json
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from data_contracts.errors import InputError
from resources.fs.atomic import atomic_path

FORMAT = 2
_ROW_GROUP_ROWS = 2**15
_LONG_RUN = 1000
# The footer holds the file's own CRC-32 after this mark, taken with zeros in its place. Pages have their own.
_CRC_MARK = b"gridhealth-crc:"
_NO_CRC = b"00000000"


@dataclass(frozen=True)
class PartMetadata:
    """What is stored about a part in its Parquet footer, so that it can be known without reading a row.

    Attributes:
        cache_key: A digest of all that went into the part; while it is the same, so is the part.
        empty_reason: Why the part is empty: its campaign was refused, or the data could not support it.
        notes: Of `merged`, how many rows it has of each kind, and of a ledger its records; both as JSON.
        campaign, origin, use: Whose part it is, and for `readings` what that campaign's manifest says.
        first_time, last_time: Of `readings`. The first is None if any reading is undated, the last if all are.
        profile, model_version, limits: What shaped a computed table; `limits` is JSON.
        content_digest: Of all the rows.
        learnable_digest: Of the rows that training may read: empty if there are none, None if all are for training.
        as_of: Of `fleet/health`, the time for which it was made.
        made_at, seed, campaigns: Of a study's table: when it was made and, where it depends on them, with which seed
            and from which campaigns. Their names are joined by slashes.
        lineage: Of a fit or a study's table, the version of each table that it read, as JSON.
    """

    cache_key: str = ""
    empty_reason: str | None = None
    notes: str = ""
    campaign: str = ""
    origin: str = ""
    use: str = ""
    first_time: pd.Timestamp | None = None
    last_time: pd.Timestamp | None = None
    profile: str = ""
    model_version: int | None = None
    limits: str = ""
    content_digest: str = ""
    learnable_digest: str | None = None
    as_of: pd.Timestamp | None = None
    made_at: pd.Timestamp | None = None
    seed: int | None = None
    campaigns: str = ""
    lineage: str = ""

    def to_json(self) -> str:
        """The text that is stored."""
        values = vars(self)
        facts = {key: str(values[name]) for name, (key, _) in _FACTS.items() if values[name] is not None}
        return json.dumps({"stamp": self.cache_key, "shortage": self.empty_reason, "facts": facts, "format": FORMAT})

    @classmethod
    def from_json(cls, text: str | bytes, path: Path) -> "PartMetadata":
        """The metadata that the file at `path` stores as `text`."""
        stored = json.loads(text)
        if stored["format"] > FORMAT:
            raise InputError(f"{path.parent} was written by a later gridhealth. Upgrade to read it.")
        facts = {name: parse(stored["facts"][key]) for name, (key, parse) in _FACTS.items() if key in stored["facts"]}
        return cls(stored["stamp"], stored["shortage"], **facts)


def _parse_time(text: str) -> pd.Timestamp | None:
    return None if text == "NaT" else pd.Timestamp(text)


# The footer holds these fields as text, under "facts": the stored key of each, and its parser.
_FACTS: dict[str, tuple[str, Callable[[str], Any]]] = {
    **{name: (name, str) for name in ("notes", "campaign", "origin", "use", "profile", "limits", "campaigns")},
    "first_time": ("first", _parse_time),
    "last_time": ("last", _parse_time),
    "model_version": ("model_version", lambda text: int(text) if text else None),
    "content_digest": ("content", str),
    "learnable_digest": ("learnable", str),
    "as_of": ("as_of", _parse_time),
    "made_at": ("made_at", _parse_time),
    "seed": ("seed", int),
    "lineage": ("lineage", str),
}


def write(path: Path, table: pa.Table, footer: Mapping[str, str]) -> None:
    """Replace a file atomically. `footer` is stored beside the schema."""
    # A dictionary pays only for text. For measured values and spectra it would triple the time, and save nothing.
    texts = [column.name for column in table.schema if _is_text(column.type)]
    # Times and row numbers rise in even steps. As differences they take a third off a table of readings.
    rising = [name for name in ("time", "source_row") if name in table.schema.names and _is_whole(table[name].type)]
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(
        sink,
        table.schema,
        use_dictionary=texts,
        column_encoding=dict.fromkeys(rising, "DELTA_BINARY_PACKED"),
        write_statistics=[name for name in ("campaign", "equipment_id", "time") if name in table.schema.names],
        write_page_checksum=True,
    ) as writer:
        writer.write_table(table, _ROW_GROUP_ROWS)
        writer.add_key_value_metadata({**footer, "gridhealth.crc": _CRC_MARK + _NO_CRC})
    content = bytearray(sink.getvalue())
    content[_crc_place(content)] = b"%08x" % zlib.crc32(content)
    with atomic_path(path) as temporary:
        temporary.write_bytes(content)


def is_intact(path: Path) -> bool:
    """Whether a file is as it was written. One of format 1 has no checksum, and need only be readable."""
    content = bytearray(path.read_bytes())
    if _CRC_MARK in content:
        stored, content[_crc_place(content)] = content[_crc_place(content)], _NO_CRC
        return stored == b"%08x" % zlib.crc32(content)
    try:
        with open_file(path) as file:
            file.read()
            return json.loads(file.metadata.metadata[b"gridhealth"])["format"] != FORMAT
    except (pa.ArrowException, OSError, KeyError, TypeError, ValueError):
        return False


def open_file(path: Path) -> pq.ParquetFile:
    """A file whose pages are checked as they are read."""
    return pq.ParquetFile(path, page_checksum_verification=True)


def read_rows(file: pq.ParquetFile, rows: np.ndarray | None = None, columns: Iterable[str] | None = None) -> pa.Table:
    """The rows at these rising positions, or all; with those of the `columns` that the file has, or all."""
    names = None if columns is None else [name for name in columns if name in file.schema_arrow.names]
    if rows is None or len(rows) == file.metadata.num_rows:
        return file.read(names)
    sizes = np.array([file.metadata.row_group(number).num_rows for number in range(file.num_row_groups)], int)
    group = sizes.cumsum().searchsorted(rows, "right")
    is_read = np.bincount(group, minlength=len(sizes)) > 0
    skipped = np.where(is_read, 0, sizes).cumsum()
    return _take(file.read_row_groups(np.flatnonzero(is_read).tolist(), names), rows - skipped[group])


def _take(table: pa.Table, rows: np.ndarray) -> pa.Table:
    """The rows at these rising positions. Long runs of them are sliced, which copies nothing."""
    starts = np.flatnonzero(np.diff(rows, prepend=-2) != 1)
    if len(rows) <= _LONG_RUN * len(starts):
        return table.take(rows)
    return pa.concat_tables(map(table.slice, rows[starts], np.diff(starts, append=len(rows))))


def to_arrow(table: pd.DataFrame) -> pa.Table:
    """A frame without its index."""
    return pa.Table.from_pandas(table, preserve_index=False)


def to_frame(tables: Iterable[pa.Table]) -> pd.DataFrame:
    """Tables one under another. A column that some lack is missing there, or false if it is a flag."""
    listed = list(tables)
    if not listed:
        return pd.DataFrame()
    return _concat([table for table in listed if len(table)] or listed).to_pandas()


def _concat(tables: list[pa.Table]) -> pa.Table:
    if all(table.schema.equals(tables[0].schema) for table in tables):
        return pa.concat_tables(tables)
    flags = dict.fromkeys(column.name for table in tables for column in table.schema if column.type == pa.bool_())
    dtypes = {
        each["name"]: each for table in tables for each in (table.schema.pandas_metadata or {}).get("columns", ())
    }
    for position, table in enumerate(tables):
        for name in (name for name in flags if name not in table.schema.names):
            tables[position] = tables[position].append_column(name, pa.repeat(False, len(table)))
    arrow = pa.concat_tables(tables, promote_options="permissive")
    described = (arrow.schema.pandas_metadata or {"index_columns": []}) | {"columns": list(dtypes.values())}
    return arrow.replace_schema_metadata({"pandas": json.dumps(described)})


def _is_whole(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_timestamp(kind)


def _is_text(kind: pa.DataType) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_dictionary(kind)


def _crc_place(content: bytearray) -> slice:
    start = content.rfind(_CRC_MARK) + len(_CRC_MARK)
    return slice(start, start + len(_NO_CRC))
