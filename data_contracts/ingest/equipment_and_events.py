"""`equipment.csv` and `events.csv`: what the user knows about the equipment, beside its readings."""

from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

import pandas as pd

from data_contracts.errors import Problems, Refusal, listed, suggestion
from data_contracts.families import FAMILIES, schema_of
from data_contracts.ingest import equipment_ids
from data_contracts.parsing import headers, numbers, strings, times
from data_contracts.readers import tables
from data_contracts.schema.declaration import Campaign, Quantity, Schema, Text
from data_contracts.schema.manifest import Manifest

EVENTS = {
    "oil_processing": ("degassing", "degassed", "oil degassing", "oil treatment", "oil change", "oil replacement"),
    "sensor_change": ("sensor replacement", "sensor replaced", "monitor replacement", "recalibration"),
    "replacement": ("replaced",),
}
_SITE = Text("site", "Where it stands", ("substation", "station", "location"))
_COMMISSIONED = Text("commissioned", "When it entered service", ("commissioning date", "in service", "installed"))
_EVENT = Text("event", "What was done", ("event type", "type", "action"))


class _Register(Campaign):
    """A register has no manifest, so a doubt is settled in the file itself. Its times are UTC unless they say."""

    def advice(self, line: str) -> str:
        return "Write dates as 2026-03-31, numbers as 1234.5, and one column for each thing."


def read_equipment(path: Path, known: Collection[str] = (), tell: Callable[[str], object] = str) -> pd.DataFrame:
    """A row for each equipment, indexed by `equipment_id`. A column that holds numbers is numeric.

    Args:
        known: The ids in the readings, which a register may spell in another case or without leading zeros.
        tell: Is told of the first cell in each column of numbers that holds none.
    """
    quantities = {q.name: q for family in FAMILIES for q in schema_of(family, path.name).quantities}
    # Only our own names, with or without their unit: an alias such as "voltage" may mean anything here.
    plates = tuple(replace(quantity, aliases=()) for quantity in quantities.values())
    register = _register(path, plates, (_SITE, _COMMISSIONED))
    cells, claims = _cells(path, register, ["equipment_id"])
    table = pd.DataFrame(index=cells.index, columns=["equipment_id", "site", "commissioned"], dtype="str")
    named = {claim.header: claim for claim in claims.values() if claim.name in (*table, *quantities)}
    separator = cells.pop("source_separator").iloc[0] if "source_separator" in cells else ","
    notation = numbers.Notation(tuple(column for _, column in cells.items()), separator)
    problems = Problems()
    for header, column in cells.items():
        name = named[header].name if header in named else "_".join(header.casefold().split())
        with problems.gathered():
            if name in ("equipment_id", "site", "commissioned"):
                table[name] = strings.tidy(column)
            elif name in quantities:
                unit = named[header].unit
                table[name] = numbers.parse(column, register, path.name, quantities[name], unit, notation).values
            else:
                table[name] = _numbers_or_words(column, register, notation)
            for row, cell in strings.tidy(column)[table[name].isna()].dropna().head(1).items():
                tell(f"{path.name}, row {row}: {listed([cell])} is no value of {name}, and is kept as missing.")
    with problems.gathered():
        table["commissioned"] = _times(table["commissioned"], register)
    problems.refuse()
    table["equipment_id"] = equipment_ids.as_known(table["equipment_id"], known)
    return table.groupby("equipment_id").last()


def read_events(path: Path, known: Collection[str] = ()) -> pd.DataFrame:
    """`equipment_id`, `time` and `event`, in time order."""
    register, needed = _register(path, (), (_EVENT,)), ["equipment_id", "time", "event"]
    cells, claims = _cells(path, register, needed)
    names, when, what = (strings.tidy(cells[claims[name].header]) for name in needed)
    spellings = {headers.key(word): event for event, others in EVENTS.items() for word in (event, *others)}
    event = strings.mapped(what, lambda cell: spellings.get(headers.key(cell)))
    problems = Problems()
    for column in (names, when, what):
        problems += [f'{path.name}, row {row}: "{column.name}" is blank.' for row in column.index[column.isna()]]
    for row, word in what[event.isna()].dropna().items():
        problems.append(f"{path.name}, row {row}: {listed([word])} is no event. {suggestion(word, EVENTS)}")
    with problems.gathered():
        time = _times(when, register)
    problems.refuse()
    events = pd.DataFrame({"equipment_id": equipment_ids.as_known(names, known), "event": event, "time": time})
    return events.drop_duplicates().sort_values("time", ignore_index=True)


def _register(path: Path, quantities: tuple[Quantity, ...], texts: tuple[Text, ...]) -> _Register:
    return _Register(path.name, path.parent, Manifest(family="", timezone="UTC"), Schema("", quantities, texts))


def _cells(path: Path, register: _Register, needed: list[str]) -> tuple[pd.DataFrame, dict[str, headers.Claim]]:
    """The cells by row, and the best claim to each of our columns. A register may be absent or empty."""
    try:
        cells = tables.read_file(path, path.name, register).set_index("source_row") if path.exists() else None
    except tables.NoRows:
        cells = None
    if cells is None:
        cells = pd.DataFrame(columns=needed, dtype="str")
    if "source_problem" in cells:
        raise Refusal(*(f"{path.name}, row {row}: {why}." for row, why in cells["source_problem"].dropna().items()))
    claims = {name: rivals[0] for name, rivals in headers.match(cells.columns, register, path.name).items()}
    if absent := [name for name in needed if name not in claims]:
        raise Refusal(f"{path.name} needs a column named {' and one named '.join(absent)}.")
    return cells, claims


def _times(cells: pd.Series, register: _Register) -> pd.Series:
    """Unlike a reading's time, these may be a bare year, and long ago."""
    time = pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce").astype(times.UTC_TIME)
    others = cells[time.isna()].dropna()
    if len(others):
        time = time.fillna(times.parse(others, register, register.name))
    if len(wrong := cells[time.isna()].dropna()):
        told = "is no date. Write it as 2026-03-31, or leave it blank."
        raise Refusal(*(f"{register.name}, row {row}: {listed([cell])} {told}" for row, cell in wrong.items()))
    return time


def _numbers_or_words(cells: pd.Series, register: _Register, notation: numbers.Notation) -> pd.Series:
    parsed, text = numbers.parse(cells, register, register.name, notation=notation), strings.tidy(cells)
    return parsed.values if 2 * parsed.values.count() > text.count() else text
