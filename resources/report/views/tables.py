"""Tables for a reader: an interval in its value's cell, and the paper's value beside ours."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from resources.report import formatting

_MOST_ROWS = 400
_PUBLISHED = "published_"
_PROSE = 45


class Column(NamedTuple):
    """A heading, and the classes of the style sheet for the cells under it."""

    heading: str
    kind: str = ""


class Table(NamedTuple):
    """Each cell is a value and the small print beneath it. The rows of a group share their first cell."""

    columns: Sequence[Column]
    rows: Sequence[Sequence[tuple[str, str]]]
    is_wide: bool = False
    rows_left_out: int = 0
    group_starts: Collection[int] = ()


def plain(headings: Sequence[str], rows: Sequence[Sequence[object]], is_wide: bool = False) -> Table | None:
    """A small table of values, without its empty columns; nothing if it has no rows."""
    if not rows:
        return None
    cells = [[formatting.cell(value) for value in row] for row in rows]
    filled = [at for at in range(len(headings)) if any(row[at] for row in cells)]
    columns = [Column(headings[at], _kind([row[at] for row in rows])) for at in filled]
    return Table(columns, [[(row[at], "") for at in filled] for row in cells], is_wide)


def _kind(values: Sequence[object]) -> str:
    if any(isinstance(value, float) for value in values):
        return "number"
    return "prose" * any(isinstance(value, str) and len(value) > _PROSE for value in values)


def of_frame(frame: pd.DataFrame) -> Table:
    """Any table of a study."""
    shown, names = frame.head(_MOST_ROWS), list(frame.columns)
    with_interval = [name for name in names if f"{name}_low" in names and f"{name}_high" in names]
    folded = {f"{name}_{end}" for name in with_interval for end in ("low", "high")}
    order: list[str] = []
    for name in names:
        if name not in folded and not (name.startswith(_PUBLISHED) and name.removeprefix(_PUBLISHED) in names):
            order += [name, _PUBLISHED + name] if _PUBLISHED + name in names else [name]

    columns, cells = [], []
    for name in order:
        texts, notes = _texts(shown[name], shown[name]), [""] * len(shown)
        if name in with_interval:
            ends = zip(*(_texts(shown[f"{name}_{end}"], shown[name]) for end in ("low", "high")), strict=True)
            notes = [f"{low} to {high}" if low and high and low != high else "" for low, high in ends]
        kinds = {
            "number": pd.api.types.is_numeric_dtype(shown[name]) and not pd.api.types.is_bool_dtype(shown[name]),
            "published": name.startswith("published"),
            "prose": max(map(len, texts), default=0) > _PROSE,
        }
        heading = formatting.heading(name.removeprefix(_PUBLISHED))
        if name.startswith(_PUBLISHED):
            heading = "Paper" if name.removeprefix(_PUBLISHED) in names else f"Paper: {heading}"
        columns.append(Column(heading, " ".join(kind for kind, holds in kinds.items() if holds)))
        cells.append(zip(texts, notes, strict=True))
    rows = list(zip(*cells, strict=True))
    starts = {at for at, row in enumerate(rows) if not at or row[0] != rows[at - 1][0]}
    is_grouped = 1 < len(starts) <= len(rows) / 2
    return Table(columns, rows, rows_left_out=len(frame) - len(shown), group_starts=starts if is_grouped else ())


def _texts(values: pd.Series, like: pd.Series) -> list[str]:
    """Where the numbers of a column are of one size, they get the same decimals, so that their points align.

    A number that those decimals would show as zero keeps one digit.
    """
    if pd.api.types.is_float_dtype(values) and pd.api.types.is_float_dtype(like):
        known = like.dropna().abs()
        sizes = known[known > 0]
        is_percent = str(like.name).endswith("_pct")
        if len(sizes) and 0.01 <= sizes.max() < 1e4 and (is_percent or sizes.max() < 200 * sizes.quantile(0.2)):
            most = 2 if is_percent else 4 - len(f"{int(sizes.max())}")
            both = pd.concat([known, values.dropna()])
            decimals = next((count for count in range(most) if (both.round(count) - both).abs().max() < 1e-9), most)
            forms = np.where(values.astype(float).abs().between(1e-9, 0.5 / 10**decimals), ".1g", f"z,.{decimals}f")
            return ["" if pd.isna(value) else format(value, form) for value, form in zip(values, forms, strict=True)]
    if pd.api.types.is_integer_dtype(values):
        return ["" if pd.isna(value) else f"{int(value):,}" for value in values]
    return [formatting.cell(value) for value in values]
