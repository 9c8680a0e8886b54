"""The metadata by which the Dagster UI shows a table or a figure."""

import base64
from collections.abc import Mapping
from typing import Any, NamedTuple

import dagster as dg
import pandas as pd

_MAX_ROWS_SHOWN_WHOLE = 200
MAX_ROWS = 500
_PREVIEW_ROWS = 10


class Preview(NamedTuple):
    """A stored table's first rows, its number of rows, why it is empty, and a value that changes with its content."""

    head: pd.DataFrame
    rows: int
    empty_reason: str | None = None
    version: str = ""


def materialization(
    key: dg.AssetKey, preview: Preview, is_paper_output: bool = False, more: Mapping[str, Any] | None = None
) -> dg.MaterializeResult:
    """The report on a stored table. Its version follows its content, so an unchanged table unsyncs nothing."""
    shown = table_metadata(preview.head, preview.empty_reason, is_paper_output) | {"dagster/row_count": preview.rows}
    return dg.MaterializeResult(key, {**(more or {}), **shown}, data_version=dg.DataVersion(preview.version))


def table_metadata(
    table: pd.DataFrame, empty_reason: str | None = None, is_paper_output: bool = False
) -> dict[str, Any]:
    """The row count, schema and preview of a table. A small one is shown whole, and a figure as its picture.

    A table of a study goes without the schema, which would push it off the screen.
    """
    if empty_reason:
        return {"dagster/row_count": 0, "empty because": empty_reason}
    if "png" in table and len(table):
        picture = base64.b64encode(table["png"].iloc[0]).decode()
        return {"figure": dg.MetadataValue.md(f"![figure](data:image/png;base64,{picture})")}
    preview = (
        table if len(table) <= (MAX_ROWS if is_paper_output else _MAX_ROWS_SHOWN_WHOLE) else table.head(_PREVIEW_ROWS)
    )
    cells = [list(map(_format_cell, row)) for row in preview.itertuples(index=False)]
    return _records_metadata(
        list(map(str, table.columns)), list(map(str, table.dtypes)), cells, len(table), is_paper_output
    )


def _records_metadata(
    names: list[str], dtypes: list[str], cells: list[list[str]], rows: int, is_paper_output: bool
) -> dict[str, Any]:
    """It is given no DataFrame, because Dagster never frees the locals of a function that builds records."""
    records = [dg.TableRecord(dict(zip(names, row, strict=True))) for row in cells]
    schema = dg.TableSchema(list(map(dg.TableColumn, names, dtypes)))
    return {
        "table": dg.MetadataValue.table(records, dg.TableSchema([dg.TableColumn(name) for name in names])),
        "dagster/row_count": rows,
    } | ({} if is_paper_output else {"dagster/column_schema": schema})


def _format_cell(value: object) -> str:
    if not pd.api.types.is_scalar(value):
        return f"{len(value):,} values"  # type: ignore[arg-type]
    if pd.isna(value):
        return ""
    return f"{value:.5g}" if isinstance(value, float) else " ".join(str(value)[:400].split())
