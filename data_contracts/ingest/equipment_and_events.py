"""`equipment.csv` and `events.csv`: what the user knows about the equipment, beside its readings."""

from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

import pandas as pd

from data_contracts.errors import InputError, Problems, quote_list, suggestion
from data_contracts.families import FAMILIES, schema_of
from data_contracts.ingest import equipment_ids
from data_contracts.parsing import headers, numbers, strings, times
from data_contracts.readers import tables
from data_contracts.schema.declaration import Campaign, Quantity, Schema, TextColumn
from data_contracts.schema.manifest import Manifest

EVENTS = {
    "oil_processing": ("degassing", "degassed", "oil degassing", "oil treatment", "oil change", "oil replacement"),
    "sensor_change": ("sensor replacement", "sensor replaced", "monitor replacement", "recalibration"),
    "replacement": ("replaced",),
}
_SITE = TextColumn("site", "Where it stands", ("substation", "station", "location"))
_COMMISSIONED = TextColumn("commissioned", "When it entered service", ("commissioning date", "in service", "installed"))
_EVENT = TextColumn("event", "What was done", ("event type", "type", "action"))


class _Register(Campaign):
    """A register, read as a campaign without a manifest. Its times are UTC unless they give an offset."""

    def advice(self, line: str) -> str:
        return "Write dates as 2026-03-31, numbers as 1234.5, and one column for each thing."


def read_equipment(path: Path, known: Collection[str] = (), log: Callable[[str], object] = str) -> pd.DataFrame:
    """A row for each equipment, indexed by `equipment_id`. A column that holds numbers is numeric.

    Args:
        known: The ids in the readings, which a register may spell in another case or without leading zeros.
        log: Receives a message about the first cell in each numeric column that is no number.
    """
    quantities = {q.name: q for family in FAMILIES for q in schema_of(family, path.name).quantities}
    # Only our own names, with or without their unit: an alias such as "voltage" may mean anything here.
    nameplate = tuple(replace(quantity, aliases=()) for quantity in quantities.values())
    register = _register(path, nameplate, (_SITE, _COMMISSIONED))
    cells, matches = _read_cells(path, register, ["equipment_id"])
    table = pd.DataFrame(index=cells.index, columns=["equipment_id", "site", "commissioned"], dtype="str")
    named = {match.header: match for match in matches.values() if match.name in (*table, *quantities)}
    separator = cells.pop("source_separator").iloc[0] if "source_separator" in cells else ","
    notation = numbers.Notation(tuple(column for _, column in cells.items()), separator)
    problems = Problems()
    for header, column in cells.items():
        name = named[header].name if header in named else "_".join(header.casefold().split())
        with problems.collect():
            if name in ("equipment_id", "site", "commissioned"):
                table[name] = strings.tidy(column)
            elif name in quantities:
                unit = named[header].unit
                table[name] = numbers.parse(column, register, path.name, quantities[name], unit, notation).values
            else:
                table[name] = _numbers_or_text(column, register, notation)
            for row, cell in strings.tidy(column)[table[name].isna()].dropna().head(1).items():
                log(f"{path.name}, row {row}: {quote_list([cell])} is no value of {name}, and is kept as missing.")
    with problems.collect():
        table["commissioned"] = _parse_times(table["commissioned"], register)
    problems.raise_if_any()
    table["equipment_id"] = equipment_ids.match_known(table["equipment_id"], known)
    return table.groupby("equipment_id").last()


def read_events(path: Path, known: Collection[str] = ()) -> pd.DataFrame:
    """`equipment_id`, `time` and `event`, in time order."""
    register, needed = _register(path, (), (_EVENT,)), ["equipment_id", "time", "event"]
    cells, matches = _read_cells(path, register, needed)
    names, when, what = (strings.tidy(cells[matches[name].header]) for name in needed)
    spellings = {headers.match_key(word): event for event, others in EVENTS.items() for word in (event, *others)}
    event = strings.map_distinct(what, lambda cell: spellings.get(headers.match_key(cell)))
    problems = Problems()
    for column in (names, when, what):
        problems += [f'{path.name}, row {row}: "{column.name}" is blank.' for row in column.index[column.isna()]]
    for row, word in what[event.isna()].dropna().items():
        problems.append(f"{path.name}, row {row}: {quote_list([word])} is no event. {suggestion(word, EVENTS)}")
    with problems.collect():
        time = _parse_times(when, register)
    problems.raise_if_any()
    events = pd.DataFrame({"equipment_id": equipment_ids.match_known(names, known), "event": event, "time": time})
    return events.drop_duplicates().sort_values("time", ignore_index=True)


def _register(path: Path, quantities: tuple[Quantity, ...], texts: tuple[TextColumn, ...]) -> _Register:
    return _Register(path.name, path.parent, Manifest(family="", timezone="UTC"), Schema("", quantities, texts))


def _read_cells(
    path: Path, register: _Register, needed: list[str]
) -> tuple[pd.DataFrame, dict[str, headers.HeaderMatch]]:
    """The cells by row, and the best header for each of our columns. The file may be absent or empty."""
    try:
        cells = tables.read_file(path, path.name, register).set_index("source_row") if path.exists() else None
    except tables.NoRows:
        cells = None
    if cells is None:
        cells = pd.DataFrame(columns=needed, dtype="str")
    if "source_problem" in cells:
        raise InputError(*(f"{path.name}, row {row}: {why}." for row, why in cells["source_problem"].dropna().items()))
    matches = {name: candidates[0] for name, candidates in headers.match(cells.columns, register, path.name).items()}
    if absent := [name for name in needed if name not in matches]:
        raise InputError(f"{path.name} needs a column named {' and one named '.join(absent)}.")
    return cells, matches


def _parse_times(cells: pd.Series, register: _Register) -> pd.Series:
    """UTC times. Unlike those of readings, they may be a bare year, and long ago."""
    time = pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce").astype(times.UTC_TIME)
    others = cells[time.isna()].dropna()
    if len(others):
        time = time.fillna(times.parse(others, register, register.name))
    if len(wrong := cells[time.isna()].dropna()):
        message = "is no date. Write it as 2026-03-31, or leave it blank."
        raise InputError(
            *(f"{register.name}, row {row}: {quote_list([cell])} {message}" for row, cell in wrong.items())
        )
    return time


def _numbers_or_text(cells: pd.Series, register: _Register, notation: numbers.Notation) -> pd.Series:
    parsed, text = numbers.parse(cells, register, register.name, notation=notation), strings.tidy(cells)
    return parsed.values if 2 * parsed.values.count() > text.count() else text
