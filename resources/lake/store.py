"""The Parquet lake. A table is a folder named like its asset, with one file for each part."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from data_contracts.errors import InputError
from resources.fs import atomic
from resources.fs.file_signature import FileSignature
from resources.lake import part_file, unit_days
from resources.lake.part_file import PartMetadata

WHOLE = "all"
# The folder of what is kept only to save work. It holds no table.
WORK = ".work"
# The time that marks a part which proved unreadable, so that the next run checks it although nothing wrote to it.
SUSPECT_MTIME = 0
_UNIT_DAYS = "gridhealth.unit_days"
_DIGEST_ROWS = 2**18


def damaged(path: Path) -> InputError:
    """The error for a part that is not as it was written."""
    return InputError(f"{path} is damaged. `gridhealth run` sets it aside and makes it again.")


class Footer(NamedTuple):
    """What is known of a part without reading a row. `unit_days` is None unless its table is kept by unit-days."""

    metadata: PartMetadata
    rows: int
    unit_days: pa.Table | None


def content_digest(table: pd.DataFrame) -> str:
    """A digest of a table's columns and values, taken of uncompressed Parquet, which has one encoding."""
    digest = hashlib.sha256()
    for start in range(0, len(table) or 1, _DIGEST_ROWS):
        arrow = part_file.to_arrow(table.iloc[start : start + _DIGEST_ROWS])
        arrow, sink = arrow.replace_schema_metadata().combine_chunks(), pa.BufferOutputStream()
        pq.write_table(arrow, sink, compression="none", use_dictionary=False, write_statistics=False)
        digest.update(sink.getvalue())
    return digest.hexdigest()[:16]


@dataclass(frozen=True)
class Lake:
    """Tables by key, such as `top_oil/readings`. A small table has one part, named `WHOLE` or after its campaign."""

    root: Path

    def write(
        self, key: str, table: pd.DataFrame, metadata: PartMetadata, part: str = WHOLE, days: pd.DataFrame | None = None
    ) -> None:
        """Replace one part atomically. `days` are the unit-days of its rows, in their order."""
        footer = {"gridhealth": metadata.to_json()} | ({} if days is None else {_UNIT_DAYS: unit_days.encode(days)})
        part_file.write(self.path(key, part), part_file.to_arrow(table), footer)

    def read(self, key: str, parts: Iterable[str] | None = None, columns: list[str] | None = None) -> pd.DataFrame:
        """The named parts, or all, one under another in order of name; with those of the `columns` that they have."""
        wanted = self.parts(key) if parts is None else sorted(parts)
        return part_file.to_frame(self.read_rows(key, part, None, columns) for part in wanted)

    def read_rows(self, key: str, part: str, rows: np.ndarray | None, columns: list[str] | None = None) -> pa.Table:
        """The rows of one part that stand at these rising positions, or all."""
        with _open(self.path(key, part)) as file:
            return part_file.read_rows(file, rows, columns)

    def read_days(self, key: str, part: str, ids: np.ndarray, columns: list[str] | None = None) -> pa.Table:
        """The rows of one part that lie in the unit-days with these ids."""
        with _open(self.path(key, part)) as file:
            # From the open file, since another process may have replaced the part after its footer was read.
            if (text := file.metadata.metadata.get(_UNIT_DAYS.encode())) is None:
                held = unit_days.ids_of(file.read(["equipment_id", "time"]).to_pandas())
                return part_file.read_rows(file, np.flatnonzero(np.isin(held, ids)), columns)
            days = unit_days.decode(text)
            counts, is_wanted = days["rows"].to_numpy(), np.isin(days["id"].to_numpy(), ids)
            rows = unit_days.positions((counts.cumsum() - counts)[is_wanted], counts[is_wanted])
            return part_file.read_rows(file, rows, columns)

    def head(self, key: str, rows: int, parts: Iterable[str] | None = None) -> pd.DataFrame:
        """The first rows of the first of these parts, or of all, that has any."""
        wanted = self.parts(key) if parts is None else sorted(parts)
        for part in wanted:
            with _open(self.path(key, part)) as file:
                for batch in file.iter_batches(rows):
                    return batch.to_pandas()
        return self.read(key, wanted)

    def parts(self, key: str) -> list[str]:
        """The names of a table's parts, in order."""
        return sorted(entry.name.removesuffix(".parquet") for entry in self._files(key))

    def rows(self, key: str) -> int:
        """The number of rows in a table."""
        return sum(footer.rows for footer in self.footers(key).values())

    def footers(self, key: str) -> dict[str, Footer]:
        """The footer of each part of a table, in order of name."""
        return {part: footer for part in self.parts(key) if (footer := self.footer(key, part))}

    def footer(self, key: str, part: str) -> Footer | None:
        """One part's footer, or None if the part does not exist."""
        signature = FileSignature.of(self.path(key, part))
        return _read_footer(signature) if signature else None

    def metadata_by_part(self, key: str) -> dict[str, PartMetadata]:
        """The metadata of each part of a table, in order of name."""
        return {part: footer.metadata for part, footer in self.footers(key).items()}

    def metadata(self, key: str, part: str | None = None) -> PartMetadata | None:
        """The metadata of a computed table, or of one part of any table. None if there is no such thing."""
        if part is None and (stamp := self._read_stamp(key)):
            return stamp
        footer = self.footer(key, part or WHOLE)
        return footer.metadata if footer else None

    def stamp(self, key: str, metadata: PartMetadata | None) -> None:
        """Store the metadata of a table as a whole, which holds while its parts stay as they are; or remove it."""
        if metadata is None:
            atomic.remove(self._stamp_path(key))
        else:
            atomic.write_text(self._stamp_path(key), f"{self.listing(key)}\n{metadata.to_json()}")

    def is_daily(self, key: str) -> bool:
        """Whether a table is kept by unit-days."""
        return any((footer := self.footer(key, part)) and footer.unit_days is not None for part in self.parts(key)[:1])

    def listing(self, key: str) -> str:
        """A digest of the names and sizes of a table's parts."""
        found = []
        for entry in self._files(key):
            with suppress(FileNotFoundError):
                found.append((entry.name, entry.stat().st_size))
        return hashlib.sha256(repr(sorted(found)).encode()).hexdigest()[:16]

    def keep_only(self, key: str, parts: Iterable[str]) -> None:
        """Remove every other part of a table."""
        self.remove(key, set(self.parts(key)).difference(parts))

    def remove(self, key: str, parts: Iterable[str]) -> None:
        """Remove these parts of a table."""
        for part in parts:
            atomic.remove(self.path(key, part))

    def path(self, key: str, part: str) -> Path:
        """The file of a part."""
        return self.root / key / f"{part}.parquet"

    def _files(self, key: str) -> list[os.DirEntry[str]]:
        try:
            return [entry for entry in os.scandir(self.root / key) if entry.name.endswith(".parquet")]
        except FileNotFoundError:
            return []

    def _stamp_path(self, key: str) -> Path:
        return self.root / WORK / f"{key}.stamp"

    def _read_stamp(self, key: str) -> PartMetadata | None:
        path = self._stamp_path(key)
        try:
            listing, _, text = path.read_text("utf-8").partition("\n")
            metadata = PartMetadata.from_json(text, path)
        except (FileNotFoundError, ValueError, KeyError):
            return None
        if listing == (present := self.listing(key)):
            return metadata
        changed = replace(metadata, cache_key="", content_digest=present, learnable_digest=present)
        return changed if self._files(key) else None


@contextmanager
def _open(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with part_file.open_file(path) as file:
            yield file
    except (pa.ArrowException, OSError, KeyError, TypeError, ValueError) as error:
        if isinstance(error, FileNotFoundError | PermissionError | MemoryError) or part_file.is_intact(path):
            raise
        with suppress(OSError):
            os.utime(path, (SUSPECT_MTIME, SUSPECT_MTIME))
        raise damaged(path) from error


@lru_cache(maxsize=200_000)
def _read_footer(signature: FileSignature) -> Footer:
    with _open(signature.path) as file:
        stored = file.metadata.metadata
        days = stored.get(_UNIT_DAYS.encode())
        metadata = PartMetadata.from_json(stored[b"gridhealth"], signature.path)
        return Footer(metadata, file.metadata.num_rows, None if days is None else unit_days.decode(days))
