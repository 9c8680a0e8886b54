"""The Parquet lake. A table is a folder named like its asset, with one file for each part."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from data_contracts.errors import Refusal
from resources.fs.atomic import aside
from resources.fs.file_signature import Edition

FORMAT = 1
WHOLE = "all"
_DIGEST_ROWS = 2**18
_LARGE_ROWS = 2**21


@dataclass(frozen=True)
class Tag:
    """What a part says of itself, in its Parquet metadata.

    Attributes:
        stamp: A digest of all that went into the part; while it is the same, so is the part.
        shortage: Why the part is empty, where the data could not support it.
        facts: Whatever else its writer wants to know later.
    """

    stamp: str = ""
    shortage: str | None = None
    facts: dict[str, str] = field(default_factory=dict)
    format: int = FORMAT


def content_digest(table: pd.DataFrame) -> str:
    """A digest of columns and values. It is taken of plain Parquet, which has one way to write them."""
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

    def write(self, key: str, table: pd.DataFrame, tag: Tag, part: str = WHOLE) -> None:
        """Replace one part in one step."""
        arrow = pa.Table.from_pandas(table, preserve_index=False)
        arrow = arrow.replace_schema_metadata({**arrow.schema.metadata, b"gridhealth": json.dumps(asdict(tag))})
        # A dictionary of the values in spectra or waveforms would triple the time, and save nothing.
        plain = [column.name for column in arrow.schema if not pa.types.is_nested(column.type)]
        with aside(self._path(key, part)) as draft:
            pq.write_table(arrow, draft, use_dictionary=plain)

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

    def tags(self, key: str) -> dict[str, Tag]:
        """The tag of each part."""
        return {part: tag for part in self.parts(key) if (tag := self.tag(key, part))}

    def tag(self, key: str, part: str = WHOLE) -> Tag | None:
        """One part's tag, if the part exists."""
        if not (edition := Edition.of(self._path(key, part))):
            return None
        tag = json.loads(_written_tag(edition))
        if tag["format"] > FORMAT:
            raise Refusal(f"{self.root / key} was written by a later gridhealth. Upgrade to read it.")
        return Tag(**tag)

    def keep_only(self, key: str, parts: Iterable[str]) -> None:
        """Remove every other part of a table."""
        for part in set(self.parts(key)).difference(parts):
            self._path(key, part).unlink(missing_ok=True)

    def _path(self, key: str, part: str) -> Path:
        return self.root / key / f"{part}.parquet"


@lru_cache(maxsize=100_000)
def _written_tag(edition: Edition) -> bytes:
    return pq.read_metadata(edition.path).metadata[b"gridhealth"]
