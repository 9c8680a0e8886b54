"""Oscilloscopes' text exports: a few lines about the capture, then a column of times and one for each channel."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from data_contracts.parsing.encoding import decode
from data_contracts.parsing.headers import Vocabulary
from data_contracts.parsing.numbers import ACCOUNTING_NEGATIVE
from data_contracts.readers import delimited
from data_contracts.readers.header_detection import HEAD_ROWS
from data_contracts.schema import units
from data_contracts.waveforms.trace import DamagedRecord, Trace, sampling_rate_hz

_HEAD_BYTES = 16_384
_SLOWEST_HZ = 200
_SERIAL_DAYS = 20_000  # A spreadsheet's dates are numbers above this, and five minutes apart they differ by 0.003.
_OVER_RANGE = 1e30  # Instruments write 9.9E+37 for a sample off the screen.
_NUMBER = r"^[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?$"
_EXPONENT = re.compile(r"[eE][+-]\d\d+$")
_UNIT_IN_NAME = re.compile(r"(.*?)\s*(?:[(\[](.*)[)\]]|[_ /-]([munμk]?[sav]))", re.IGNORECASE)
_SECONDS = {"ms": 1e-3, "us": 1e-6, "μs": 1e-6, "ns": 1e-9} | dict.fromkeys(("", "s", "sec", "second", "seconds"), 1.0)
_TIME_NAMES = ("time", "t", "x-axis", "xaxis", "x", "second", "seconds", "zeit")


class _Layout(NamedTuple):
    """Where the samples start, counted from row 0, and what the lines above say of the time and the channels."""

    first_row: int
    seconds: float
    first_times_s: list[float]
    names: list[str]
    units: list[str]
    stated_samples: int


def is_export(path: Path) -> bool:
    """Whether the file's rows are numbers that follow one another within milliseconds."""
    if (layout := _layout(_head(path))) is None:
        return False
    times_s = layout.first_times_s
    return 0 < (times_s[-1] - times_s[0]) / (len(times_s) - 1) <= 1 / _SLOWEST_HZ and times_s[0] < _SERIAL_DAYS


def read(path: Path) -> list[Trace]:
    """The channels of a Keysight, Tektronix or LeCroy export, or of a plain table such as `time_s,current_ma`."""
    if (layout := _layout(_head(path))) is None:
        raise DamagedRecord("is no waveform: it needs a column named time, then one of numbers for each channel")
    text = replace(delimited.DelimitedFile.open(path, path.name, Vocabulary()), width=len(layout.names) + 1)
    blocks = [_samples(block, layout) for block in text.blocks()]
    time_s, *channels = np.concatenate(blocks, axis=1)
    if len(time_s) < layout.stated_samples:
        raise DamagedRecord(f"is truncated: it holds {len(time_s):,} of its {layout.stated_samples:,} samples")
    if _is_truncated(path, text):
        raise DamagedRecord("is truncated: it ends in the middle of a line")
    rate_hz = float(f"{sampling_rate_hz(time_s * layout.seconds):.7g}")
    return [
        Trace(name, unit, rate_hz, np.where(abs(values) > _OVER_RANGE, np.inf, values), time_s[0] * layout.seconds)
        for name, unit, values in zip(layout.names, layout.units, channels, strict=True)
        if not np.isnan(values).all()
    ]


def _head(path: Path) -> list[list[str]]:
    with path.open("rb") as file:
        lines = unicodedata.normalize("NFKC", decode(file.read(_HEAD_BYTES))).splitlines()[:HEAD_ROWS]
    return [[cell.strip().replace("\u2212", "-") for cell in row] for row in delimited.rows("\n".join(lines))]


def _layout(rows: list[list[str]]) -> _Layout | None:
    """The layout under the first row that heads a column of times; None if no row does."""
    headers = (number for number, row in enumerate(rows) if any(row) and _split_unit(row[0])[0].lower() in _TIME_NAMES)
    return next(filter(None, (_layout_under(rows, header) for header in headers)), None)


def _layout_under(rows: list[list[str]], header: int) -> _Layout | None:
    """The layout if row `header` holds the names, with any row of units and then the samples below it."""
    width = max(column for column, cell in enumerate(rows[header], 1) if cell)
    names, written_units = map(list, zip(*map(_split_unit, rows[header][:width]), strict=True))
    below = [number for number in range(header + 1, len(rows)) if any(rows[number])]
    if below and (unit_row := _as_unit_row(rows[below[0]])):
        written_units = [lower or upper for lower, upper in zip_longest(unit_row[:width], written_units, fillvalue="")]
        below = below[1:]
    seconds = _SECONDS.get(written_units[0].casefold())
    times = _leading_numbers([rows[number] for number in below[:5]])
    if len(times) < 3 or width < 2 or not seconds:
        return None
    channel_units, samples = _apply_preamble(rows[:header], written_units[1:])
    return _Layout(below[0], seconds, [time * seconds for time in times], names[1:], channel_units, samples)


def _as_unit_row(row: list[str]) -> list[str] | None:
    """The row's cells without brackets, if it holds units: one of time first, and no number."""
    cells = [cell.strip("()[]- ") for cell in row]
    return cells if cells[0].casefold() in _SECONDS and not any(re.match(_NUMBER, cell) for cell in cells) else None


def _leading_numbers(rows: list[list[str]]) -> list[float]:
    return [float(row[0].replace(",", ".")) for row in rows if re.match(_NUMBER, row[0])]


def _apply_preamble(rows: list[list[str]], channel_units: list[str]) -> tuple[list[str], int]:
    """The channels' units, by default the preamble's `Vertical Units`; and its `Record Length`, or else 0."""
    preamble = {row[0].lower(): row[1] for row in rows if len(row) > 1}
    written = [unit or preamble.get("vertical units", "") for unit in channel_units]
    length = preamble.get("record length", "")
    return [units.parse_unit(unit) or unit for unit in written], int(length) if length.isdecimal() else 0


def _split_unit(header: str) -> tuple[str, str]:
    """`Current (mA)` and `current_ma` as a name and a unit."""
    found = _UNIT_IN_NAME.fullmatch(header)
    return (found[1], found[2] or found[3] or "") if found else (header, "")


def _samples(block: pa.Table, layout: _Layout) -> np.ndarray:
    """The rows that have a time, shaped (column, sample). A row that is left out shows as a gap in the times."""
    is_valid = pc.and_(pc.greater(block["source_row"], layout.first_row), pc.is_null(block["source_problem"]))
    numbers = np.array([_numbers(cells) for cells in block.filter(is_valid).columns[:-2]])
    return numbers[:, ~np.isnan(numbers[0])]


def _numbers(cells: pa.ChunkedArray) -> np.ndarray:
    """No instrument groups thousands, so a comma is a decimal mark."""
    cells = pc.replace_substring(pc.utf8_trim(cells, ' \t"'), ",", ".")
    with suppress(pa.ArrowInvalid):
        return cells.cast(pa.float64()).to_numpy()
    cells = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "\u2212", "-")
    cells = pc.replace_substring_regex(cells, ACCOUNTING_NEGATIVE, r"-\1\2")
    is_number = pc.match_substring_regex(cells, f"{_NUMBER}|(?i)^[+-]?inf$")
    return pc.if_else(is_number, cells, None).cast(pa.float64()).to_numpy()


def _is_truncated(path: Path, text: delimited.DelimitedFile) -> bool:
    """Whether a last line without its line break lacks cells, or the exponent that the line before it has."""
    with path.open("rb") as file:
        file.seek(max(text.size - _HEAD_BYTES, 0) // 4 * 4)
        *_, before, last = re.split(r"\r\n?|\n", file.read().decode(text.encoding, "replace"))
    lacks_exponent = bool(_EXPONENT.search(before)) and not _EXPONENT.search(last)
    return bool(re.match(r"[\d+-]", last)) and (lacks_exponent or last.count(text.separator) < text.width - 1)
