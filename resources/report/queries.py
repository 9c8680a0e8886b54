"""The data of one family's pages. DuckDB scans each table once for all equipment, and downsamples it.

Of a large table it scans only the newest parts, and takes trends from `summaries`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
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
from resources.report import summaries
from resources.report.svg import axes, charts
from resources.report.svg.axes import Axis
from resources.report.svg.charts import Level, Mark, Trace

Columns = dict[str, np.ndarray]
_BUCKETS = 240
_NOTHING = np.empty(0)


class FamilyTables:
    """One family's tables, cut to some equipment, to the campaigns in service and to the times up to `now`."""

    def __init__(
        self, lake: Lake, family: str, campaigns: Sequence[str], now: pd.Timestamp, ids: Sequence[str]
    ) -> None:
        self._lake, self._family, self._campaigns, self._now = lake, family, list(campaigns), now
        self._database = duckdb.connect(config={"autoinstall_known_extensions": False})
        self._database.register("wanted", pa.table({"id": pa.array(ids, pa.string())}))
        self._columns: dict[str, list[str]] = {}
        self._large: dict[str, summaries.Parts] = {}
        self._extremes: dict[tuple[str, tuple[str, ...], float], dict[str, Columns]] = {}
        self._results: dict[str, dict[str, Columns]] = {}

    def columns(self, table: str) -> list[str]:
        """A table's columns, none if it is missing or empty. Queries may then name it, or `all_TABLE` for it uncut.

        Of a large table they see each unit's newest days, and perhaps no more.
        """
        if table not in self._columns:
            key = f"{self._family}/{table}"
            filled = [part for part, footer in self._lake.footers(key).items() if footer.rows]
            if summaries.is_large(self._lake, key):
                self._large[table] = summaries.Parts.of(self._lake, key, self._now)
                filled = self._large[table].recent
            files = [self._lake.path(key, part) for part in filled]
            schema = pa.unify_schemas([*map(pq.read_schema, files), pa.schema([])], promote_options="permissive")
            self._columns[table] = schema.names
            if schema.names:
                self._add_view(table, ds.dataset(files, _without_zones(schema)))
        return self._columns[table]

    def extremes(self, table: str, names: tuple[str, ...], last_s: float) -> dict[str, Columns]:
        """For each equipment, the lowest and highest value of these columns in each of up to 240 stretches of time.

        Args:
            last_s: Only so many seconds before the equipment's newest row count.
        """
        if (table, names, last_s) not in self._extremes:
            view, step_s = self._view_of_numbers(table, names, last_s)
            self._extremes[table, names, last_s] = self.by_equipment(_downsampling_query(view, names, last_s, step_s))
        return self._extremes[table, names, last_s]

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

    def _view_of_numbers(self, table: str, names: tuple[str, ...], last_s: float) -> tuple[str, int]:
        """The name of a view of these columns as numbers, and the seconds that its rows can tell apart."""
        view = f"numbers_{len(self._extremes)}"
        if table not in self._large:
            rank = f"REPLACE (list_position({STATUS_NAMES}, status) - 1 AS status)" * ("status" in names)
            self._database.execute(f"CREATE OR REPLACE VIEW {view} AS SELECT * {rank} FROM {table}")
            return view, 0
        every, recent, is_short = self._large[table]
        is_hourly = last_s < summaries.RECENT_DAYS * axes.DAY or is_short
        parts, step_s = (recent, axes.HOUR) if is_hourly else (every, axes.DAY)
        rows = pa.Table.from_pandas(summaries.read(self._lake, f"{self._family}/{table}", parts, names, step_s))
        self._add_view(view, rows.cast(_without_zones(rows.schema)))
        return view, step_s

    def _add_view(self, name: str, rows: ds.Dataset | pa.Table) -> None:
        self._database.register(f"all_{name}", rows)
        conditions = {
            "campaign": f"list_contains({duckdb.ConstantExpression(self._campaigns)}, campaign)",
            "equipment_id": "equipment_id IN (FROM wanted)",
            "time": f"coalesce(epoch(time) <= {self._now.timestamp()}, true)",
        }
        where = " AND ".join(condition for column, condition in conditions.items() if column in rows.schema.names)
        self._database.execute(f"CREATE OR REPLACE VIEW {name} AS FROM all_{name} WHERE {where or 'true'}")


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
        span = self._extremes("readings", (), np.inf)
        if not span:
            return None
        return axes.times(span["first"][0], max([span["last"][-1], *(event.x for event in self.events)]), self.zone)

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
        rows = self._extremes(table, present, last_s) if present else {}
        return {name: Trace("", *_trace_points(rows, name)) for name in names}

    def _extremes(self, table: str, names: tuple[str, ...], last_s: float) -> Columns:
        return (
            self.tables.extremes(table, names, last_s).get(self.id, {}) if "time" in self.tables.columns(table) else {}
        )


def _without_zones(schema: pa.Schema) -> pa.Schema:
    """The columns without their time zones. Ours are all UTC, and DuckDB is several times as fast without one."""
    return pa.schema(
        column.with_type(pa.timestamp(column.type.unit)) if pa.types.is_timestamp(column.type) else column
        for column in schema
    )


def newest_rows_clause(count: int) -> str:
    """The end of a query that keeps each equipment's last `count` rows, oldest first."""
    rank = "row_number() OVER (PARTITION BY equipment_id ORDER BY time DESC)"
    return f"QUALIFY {rank} <= {count} ORDER BY equipment_id, time"


def _downsampling_query(view: str, names: tuple[str, ...], last_s: float, step_s: int) -> str:
    extremes = [
        f'{end}("{name}")::DOUBLE AS "{name} {end}", arg_{end}(epoch(time), "{name}") AS "{name} {end} at"'
        for name in names
        for end in ("min", "max")
    ]
    return f"""
        WITH spans AS (
            SELECT equipment_id, max(epoch(time)) AS stop, least(stop - min(epoch(time)), '{last_s}'::DOUBLE) AS length
            FROM {view} GROUP BY equipment_id
        )
        SELECT equipment_id, floor((epoch(time) - stop) / greatest(length / {_BUCKETS}, {step_s / 2}, 0.01)) AS bucket,
            {", ".join(["min(epoch(time)) AS first", "max(epoch(time)) AS last", *extremes])}
        FROM {view} JOIN spans USING (equipment_id) WHERE stop - epoch(time) <= length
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
