"""How a table or a figure shows itself in the Dagster UI."""

import base64
import re
from typing import Any

import dagster as dg
import pandas as pd

_PREVIEW_ROWS = 10
_SMALL_TABLE_ROWS = 60


def described(table: pd.DataFrame, shortage: str | None = None) -> dict[str, Any]:
    """Rows, schema and a preview: a small table whole, a figure as its picture."""
    if shortage:
        return {"dagster/row_count": 0, "empty because": shortage}
    if "png" in table:
        picture = base64.b64encode(table["png"].iloc[0]).decode()
        return {"figure": dg.MetadataValue.md(f"![figure](data:image/png;base64,{picture})")}
    shown = table if len(table) <= _SMALL_TABLE_ROWS else table.head(_PREVIEW_ROWS)
    columns = [dg.TableColumn(str(name), str(dtype)) for name, dtype in table.dtypes.items()]
    cells = [[_cell(value) for value in row] for row in shown.itertuples(index=False)]
    lines = [map(_cell, table.columns), ["---"] * table.shape[1], *cells]
    return {
        "dagster/row_count": len(table),
        "dagster/column_schema": dg.TableSchema(columns),
        "preview": dg.MetadataValue.md("\n".join(f"| {' | '.join(line)} |" for line in lines)),
    }


def _cell(value: object) -> str:
    if not pd.api.types.is_scalar(value):
        return f"{len(value):,} values"  # type: ignore[arg-type]
    if pd.isna(value):
        return ""
    text = f"{value:.5g}" if isinstance(value, float) else " ".join(str(value)[:200].split())
    return re.sub(r"([^\w\s])", r"\\\1", text)
