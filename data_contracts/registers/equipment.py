"""`equipment.csv`: where each unit stands, what it is, and its nameplate values."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from data_contracts.errors import Problems, quote_list
from data_contracts.families import FAMILIES, schema_of
from data_contracts.ingest import equipment_ids
from data_contracts.parsing import numbers, strings
from data_contracts.parsing.headers import HeaderMatch, match_key
from data_contracts.registers.cells import FAMILY, Register
from data_contracts.schema.declaration import Quantity, TextColumn

_HEAT_RUN = ("rated_oil_rise_k", "loss_ratio", "hot_spot_gradient_k", "oil_minutes", "winding_minutes")
# The columns that the families read under these names alone, beside the names of their own quantities.
NAMEPLATE = ("transformer", "not_measured", "paper", *_HEAT_RUN)
CRITICALITY = {"high": 2.0, "medium": 1.0, "low": 0.5}

_TEXTS = (
    TextColumn("site", "Where it stands", ("substation", "station", "location")),
    TextColumn("commissioned", "When it entered service", ("commissioning date", "in service", "installed")),
    TextColumn("state", "Whether it is in service", ("service state", "service status", "equipment status")),
    TextColumn("description", "What it is, in the user's words"),
    TextColumn("kind", "Power transformer, reactor, tap changer", ("equipment type", "asset type", "type")),
    TextColumn("tank", "The compartment that is sampled", ("compartment", "tank type")),
    TextColumn("fluid", "The insulating liquid", ("fluid type", "oil type", "liquid", "insulating fluid")),
    TextColumn("cooling", "Such as ONAN or OFAF", ("cooling type", "cooling class", "cooling method")),
    TextColumn("criticality", "How much its loss would cost", ("importance", "asset criticality")),
    TextColumn("voltage_kv", "The highest rated voltage", ("voltage", "kv", "rated voltage")),
    TextColumn("rated_mva", "The highest rated power", ("mva", "rating", "rated power")),
    FAMILY,
)
_CRITICALITY_WORDS = CRITICALITY | {"critical": 4.0, "veryhigh": 4.0, "normal": 1.0, "a": 2.0, "b": 1.0, "c": 0.5}
_TYPES = {text.name: "str" for text in _TEXTS} | dict.fromkeys(("criticality", "voltage_kv", "rated_mva"), "float64")
_TYPES["commissioned"] = "datetime64[us, UTC]"


def read_equipment(path: Path, known: Collection[str] = (), log: Callable[[str], object] = str) -> pd.DataFrame:
    """A row for each equipment, indexed by `equipment_id`. A column that holds numbers is numeric.

    Args:
        known: The ids in the readings, which a register may spell in another case or without leading zeros.
        log: Receives a message about the columns that no rule reads, and about the first unreadable cell of each.
    """
    # Only our own names, with or without their unit: a quantity's alias, such as "current", may mean anything here.
    quantities = {q.name: replace(q, aliases=()) for name in FAMILIES for q in schema_of(name, path.name).quantities}
    quantities = {name: quantity for name, quantity in quantities.items() if name not in _TYPES}
    register = Register.at(path, _TEXTS, list(quantities.values()))
    cells, matches = register.read(["equipment_id"])
    separator = cells.pop("source_separator").iloc[0] if "source_separator" in cells else ","
    notation = numbers.Notation(tuple(column for _, column in cells.items()), separator)
    ours = _best_headers(matches, ["equipment_id", *_TYPES, *quantities])

    table, problems, unread = pd.DataFrame(index=cells.index), Problems(), []
    for header, column in cells.items():
        match = ours.get(str(header))
        name = match.name if match else "_".join(str(header).casefold().split())
        if not match and name not in NAMEPLATE:
            unread.append(header)
            name += "_(theirs)" * (name in _TYPES or name in quantities)
        with problems.collect():
            table[name] = _parse_column(column, name, match, quantities.get(name), register, notation)
            for row, cell in strings.tidy(column)[table[name].isna()].dropna().head(1).items():
                log(f"{path.name}, row {row}: {quote_list([cell])} is no value of {name}, and is kept as missing.")
    problems.raise_if_any()
    if unread:
        log(f"{path.name}: shown on the units' pages, but not read: {quote_list(unread)}.")
    for name in table.columns.intersection(["equipment_id", "transformer"]):
        table[name] = equipment_ids.match_known(table[name], known)
    return with_all_columns(table.groupby("equipment_id").last())


def with_all_columns(table: pd.DataFrame) -> pd.DataFrame:
    """The register with the columns that every one has, and with one spelling of each site."""
    table = table.reindex(columns=list(dict.fromkeys([*_TYPES, *table.columns])))
    table["commissioned"] = pd.to_datetime(table["commissioned"], utc=True)
    table = table.astype(_TYPES)
    return table.assign(site=strings.unify_case(table["site"]))


def _best_headers(matches: Mapping[str, list[HeaderMatch]], names: list[str]) -> dict[str, HeaderMatch]:
    """The match of each of our columns, by its header. Beside another id, `Transformer` names a bushing's host."""
    ids = sorted(matches["equipment_id"], key=lambda match: match_key(match.header) == "transformer")
    best = {name: matches[name][0] for name in names if name in matches} | {"equipment_id": ids[0]}
    return {match.header: match for match in best.values()}


def _parse_column(
    cells: pd.Series,
    name: str,
    match: HeaderMatch | None,
    quantity: Quantity | None,
    register: Register,
    notation: numbers.Notation,
) -> pd.Series:
    text = strings.tidy(cells)
    if name == "commissioned":
        return register.parse_times(text)
    if name == "family":
        return register.parse_families(text)
    if _TYPES.get(name) == "str" or name in ("equipment_id", "transformer"):
        return text
    values = numbers.parse(cells, register, register.name, quantity, match.unit if match else None, notation).values
    if name == "criticality":
        words = text.map({word: _CRITICALITY_WORDS.get(match_key(word)) for word in text.dropna().unique()})
        return values.where(values > 0).fillna(words.astype(float))
    return values if match or 2 * values.count() > text.count() else text
