"""Oscilloscopes' text exports: a few lines about the capture, then a column of times and one for each channel."""

import io
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from data_contracts.text import decoded
from data_contracts.waveforms.trace import Damaged, Trace, evenly_spaced

_HEAD_BYTES = 16_384
_SLOWEST_HZ = 200
_OVER_RANGE = 1e30  # Instruments write 9.9E+37 for a sample off the screen.
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_EXPONENT = re.compile(r"[eE][+-]\d\d+[,;\t]?$")
_UNIT_IN_NAME = re.compile(r"(.*?)\s*(?:[(\[](.*)[)\]]|_([munµk]?[sav]))", re.IGNORECASE)
_SECONDS = {
    "": 1,
    "s": 1,
    "sec": 1,
    "second": 1,
    "seconds": 1,
    "ms": 1e-3,
    "us": 1e-6,
    "µs": 1e-6,
    "μs": 1e-6,
    "ns": 1e-9,
}
_TIME_NAMES = ("time", "t", "x-axis", "x", "second", "seconds", "zeit")
_UNITS = {"volt": "V", "volts": "V", "ampere": "A", "amp": "A", "amps": "A", "v": "V", "a": "A", "ma": "mA", "kv": "kV"}
_UNITS |= {"mv": "mV", "ua": "uA"}


class _Layout(NamedTuple):
    separator: str
    first_line: int
    names: list[str]
    units: list[str]
    stated_samples: int
    step_s: float


def is_export(path: Path) -> bool:
    """Whether the file's rows are numbers that follow one another within milliseconds."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    layout = _layout(decoded(head).splitlines())
    return layout is not None and 0 < layout.step_s <= 1 / _SLOWEST_HZ


def read(path: Path) -> list[Trace]:
    """The channels of a Keysight, Tektronix or LeCroy export, or of a plain table such as `time_s,current_ma`."""
    text = decoded(path.read_bytes())
    layout = _layout(text[:_HEAD_BYTES].splitlines())
    if layout is None:
        raise Damaged("is no waveform: it needs a column named time, then one of numbers for each channel")
    if layout.separator != ",":
        text = text.replace(",", ".")
    table = pd.read_csv(
        io.StringIO(text, newline=None),
        sep=layout.separator,
        header=None,
        skiprows=layout.first_line,
        usecols=range(len(layout.names)),
        dtype=float,
    )
    numbers = table.dropna(how="all").to_numpy()
    *_, before, last = text[-_HEAD_BYTES:].rstrip().splitlines()
    if len(numbers) < layout.stated_samples:
        raise Damaged(f"is truncated: it holds {len(numbers):,} of its {layout.stated_samples:,} samples")
    if np.isnan(numbers[-1]).any() or (_EXPONENT.search(before) and not _EXPONENT.search(last) and text[-1] != "\n"):
        raise Damaged("is truncated: it ends in the middle of a line")
    time_s = numbers[:, 0] * _SECONDS[layout.units[0].lower()]
    rate_hz = float(f"{evenly_spaced(time_s):.7g}")
    return [
        Trace(
            name,
            _UNITS.get(unit.lower(), unit),
            rate_hz,
            np.where(abs(values) > _OVER_RANGE, np.inf, values),
            time_s[0],
        )
        for name, unit, values in zip(layout.names[1:], layout.units[1:], numbers.T[1:], strict=True)
    ]


def _layout(lines: list[str]) -> _Layout | None:
    """Find the row of names, the row of units if there is one, and the first rows of numbers below them."""
    for separator in ",;\t":
        rows = [[cell.strip(' "') for cell in line.rstrip(separator + " ").split(separator)] for line in lines[:200]]
        filled = [number for number, row in enumerate(rows) if any(row)]
        named = [
            number for number in filled if len(rows[number]) > 1 and _split(rows[number][0])[0].lower() in _TIME_NAMES
        ]
        for top in named:
            names, units = map(list, zip(*map(_split, rows[top]), strict=True))
            below = [number for number in filled if number > top]
            if below and rows[below[0]][0].strip("()[]").lower() in _SECONDS:
                units = [cell.strip("()[]") for cell in rows[below.pop(0)]]
            first = [rows[number] for number in below[:3]]
            is_numeric = len(first) == 3 and all(_NUMBER.fullmatch(row[0]) and len(row) == len(names) for row in first)
            if is_numeric and len(units) == len(names) and units[0].lower() in _SECONDS:
                facts = {row[0].lower(): row[1] for row in rows[:top] if len(row) > 1}
                units[1:] = [unit or facts.get("vertical units", "") for unit in units[1:]]
                stated = facts.get("record length", "")
                start, then = (float(row[0].replace(",", ".")) * _SECONDS[units[0].lower()] for row in first[::2])
                samples = int(stated) if stated.isdecimal() else 0
                return _Layout(separator, below[0], names, units, samples, (then - start) / 2)
    return None


def _split(header: str) -> tuple[str, str]:
    """`Current (mA)` and `current_ma` as a name and a unit."""
    found = _UNIT_IN_NAME.fullmatch(header)
    return (found[1], found[2] or found[3] or "") if found else (header, "")
