"""The memory that a Parquet file's cells will take. Its footer does not say: it counts a repeated value once."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from data_contracts import size_limits

_ROWS_AT_ONCE = 64


def check(path: Path, row_groups: list[int], shown_as: str) -> None:
    """Raise `InputError` as soon as these row groups prove to unpack past the limits."""
    packed, unpacked = path.stat().st_size, 0
    with pa.OSFile(str(path)) as source:
        for size in _sizes(source, row_groups):
            unpacked += size
            size_limits.check_unpacked(unpacked, packed, shown_as)


def _sizes(source: pa.NativeFile, row_groups: list[int]) -> Iterator[int]:
    """Bytes that add up to those of the cells; first all that is known without reading."""
    file = pq.ParquetFile(source)
    groups = [file.metadata.row_group(number) for number in row_groups]
    flat = {column.name for column in file.schema_arrow if not pa.types.is_nested(column.type)}
    columns = {place: column for place in range(len(file.schema)) if (column := file.schema.column(place)).path in flat}
    yield sum(group.num_rows for group in groups) * sum(max(column.length, 8) for column in columns.values())
    for place, column in columns.items():
        if column.physical_type != "BYTE_ARRAY":
            continue
        if any(name.startswith("DELTA") for group in groups for name in group.column(place).encodings):
            yield from (batch.nbytes for batch in file.iter_batches(_ROWS_AT_ONCE, row_groups, [column.path]))
            continue
        cells = pq.ParquetFile(source, read_dictionary=[column.path]).read_row_groups(row_groups, [column.path])[0]
        for chunk in cells.chunks if pa.types.is_dictionary(cells.type) else ():
            yield pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
