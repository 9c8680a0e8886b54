"""COMTRADE records (IEEE C37.111), as a `.cfg` with its `.dat` or as one `.cff`.

The library fills a short data file up with zeros, and sets aside whatever memory the header asks for, so the
counts are checked against the files first.
"""

import re
from pathlib import Path

import comtrade
import numpy as np

from data_contracts.parsing.encoding import decode
from data_contracts.waveforms.trace import DamagedRecord, Trace, sampling_rate_hz

_PART = re.compile(rb"^--- *file type: *(CFG|INF|HDR|DAT)[^\n]*--- *\r?\n", re.IGNORECASE | re.MULTILINE)
_VALUE_BYTES = {"BINARY": 2, "BINARY32": 4, "FLOAT32": 4}


def companions(path: Path) -> list[Path]:
    """The data file of a `.cfg`, if it lies beside it."""
    beside = [path.with_suffix(suffix) for suffix in (".dat", ".DAT", ".Dat") if path.suffix.lower() == ".cfg"]
    return [data for data in beside if data.is_file() and data.resolve().parent == path.resolve().parent][:1]


def read(path: Path) -> list[Trace]:
    """The analogue channels in primary values. Of a record whose rate changes, the part at the first rate."""
    header, data = _parts(path)
    lines = header.splitlines()
    if len(lines) < 3 or sum(map(int, re.findall(r"(\d+) *[AD]", lines[1].upper()))) > len(lines):
        raise DamagedRecord("is truncated, or is no COMTRADE header")
    layout = comtrade.Cfg(ignore_warnings=True)
    layout.read(header)
    held, stated = _samples_in(data, layout), layout.sample_rates[-1][1]
    if held < stated:
        raise DamagedRecord(f"is truncated: it holds {held:,} of its {stated:,} samples")

    record = comtrade.Comtrade(ignore_warnings=True, use_numpy_arrays=True, use_double_precision=True)
    record.read(header, data)
    rate_hz, count = layout.sample_rates[0]
    if layout.timestamp_critical:
        rate_hz = sampling_rate_hz(record.time, slack_s=layout.time_base * layout.timemult)
    clock = record.start_timestamp if record.start_timestamp.year > 1970 else None
    return [
        Trace(channel.name, channel.uu, rate_hz, values[:count] * _ratio(channel), channel.skew * 1e-6, clock)
        for channel, values in zip(layout.analog_channels, record.analog, strict=True)
    ]


def _parts(path: Path) -> tuple[str, bytes]:
    if path.suffix.lower() == ".cfg":
        if not (data := companions(path)):
            raise DamagedRecord(f"has no data file; put {path.stem}.dat beside it")
        return decode(path.read_bytes()), data[0].read_bytes()
    _, *pieces = _PART.split(path.read_bytes().removeprefix(b"\xef\xbb\xbf"), maxsplit=4)
    parts = {kind.upper(): content for kind, content in zip(pieces[::2], pieces[1::2], strict=True)}
    if b"CFG" not in parts or b"DAT" not in parts:
        raise DamagedRecord("is truncated: it lacks its header or its data")
    return decode(parts[b"CFG"]), parts[b"DAT"]


def _samples_in(data: bytes, layout: comtrade.Cfg) -> int:
    if layout.ft.upper() in _VALUE_BYTES:
        status_bytes = 2 * int(np.ceil(layout.status_count / 16))
        return len(data) // (8 + layout.analog_count * _VALUE_BYTES[layout.ft.upper()] + status_bytes)
    commas = 1 + layout.analog_count + layout.status_count
    return sum(line.count(b",") >= commas for line in data.rstrip(b",").splitlines())


def _ratio(channel: comtrade.AnalogChannel) -> float:
    is_secondary = channel.pors.strip().upper() == "S" and channel.secondary > 0
    return channel.primary / channel.secondary if is_secondary else 1.0
