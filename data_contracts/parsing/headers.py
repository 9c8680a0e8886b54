"""Which of a user's headers is which of our columns, and in what unit."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from data_contracts.errors import Problems, quote_list
from data_contracts.schema import units
from data_contracts.schema.declaration import Campaign, Quantity, Schema, TextColumn
from data_contracts.schema.manifest import Column


def _text(name: str, description: str, aliases: str) -> TextColumn:
    return TextColumn(name, description, tuple(aliases.split(", ")))


# Where a file has several, the earlier alias is preferred.
EQUIPMENT = _text(
    "equipment_id",
    "What was measured",
    "serial no, serial number, serial, serial num, serial nr, s/n, equipment, equipment no, equipment number, "
    "equipment name, equip num, asset id, asset, asset no, asset number, asset name, transformer id, transformer, "
    "transformer name, transformer no, bushing id, bushing, arrester id, arrester, insulator id, insulator, "
    "unit id, unit no, unit name, device id, device, equipment code, asset code, transformer code, "
    "tx id, tx no, tx code, code tx, seriennummer, numéro de série, número de serie, no de serie, n de serie, "
    "no serie, n serie, serie, equipo, equipamento, équipement, transformador, transformateur, transformator, trafo",
)
TIME = _text(
    "time",
    "When it was measured, in UTC",
    "sample date, date sampled, sampling date, sampled, sampled on, sampled at, date of sampling, date of sample, "
    "sample dt, sample day, sample datetime, collection date, "
    "timestamp, datetime, date and time, measured at, measurement date, "
    "reading date, survey date, inspection date, test date, date, sample time, local time, utc, "
    "fecha de muestreo, fecha de muestra, fecha muestreo, fecha muestra, data da coleta, data de coleta, "
    "data da amostragem, data de amostragem, date de prélèvement, probenahmedatum, entnahmedatum, "
    "zeitstempel, datum, fecha, horodatage, data, zeit",
)
CLOCK = _text("time_of_day", "The time of day, where it stands apart from the date", "hour, uhrzeit, heure, hora")
LABEL = TextColumn("label", "The known condition")
LONG_FORM = (
    _text("tag", "What a row measures", "tag name, point, point name, signal, parameter, analyte, variable, gas"),
    _text("value", "What it measured", "result, reading, val, wert, concentration"),
    _text("unit", "The unit of the value", "units, uom, eng units, einheit"),
    _text(
        "quality",
        "Whether the historian trusts the value",
        "status, quality code, opc quality, good, is good, data quality",
    ),
    _text("qualifier", "A laboratory's sign that the value is a bound", "result qualifier, qual, prefix, sign"),
)

_BRACKETS = re.compile(r"[(\[{]([^()\[\]{}]*)[)\]}]")
_PLAIN_REMARKS = {"", "avg", "average", "mean", "value", "measured", "actual", "result", "main", "maintank"}
_POSITION = re.compile(r"(?<![^\W_])[HXY][0-3](?![^\W_])", re.IGNORECASE)
_SPLIT_FORMULA = re.compile(r"(?<![^\W_])C[12][\W_]+H([246])(?![^\W_])", re.IGNORECASE)
_MAIN = ("", "main", "maintank")
_STATED, _OUR_NAME, _ALIAS = range(3)


@dataclass(frozen=True)
class HeaderMatch:
    """A header that may be one of our columns.

    Attributes:
        name: Our column.
        spelling: The `match_key` of the header, less its prefix and remarks.
        rank: Lower is better: named in the manifest, then our own name, then each alias in turn.
        unit: What the header or the manifest says of the unit.
        prefix: What stands before a colon, as in `MAIN: Hydrogen`.
        unknown_unit: Words in brackets that are no known unit.
    """

    name: str
    header: str
    spelling: str
    rank: int
    unit: str | None = None
    prefix: str = ""
    unknown_unit: str | None = None


@dataclass(frozen=True)
class Vocabulary:
    """Every header by which a campaign's columns are recognised."""

    quantities: Mapping[str, Quantity] = field(default_factory=dict)
    stated: Mapping[str, Column | None] = field(default_factory=dict)
    spellings: Mapping[str, tuple[str, int]] = field(default_factory=dict)
    stems: Mapping[str, tuple[str, int]] = field(default_factory=dict)
    covariates: frozenset[str] = frozenset()
    recognize: Callable[[str], tuple[str, str | None] | None] | None = None

    @classmethod
    def of(cls, campaign: Campaign | None) -> "Vocabulary":
        """The vocabulary of a campaign; without one, that of the columns which all families share."""
        schema, stated = (campaign.schema, campaign.manifest.columns) if campaign else (None, {})
        quantities = {quantity.name: quantity for quantity in schema.quantities} if schema else {}
        ranked = _ranked_spellings(_declared_columns(schema), stated)
        return cls(
            quantities,
            stated,
            {match_key(spelling): (name, rank) for spelling, name, rank in reversed(ranked) if stated.get(name, True)},
            {match_key(name.rpartition("_")[0]): (name, _OUR_NAME) for name in quantities if stated.get(name, True)},
            frozenset(map(match_key, campaign.manifest.covariates if campaign else ())),
            schema.recognize if schema else None,
        )

    def match_header(self, header: str) -> HeaderMatch | None:
        """The column that `header` names, with its unit; None if it names none."""
        for name, column in self.stated.items():
            if column and column.source == header and name not in self.quantities:
                return HeaderMatch(name, header, header, _STATED - 1)
        found = next(filter(None, (self._match_split(header, *split) for split in _ways_to_split(header))), None)
        is_settled = found and found.rank <= _OUR_NAME and not found.unknown_unit
        own = self.recognize(header) if self.recognize and not is_settled else None
        if own and not (found and not found.unknown_unit and (found.name, found.unit) == own):
            name, unit = own
            found = HeaderMatch(name, header, match_key(header), _ALIAS, unit) if self.stated.get(name, True) else None
        if found and found.rank > _STATED and _is_gas(found) and found.unit not in (None, "ppm"):
            return None if _SPLIT_FORMULA.search(header) else found  # "C2 H2 %" is a test of bushing H2.
        return found

    def count_known(self, cells: Iterable[str]) -> int:
        """How many different columns of ours a row of cells names."""
        words = [cell for cell in cells if cell and len(cell) < 200 and not _is_numeric(cell)]
        names = {found.name for found in map(self.match_header, words) if found}
        return len(names) + len(self.covariates.intersection(map(match_key, words)))

    def _match_split(self, header: str, prefix: str, body: str, remarks: tuple[str, ...]) -> HeaderMatch | None:
        """The match of a header that is taken apart in one of its `_ways_to_split`."""
        unit, spelling = next(filter(None, map(units.parse_unit, remarks)), None), match_key(body)
        name, rank = self._look_up(body) or (unit and self.stems.get(spelling)) or ("", 0)
        if not name or not spelling or (prefix and self._look_up(prefix)):
            return None
        if name not in self.quantities:
            return None if unit else HeaderMatch(name, header, spelling, rank + 1000 * bool(remarks), prefix=prefix)
        if rank == _STATED and (column := self.stated[name]):
            unit = unit or self._recognized_unit(header) or _unit_in_header(header, self.quantities[name])
            unit = _manifest_unit(column, unit, remarks)
            return HeaderMatch(name, header, spelling, rank - (header == column.source), unit, prefix)
        return HeaderMatch(name, header, spelling, rank, unit, prefix, self._unknown_unit(name, unit, remarks))

    def _recognized_unit(self, header: str) -> str | None:
        own = self.recognize(header) if self.recognize else None
        return own[1] if own else None

    def _unknown_unit(self, name: str, unit: str | None, remarks: tuple[str, ...]) -> str | None:
        """The first remark that is no known unit, no word such as "avg", and no other spelling of the quantity."""
        unknown = [
            remark
            for remark in remarks
            if not (units.parse_unit(remark) or match_key(remark) in _PLAIN_REMARKS or self._spells(remark, name))
        ]
        if len(unknown) == 1 and not unit and _is_own_unit(unknown[0], self.quantities[name]):
            return None
        return next(iter(unknown), None)

    def _look_up(self, body: str) -> tuple[str, int] | None:
        if found := self.spellings.get(match_key(body)):
            return found
        first, _, rest = body.strip().partition(" ")  # Both at once, as in "Hydrogen H2".
        found = self.spellings.get(match_key(first))
        return found if found and found[0] in self.quantities and self._spells(rest, found[0]) else None

    def _spells(self, spelling: str, name: str) -> bool:
        return self.spellings.get(match_key(spelling), ("",))[0] == name


def match(headers: Iterable[str], campaign: Campaign, location: str) -> dict[str, list[HeaderMatch]]:
    """The headers that may be each of our columns, best first. An ambiguous quantity raises `InputError`."""
    vocabulary, headers = Vocabulary.of(campaign), list(headers)
    matches = defaultdict(list)
    for found in filter(None, map(vocabulary.match_header, headers)):
        if not _names_a_position(found, headers):
            matches[found.name].append(found)
    has_main = any(match_key(found.prefix) in _MAIN[1:] for candidates in matches.values() for found in candidates)
    problems, matched = Problems(), {}
    for name, candidates in matches.items():
        candidates.sort(key=lambda found: (found.rank > _STATED, match_key(found.prefix) not in _MAIN, found.rank))
        if quantity := vocabulary.quantities.get(name):
            if has_main:
                candidates = [
                    found for found in candidates if match_key(found.prefix) in _MAIN or found.rank <= _STATED
                ]
            candidates = _resolve_quantity(candidates, quantity, campaign, location, problems) if candidates else []
        if candidates:
            matched[name] = candidates
    problems.raise_if_any()
    return matched


@lru_cache(maxsize=20_000)
def match_key(text: str) -> str:
    """A header without its letter case, accents, spaces and punctuation, for comparing it with others."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text).casefold().replace("%", "pct"))


def _is_gas(found: HeaderMatch) -> bool:
    return found.name in ("h2_ppm", "c2h2_ppm")


def _names_a_position(found: HeaderMatch, headers: list[str]) -> bool:
    """Whether the H2 of a header that seems a gas is a bushing's position, as the file's other headers show.

    It is if the same header comes with H1, H3 or X1. And `C2 H2` is acetylene only beside `C2 H4` or `C2 H6`.
    """
    if not _is_gas(found) or found.rank <= _STATED or not _POSITION.search(found.header):
        return False
    shapes = [
        match_key(_POSITION.sub("position", header))
        for header in headers
        if match_key(header) != match_key(found.header)
    ]
    if match_key(_POSITION.sub("position", found.header)) in shapes:
        return True
    hydrogens = {count for header in headers for count in _SPLIT_FORMULA.findall(header)}
    return bool(_SPLIT_FORMULA.search(found.header)) and found.unit != "ppm" and hydrogens == {"2"}


def _declared_columns(schema: Schema | None) -> list[Quantity | TextColumn]:
    """A family's columns and the shared ones, in the order in which their aliases are preferred."""
    of_family: list[Quantity | TextColumn] = [*schema.quantities, *schema.texts] if schema else []
    more_aliases = [column for column in of_family if column.name in (EQUIPMENT.name, TIME.name)]
    others = [column for column in of_family if column not in more_aliases]
    return [*others, EQUIPMENT, TIME, *more_aliases, CLOCK, LABEL, *LONG_FORM]


def _ranked_spellings(
    declared: list[Quantity | TextColumn], stated: Mapping[str, Column | None]
) -> list[tuple[str, str, int]]:
    """Each spelling with its column and rank: the manifest's first, then our names, then the aliases."""
    aliases = [(alias, column.name) for column in declared for alias in column.aliases]
    return [
        *((column.source, name, _STATED) for name, column in stated.items() if column),
        *((column.name, column.name, _OUR_NAME) for column in declared),
        *((alias, name, rank) for rank, (alias, name) in enumerate(aliases, _ALIAS)),
    ]


def _manifest_unit(column: Column, header_unit: str | None, remarks: tuple[str, ...]) -> str | None:
    """The unit of a column that the manifest names: the manifest's, unless the header states one in a remark."""
    if column.unit and not (header_unit and remarks):
        return units.parse_unit(column.unit) or column.unit
    return header_unit


def _resolve_quantity(
    candidates: list[HeaderMatch], quantity: Quantity, campaign: Campaign, location: str, problems: Problems
) -> list[HeaderMatch]:
    """The one header that holds a quantity, as a list that is empty if none does. Doubts are added to `problems`."""
    name, first = quantity.name, candidates[0]
    usable = [found for found in candidates if _has_usable_unit(found, quantity)]
    if not usable or (first.rank <= _STATED and first not in usable):
        # A known unit of something else, as in "Load (MW)", is simply another measurement.
        if first.unknown_unit or first.rank <= _STATED or quantity.is_required:
            line = f'`columns: {{{name}: {{source: "{first.header}", unit: UNIT}}}}`'
            problems.append(
                f'{location}, column "{first.header}": "{first.unknown_unit or first.unit}" is no unit of {name}, '
                f"such as {quantity.unit}. {campaign.advice(f'{line}, or `{name}: null` to leave it out,')}"
            )
        return []
    if usable[0].rank <= _STATED:
        return usable[:1]
    best = _prefer_our_unit(_best_ranked(usable), quantity)
    if len(best) > 1:
        advice = campaign.advice(f'`columns: {{{name}: "{best[0].header}"}}`, with the one that you mean,')
        problems.append(f"{location}: {quote_list(found.header for found in best)} could each be {name}. {advice}")
    return best[:1]


def _has_usable_unit(found: HeaderMatch, quantity: Quantity) -> bool:
    return not found.unknown_unit and units.is_convertible(found.unit or quantity.unit, quantity.unit)


def _best_ranked(candidates: list[HeaderMatch]) -> list[HeaderMatch]:
    """The candidates that are as good as the first: our name beats an alias, and a longer alias a part of it."""
    is_main = match_key(candidates[0].prefix) in _MAIN
    peers = [found for found in candidates if (match_key(found.prefix) in _MAIN) == is_main]
    if candidates[0].rank == _OUR_NAME:
        peers = [found for found in peers if found.rank == _OUR_NAME]
    return [found for found in peers if not any(found.spelling in other.spelling != found.spelling for other in peers)]


def _prefer_our_unit(candidates: list[HeaderMatch], quantity: Quantity) -> list[HeaderMatch]:
    """Of columns that hold the same thing, each in another unit, the one in ours; otherwise all of them."""
    differ_in_unit = len({found.unit for found in candidates} - {None}) == len(candidates)
    if differ_in_unit and len({found.prefix for found in candidates}) == 1:
        return [found for found in candidates if found.unit == quantity.unit] or candidates
    return candidates


def _is_own_unit(remark: str, quantity: Quantity) -> bool:
    return bool(match_key(remark)) and (
        match_key(remark) == match_key(quantity.unit) or match_key(quantity.name).endswith(match_key(remark))
    )


def _is_numeric(cell: str) -> bool:
    return not cell.strip("0123456789+-.,:/TZ ")


def _unit_in_header(header: str, quantity: Quantity) -> str | None:
    """The unit in a header that the manifest names. A last word that cannot be one, as in "Tan delta A", is none."""
    for _, _, remarks in _ways_to_split(header):
        for remark in remarks:
            if (unit := units.parse_unit(remark)) and (
                _BRACKETS.search(header) or units.is_convertible(unit, quantity.unit)
            ):
                return unit
    return None


@lru_cache(maxsize=20_000)
def _ways_to_split(header: str) -> list[tuple[str, str, tuple[str, ...]]]:
    """The ways to take a header apart into a prefix, a name and remarks, plainest first."""
    whole = unicodedata.normalize("NFKC", header.replace("º", "°"))
    readings: list[tuple[str, str, tuple[str, ...]]] = []
    if not re.search(r"[(\[]\d+[)\]]", whole):  # "CO (2)" is not CO2.
        readings.append(("", whole, ()))
    text = re.sub(r" \[column \d+\]$", "", whole)
    remarks = tuple(part for inside in _BRACKETS.findall(text) for part in inside.split(","))
    text = _BRACKETS.sub(" ", text).strip(" *:")
    prefix, _, after = text.rpartition(":")
    for before, body in dict.fromkeys([("", text), (prefix.strip(), after)]):
        readings.append((before, body, remarks))
        readings += [(before, name, (unit, *remarks)) for name, unit in _split_off_unit(body)]
    return readings


def _split_off_unit(text: str) -> Iterator[tuple[str, str]]:
    for gap in re.finditer(r"[\s_,/-]+|(?=[%°])", text):
        start, end = text[: gap.start()], text[gap.end() :]
        if units.parse_unit(end) or match_key(end) in ("avg", "average", "mean", "value"):
            yield start, end
        if units.parse_unit(start) == "ppm":
            yield end, start
