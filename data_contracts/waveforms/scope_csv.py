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

from data_contracts.parsing.encoding import decoded
from data_contracts.parsing.headers import Vocabulary
from data_contracts.parsing.numbers import BOOKED_NEGATIVE
from data_contracts.readers import delimited
from data_contracts.readers.header_detection import HEAD_ROWS
from data_contracts.schema import units
from data_contracts.waveforms.trace import Damaged, Trace, evenly_spaced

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
        raise Damaged("is no waveform: it needs a column named time, then one of numbers for each channel")
    text = replace(delimited.Delimited.open(path, path.name, Vocabulary()), width=len(layout.names) + 1)
    blocks = [_samples(block, layout) for block in text.blocks()]
    time_s, *channels = np.concatenate(blocks, axis=1)
    if len(time_s) < layout.stated_samples:
        raise Damaged(f"is truncated: it holds {len(time_s):,} of its {layout.stated_samples:,} samples")
    if _breaks_off(path, text):
        raise Damaged("is truncated: it ends in the middle of a line")
    rate_hz = float(f"{evenly_spaced(time_s * layout.seconds):.7g}")
    return [
        Trace(name, unit, rate_hz, np.where(abs(values) > _OVER_RANGE, np.inf, values), time_s[0] * layout.seconds)
        for name, unit, values in zip(layout.names, layout.units, channels, strict=True)
        if not np.isnan(values).all()
    ]


def _head(path: Path) -> list[list[str]]:
    with path.open("rb") as file:
        lines = unicodedata.normalize("NFKC", decoded(file.read(_HEAD_BYTES))).splitlines()[:HEAD_ROWS]
    return [[cell.strip().replace("\u2212", "-") for cell in row] for row in delimited.rows("\n".join(lines))]


def _layout(rows: list[list[str]]) -> _Layout | None:
    """Find the row of names, the row of units if there is one, and the first times below them."""
    filled = [number for number, row in enumerate(rows) if any(row)]
    for top in (number for number in filled if _split(rows[number][0])[0].lower() in _TIME_NAMES):
        width = max(column for column, cell in enumerate(rows[top], 1) if cell)
        names, spelled = map(list, zip(*map(_split, rows[top][:width]), strict=True))
        below = [number for number in filled if number > top]
        second = [cell.strip("()[]- ") for cell in rows[below[0]]] if below else [""]
        if second[0].casefold() in _SECONDS and not any(re.match(_NUMBER, cell) for cell in second):
            spelled = [lower or upper for lower, upper in zip_longest(second[:width], spelled, fillvalue="")]
            below = below[1:]
        times = [float(rows[n][0].replace(",", ".")) for n in below[:5] if re.match(_NUMBER, rows[n][0])]
        if len(times) > 2 and width > 1 and (seconds := _SECONDS.get(spelled[0].casefold())):
            facts = {row[0].lower(): row[1] for row in rows[:top] if len(row) > 1}
            told = [unit or facts.get("vertical units", "") for unit in spelled[1:]]
            stated = facts.get("record length", "")
            known, samples = [units.spelled(unit) or unit for unit in told], int(stated) if stated.isdecimal() else 0
            return _Layout(below[0], seconds, [time * seconds for time in times], names[1:], known, samples)
    return None


def _split(header: str) -> tuple[str, str]:
    """`Current (mA)` and `current_ma` as a name and a unit."""
    found = _UNIT_IN_NAME.fullmatch(header)
    return (found[1], found[2] or found[3] or "") if found else (header, "")


def _samples(block: pa.Table, layout: _Layout) -> np.ndarray:
    """The rows that have a time, shaped (column, sample). A row that is left out shows as a gap in the times."""
    is_sound = pc.and_(pc.greater(block["source_row"], layout.first_row), pc.is_null(block["source_problem"]))
    numbers = np.array([_numbers(cells) for cells in block.filter(is_sound).columns[:-2]])
    return numbers[:, ~np.isnan(numbers[0])]


def _numbers(cells: pa.ChunkedArray) -> np.ndarray:
    """No instrument groups thousands, so a comma is a decimal mark."""
    cells = pc.replace_substring(pc.utf8_trim(cells, ' \t"'), ",", ".")
    with suppress(pa.ArrowInvalid):
        return cells.cast(pa.float64()).to_numpy()
    cells = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "\u2212", "-")
    cells = pc.replace_substring_regex(cells, BOOKED_NEGATIVE, r"-\1\2")
    is_number = pc.match_substring_regex(cells, f"{_NUMBER}|(?i)^[+-]?inf$")
    return pc.if_else(is_number, cells, None).cast(pa.float64()).to_numpy()


def _breaks_off(path: Path, text: delimited.Delimited) -> bool:
    """Whether a last line without its line break lacks cells, or the exponent that the line before it has."""
    with path.open("rb") as file:
        file.seek(max(text.size - _HEAD_BYTES, 0) // 4 * 4)
        *_, before, last = re.split(r"\r\n?|\n", file.read().decode(text.encoding, "replace"))
    lacks_exponent = bool(_EXPONENT.search(before)) and not _EXPONENT.search(last)
    return bool(re.match(r"[\d+-]", last)) and (lacks_exponent or last.count(text.separator) < text.width - 1)
