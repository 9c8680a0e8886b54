"""How a table or a figure shows itself in the Dagster UI."""

import base64
from typing import Any

import dagster as dg
import pandas as pd

WHOLE_ROWS = 200
_PREVIEW_ROWS = 10


def described(table: pd.DataFrame, shortage: str | None = None) -> dict[str, Any]:
    """Rows, schema and a preview: a small table whole, a figure as its picture."""
    if shortage:
        return {"dagster/row_count": 0, "empty because": shortage}
    if "png" in table and len(table):
        picture = base64.b64encode(table["png"].iloc[0]).decode()
        return {"figure": dg.MetadataValue.md(f"![figure](data:image/png;base64,{picture})")}
    shown = table if len(table) <= WHOLE_ROWS else table.head(_PREVIEW_ROWS)
    names = [str(name) for name in table.columns]
    records = [dg.TableRecord(dict(zip(names, map(_cell, row), strict=True))) for row in shown.itertuples(index=False)]
    return {
        "table": dg.MetadataValue.table(records, dg.TableSchema([dg.TableColumn(name) for name in names])),
        "dagster/row_count": len(table),
        "dagster/column_schema": dg.TableSchema(list(map(dg.TableColumn, names, map(str, table.dtypes)))),
    }


def _cell(value: object) -> str:
    if not pd.api.types.is_scalar(value):
        return f"{len(value):,} values"  # type: ignore[arg-type]
    if pd.isna(value):
        return ""
    return f"{value:.5g}" if isinstance(value, float) else " ".join(str(value)[:400].split())
