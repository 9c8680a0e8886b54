"""JCAMP-DX: plain numbers, packed ones, and the compressed forms SQZ, DIF and DUP."""

import re

import numpy as np

from data_contracts.spectra.scan import (
    MAX_POINTS,
    NoSampleSpectrum,
    Scan,
    UnusableSpectrum,
    as_wavenumbers,
    stated_ordinate,
)

_ABSCISSAS = {"MICROMETERS": "um", "NANOMETERS": "nm"}

# A compressed number's first character holds its kind, its sign and its first digit.
_VALUE, _DIFFERENCE, _REPEAT, _ABSCISSA = range(4)
_SPELLED_OUT = str.maketrans(
    {letter: f" {_VALUE} {digit}" for digit, letter in enumerate("ihgfedcba@ABCDEFGHI", -9)}
    | {letter: f" {_DIFFERENCE} {digit}" for digit, letter in enumerate("rqponmlkj%JKLMNOPQR", -9)}
    | {letter: f" {_REPEAT} {digit}" for digit, letter in enumerate("STUVWXYZs", 1)}
    | {"+": f" {_VALUE} ", "-": f" {_VALUE} -", "?": f" {_VALUE} nan", "\n": f" {_ABSCISSA} "}
)


def read(text: str) -> list[Scan]:
    """The spectrum of each block that holds one."""
    scans, others, labels = [], [], dict[str, str]()
    for record in re.split(r"[\r\n][ \t]*##", "\n" + re.sub(r"\$\$[^\r\n]*", "", text))[1:]:
        label, _, content = record.partition("=")
        label = re.sub(r"[\s/_-]", "", label).upper()
        if label == "TITLE":
            labels = {}
        labels[label] = content.strip()
        if label in ("XYDATA", "XYPOINTS"):
            try:
                scans.append(_block(labels, content))
            except NoSampleSpectrum as other:
                others.append(other)
            except KeyError as absent:
                raise UnusableSpectrum(f"a JCAMP-DX block without ##{absent.args[0]}") from None
            except (ValueError, IndexError, OverflowError):
                raise UnusableSpectrum("a JCAMP-DX block whose numbers are damaged") from None
    if not scans:
        raise others[0] if others else UnusableSpectrum("a JCAMP-DX file without ##XYDATA or ##XYPOINTS")
    if "END" not in labels:
        raise UnusableSpectrum("a JCAMP-DX file that is cut short before ##END")
    return scans


def _block(labels: dict[str, str], content: str) -> Scan:
    def number(label: str, default: str | None = None) -> float:
        return float((labels.get(label, default) or labels[label]).replace(",", "."))

    if not re.search(r"^$|(INFRA.?RED|IR)(?!.*INTERFEROGRAM)", kind := labels.get("DATATYPE", "").upper()):
        raise NoSampleSpectrum(kind.lower())
    ordinate = stated_ordinate(labels.get("YUNITS", ""))
    form, *lines = filter(None, map(str.strip, content.splitlines()))
    if "++" in form:
        values = _compressed(lines) if _is_compressed(lines) else _plain(lines)
        abscissa = np.linspace(number("FIRSTX"), number("LASTX"), len(values))
    else:
        abscissa, values = (
            np.array(re.findall(r"[^\s,;]+", " ".join(lines).replace("?", "nan")), float).reshape(-1, 2).T
        )
        abscissa = abscissa * number("XFACTOR", "1")
    if len(values) != (stated := number("NPOINTS", str(len(values)))):
        raise UnusableSpectrum(f"{len(values):,} points where its header states {stated:,.0f}")
    wavenumbers = as_wavenumbers(abscissa, _ABSCISSAS.get(labels.get("XUNITS", "").upper(), ""))
    return Scan(wavenumbers, values * number("YFACTOR", "1"), ordinate, labels.get("TITLE", ""))


def _is_compressed(lines: list[str]) -> bool:
    """`E` and `e` are both digits and the mark of an exponent; only plain numbers have something between them."""
    return bool(re.search("[@%A-DF-Za-df-s]", "".join(lines))) or not re.search(r"[\s,+-]", lines[0])


def _plain(lines: list[str]) -> np.ndarray:
    spaced = "\n".join(lines).upper().replace(",", " ").replace("?", " nan")
    spaced = spaced.replace("+", " +").replace("-", " -").replace("E +", "E+").replace("E -", "E-")
    return np.array([value for line in spaced.split("\n") for value in line.split()[1:]], float)


def _compressed(lines: list[str]) -> np.ndarray:
    text = re.sub(r"[ \t,]+(?=[\d.])", "+", "\n" + "\n".join(lines))
    kinds, numbers = np.array(text.translate(_SPELLED_OUT).split(), float).reshape(-1, 2).T
    copies = (kinds != _REPEAT).astype(float)
    repeats = np.flatnonzero(kinds == _REPEAT)
    copies[repeats - 1] = numbers[repeats]
    if copies.sum() > 2 * MAX_POINTS:
        raise UnusableSpectrum(f"more than {MAX_POINTS:,} points")
    kinds, numbers = kinds.repeat(copies.astype(int)), numbers.repeat(copies.astype(int))

    is_ordinate = kinds != _ABSCISSA
    opens_line = np.roll(~is_ordinate, 1)[is_ordinate]
    is_difference, numbers = kinds[is_ordinate] == _DIFFERENCE, numbers[is_ordinate]
    climbed = np.cumsum(np.where(is_difference, numbers, 0))
    last_value = np.maximum.accumulate(np.where(is_difference, 0, np.arange(len(numbers))))
    values = numbers[last_value] + climbed - climbed[last_value]

    # A line that ends on a difference is checked by the next, which opens with the same point again.
    checks = np.flatnonzero(opens_line[1:] & is_difference[:-1]) + 1
    # Some programs close the table with a check of zero.
    checked = checks[(checks < len(values) - 1) | (values[checks] != 0)]
    if not np.allclose(values[checked], values[checked - 1], rtol=0, atol=1):
        raise UnusableSpectrum("a JCAMP-DX table that fails its own check values")
    return np.delete(values, checks)
