"""Where an oscilloscope's text export keeps its times, its channels and their units."""

import re
from typing import NamedTuple

from data_contracts.schema import units

NUMBER = r"^[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?$"

_UNIT_IN_NAME = re.compile(r"(.*?)\s*(?:[(\[](.*)[)\]]|[_ /-]([munμk]?[sav]))", re.IGNORECASE)
_SECONDS = {"ms": 1e-3, "us": 1e-6, "μs": 1e-6, "ns": 1e-9} | dict.fromkeys(("", "s", "sec", "second", "seconds"), 1.0)
_TIME_NAMES = ("time", "t", "x-axis", "xaxis", "x", "second", "seconds", "zeit")
_COUNT_NAMES = ("sequence", "index", "sample", "samples", "point", "points", "no.", "n")
_INTERVAL_NAMES = ("increment", "sample interval", "sampling period", "sample period", "time interval")

Rows = list[list[str]]


class Channel(NamedTuple):
    """A column of samples, counted from 0."""

    column: int
    name: str
    unit: str


class Layout(NamedTuple):
    """What the lines above or beside the samples say of them.

    Attributes:
        first_row: Where the samples start, counted from 0.
        axis: The column of times, or of sample numbers.
        seconds: What one unit of that column stands for.
        start_s: The time at which that column is 0.
        stated_samples: The record's length; 0 where the file does not state it.
    """

    first_row: int
    axis: int
    seconds: float
    channels: list[Channel]
    start_s: float = 0.0
    stated_samples: int = 0

    def first_times_s(self, rows: Rows) -> list[float]:
        """The times of the first five samples among `rows`."""
        cells = [_cell(row, self.axis) for row in rows[self.first_row :] if any(row)][:5]
        return [self.start_s + self.seconds * value for value in map(_number, cells) if value is not None]


def find(rows: Rows) -> Layout | None:
    """The layout of a file that begins with these rows of cells; None if it is no export."""
    filled = [number for number, row in enumerate(rows) if any(row)]
    candidates = (
        layout
        for position, number in enumerate(filled)
        for layout in (_beside_settings(rows, number), _under_names(rows, filled, position))
    )
    return next((found for found in candidates if found and found.channels and _has_times(found, rows)), None)


def _has_times(layout: Layout, rows: Rows) -> bool:
    """Whether the axis holds numbers. Those that rise by one are sample numbers, whatever their column's name."""
    times_s = layout.first_times_s(rows)
    return len(times_s) > 2 and times_s[-1] - times_s[-2] != 1


def _beside_settings(rows: Rows, first_row: int) -> Layout | None:
    """Tektronix's older layout: for each channel three columns of settings, then the times, then the values."""
    row = rows[first_row]
    starts = [column for column, cell in enumerate(row) if cell.lower() == "record length"]
    if not starts or _number(_cell(row, starts[0] + 3)) is None:
        return None
    blocks = [_settings([row[start:] for row in rows]) for start in starts]
    channels = [
        Channel(start + 4, block.get("source", f"CH{number}"), _unit(block.get("vertical units", "")))
        for number, (start, block) in enumerate(zip(starts, blocks, strict=True), 1)
    ]
    return Layout(first_row, starts[0] + 3, 1.0, channels, stated_samples=_stated_samples(blocks[0]))


def _under_names(rows: Rows, filled: list[int], position: int) -> Layout | None:
    """The layout if the filled row at `position` holds the channels' names, with any row of units below it."""
    header, below = rows[filled[position]], filled[position + 1 :]
    if len(below) < 3:
        return None
    unit_row = [cell.strip("()[]- ") for cell in rows[below.pop(0)]] if _is_unit_row(rows[below[0]]) else []
    named = [_split_unit(cell) for cell in header]
    named = [(name, _cell(unit_row, column) or unit) for column, (name, unit) in enumerate(named)]
    # Rigol states `Start` and `Increment` as two more names, with their values in the row of units.
    beside = {name.lower(): unit for name, unit in named if _number(unit) is not None}
    settings = _settings(rows[: filled[position]]) | beside
    if (axis := _axis(named, settings)) is None:
        return None
    channels = [
        Channel(column, name, _unit(unit or settings.get("vertical units", "")))
        for column, (name, unit) in enumerate(named)
        if column != axis[0] and name and name.lower() not in (*beside, *_COUNT_NAMES)
    ]
    return Layout(below[0], axis[0], axis[1], channels, axis[2], _stated_samples(settings))


def _axis(named: list[tuple[str, str]], settings: dict[str, str]) -> tuple[int, float, float] | None:
    """The column that tells the time, the seconds in one of its units, and the time of its 0."""
    words = [(name.lower(), unit.casefold()) for name, unit in named]
    for column, (name, unit) in enumerate(words):
        if unit in _SECONDS and (name in _TIME_NAMES or (column == 0 and unit)):
            return column, _SECONDS[unit], 0.0
    interval = next((_number(settings[key]) for key in _INTERVAL_NAMES if key in settings), None)
    counts = [column for column, pair in enumerate(words) if any(word in _COUNT_NAMES for word in pair)]
    return (counts[0], interval, _number(settings.get("start", "")) or 0.0) if interval and counts else None


def _is_unit_row(row: list[str]) -> bool:
    """Whether a row holds units, and no sample and no channel's name."""
    cells = [cell.strip("()[]- ").casefold() for cell in row]
    return "sequence" in cells or all(cell in _SECONDS or cell == "value" or units.parse_unit(cell) for cell in cells)


def _settings(rows: Rows) -> dict[str, str]:
    return {row[0].lower().rstrip(": "): row[1] for row in rows if len(row) > 1 and row[1]}


def _stated_samples(settings: dict[str, str]) -> int:
    return int(_number(settings.get("record length", "")) or 0)


def _split_unit(header: str) -> tuple[str, str]:
    """`Current (mA)` and `current_ma` as a name and a unit."""
    found = _UNIT_IN_NAME.fullmatch(header)
    return (found[1], found[2] or found[3] or "") if found else (header, "")


def _unit(written: str) -> str:
    return units.parse_unit(written) or written


def _cell(row: list[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def _number(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if re.match(NUMBER, cell) else None
