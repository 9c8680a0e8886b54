"""Thermo's OMNIC files: one spectrum (SPA) or a group (SPG).

The layout is the one that SpectroChemPy documents. Its reader is the reference in our tests, and is not used
here because it never returns from a file that is cut short.
"""

import struct
from datetime import UTC, datetime, timedelta

import numpy as np

from data_contracts.spectra.scan import NoSampleSpectrum, Scan, UnusableSpectrum, as_wavenumbers, stated_ordinate

MAGIC = b"Spectral Data File"

_HEADER, _VALUES, _TITLE = 2, 3, 107
_ENTRY = np.dtype(
    {"names": ["key", "start", "size"], "formats": ["u1", "<u4", "<u4"], "offsets": [0, 2, 6], "itemsize": 16}
)
_ABSCISSAS = {1: "", 3: "nm", 4: "um"}
_ORDINATES = {
    **{11: "reflectance", 12: "log(1/R)", 15: "single beam", 16: "transmittance", 17: "absorbance"},
    **{20: "Kubelka-Munk", 21: "reflectance", 22: "interferogram", 26: "photoacoustic", 31: "Raman"},
}
_EPOCH = datetime(1899, 12, 31, tzinfo=UTC)


def read(content: bytes) -> list[Scan]:
    """Every spectrum that the file's directory lists."""
    try:
        count, seconds = struct.unpack_from("<HI", content, 294)
        entries = np.frombuffer(content, _ENTRY, count, 304)
        headers, values, titles = (entries[entries["key"] == key].tolist() for key in (_HEADER, _VALUES, _TITLE))
        if not values or sum(size for _, _, size in values) > len(content):
            raise ValueError
        named = [struct.unpack_from("<256sI", content, start) for _, start, _ in titles]
        named = named if len(named) == len(values) else [(b"", seconds)] * len(values)
        return [
            _scan(content, header[1], np.frombuffer(content, "<f4", size // 4, start), *name)
            for header, (_, start, size), name in zip(headers, values, named, strict=True)
        ]
    except (struct.error, ValueError):
        raise UnusableSpectrum("an OMNIC file that is damaged or cut short") from None


def _scan(content: bytes, header: int, values: np.ndarray, title: bytes, seconds: int) -> Scan:
    points, abscissa, code, first, last = struct.unpack_from("<4xIB3xB3xff", content, header)
    ordinate = stated_ordinate(_ORDINATES.get(code, ""))
    if abscissa not in _ABSCISSAS:
        raise NoSampleSpectrum("an interferogram or a Raman spectrum")
    if points != len(values):
        raise UnusableSpectrum(f"{len(values):,} points where its header states {points:,}")
    return Scan(
        as_wavenumbers(np.linspace(first, last, points), _ABSCISSAS[abscissa]),
        values,
        ordinate,
        title.partition(b"\0")[0].decode("latin-1"),
        _EPOCH + timedelta(seconds=seconds) if seconds else None,
    )
