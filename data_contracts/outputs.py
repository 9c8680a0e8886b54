"""The columns that other programs may rely on in the computed tables. A table may have more."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pandas.api import types

from data_contracts.errors import InputError

_HAS_TYPE: dict[str, Callable[[pd.Series], bool]] = {
    "text": lambda cells: types.is_string_dtype(cells.dtype) or isinstance(cells.dtype, pd.CategoricalDtype),
    "number": lambda cells: types.is_numeric_dtype(cells) and not types.is_bool_dtype(cells),
    "time": lambda cells: str(getattr(cells.dtype, "tz", "")) == "UTC",
    "flag": types.is_bool_dtype,
    "array": lambda cells: types.is_object_dtype(cells) or isinstance(cells.dtype, pd.ArrowDtype),
}


@dataclass(frozen=True)
class Column:
    """One declared column.

    Attributes:
        type: `text`, `number`, `time` (UTC), `flag` or `array`.
        is_filled: Every row has a value, and a number is finite.
        words: The only values that it may hold, if it is so limited.
    """

    name: str
    type: str
    description: str
    is_filled: bool = False
    words: tuple[str, ...] = ()


class BrokenOutput(InputError):
    """A computed table lacks what it declares, and was not written."""


def _numbers(description: str, *names: str) -> list[Column]:
    return [Column(name, "number", description) for name in names]


_ID = Column("equipment_id", "text", "The unit.", is_filled=True)
_TIME = Column("time", "time", "When it was measured; missing for an undated case.")
_ROW = [Column("campaign", "text", "The campaign of the reading."), _ID, _TIME]
_STATUS = Column(
    "status", "text", "What to do about it.", True, ("normal", "attention", "abnormal", "severe", "unknown")
)
_REASON = Column("reason", "text", "The evidence for the status, in words.", is_filled=True)
_SOURCE = [Column("source_file", "text", "The user's file."), Column("source_row", "number", "The line in it, from 1.")]
_ASSESSMENT = [*_ROW, _STATUS, _REASON, Column("action", "text", "The next step."), *_SOURCE]
_UNIT = [Column("family", "text", "The kind of evidence and equipment.", is_filled=True), _ID]
_ACKNOWLEDGED = Column("is_acknowledged", "flag", "Someone has accepted it, in `events.csv`.", is_filled=True)
_LAST_SEEN = Column("last_seen", "time", "When it was last measured.")
_AREAS = _numbers(
    "Band area above the line that joins its ends, in absorbance x cm-1.",
    *("area_oh", "area_ch_stretch", "area_ch_bend", "area_si_o_si", "area_si_ch3"),
)
_QUALITY = Column("quality", "text", "`ok`, or the spectrum's defect.", is_filled=True)

DECLARED: dict[str, list[Column]] = {
    "arrester/windows": [
        *_ROW,
        Column("window", "number", "The window's place in its acquisition."),
        *(Column(name, "array", f"The {name} samples.") for name in ("current", "voltage", "uhf", "temperature")),
    ],
    "arrester/assessments": _ASSESSMENT,
    "bushing/windows": [
        *_ROW,
        *_numbers("The reading; a spike gives way to the one before.", "pd_pc", "tan_delta_pct", "delta_c_pct"),
        Column("history", "number", "The unbroken rows that end here.", is_filled=True),
    ],
    "bushing/assessments": _ASSESSMENT,
    "insulator/windows": [*_ROW, *_AREAS, _QUALITY],
    "insulator/assessments": [*_ASSESSMENT, *_AREAS, _QUALITY],
    "top_oil/windows": [
        *_ROW,
        Column("top_oil_c", "number", "The hour's top-oil temperature."),
        *_numbers("A mode of the trailing window, slowest first.", *(f"mode_{n}_c" for n in range(1, 6))),
    ],
    "top_oil/forecasts": [
        _ID,
        Column("origin", "time", "The last time seen.", is_filled=True),
        Column("horizon_h", "number", "Hours after the origin.", is_filled=True),
        Column("forecast_c", "number", "The expected top-oil temperature.", is_filled=True),
        *_numbers("An end of the 90% interval.", "lower_c", "upper_c"),
    ],
    "top_oil/assessments": _ASSESSMENT,
    "transformer/windows": [
        *_ROW,
        *_numbers(
            "Dissolved gas; a bound is at half its value.", "h2_ppm", "ch4_ppm", "c2h6_ppm", "c2h4_ppm", "c2h2_ppm"
        ),
    ],
    "transformer/assessments": [
        *_ASSESSMENT,
        Column("fault", "text", "Our best call; `N` when gas is normal."),
        Column("fault_duval", "text", "Duval's triangle 1, ungated."),
    ],
    "fleet/findings": [
        *_UNIT,
        Column("finding", "text", "A stable name, such as `c2h2_level`.", is_filled=True),
        _STATUS,
        *_numbers("In the finding's `unit`.", "value", "limit"),
        Column("unit", "text", "Of the value and the limit."),
        Column("since", "time", "When it began."),
        *(_LAST_SEEN, _ROW[0], *_SOURCE, _ACKNOWLEDGED),
    ],
    "fleet/health": [
        Column("rank", "number", "The order in which to spend the next visit.", is_filled=True),
        *_UNIT,
        replace(_STATUS, description="That of the unit's worst finding."),
        *(_REASON, _LAST_SEEN, _ACKNOWLEDGED),
        Column("risk", "number", "The chance of an escalation, where it is known."),
        Column("due", "time", "The date of the next measurement."),
    ],
}


def check(key: str, table: pd.DataFrame) -> None:
    """Raise `BrokenOutput` if a table that has rows lacks what is declared of it."""
    problems = [_problem(column, table) for column in DECLARED.get(key, ()) if len(table)]
    if found := [f"{key} was not written: {problem}." for problem in problems if problem]:
        raise BrokenOutput(*found)


def _problem(column: Column, table: pd.DataFrame) -> str | None:
    if column.name not in table:
        return f"it has no column `{column.name}`"
    cells = table[column.name]
    if not _HAS_TYPE[column.type](cells) and cells.notna().any():
        return f"`{column.name}` is {cells.dtype}, and should be a {column.type}"
    if column.is_filled:
        is_empty = ~np.isfinite(cells.to_numpy(float, na_value=np.nan)) if column.type == "number" else cells.isna()
        if count := is_empty.sum():
            return f"`{column.name}` has no value in {count:,} of {len(table):,} rows"
    if column.words and (others := set(cells.unique()) - set(column.words)):
        return f"`{column.name}` holds {min(others)!r}"
    return None
