"""Bruker's OPUS files, which end in a number and keep the raw signals beside the result."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np

from data_contracts.spectra.scan import NoSampleSpectrum, Ordinate, Scan, UnusableSpectrum

MAGIC = b"\n\n\xfe\xfe"

_RESULTS: dict[str, Ordinate] = {
    "a": "absorbance",
    "t": "transmittance",
    "atr": "absorbance",
    "logr": "absorbance",
    "r": "transmittance",
}


def read(path: Path) -> list[Scan]:
    """The file's result: one spectrum, or a series."""
    from brukeropus import read_opus

    try:
        with np.errstate(all="ignore"):
            file = read_opus(path)
        key = next((key for key in _RESULTS if key in file.all_data_keys), None)
        if key is not None:
            block = getattr(file, key)
            series, time = np.atleast_2d(block.y), _time(block.params)
            if series.shape[1] != len(block.wn):
                raise ValueError
            return [Scan(block.wn, values, _RESULTS[key], time=time) for values in series]
        if not file.all_data_keys:
            raise ValueError
    except UnusableSpectrum:
        raise
    except Exception:  # The library has no error of its own for a damaged file.
        raise UnusableSpectrum("an OPUS file that is damaged or cut short") from None
    raise NoSampleSpectrum("only a background or raw signals (single beam, interferogram)")


def _time(parameters: Any) -> datetime | None:
    stated = " ".join(str(parameters[key]) for key in ("dat", "tim") if key in parameters.keys())  # noqa: SIM118
    if not (match := re.fullmatch(r"(\d\d/\d\d/\d{4} \d\d:\d\d:\d\d)[.\d]* \(GMT([+-]\d+)\)", stated)):
        return None
    return datetime.strptime(match[1], "%d/%m/%Y %H:%M:%S").replace(tzinfo=UTC) - timedelta(hours=int(match[2]))
