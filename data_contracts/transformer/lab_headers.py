"""Headers as a laboratory writes them: a test's name with its method, temperature, gap and unit, in any order.

Every word must be accounted for. `Rigidez dieléctrica (ASTM D1816, kV/2 mm)` is a breakdown voltage, and
`Water saturation (%)` is nothing that we read.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache

from data_contracts.parsing.headers import match_key
from data_contracts.schema import units
from data_contracts.schema.declaration import Quantity
from data_contracts.transformer import oil_tests

_METHOD = re.compile(
    r"\b(?:(?:astm|iec|cei|din|en|iso|une|nf|bs|is|vde|abnt|nbr)[\s:-]*)+"
    r"(?:[a-z][ -]?)?\d{3,5}[a-c]?(?:[-:]\d+[a-e]?)*\b"
    r"|\bd[ -]?(?:877|1816|924|971|974|1533|3612|5837|1169)[a-c]?\b|\bastm\b|\bkarl[ -]fischer\b|\bkf\b"
    r"|\b[56]0 ?hz\b|\b(?:eletrodo )?(?:de )?calota\b"
)
_TEMPERATURE = re.compile(r"(?<![\d^.])(2[0357]|30|[4-9]0|100)(?: ?(?:°|deg|o) ?c?| ?c)?(?![\w^%.]|\s*(?:ohm|ω))")
_GAP = re.compile(r"/? ?\b(?:(?P<mm>[12](?:[.,]\d+)?) ?mm\b|(?P<inch>0\.(?:04|08|1)0*) ?(?:\"|in(?:ch)?\b))")
_METHOD_OF_GAP = {1.0: "astm_d1816_1mm", 2.0: "astm_d1816_2mm", 2.5: "iec_60156", 2.54: "astm_d877"}
_FILLER = re.compile(
    r"\b(?:oil|liquid|fluid|of|in|the|at|content|dissolved|gap|aceite|del?|el|en|a|contenido|disuelto|oleo|d[oa]|no"
    r"|teor|huile|dans|du|l|d|teneur|ol|im|bei|nach|liquido|avg|average|mean|rms|wt)\b"
)
_BREAKDOWN_METHODS = {r"877": "astm_d877", r"1816": "astm_d1816", r"156\b|0370": "iec_60156"}


class LabHeaders:
    """Tells which gas or oil test a header names."""

    def __init__(self, gases: Iterable[Quantity]) -> None:
        tests = {name: (known, names.split(", ")) for name, (known, names) in oil_tests.NAMES.items()}
        tests |= {gas.name: (("ppm",), list(gas.aliases)) for gas in gases}
        self._units = {name: known for name, (known, _) in tests.items()}
        self._names = {_key(_fold(alias)): name for name, (_, aliases) in tests.items() for alias in aliases}
        self.recognize = lru_cache(maxsize=20_000)(self._recognize)

    def _recognize(self, header: str) -> tuple[str, str | None] | None:
        """Our column and the unit that the header states, if it does; None for any other header."""
        text = _METHOD.sub(" ", _fold(header))
        text, gaps = _GAP.subn(" ", text)
        temperatures = [int(degrees) for degrees in _TEMPERATURE.findall(text)]
        words = re.findall(r"%|[^\s()\[\]{},;:@%]+", _TEMPERATURE.sub(" ", text))
        words = list(dict.fromkeys(words))  # A row of units may repeat the header's.
        for unit, rest in _ways_to_take_unit(words) if len(words) < 20 else ():
            name = self._name(rest)
            if name and (unit is None or unit in self._units[name]):
                if name == "breakdown_kv":
                    return oil_tests.breakdown_column(breakdown_method(header)), unit
                name = None if gaps else _at_temperature(name, temperatures)
                return (name, unit) if name else None
        return None

    def _name(self, words: list[str]) -> str | None:
        """The test that these words name, once or twice, as in `Breakdown voltage (BDV)`."""
        for cut in range(len(words), 0, -1):
            first, second = (_key(" ".join(part)) for part in (words[:cut], words[cut:]))
            if (name := self._names.get(first)) and (not second or self._names.get(second) == name):
                return name
        return None


def breakdown_method(header: str) -> str | None:
    """The one of `oil_tests.BREAKDOWN_METHODS` that a header names, by its standard or its gap."""
    text = _fold(header)
    standards = " ".join(_METHOD.findall(text))
    method = next((method for pattern, method in _BREAKDOWN_METHODS.items() if re.search(pattern, standards)), None)
    if method not in (None, "astm_d1816") or not (gap := _GAP.search(text)):
        return method
    size_mm = float(gap["mm"].replace(",", ".")) if gap["mm"] else 25.4 * float(gap["inch"])
    return _METHOD_OF_GAP[min(_METHOD_OF_GAP, key=lambda usual: abs(usual - size_mm))]


def _at_temperature(name: str, temperatures: Collection[int]) -> str | None:
    """The column for a test at the temperature that its header states; None if we have no limits for it."""
    degrees = max(temperatures, default=None)
    if degrees is None or name == "interfacial_tension_mn_m":
        return name
    if name == "oil_tan_delta" and (degrees <= 30 or degrees == 100):
        return f"oil_tan_delta_{100 if degrees == 100 else 25}c"
    return name if degrees == 90 and name in ("oil_tan_delta", "resistivity_gohm_m") else None


def _ways_to_take_unit(words: list[str]) -> Iterable[tuple[str | None, list[str]]]:
    """Each unit that some words in a row spell, longest first, with the other words; and last, no unit."""
    for length in range(min(len(words) - 1, 5), 0, -1):
        for start in range(len(words) - length + 1):
            if unit := units.parse_unit(" ".join(words[start : start + length]).strip("/-")):
                yield unit, words[:start] + words[start + length :]
    yield None, words


def _fold(header: str) -> str:
    """The header in lower case, without accents, and with `FP25` as two words."""
    text = unicodedata.normalize("NFKD", header.replace("º", "°").replace("_", " ")).casefold()
    text = "".join(letter for letter in text if not unicodedata.combining(letter))
    return re.sub(r"\b(fp|pf|df)(?=\d)", r"\1 ", text)


def _key(name: str) -> str:
    return match_key(_FILLER.sub(" ", re.sub(r"\b(tan|acid|neutrali.ation) (d|no)\b", r"\1\2", name)))
