"""LeCroy's binary traces, one channel to a file."""

from datetime import datetime
from pathlib import Path

import numpy as np

from data_contracts.waveforms.trace import DamagedRecord, Trace

_BLOCKS = ("wave_descriptor", "user_text", "trig_time_array", "wave_array1")
_DESCRIPTOR_BYTES = 346


def read(path: Path) -> list[Trace]:
    """The trace; the sweeps of a sequence lie end to end."""
    from lecroyscope.reading.file import read as unpack

    content = path.read_bytes()  # Given a path, the library opens the file for writing.
    start = content.find(b"WAVEDESC")
    if start < 0 or len(content) < start + _DESCRIPTOR_BYTES:
        raise DamagedRecord("is truncated, or is no LeCroy trace")
    header = unpack(content, header_only=True)[0]
    held, stated = len(content) - start, sum(header[block] for block in _BLOCKS)
    if held < stated:
        raise DamagedRecord(f"is truncated: it holds {held:,} of its {stated:,} bytes")
    codes = unpack(content)[2].ravel()
    if header["comm_order"] == 0:  # The library reads the samples as little-endian whatever the header says.
        codes = codes.byteswap()
    return [
        Trace(
            name=f"C{header['wave_source'] + 1}",
            unit=header["vert_unit"].partition("\0")[0],
            rate_hz=float(f"{1 / header['horiz_interval']:.7g}"),
            values=codes.astype(np.float64) * header["vertical_gain"] - header["vertical_offset"],
            start_s=header["horiz_offset"],
            clock=datetime.fromisoformat(header["trigger_time"]),
            segments=max(header["subarray_count"], 1),
        )
    ]
