"""Unit-days: the rows of one piece of equipment on one UTC day, the grain at which changes are found.

A unit-day's `id` is a hash of the equipment plus the number of the day, so in order of id each unit's days lie together
and in order. Its `digest` is the sum of its rows' digests, and so does not depend on how they were split.
"""

import base64
import pickle
import zlib

import numpy as np
import pandas as pd
import pyarrow as pa

# Days count from 1970. Undated cases get a day after any time that is read.
FIRST_DAY, UNDATED = -(2**15), 2**16
SCHEMA = pa.schema(
    {
        "id": pa.int64(),
        "equipment_id": pa.large_string(),
        "day": pa.int32(),
        "rows": pa.int64(),
        "digest": pa.uint64(),
        # A digest of all that went into the rows; while it is the same, so are they.
        "key": pa.uint64(),
        # Whether it holds an offline test, and the transformer that the readings name.
        "is_sampled": pa.bool_(),
        "transformer": pa.large_string(),
    }
)


def days_of(time: pd.Series) -> np.ndarray:
    """The day of each time."""
    days = pd.to_datetime(time, utc=True).dt.tz_convert(None).to_numpy().astype("datetime64[D]")
    return np.where(np.isnat(days), UNDATED, days.view(np.int64)).astype(np.int32)


def day_of(time: pd.Timestamp) -> int:
    """The day of a time."""
    return int(time.timestamp() // 86_400)


def unit_ids(equipment_id: pd.Series | pd.Index) -> np.ndarray:
    """The id of each equipment's day zero."""
    return _text_hashes(equipment_id).view(np.int64)


def ids_of(rows: pd.DataFrame) -> np.ndarray:
    """The id of each row's unit-day."""
    return unit_ids(rows["equipment_id"]) + days_of(rows["time"])


def within(rows: pd.DataFrame, ids: np.ndarray) -> pd.DataFrame:
    """The rows that lie in the unit-days with these ids."""
    is_within = pd.Index(ids_of(rows)).isin(ids)
    return rows if is_within.all() else rows[is_within]


def is_among(rows: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    """Whether each row has the equipment and the time of one of the `others`."""
    ours, theirs = (pd.Index(row_digests(table[["equipment_id", "time"]])) for table in (rows, others))
    return ours.isin(theirs)


def in_order(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows by equipment and time, undated ones last. Simultaneous ones keep their order."""
    unit = rows["equipment_id"].factorize(sort=True)[0]
    time = pd.to_datetime(rows["time"], utc=True).dt.tz_convert(None).to_numpy()
    steps = np.diff(unit)
    if ((steps > 0) | ((steps == 0) & ((time[1:] >= time[:-1]) | np.isnat(time[1:])))).all():
        return rows.reset_index(drop=True)
    order = np.argsort(unit.astype(np.min_scalar_type(unit.max())), kind="stable")
    if ((np.diff(unit[order]) == 0) & ~(time[order][1:] >= time[order][:-1])).any():
        order = np.lexsort((time, unit))
    return rows.take(order).reset_index(drop=True)


def describe(rows: pd.DataFrame) -> pd.DataFrame:
    """A row of `SCHEMA` for each run of rows of one unit-day, with a `key` of zero."""
    if rows.empty:
        return SCHEMA.empty_table().to_pandas()
    ids = ids_of(rows)
    return describe_runs(rows, np.flatnonzero(np.append(True, ids[1:] != ids[:-1])))


def describe_runs(rows: pd.DataFrame, starts: np.ndarray) -> pd.DataFrame:
    """A row of `SCHEMA` for each run of rows that begins at one of these positions, and lies in one unit-day."""
    first = rows.filter(["equipment_id", "time", "transformer"]).iloc[starts].reset_index(drop=True)
    is_offline = rows["is_offline"].eq(True).to_numpy(bool) if "is_offline" in rows else np.zeros(len(rows), bool)
    return pd.DataFrame(
        {
            "id": ids_of(first),
            "equipment_id": first["equipment_id"].astype("str"),
            "day": days_of(first["time"]),
            "rows": np.diff(starts, append=len(rows)),
            "digest": np.add.reduceat(row_digests(rows), starts),
            "key": np.uint64(0),
            "is_sampled": np.logical_or.reduceat(is_offline, starts),
            "transformer": first.get("transformer", pd.Series(None, first.index)).astype("str"),
        }
    )


def row_digests(rows: pd.DataFrame) -> np.ndarray:
    """A digest of each row. A missing value, a false flag and an absent column count alike."""
    total = np.zeros(len(rows), np.uint64)
    for name, values in rows.items():
        bits = _bits(values)
        bits ^= bits >> np.uint64(31)
        bits *= number(str(name)) | np.uint64(1)
        total += bits
    return mix(total)


def mix(numbers: np.ndarray, salt: str = "") -> np.ndarray:
    """A hash of each number, so that sums of the hashes do not cancel out."""
    return pd.util.hash_array(numbers.view(np.uint64) ^ number(salt))


def number(text: str) -> np.uint64:
    """A hash of a text."""
    return pd.util.hash_array(np.array([text], object), categorize=False)[0]


def positions(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The numbers of several ranges, one after another."""
    return np.repeat(starts - (counts.cumsum() - counts), counts) + np.arange(counts.sum())


def encode(days: pd.DataFrame) -> str:
    """Unit-days as text for a footer."""
    table = pa.Table.from_pandas(days, SCHEMA, preserve_index=False).combine_chunks()
    return base64.b64encode(zlib.compress(b"".join(batch.serialize() for batch in table.to_batches()), 1)).decode()


def decode(text: bytes) -> pa.Table:
    """The unit-days that `encode` gave this text for."""
    content = zlib.decompress(base64.b64decode(text))
    return pa.Table.from_batches([pa.ipc.read_record_batch(pa.py_buffer(content), SCHEMA)] if content else [], SCHEMA)


def _bits(values: pd.Series) -> np.ndarray:
    """A new array with a number for each value, which is zero only for one that is missing or false."""
    if values.dtype.kind == "b":
        return values.to_numpy(np.uint64, copy=True, na_value=0)
    if values.dtype.kind in "iuf":
        floats = values.to_numpy(float, na_value=np.nan)
        return np.where(np.isnan(floats), np.uint64(0), floats.view(np.uint64) + np.uint64(1))
    if values.dtype.kind in "mM":
        return values.dt.as_unit("us").array.view(np.uint64) ^ np.uint64(2**63)
    if values.dtype == object:
        return np.array([_cell_hash(cell) for cell in values], np.uint64)
    return _text_hashes(values)


def _text_hashes(texts: pd.Series | pd.Index) -> np.ndarray:
    codes, distinct = texts.factorize()
    hashes = pd.util.hash_array(np.asarray(distinct.astype("str"), object), categorize=False)
    return np.append(hashes, np.uint64(0))[codes]


def _cell_hash(cell: object) -> int:
    if cell is None or cell is False or (isinstance(cell, float) and np.isnan(cell)):
        return 0
    is_plain = isinstance(cell, np.ndarray) and cell.dtype != object
    return 1 + zlib.crc32(np.ascontiguousarray(cell).data if is_plain else pickle.dumps(cell))
