"""Waveforms from recorders and oscilloscopes: COMTRADE, LeCroy traces and CSV exports."""

from pathlib import Path

from data_contracts.waveforms import comtrade_files, lecroy, scope_csv
from data_contracts.waveforms.trace import DamagedRecord, Trace

__all__ = ["SUFFIXES", "DamagedRecord", "Trace", "is_waveform", "read"]

_COMTRADE, _LECROY = (".cfg", ".cff"), ".trc"
SUFFIXES = (*_COMTRADE, _LECROY, ".csv", ".tsv", ".txt")
MAX_BYTES = 200_000_000


def is_waveform(path: Path, encoding: str | None = None) -> bool:
    """Whether a file is an instrument's record, as against a table of readings."""
    return path.suffix.lower() in (*_COMTRADE, _LECROY) or scope_csv.is_export(path, encoding)


def read(path: Path, encoding: str | None = None) -> list[Trace]:
    """The analogue channels of one record, whose text is in `encoding` if that is given.

    Raises:
        DamagedRecord: The file is truncated, garbled or too large.
    """
    if any(part.stat().st_size > MAX_BYTES for part in [path, *comtrade_files.companions(path)]):
        raise DamagedRecord(f"is larger than {MAX_BYTES // 10**6} MB; export a shorter record")
    with_text = comtrade_files if path.suffix.lower() in _COMTRADE else scope_csv
    try:
        traces = lecroy.read(path) if path.suffix.lower() == _LECROY else with_text.read(path, encoding)
    except DamagedRecord:
        raise
    except Exception as error:  # The libraries check nothing, so a garbled file fails in any way at all.
        raise DamagedRecord(f"cannot be read ({' '.join(str(error).split())[:120]})") from error
    if not traces:
        raise DamagedRecord("holds no analogue channel")
    return traces
