"""The Parquet lake. A table is a folder named like its asset, with one file for each part."""

import hashlib
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from data_contracts.errors import InputError
from resources.fs.atomic import atomic_path
from resources.fs.file_signature import FileSignature

FORMAT = 1
WHOLE = "all"
_DIGEST_ROWS = 2**18
_LARGE_ROWS = 2**21


@dataclass(frozen=True)
class PartMetadata:
    """What is stored about a part in its Parquet footer, so that it can be known without reading a row.

    Attributes:
        cache_key: A digest of all that went into the part; while it is the same, so is the part.
        empty_reason: Why the part is empty: its campaign was refused, or the data could not support it.
        notes: Of `raw`, the readers' messages for the user, one a line.
        origin, use: Of `readings`, from the campaign's manifest.
        first_time, last_time: Of `readings`. The first is None if any reading is undated, the last if all are.
        profile, model_version, limits: What shaped a computed table; `limits` is JSON.
        cohort: The campaigns from which a per-cohort part was computed.
        content_digest: Of all the rows of a computed table.
        learnable_digest: Of the rows that training may read: empty if there are none, None if all are for training.
        as_of: Of `fleet/health`, the time for which it was made.
    """

    cache_key: str = ""
    empty_reason: str | None = None
    notes: str = ""
    origin: str = ""
    use: str = ""
    first_time: pd.Timestamp | None = None
    last_time: pd.Timestamp | None = None
    profile: str = ""
    model_version: int | None = None
    limits: str = ""
    cohort: tuple[str, ...] = ()
    content_digest: str = ""
    learnable_digest: str | None = None
    as_of: pd.Timestamp | None = None


def _parse_time(text: str) -> pd.Timestamp | None:
    return None if text == "NaT" else pd.Timestamp(text)


# The footer holds these fields as text, under "facts": the stored key of each, and its parser.
_FACTS: dict[str, tuple[str, Callable[[str], Any]]] = {
    **{name: (name, str) for name in ("notes", "origin", "use", "profile", "limits")},
    "first_time": ("first", _parse_time),
    "last_time": ("last", _parse_time),
    "model_version": ("model_version", lambda text: int(text) if text else None),
    "cohort": ("cohort", lambda text: tuple(filter(None, text.split("/")))),
    "content_digest": ("content", str),
    "learnable_digest": ("learnable", str),
    "as_of": ("as_of", _parse_time),
}


def content_digest(table: pd.DataFrame) -> str:
    """A digest of a table's columns and values, taken of uncompressed Parquet, which has one encoding."""
    digest = hashlib.sha256()
    for start in range(0, len(table) or 1, _DIGEST_ROWS):
        arrow = pa.Table.from_pandas(table.iloc[start : start + _DIGEST_ROWS], preserve_index=False)
        arrow, sink = arrow.replace_schema_metadata().combine_chunks(), pa.BufferOutputStream()
        pq.write_table(arrow, sink, compression="none", use_dictionary=False, write_statistics=False)
        digest.update(sink.getvalue())
    return digest.hexdigest()[:16]


@dataclass(frozen=True)
class Lake:
    """Tables by key, such as `top_oil/readings`. A part is a campaign, or `WHOLE`."""

    root: Path

    def write(self, key: str, table: pd.DataFrame, metadata: PartMetadata, part: str = WHOLE) -> None:
        """Replace one part atomically."""
        arrow = pa.Table.from_pandas(table, preserve_index=False)
        arrow = arrow.replace_schema_metadata({**arrow.schema.metadata, b"gridhealth": _footer(metadata)})
        # A dictionary of the values in spectra or waveforms would triple the time, and save nothing.
        flat_columns = [column.name for column in arrow.schema if not pa.types.is_nested(column.type)]
        with atomic_path(self._path(key, part)) as temporary:
            pq.write_table(arrow, temporary, use_dictionary=flat_columns)

    def read(self, key: str, parts: Iterable[str] | None = None, columns: list[str] | None = None) -> pd.DataFrame:
        """The named parts, or all, one under another in order of name."""
        wanted = self.parts(key) if parts is None else sorted(parts)
        if not wanted:
            return pd.DataFrame()
        tables = (pq.read_table(self._path(key, part), columns=columns) for part in wanted)
        arrow = pa.concat_tables(tables, promote_options="permissive")
        # Freed column by column. A small table's columns would come out as views that cannot be written to.
        is_large = arrow.num_rows > _LARGE_ROWS
        return arrow.to_pandas(split_blocks=is_large, self_destruct=is_large)

    def head(self, key: str, rows: int) -> pd.DataFrame:
        """The first rows of the first part that has any."""
        for part in self.parts(key):
            with pq.ParquetFile(self._path(key, part)) as file:
                for batch in file.iter_batches(rows):
                    return batch.to_pandas()
        return self.read(key)

    def parts(self, key: str) -> list[str]:
        """The names of a table's parts, in order."""
        return sorted(path.stem for path in (self.root / key).glob("*.parquet"))

    def rows(self, key: str) -> int:
        """The number of rows in a table."""
        return sum(pq.read_metadata(self._path(key, part)).num_rows for part in self.parts(key))

    def metadata_by_part(self, key: str) -> dict[str, PartMetadata]:
        """The metadata of each part of a table, in order of name."""
        return {part: metadata for part in self.parts(key) if (metadata := self.metadata(key, part))}

    def metadata(self, key: str, part: str = WHOLE) -> PartMetadata | None:
        """One part's metadata, or None if the part does not exist."""
        signature = FileSignature.of(self._path(key, part))
        return _read_footer(signature) if signature else None

    def keep_only(self, key: str, parts: Iterable[str]) -> None:
        """Remove every other part of a table."""
        for part in set(self.parts(key)).difference(parts):
            self._path(key, part).unlink(missing_ok=True)

    def _path(self, key: str, part: str) -> Path:
        return self.root / key / f"{part}.parquet"


def _footer(metadata: PartMetadata) -> str:
    values = vars(metadata) | {"cohort": "/".join(metadata.cohort)}
    facts = {key: str(values[name]) for name, (key, _) in _FACTS.items() if values[name] is not None}
    stored = {"stamp": metadata.cache_key, "shortage": metadata.empty_reason, "facts": facts, "format": FORMAT}
    return json.dumps(stored)


@lru_cache(maxsize=100_000)
def _read_footer(signature: FileSignature) -> PartMetadata:
    stored = json.loads(pq.read_metadata(signature.path).metadata[b"gridhealth"])
    if stored["format"] > FORMAT:
        raise InputError(f"{signature.path.parent} was written by a later gridhealth. Upgrade to read it.")
    facts = {name: parse(stored["facts"][key]) for name, (key, parse) in _FACTS.items() if key in stored["facts"]}
    return PartMetadata(stored["stamp"], stored["shortage"], **facts)
