"""The hourly and daily extremes of large tables, which the charts read in place of a monitor's whole history.

They are kept for each part of a table, so a night summarizes only the parts that it has changed.
"""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from models import runs
from models.assessment.status import STATUS_NAMES
from resources.fs.file_signature import FileSignature
from resources.lake import layout, unit_days
from resources.lake.store import WORK, Lake, PartMetadata
from resources.report.svg.axes import DAY

LARGE_ROWS = 300_000
RECENT_DAYS = 11
_KEYS = ["campaign", "equipment_id"]


def is_large(lake: Lake, key: str) -> bool:
    """Whether a table is worth summarizing."""
    return lake.is_daily(key) and lake.rows(key) > LARGE_ROWS


class Parts(NamedTuple):
    """The parts of a large table.

    Attributes:
        recent: Those that hold any unit's last `RECENT_DAYS` days with rows.
        is_short: No unit's history is longer than that.
    """

    every: list[str]
    recent: list[str]
    is_short: bool

    @classmethod
    def of(cls, lake: Lake, key: str, now: pd.Timestamp) -> "Parts":
        """The parts that have rows up to `now`."""
        days = layout.stored_days(lake, key)
        days = days[(days["rows"] > 0) & ~days["day"].between(unit_days.day_of(now), unit_days.UNDATED, "neither")]
        by_unit = days.groupby("equipment_id")["day"]
        recent = days.loc[by_unit.rank("dense", ascending=False) <= RECENT_DAYS, "part"]
        is_short = bool((by_unit.max() - by_unit.min() < RECENT_DAYS).all())
        return cls(sorted(days["part"].unique()), sorted(recent.unique()), is_short)


def read(lake: Lake, key: str, parts: Sequence[str], names: Sequence[str], step_s: int) -> pd.DataFrame:
    """The result of `extremes` for these parts of a table. Steps under a day cover only each unit's recent days."""
    store, name = f"{WORK}/charts/{key}", _digest((step_s, *names))
    wanted = {_digest(FileSignature.of(lake.path(key, part))): part for part in parts}
    stored = lake.read(store, [name]) if lake.footer(store, name) else pd.DataFrame(columns=["source"])
    if wanted.keys() != (present := set(stored["source"].unique())):
        fresh = [
            _summarize(lake, key, part, names, step_s).assign(source=source)
            for source, part in wanted.items()
            if source not in present
        ]
        kept = [stored[stored["source"].isin(wanted)]] if present else []
        stored = pd.concat([*kept, *fresh], ignore_index=True)
        lake.write(store, stored, PartMetadata(), name)
    return stored.drop(columns="source")


def extremes(rows: pa.Table, names: Sequence[str], step_s: int) -> pd.DataFrame:
    """Two rows for each unit and step, at its first and last time, which hold each column's lowest and highest value.

    Args:
        rows: By equipment and time. A column that they lack is missing; `status` becomes its rank of concern.
    """
    rows = rows.filter(pc.is_valid(rows["time"]))
    keys = [name for name in _KEYS if name in rows.column_names]
    steps = rows["time"].to_numpy().astype("datetime64[s]").astype(np.int64) // step_s
    codes = (pd.factorize(rows[name].to_pandas())[0] for name in keys)
    first = np.flatnonzero(np.diff(runs.run_numbers(steps, *codes), prepend=-1))
    last = np.append(first[1:], len(rows))[: len(first)] - 1
    table = rows.select([*keys, "time"]).take(np.concatenate([first, last])).to_pandas()
    for name in names:
        values = _numbers(rows, name)
        low, high = np.fmin.reduceat(values, first), np.fmax.reduceat(values, first)
        is_falling = values[first] > values[last]
        table[name] = np.concatenate([np.where(is_falling, high, low), np.where(is_falling, low, high)])
    return table


def _summarize(lake: Lake, key: str, part: str, names: Sequence[str], step_s: int) -> pd.DataFrame:
    table = extremes(lake.read_rows(key, part, None, [*_KEYS, "time", *names]), names, step_s)
    age = table.groupby("equipment_id")["time"].transform("max") - table["time"]
    return table if step_s >= DAY else table[age <= pd.Timedelta(days=RECENT_DAYS)]


def _numbers(rows: pa.Table, name: str) -> np.ndarray:
    if name not in rows.column_names:
        return np.full(len(rows), np.nan)
    column = pc.index_in(rows[name], pa.array(STATUS_NAMES)) if name == "status" else rows[name]
    return column.cast(pa.float64()).to_numpy()


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
