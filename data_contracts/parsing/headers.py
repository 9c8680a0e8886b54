"""Which of a user's headers is which of our columns, and in what unit."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from data_contracts.errors import Problems, listed
from data_contracts.schema import units
from data_contracts.schema.declaration import Campaign, Quantity, Text
from data_contracts.schema.manifest import Column


def _text(name: str, description: str, aliases: str) -> Text:
    return Text(name, description, tuple(aliases.split(", ")))


# Where a file has several, the earlier alias is preferred.
EQUIPMENT = _text(
    "equipment_id",
    "What was measured",
    "serial no, serial number, serial, serial num, serial nr, s/n, equipment, equipment no, equipment number, "
    "equipment name, equip num, asset id, asset, asset no, asset number, asset name, transformer id, transformer, "
    "transformer name, transformer no, bushing id, bushing, arrester id, arrester, insulator id, insulator, "
    "unit id, unit no, unit name, device id, device, seriennummer, numéro de série, número de serie, trafo",
)
TIME = _text(
    "time",
    "When it was measured, in UTC",
    "sample date, date sampled, sampling date, sampled, sampled on, sampled at, date of sampling, date of sample, "
    "sample datetime, collection date, timestamp, datetime, date and time, measured at, measurement date, "
    "reading date, survey date, inspection date, test date, date, sample time, local time, utc, "
    "probenahmedatum, zeitstempel, datum, fecha, horodatage, data, zeit",
)
CLOCK = _text("time_of_day", "The time of day, where it stands apart from the date", "hour, uhrzeit, heure, hora")
LABEL = Text("label", "The known condition")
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
_MAIN = ("", "main", "maintank")
_STATED, _OWN, _ALIAS = range(3)


@dataclass(frozen=True)
class Claim:
    """A header's claim to be one of our columns.

    Attributes:
        rank: Lower is better: the manifest's word, our own name, then each alias in turn.
        unit: What the header or the manifest says of the unit.
        prefix: What stands before a colon, as in `MAIN: Hydrogen`.
        puzzle: Words in brackets that are no known unit.
    """

    name: str
    header: str
    spelling: str
    rank: int
    unit: str | None = None
    prefix: str = ""
    puzzle: str | None = None


@dataclass(frozen=True)
class Vocabulary:
    """Every spelling of a campaign's columns."""

    quantities: Mapping[str, Quantity] = field(default_factory=dict)
    stated: Mapping[str, Column | None] = field(default_factory=dict)
    spellings: Mapping[str, tuple[str, int]] = field(default_factory=dict)
    stems: Mapping[str, tuple[str, int]] = field(default_factory=dict)
    covariates: frozenset[str] = frozenset()

    @classmethod
    def of(cls, campaign: Campaign | None) -> "Vocabulary":
        """The campaign's; without one, the columns that all families share."""
        schema, stated = (campaign.schema, campaign.manifest.columns) if campaign else (None, {})
        own: list[Quantity | Text] = [*schema.quantities, *schema.texts] if schema else []
        shared = [column for column in own if column.name in (EQUIPMENT.name, TIME.name)]
        declared = [*(column for column in own if column not in shared), EQUIPMENT, TIME, *shared, CLOCK, LABEL]
        ranked = [(column.source, name, _STATED) for name, column in stated.items() if column]
        ranked += [(column.name, column.name, _OWN) for column in (*declared, *LONG_FORM)]
        aliases = [(alias, column.name) for column in (*declared, *LONG_FORM) for alias in column.aliases]
        ranked += [(alias, name, rank) for rank, (alias, name) in enumerate(aliases, _ALIAS)]
        quantities = {column.name: column for column in own if isinstance(column, Quantity)}
        return cls(
            quantities,
            stated,
            {key(spelling): (name, rank) for spelling, name, rank in reversed(ranked) if stated.get(name, True)},
            {key(name.rpartition("_")[0]): (name, _OWN) for name in quantities if stated.get(name, True)},
            frozenset(map(key, campaign.manifest.covariates if campaign else ())),
        )

    def claim(self, header: str) -> Claim | None:
        """What `header` says that it is."""
        for name, column in self.stated.items():
            if column and column.source == header and name not in self.quantities:
                return Claim(name, header, header, _STATED - 1)
        for prefix, body, remarks in _readings(header):
            unit = next(filter(None, map(units.spelled, remarks)), None)
            name, rank = self._named(body) or (unit and self.stems.get(key(body))) or ("", 0)
            if not name or not key(body) or (prefix and self._named(prefix)):
                continue
            if name not in self.quantities:
                if unit:
                    continue
                return Claim(name, header, key(body), rank + 1000 * bool(remarks), prefix=prefix)
            if rank == _STATED and (column := self.stated[name]):
                unit = unit or _unit_within(header, self.quantities[name])
                if column.unit and (not unit or not remarks):
                    unit = units.spelled(column.unit) or column.unit
                return Claim(name, header, key(body), rank - (header == column.source), unit, prefix)
            puzzles = [
                remark
                for remark in remarks
                if not (units.spelled(remark) or key(remark) in _PLAIN_REMARKS or self._is(remark, name))
            ]
            if len(puzzles) == 1 and not unit and _is_own_unit(puzzles[0], self.quantities[name]):
                puzzles = []
            return Claim(name, header, key(body), rank, unit, prefix, next(iter(puzzles), None))
        return None

    def known(self, cells: Iterable[str]) -> int:
        """How many different columns a row of cells names."""
        words = [cell for cell in cells if cell and len(cell) < 200 and not _is_figures(cell)]
        names = {claim.name for claim in map(self.claim, words) if claim}
        return len(names) + len(self.covariates.intersection(map(key, words)))

    def _named(self, body: str) -> tuple[str, int] | None:
        if found := self.spellings.get(key(body)):
            return found
        first, _, rest = body.strip().partition(" ")  # Both at once, as in "Hydrogen H2".
        found = self.spellings.get(key(first))
        return found if found and found[0] in self.quantities and self._is(rest, found[0]) else None

    def _is(self, spelling: str, name: str) -> bool:
        return self.spellings.get(key(spelling), ("",))[0] == name


def match(headers: Iterable[str], campaign: Campaign, place: str) -> dict[str, list[Claim]]:
    """The claims to each of our columns, best first. A doubt about a quantity is refused, not settled."""
    vocabulary = Vocabulary.of(campaign)
    claims = defaultdict(list)
    for claim in filter(None, map(vocabulary.claim, headers)):
        claims[claim.name].append(claim)
    has_main = any(key(claim.prefix) in _MAIN[1:] for rivals in claims.values() for claim in rivals)
    problems, matched = Problems(), {}
    for name, rivals in claims.items():
        rivals.sort(key=lambda claim: (claim.rank > _STATED, key(claim.prefix) not in _MAIN, claim.rank))
        if quantity := vocabulary.quantities.get(name):
            if has_main:
                rivals = [claim for claim in rivals if key(claim.prefix) in _MAIN or claim.rank <= _STATED]
            rivals = _settled(rivals, quantity, campaign, place, problems) if rivals else []
        if rivals:
            matched[name] = rivals
    problems.refuse()
    return matched


@lru_cache(maxsize=20_000)
def key(text: str) -> str:
    """What is left of a header without its letter case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text).casefold().replace("%", "pct"))


def _settled(
    rivals: list[Claim], quantity: Quantity, campaign: Campaign, place: str, problems: Problems
) -> list[Claim]:
    """The one claim to a quantity that stands, if any does."""
    name, first = quantity.name, rivals[0]
    line = f'`columns: {{{name}: {{source: "{first.header}", unit: UNIT}}}}`'
    sound = [claim for claim in rivals if not claim.puzzle and units.fits(claim.unit or quantity.unit, quantity.unit)]
    if not sound or (first.rank <= _STATED and first not in sound):
        # A known unit of something else, as in "Load (MW)", is simply another measurement.
        if first.puzzle or first.rank <= _STATED or quantity.is_required:
            problems.append(
                f'{place}, column "{first.header}": "{first.puzzle or first.unit}" is no unit of {name}, '
                f"such as {quantity.unit}. {campaign.advice(f'{line}, or `{name}: null` to leave it out,')}"
            )
        return []
    best = sound[0]
    if best.rank <= _STATED:
        return [best]
    peers = [claim for claim in sound if (key(claim.prefix) in _MAIN) == (key(best.prefix) in _MAIN)]
    if best.rank == _OWN:
        peers = [claim for claim in peers if claim.rank == _OWN]
    # "Top oil temp" is more exact than "Oil temp", and of the same thing in two units ours is the plainer.
    peers = [claim for claim in peers if not any(claim.spelling in c.spelling != claim.spelling for c in peers)]
    if len({claim.unit for claim in peers} - {None}) == len(peers) and len({c.prefix for c in peers}) == 1:
        peers = [claim for claim in peers if claim.unit == quantity.unit] or peers
    if len(peers) > 1:
        advice = campaign.advice(f'`columns: {{{name}: "{peers[0].header}"}}`, with the one that you mean,')
        problems.append(f"{place}: {listed(claim.header for claim in peers)} could each be {name}. {advice}")
    return peers[:1]


def _is_own_unit(remark: str, quantity: Quantity) -> bool:
    return bool(key(remark)) and (key(remark) == key(quantity.unit) or key(quantity.name).endswith(key(remark)))


def _is_figures(cell: str) -> bool:
    return not cell.strip("0123456789+-.,:/TZ ")


def _unit_within(header: str, quantity: Quantity) -> str | None:
    """The unit in a header that the manifest names. A last word that cannot be one, as in "Tan delta A", is none."""
    for _, _, remarks in _readings(header):
        for remark in remarks:
            if (unit := units.spelled(remark)) and (_BRACKETS.search(header) or units.fits(unit, quantity.unit)):
                return unit
    return None


@lru_cache(maxsize=20_000)
def _readings(header: str) -> list[tuple[str, str, tuple[str, ...]]]:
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
        readings += [(before, name, (unit, *remarks)) for name, unit in _without_unit(body)]
    return readings


def _without_unit(text: str) -> Iterator[tuple[str, str]]:
    for gap in re.finditer(r"[\s_,/-]+|(?=[%°])", text):
        start, end = text[: gap.start()], text[gap.end() :]
        if units.spelled(end) or key(end) in ("avg", "average", "mean", "value"):
            yield start, end
        if units.spelled(start) == "ppm":
            yield end, start
