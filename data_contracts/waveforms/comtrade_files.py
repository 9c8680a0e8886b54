"""COMTRADE records (IEEE C37.111), as a `.cfg` with its `.dat` or as one `.cff`.

The library reads the header. The samples are read here, because it fills a short data file up with zeros, and takes
some of the standard's marks of a missing sample for data and some data for such a mark.
"""

import io
import re
from pathlib import Path

import comtrade
import numpy as np
import pandas as pd

from data_contracts.parsing.encoding import decode
from data_contracts.waveforms.trace import DamagedRecord, Trace, sampling_rate_hz

_PART = re.compile(rb"^--- *file type: *(CFG|INF|HDR|DAT)[^\n]*--- *\r?\n", re.IGNORECASE | re.MULTILINE)
_BINARY_TYPES = {"BINARY": "<i2", "BINARY32": "<i4", "FLOAT32": "<f4"}
_ASCII_MISSING = {"1991": 999_999, "1999": 99_999, "2001": 99_999}
_SAME_RATE = 0.01
_USEFUL_HZ, _USEFUL_S = 600, 0.2


def companions(path: Path) -> list[Path]:
    """The data file of a `.cfg`, if it lies beside it."""
    beside = [path.with_suffix(suffix) for suffix in (".dat", ".DAT", ".Dat") if path.suffix.lower() == ".cfg"]
    return [data for data in beside if data.is_file() and data.resolve().parent == path.resolve().parent][:1]


def read(path: Path, encoding: str | None) -> list[Trace]:
    """The analogue channels in primary values. Of a record whose rate changes, the most useful stretch at one rate."""
    header, data = _parts(path)
    layout = _layout(header.decode(encoding, "replace") if encoding else decode(header))
    stamps, codes = (_binary_samples if layout.ft.upper() in _BINARY_TYPES else _ascii_samples)(data, layout)
    if len(stamps) < (stated := layout.sample_rates[-1][1]):
        raise DamagedRecord(f"is truncated: it holds {len(stamps):,} of its {stated:,} samples")
    if layout.timestamp_critical:
        tick_s = layout.time_base * layout.timemult
        stretch, rate_hz = slice(stated), sampling_rate_hz(stamps[:stated] * tick_s, slack_s=tick_s)
    else:
        stretch, rate_hz = _best_stretch(layout.sample_rates)
    clock = layout.start_timestamp if layout.start_timestamp.year > 1970 else None
    return [
        Trace(channel.name, channel.uu, rate_hz, _primary_values(values[stretch], channel), channel.skew * 1e-6, clock)
        for channel, values in zip(layout.analog_channels, codes, strict=True)
    ]


def _parts(path: Path) -> tuple[bytes, bytes]:
    if path.suffix.lower() == ".cfg":
        if not (data := companions(path)):
            raise DamagedRecord(f"has no data file; put {path.stem}.dat beside it")
        return path.read_bytes(), data[0].read_bytes()
    _, *pieces = _PART.split(path.read_bytes().removeprefix(b"\xef\xbb\xbf"), maxsplit=4)
    parts = {kind.upper(): content for kind, content in zip(pieces[::2], pieces[1::2], strict=True)}
    if b"CFG" not in parts or b"DAT" not in parts:
        raise DamagedRecord("is truncated: it lacks its header or its data")
    return parts[b"CFG"], parts[b"DAT"]


def _layout(header: str) -> comtrade.Cfg:
    """The parsed header. The library sets aside whatever it asks for, so its counts are checked first."""
    lines = [line for line in header.splitlines() if line.strip()]
    counts = [int(count) for count in re.findall(r"(\d+) *[AD]", "".join(lines[1:2]).upper())]
    if not counts or len(lines) < sum(counts) + 7:
        raise DamagedRecord("is truncated, or is no COMTRADE header")
    after_channels = 2 + sum(counts)
    if "," in lines[after_channels + 1]:  # The line frequency may be blank; the number of rates then stands here.
        lines.insert(after_channels, "")
    layout = comtrade.Cfg(ignore_warnings=True)
    layout.read("\n".join(lines))
    return layout


def _ascii_samples(data: bytes, layout: comtrade.Cfg) -> tuple[np.ndarray, np.ndarray]:
    """The time stamps, and the codes shaped (channel, sample) with NaN for a missing one."""
    commas = 1 + layout.analog_count + layout.status_count
    lines = [line for line in data.rstrip(b"\x1a").splitlines() if line.count(b",") >= commas]
    if not lines:
        return np.empty(0), np.empty(0)
    columns = range(2 + layout.analog_count)
    table = pd.read_csv(io.BytesIO(b"\n".join(lines)), header=None, usecols=columns, skipinitialspace=True, dtype=float)
    numbers, stamps, *codes = table.to_numpy().T.copy()
    if len(lines) >= layout.sample_rates[-1][1] and (np.diff(numbers) > 1).any():
        raise DamagedRecord("has lost samples: their numbers skip")
    for channel, values in zip(layout.analog_channels, codes, strict=True):
        # Recorders mix the revisions' marks up, so any of them counts where the channel's range excludes it.
        is_mark = np.isin(values, list(_ASCII_MISSING.values())) & (values > channel.cmax)
        values[is_mark | (values == _ASCII_MISSING.get(layout.rev_year))] = np.nan
    return stamps, np.array(codes)


def _binary_samples(data: bytes, layout: comtrade.Cfg) -> tuple[np.ndarray, np.ndarray]:
    """The time stamps, and the codes shaped (channel, sample) with NaN for a missing one."""
    kind, status_words = np.dtype(_BINARY_TYPES[layout.ft.upper()]), -(-layout.status_count // 16)
    row = np.dtype([("head", "<u4", (2,)), ("codes", kind, (layout.analog_count,)), ("status", "<u2", (status_words,))])
    rows = np.frombuffer(data, row, len(data) // row.itemsize)
    codes = rows["codes"].T.astype(float)
    codes[codes == (np.iinfo(kind).min if kind.kind == "i" else np.finfo(kind).min)] = np.nan
    if layout.rev_year == "1991":
        for values in codes:
            values[_is_missing_in_1991(values)] = np.nan
    return rows["head"][:, 1].astype(float), codes


def _is_missing_in_1991(codes: np.ndarray) -> np.ndarray:
    """Which samples are missing. The mark, FFFF, is also the number -1: it is data where the curve passes there."""
    is_mark = codes == -1
    known = np.where(is_mark, np.nan, codes)
    positions = np.flatnonzero(np.isfinite(known))
    if not is_mark.any() or len(positions) < 3:
        return np.zeros(len(codes), bool)
    step, bend = (np.nanmax(np.abs(np.diff(known, order)), initial=1) for order in (1, 2))
    allowance = np.full(len(codes), 2 * step)
    allowance[positions[0] : positions[-1]] = 2 * bend
    return is_mark & (np.abs(np.interp(np.arange(len(codes)), positions, known[positions]) + 1) > allowance)


def _best_stretch(sample_rates: list[list[float]]) -> tuple[slice, float]:
    """The samples and the rate of the fastest stretch that is fast and long enough for a current, or comes nearest.

    A recorder that follows the power frequency changes its rate a little every few cycles. That is one stretch.
    """
    rates, ends = np.array(sample_rates).T
    if not (rates > 0).all():
        raise DamagedRecord("states no sampling rate")
    counts = np.diff(ends, prepend=0)
    stretch = np.cumsum(np.abs(np.diff(np.log(rates), prepend=np.log(rates[0]))) > _SAME_RATE)
    samples, seconds = np.bincount(stretch, counts).astype(int), np.bincount(stretch, counts / rates)
    rate_hz = (samples / seconds).round(6)
    best = np.lexsort((rate_hz, seconds.clip(max=_USEFUL_S), rate_hz >= _USEFUL_HZ))[-1]
    return slice(samples[:best].sum(), samples[: best + 1].sum()), float(rate_hz[best])


def _primary_values(codes: np.ndarray, channel: comtrade.AnalogChannel) -> np.ndarray:
    is_secondary = channel.pors.strip().upper() == "S" and channel.secondary > 0
    return (channel.a * codes + channel.b) * (channel.primary / channel.secondary if is_secondary else 1.0)
