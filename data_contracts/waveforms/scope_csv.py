"""Oscilloscopes' text exports: a few lines about the capture, then a column of times and one for each channel."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from data_contracts.parsing.encoding import decode
from data_contracts.parsing.headers import Vocabulary
from data_contracts.parsing.numbers import ACCOUNTING_NEGATIVE
from data_contracts.readers import delimited
from data_contracts.readers.header_detection import HEAD_ROWS
from data_contracts.waveforms import scope_layout
from data_contracts.waveforms.trace import DamagedRecord, Trace, sampling_rate_hz

_HEAD_BYTES = 16_384
_SLOWEST_HZ = 200
_SERIAL_DAYS = 20_000  # A spreadsheet's dates are numbers above this, and five minutes apart they differ by 0.003.
_OVER_RANGE = 1e30  # Instruments write 9.9E+37 for a sample off the screen.
_EXPONENT = re.compile(r"[eE][+-]\d\d+$")


def is_export(path: Path, encoding: str | None) -> bool:
    """Whether the file's rows are numbers that follow one another within milliseconds."""
    rows = _head(path, encoding)
    if (layout := scope_layout.find(rows)) is None:
        return False
    times_s = layout.first_times_s(rows)
    return 0 < (times_s[-1] - times_s[0]) / (len(times_s) - 1) <= 1 / _SLOWEST_HZ and times_s[0] < _SERIAL_DAYS


def read(path: Path, encoding: str | None) -> list[Trace]:
    """The channels of a Keysight, Tektronix, Rigol or LeCroy export, or of a table such as `time_s,current_ma`."""
    if (layout := scope_layout.find(_head(path, encoding))) is None:
        raise DamagedRecord(
            "is no waveform: it needs a column named time, or sample numbers under a stated `Sample Interval`, "
            "then a column for each channel"
        )
    text = delimited.DelimitedFile.open(path, path.name, Vocabulary(), encoding)
    text = replace(text, width=max(layout.axis, layout.channels[-1].column) + 1)
    axis, *channels = np.concatenate([_samples(block, layout) for block in text.blocks()], axis=1)
    if len(axis) < layout.stated_samples:
        raise DamagedRecord(f"is truncated: it holds {len(axis):,} of its {layout.stated_samples:,} samples")
    if _is_truncated(path, text):
        raise DamagedRecord("is truncated: it ends in the middle of a line")
    time_s = layout.start_s + axis * layout.seconds
    rate_hz = float(f"{sampling_rate_hz(time_s):.7g}")
    return [
        Trace(channel.name, channel.unit, rate_hz, np.where(abs(values) > _OVER_RANGE, np.inf, values), time_s[0])
        for channel, values in zip(layout.channels, channels, strict=True)
        if not np.isnan(values).all()
    ]


def _head(path: Path, encoding: str | None) -> list[list[str]]:
    with path.open("rb") as file:
        content = file.read(_HEAD_BYTES)
    text = content.decode(encoding, "replace").removeprefix("\ufeff") if encoding else decode(content)
    lines = unicodedata.normalize("NFKC", text).splitlines()[:HEAD_ROWS]
    return [[cell.strip().replace("\u2212", "-") for cell in row] for row in delimited.rows("\n".join(lines))]


def _samples(block: pa.Table, layout: scope_layout.Layout) -> np.ndarray:
    """The rows that have a time, shaped (column, sample). A row that is left out shows as a gap in the times."""
    rows = block.filter(pc.and_(pc.greater(block["source_row"], layout.first_row), pc.is_null(block["source_problem"])))
    numbers = np.array([_numbers(rows[column]) for column in (layout.axis, *(c.column for c in layout.channels))])
    return numbers[:, ~np.isnan(numbers[0])]


def _numbers(cells: pa.ChunkedArray) -> np.ndarray:
    """No instrument groups thousands, so a comma is a decimal mark unless the column also holds points."""
    cells = pc.utf8_trim(cells, ' \t"')
    if all(pc.any(pc.match_substring(cells, mark)).as_py() for mark in ",."):
        groups_by_point = pc.any(pc.match_substring_regex(cells, r"\.\d{3},")).as_py()
        cells = pc.replace_substring_regex(cells, rf"[{'.' if groups_by_point else ','}](\d{{3}})\b", r"\1")
    cells = pc.replace_substring(cells, ",", ".")
    with suppress(pa.ArrowInvalid):
        return cells.cast(pa.float64()).to_numpy()
    cells = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "\u2212", "-")
    cells = pc.replace_substring_regex(cells, "[ ']", "")
    cells = pc.replace_substring_regex(cells, ACCOUNTING_NEGATIVE, r"-\1\2")
    is_number = pc.match_substring_regex(cells, f"{scope_layout.NUMBER}|(?i)^[+-]?inf$")
    return pc.if_else(is_number, cells, None).cast(pa.float64()).to_numpy()


def _is_truncated(path: Path, text: delimited.DelimitedFile) -> bool:
    """Whether a last line without its line break lacks cells, or the exponent that the line before it has."""
    with path.open("rb") as file:
        file.seek(max(text.size - _HEAD_BYTES, 0) // 4 * 4)
        *_, before, last = re.split(r"\r\n?|\n", file.read().decode(text.encoding, "replace"))
    lacks_exponent = bool(_EXPONENT.search(before)) and not _EXPONENT.search(last)
    return bool(re.match(r"[\d+-]", last)) and (lacks_exponent or last.count(text.separator) < text.width - 1)
