"""Which part of a table holds each unit-day, and how a change to some of them is written.

A unit-day stays in the part that it was first written to. New ones are packed into parts of about `PART_ROWS` rows, or
join a part that is still small. So each change is one atomic write, no row is ever in two parts, and small
parts fill up.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
import pandas as pd
import pyarrow as pa

from resources.fs.file_signature import FileSignature
from resources.lake import part_file, unit_days
from resources.lake.part_file import PartMetadata
from resources.lake.store import Lake

PART_ROWS = 250_000
SMALL_ROWS = 100_000
# Rows that hold waveforms fill a part long before that.
SMALL_BYTES = 32_000_000
# Each night reads every unit's first days and its last. Parts of their own spare it the years between.
_EDGE_DAYS = 2


def stored_days(lake: Lake, key: str, parts: Collection[str] | None = None) -> pd.DataFrame:
    """The unit-days of these parts of a table, or of all, each with the name of its `part` and its `part_bytes`."""
    tables = {}
    for part in lake.parts(key) if parts is None else parts:
        if (footer := lake.footer(key, part)) and footer.unit_days is not None:
            tables[part] = footer.unit_days
        elif footer and footer.rows:
            described = unit_days.describe(unit_days.in_order(lake.read(key, [part])))
            tables[part] = pa.Table.from_pandas(described, unit_days.SCHEMA, preserve_index=False)
    days = pa.concat_tables([unit_days.SCHEMA.empty_table(), *tables.values()]).to_pandas()
    codes = np.repeat(np.arange(len(tables)), [len(table) for table in tables.values()])
    files = (FileSignature.of(lake.path(key, part)) for part in tables)
    sizes = np.array([file.size if file else 0 for file in files], int)
    return days.assign(part=pd.Categorical.from_codes(codes, list(tables)), part_bytes=sizes[codes])


def read(lake: Lake, key: str, days: pd.DataFrame, columns: list[str] | None = None) -> pd.DataFrame:
    """The rows of these stored unit-days, by equipment and time. `columns` must name both of those, if it is given."""
    filled = days[days["rows"] > 0]
    by_part = filled.groupby("part", observed=True)["id"]
    tables = [lake.read_days(key, str(part), ids.to_numpy(), columns) for part, ids in by_part]
    return unit_days.in_order(part_file.to_frame(tables) if tables else no_rows(lake, key))


def read_ids(lake: Lake, key: str, ids: np.ndarray, columns: list[str]) -> pd.DataFrame:
    """The rows of any table that lie in the unit-days with these ids, by equipment and time."""
    if len(ids) and lake.is_daily(key):
        days = stored_days(lake, key)
        return read(lake, key, days[days["id"].isin(ids)], columns)
    filled = [part for part, footer in lake.footers(key).items() if footer.rows and len(ids)]
    return unit_days.in_order(
        part_file.to_frame(lake.read_days(key, part, ids, columns) for part in filled) if filled else blank()
    )


def no_rows(lake: Lake, key: str) -> pd.DataFrame:
    """A table's columns, as far as one of its parts shows them."""
    for part in reversed(lake.parts(key)):
        if (empty := lake.read_rows(key, part, np.arange(0))).num_columns > 2:
            return empty.to_pandas()
    return blank()


def blank() -> pd.DataFrame:
    """A table without rows, and with only the columns that every table of unit-days has."""
    return pd.DataFrame({"equipment_id": pd.Series(dtype="str"), "time": pd.Series(dtype="datetime64[us, UTC]")})


@dataclass(frozen=True)
class Rewrite:
    """A change to one part. Whatever else the part holds is dropped.

    Attributes:
        fresh: The unit-days to write anew, each with its `key`.
        kept: Those that stay as they are, with theirs.
    """

    part: str
    fresh: pd.DataFrame
    kept: pd.DataFrame

    @property
    def cache_key(self) -> str:
        """A digest of the keys of all the part's unit-days."""
        return f"{np.append(self.fresh['key'], self.kept['key']).astype(np.uint64).sum():016x}"

    def merge(self, lake: Lake, key: str, rows: pd.DataFrame) -> pd.DataFrame:
        """The part's new content: what it keeps, and these rows of the fresh unit-days."""
        if len(self.kept):
            kept = lake.read_days(key, self.part, self.kept["id"].to_numpy())
            rows = part_file.to_frame([kept, part_file.to_arrow(rows)])
        return unit_days.in_order(rows)

    def write(self, lake: Lake, key: str, rows: pd.DataFrame, metadata: PartMetadata) -> None:
        """Replace the part with what `merge` gave. A unit-day without rows is recorded too, for its key."""
        wanted = pd.concat(days[["id", "equipment_id", "day", "key"]] for days in (self.fresh, self.kept))
        if wanted.empty:
            lake.remove(key, [self.part])
            return
        filled = unit_days.describe(rows)
        filled["key"] = wanted.set_index("id")["key"].loc[filled["id"]].to_numpy()
        empty = wanted[~wanted["id"].isin(filled["id"])].assign(rows=0, digest=np.uint64(0), is_sampled=False)
        lake.write(key, rows, metadata, self.part, pd.concat([filled, empty]) if len(empty) else filled)


def plan(
    stored: pd.DataFrame, wanted: pd.DataFrame, name: str, taken: Collection[str], is_forced: bool = False
) -> list[Rewrite]:
    """The changes that turn a table's `stored` unit-days into the `wanted` ones.

    Args:
        wanted: With the `id`, `equipment_id`, `day` and `key` of each, and about how many `rows` it will take to make
            it. Those with the same `kin` are kept together.
        name: What a new part is called, with a number if that name is among the `taken`.
        is_forced: Write even those anew whose key is the same.
    """
    place = pd.Index(stored["id"]).get_indexer(wanted["id"])
    is_new = place < 0
    is_same = ~is_new & (np.append(stored["key"], np.uint64(0))[place] == wanted["key"].to_numpy()) & (not is_forced)
    is_kept = np.bincount(place[is_same], minlength=len(stored)) > 0
    changed = wanted[~is_new & ~is_same].groupby(stored["part"].array[place[~is_new & ~is_same]], observed=True)
    fresh = dict.fromkeys(stored["part"][~is_kept].unique(), wanted[:0]) | dict(list(changed))

    small, names = _small_parts(stored), free_names(name, taken)
    for pack in packs(wanted[is_new]):
        part = small.pop() if small else next(names)
        fresh[part] = pd.concat([fresh[part], pack]) if part in fresh else pack
    kept = dict(list(stored[is_kept & stored["part"].isin(fresh)].groupby("part", observed=True)))
    return [Rewrite(str(part), days, kept.get(part, stored[:0])) for part, days in sorted(fresh.items())]


def packs(days: pd.DataFrame, overheads: pd.Series | None = None) -> list[pd.DataFrame]:
    """Unit-days in lots of about `PART_ROWS` rows, each with few units and long stretches of them.

    Args:
        overheads: For each unit, the further rows that it costs to have it in a lot at all.
    """
    if days.empty:
        return []
    if days["rows"].sum() <= PART_ROWS or overheads is not None:
        return _even_lots(days, overheads)
    filled = days["day"].where(days["rows"] > 0).groupby(days["equipment_id"])
    is_first = days["day"] < filled.transform("min") + _EDGE_DAYS
    is_last = days["day"] > filled.transform("max") - _EDGE_DAYS
    return [lot for _, era in days.groupby(np.select([is_last, is_first], [2, 0], 1)) for lot in _even_lots(era, None)]


def _even_lots(days: pd.DataFrame, overheads: pd.Series | None) -> list[pd.DataFrame]:
    ordered = days.sort_values(["kin", "day", "equipment_id"])
    rows = ordered["rows"].clip(lower=1).to_numpy(float)
    if overheads is not None:
        rows = rows + ordered["equipment_id"].map(overheads).where(~ordered["equipment_id"].duplicated(), 0).to_numpy()
    lots = np.ceil(rows.sum() / PART_ROWS)
    return [lot for _, lot in ordered.groupby((rows.cumsum() - rows) * lots // rows.sum())]


def free_names(name: str, taken: Collection[str]) -> Iterator[str]:
    """The name itself, and then the name with rising numbers, without those that are taken."""
    used = set(taken)
    return (free for number in count(1) if (free := f"{name}~{number:06}" if number > 1 else name) not in used)


def without_number(part: str) -> str:
    """The name from which `free_names` may have made this one."""
    return re.sub(r"~\d{6}$", "", part)


def is_of(part: str, name: str) -> bool:
    """Whether `free_names` may have made a part's name from this one."""
    return name in (part, without_number(part))


def _small_parts(stored: pd.DataFrame) -> list[str]:
    stored = stored[stored["part_bytes"] < SMALL_BYTES]
    sizes = stored["rows"].clip(lower=1).groupby(stored["part"], observed=True).sum()
    return sorted(sizes.index[sizes < SMALL_ROWS])
