"""The data of one family's pages. DuckDB scans each table once for all equipment, and downsamples it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
from markupsafe import Markup

from models.assessment.status import STATUS_NAMES
from resources.lake.store import Lake
from resources.report.svg import axes, charts
from resources.report.svg.axes import Axis
from resources.report.svg.charts import Level, Mark, Trace

Columns = dict[str, np.ndarray]
_BUCKETS = 240
_NOTHING = np.empty(0)
_SPANS = "SELECT equipment_id, epoch(min(time)) AS first, epoch(max(time)) AS last FROM readings GROUP BY 1 ORDER BY 1"


class FamilyTables:
    """One family's tables, cut to some equipment, to the campaigns in service and to the times up to `now`."""

    def __init__(
        self, lake: Lake, family: str, campaigns: Sequence[str], now: pd.Timestamp, ids: Sequence[str]
    ) -> None:
        self._lake, self._family, self._campaigns, self._now = lake, family, list(campaigns), now
        self._database = duckdb.connect(config={"autoinstall_known_extensions": False})
        self._database.register("wanted", pa.table({"id": pa.array(ids, pa.string())}))
        self._columns: dict[str, list[str]] = {}
        self._results: dict[str, dict[str, Columns]] = {}

    def columns(self, table: str) -> list[str]:
        """A table's columns, none if it is missing or empty. Queries may then name it, or `all_TABLE` for it uncut."""
        if table not in self._columns:
            key = f"{self._family}/{table}"
            files = [self._lake.root / key / f"{part}.parquet" for part in self._lake.parts(key)]
            files = [file for file in files if pq.read_metadata(file).num_rows]
            schemas = [pq.read_schema(file) for file in files] or [pa.schema([])]
            rows = ds.dataset(
                files, pa.schema(map(_without_zone, pa.unify_schemas(schemas, promote_options="permissive")))
            )
            names = self._columns[table] = rows.schema.names
            if names:
                self._database.register(f"all_{table}", rows)
                conditions = {
                    "campaign": f"list_contains({duckdb.ConstantExpression(self._campaigns)}, campaign)",
                    "equipment_id": "equipment_id IN (FROM wanted)",
                    "time": f"coalesce(epoch(time) <= {self._now.timestamp()}, true)",
                }
                where = " AND ".join(condition for name, condition in conditions.items() if name in names) or "true"
                self._database.execute(f"CREATE VIEW {table} AS FROM all_{table} WHERE {where}")
        return self._columns[table]

    def by_equipment(self, query: str) -> dict[str, Columns]:
        """The result of a query, split by `equipment_id`, which must be its first sort key."""
        if query not in self._results:
            result = self._database.sql(query).to_arrow_table()
            columns = {name: result[name].to_numpy() for name in result.column_names}
            ids = columns.pop("equipment_id")
            starts = [0, *np.flatnonzero(ids[1:] != ids[:-1]) + 1] if len(ids) else []
            self._results[query] = {
                ids[start]: {name: values[start:stop] for name, values in columns.items()}
                for start, stop in zip(starts, [*starts[1:], len(ids)], strict=False)
            }
        return self._results[query]


@dataclass(frozen=True)
class EquipmentView:
    """The data of one piece of equipment, for its page.

    Attributes:
        verdict: Its row of the family's `verdicts`, without the missing values.
        limits: The family's limits, as they were when the verdict was given.
        events: Its rows of `events.csv`.
        zone: Its campaign's time zone, in which a sample bears the date that the laboratory gave it.
    """

    id: str
    tables: FamilyTables
    verdict: Mapping[str, Any]
    limits: Mapping[str, Any]
    events: Sequence[Mark]
    zone: str = "UTC"

    @cached_property
    def period(self) -> Axis | None:
        """The time axis from the first reading to the last, or to a later event. The page's charts share it."""
        span = self.rows("readings", ["time"], _SPANS)
        if not span or np.isnan(span["first"][0]):
            return None
        return axes.times(span["first"][0], max([span["last"][0], *(event.x for event in self.events)]), self.zone)

    def plot(self, title: str, traces: Sequence[Trace], **look: Any) -> Markup:
        """A chart of the unit's whole period, with its events."""
        return charts.plot(title, traces, x=self.period, marks=self.events, **look)

    def levels(self, **statuses: str) -> list[Level]:
        """The limits of these names, each with the status that it brings."""
        return [Level.of(status, self.limits[name]) for name, status in statuses.items() if name in self.limits]

    def rows(self, table: str, needs: Sequence[str], query: str) -> Columns:
        """This equipment's rows of a query's result; empty if the table lacks a column in `needs`."""
        if not {*needs} <= {*self.tables.columns(table)}:
            return {}
        return self.tables.by_equipment(query).get(self.id, {})

    def trends(self, table: str, names: Sequence[str], last_s: float = np.inf) -> dict[str, Trace]:
        """A trace of each column over the last `last_s` seconds, downsampled to the extremes of short stretches.

        A column that the table lacks gives an empty trace; `status` gives its rank of concern.
        """
        columns = self.tables.columns(table)
        present = tuple(name for name in names if name in columns)
        rows = self.rows(table, ["time"], _downsampling_query(table, present, last_s)) if present else {}
        return {name: Trace("", *_trace_points(rows, name)) for name in names}


def _without_zone(column: pa.Field) -> pa.Field:
    """The field without its time zone. Ours are all UTC, and DuckDB is several times as fast without one."""
    return column.with_type(pa.timestamp(column.type.unit)) if pa.types.is_timestamp(column.type) else column


def newest_rows_clause(count: int) -> str:
    """The end of a query that keeps each equipment's last `count` rows, oldest first."""
    rank = "row_number() OVER (PARTITION BY equipment_id ORDER BY time DESC)"
    return f"QUALIFY {rank} <= {count} ORDER BY equipment_id, time"


@cache
def _downsampling_query(table: str, names: tuple[str, ...], last_s: float) -> str:
    def extremes() -> Iterator[str]:
        for name in names:
            value = f"list_position({STATUS_NAMES}, status) - 1" if name == "status" else f'"{name}"'
            for end in ("min", "max"):
                yield f'{end}({value})::DOUBLE AS "{name} {end}", arg_{end}(epoch(time), {value}) AS "{name} {end} at"'

    return f"""
        WITH spans AS (
            SELECT equipment_id, max(epoch(time)) AS stop, least(stop - min(epoch(time)), '{last_s}'::DOUBLE) AS length
            FROM {table} GROUP BY equipment_id
        )
        SELECT equipment_id, floor((epoch(time) - stop) / greatest(length, 1) * {_BUCKETS}) AS bucket,
            {", ".join(extremes())}
        FROM {table} JOIN spans USING (equipment_id) WHERE stop - epoch(time) <= length
        GROUP BY ALL ORDER BY equipment_id, bucket
    """


def _trace_points(rows: Columns, name: str) -> tuple[np.ndarray, np.ndarray]:
    if f"{name} min" not in rows:
        return _NOTHING, _NOTHING
    low, high = rows[f"{name} min"], rows[f"{name} max"]
    is_known, is_spread = np.isfinite(high), high > low
    times = np.concatenate([rows[f"{name} max at"][is_known], rows[f"{name} min at"][is_spread]])
    order = times.argsort(kind="stable")
    return times[order], np.concatenate([high[is_known], low[is_spread]])[order]
