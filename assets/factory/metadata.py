"""How a table or a figure shows itself in the Dagster UI."""

import base64
from typing import Any

import dagster as dg
import pandas as pd

_WHOLE_ROWS = 200
MOST_ROWS = 500
_PREVIEW_ROWS = 10


def described(table: pd.DataFrame, shortage: str | None = None, is_exhibit: bool = False) -> dict[str, Any]:
    """Rows, schema and a preview: a small table whole, a figure as its picture.

    A table of a study goes without the schema, which would push it off the screen.
    """
    if shortage:
        return {"dagster/row_count": 0, "empty because": shortage}
    if "png" in table and len(table):
        picture = base64.b64encode(table["png"].iloc[0]).decode()
        return {"figure": dg.MetadataValue.md(f"![figure](data:image/png;base64,{picture})")}
    shown = table if len(table) <= (MOST_ROWS if is_exhibit else _WHOLE_ROWS) else table.head(_PREVIEW_ROWS)
    cells = [list(map(_cell, row)) for row in shown.itertuples(index=False)]
    return _metadata(list(map(str, table.columns)), list(map(str, table.dtypes)), cells, len(table), is_exhibit)


def _metadata(
    names: list[str], kinds: list[str], cells: list[list[str]], rows: int, is_exhibit: bool
) -> dict[str, Any]:
    """Apart from the table, because Dagster keeps for good the locals of a function that builds its records."""
    records = [dg.TableRecord(dict(zip(names, row, strict=True))) for row in cells]
    schema = dg.TableSchema(list(map(dg.TableColumn, names, kinds)))
    return {
        "table": dg.MetadataValue.table(records, dg.TableSchema([dg.TableColumn(name) for name in names])),
        "dagster/row_count": rows,
    } | ({} if is_exhibit else {"dagster/column_schema": schema})


def _cell(value: object) -> str:
    if not pd.api.types.is_scalar(value):
        return f"{len(value):,} values"  # type: ignore[arg-type]
    if pd.isna(value):
        return ""
    return f"{value:.5g}" if isinstance(value, float) else " ".join(str(value)[:400].split())
