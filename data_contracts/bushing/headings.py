"""The headers of test sheets, such as `C2 H1 %` or `NP C1 Cap (pF)`, whose words come in any order.

A header is recognized only if every word of it is known, so `PF Corr Factor` is no power factor.
"""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

# H1, X0, H0X0 and Y2 as IEEE numbers terminals; 1U and 2N as IEC does; L1 and Phase A as monitors do.
POSITION = r"(?:[HXYZ][0-4]){1,2}|[1-3][UVWN]|L[1-3]|(?:phase|fase)[ _]?[ABCRSTUVW1-3]"

_POSITION_IN_HEADER = re.compile(rf"(?i)(?:(?<![^\W_])|(?<=C[12]))(?:{POSITION})(?![^\W_])")
_TEST_CONDITIONS = re.compile(r"\d+(?:[.,]\d+)? ?kv\b|\b[56]0 ?hz\b")
_PHRASES = {
    " df ": re.compile(
        r"(?:power|dissipation|(?:dielectric )?loss) ?factor|factor de (?:potencia|disipacion)|fator de potencia|"
        r"(?<![a-z])(?:tangente?|tan|tg)[ .-]?(?:delta|δ|d)?(?![a-z])|\bp\.f\b|\bf\.p\b"
    ),
    " corr ": re.compile(r"(?<![\w.])20 ?(?:°|deg)? ?c\b|@ ?20\b"),
    " np ": re.compile(r"name ?plate"),
}
_ROLES = {
    "loss": "df fp td verlustfaktor",
    "capacitance": "cap capacitance capacity capacitancia capacidad capacite kapazitat",
    "corrected": "corr cor corrected corregido corregida corrigido corrige",
    "nameplate": "np plate ref reference rated factory nominal placa fabrica typenschild",
    "filler": "meas measured medido medida test value bushing at to a de",
    "%": "% pct percent",
    **{word: word for word in ("c1", "c2", "pf", "nf")},
}
_ROLE_OF = {word: role for role, words in _ROLES.items() for word in words.split()}


class Heading(NamedTuple):
    """What a header names: our column, the unit if it gives one, and the bushing's position if it gives one."""

    name: str
    unit: str | None
    position: str | None


def recognize(header: str) -> tuple[str, str | None] | None:
    """Our column and the unit, for a header of a power factor or a capacitance; None for any other."""
    heading = read_heading(header)
    return (heading.name, heading.unit) if heading else None


@lru_cache(maxsize=20_000)
def read_heading(header: str) -> Heading | None:
    """The meaning of a header of a power factor or a capacitance; None for any other."""
    position, rest = split_position(re.sub(r" \[column \d+\]$", "", header))
    roles = {_ROLE_OF.get(word) for word in _words(rest)}
    if None in roles or {"c1", "c2"} <= roles or {"loss", "capacitance"} <= roles:
        return None
    is_placed = bool(position or roles & {"c1", "c2"})
    # PF is a power factor, and pF a picofarad.
    is_power_factor = "pf" in roles and "capacitance" not in roles and ("%" in roles or "PF" in rest)
    prefix = "c2_" * ("c2" in roles) + "nameplate_" * ("nameplate" in roles)
    if "loss" in roles or is_power_factor or (is_placed and "%" in roles and "capacitance" not in roles):
        is_corrected = "corrected" in roles and "nameplate" not in roles
        return Heading(
            f"{prefix}{'corrected_' * is_corrected}tan_delta_pct", "percent" if "%" in roles else None, position
        )
    unit = "nF" if "nf" in roles else "pF" if "pf" in roles else None
    is_capacitance = "capacitance" in roles or (unit and (is_placed or prefix))
    if is_capacitance and roles.isdisjoint(("%", "corrected")):
        return Heading(f"{prefix}capacitance_pf", unit, position)
    return None


def respell_picofarads(headers: Collection[str]) -> dict[str, str]:
    """A new header for each whose `PF` must mean picofarads, since another gives the same power factor in percent."""
    read = {header: read_heading(header) for header in headers}
    return {
        header: header.replace("PF", "pF")
        for header, heading in read.items()
        if heading and not heading.unit and "PF" in header and heading._replace(unit="percent") in read.values()
    }


def split_position(header: str) -> tuple[str | None, str]:
    """The position that a header names, if it names just one, and the rest of the header."""
    found = _POSITION_IN_HEADER.findall(header)
    if len(found) != 1:
        return None, header
    return spell_position(found[0]), _POSITION_IN_HEADER.sub(" ", header).strip(" _-:")


def spell_position(text: str) -> str:
    """A position in capitals, without the word for phase."""
    return re.sub(r"^(PHASE|FASE)[ _]?", "", text.upper())


def _words(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", text.replace("º", "°").replace("_", " ")).casefold()
    text = _TEST_CONDITIONS.sub(" ", "".join(letter for letter in letters if not unicodedata.combining(letter)))
    for word, phrase in _PHRASES.items():
        text = phrase.sub(word, text)
    return re.findall(r"%|c[12]|[^\W\d]+|\d+", text)
