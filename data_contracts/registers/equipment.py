"""`equipment.csv`: where each unit stands, what it is, and its nameplate values."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path
from string import punctuation

import pandas as pd

from data_contracts.errors import Problems, quote_list
from data_contracts.families import FAMILIES, schema_of
from data_contracts.ingest import equipment_ids
from data_contracts.parsing import numbers, strings
from data_contracts.parsing.headers import HeaderMatch, match_key
from data_contracts.registers.cells import FAMILY, Register
from data_contracts.schema.declaration import Quantity, TextColumn
from data_contracts.transformer import nameplate

_HEAT_RUN = ("rated_oil_rise_k", "loss_ratio", "hot_spot_gradient_k", "oil_minutes", "winding_minutes")
# The columns that the families read under these names alone, beside the names of their own quantities.
NAMEPLATE = ("transformer", "not_measured", "paper", *_HEAT_RUN)
FROM_READINGS = (
    *("site", "description", "kind", "state", "tank", "fluid"),
    *("voltage_kv", "rated_mva", "commissioned", "manufactured"),
)

# A register may use the headers of a laboratory's file, and these, which in such a file could mean something else.
_MORE_ALIASES = {"site": ("location",), "commissioned": ("in service",), "state": ("status",), "kind": ("type",)}
_TEXTS = (
    *(
        TextColumn(text.name, text.description, text.aliases + _MORE_ALIASES.get(text.name, ()))
        for text in nameplate.COLUMNS
    ),
    TextColumn("tank", "The compartment that is sampled", ("compartment", "tank type")),
    TextColumn("fluid", "The insulating liquid", ("fluid type", "oil type", "liquid", "insulating fluid")),
    TextColumn("cooling", "Such as ONAN or OFAF", ("cooling type", "cooling class", "cooling method")),
    TextColumn("criticality", "How much its loss would cost", ("importance", "asset criticality")),
    FAMILY,
)
_RATINGS = ("voltage_kv", "rated_mva", "rated_kva")
_RETIRED = (
    r"(?i)(retired|removed|failed|scrap(ped)?|decommissioned|dismantled|disposed( of)?|sold|written off)"
    r"( (from|in) service)?(\W+\d.*)?"
)
_CRITICALITY_WORDS = {
    "critical": 4,
    "veryhigh": 4,
    "high": 2,
    "a": 2,
    "medium": 1,
    "normal": 1,
    "b": 1,
    "low": 0.5,
    "c": 0.5,
}
_TYPES = {
    **{text.name: "str" for text in _TEXTS if text.name not in _RATINGS},
    **dict.fromkeys(("criticality", "voltage_kv", "rated_mva"), "float64"),
    **dict.fromkeys(("commissioned", "manufactured"), "datetime64[us, UTC]"),
}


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
    ours = _best_headers(matches, ["equipment_id", *_TYPES, *_RATINGS, *quantities])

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
    if "rated_kva" in table:
        table["rated_mva"] = table.reindex(columns=["rated_mva", "rated_kva"]).bfill(axis=1)["rated_mva"]
    table = table[table["equipment_id"].str.strip(punctuation + " ").str.len() > 0]
    return _with_all_columns(table.drop(columns="rated_kva", errors="ignore").groupby("equipment_id").last())


def from_readings(readings: pd.DataFrame) -> pd.DataFrame:
    """The newest that a laboratory's rows say of each unit, with `state_since`: the time of its `state`."""
    rows = readings.dropna(subset=readings.columns.intersection(FROM_READINGS), how="all").sort_values(
        "time", na_position="first"
    )
    if "state" in rows:
        rows["state_since"] = rows["time"].where(rows["state"].notna())
    return rows.drop(columns="time").groupby("equipment_id").last()


def overlay(stated: pd.DataFrame, measured: pd.DataFrame) -> pd.DataFrame:
    """The register that the user `stated`, filled in from the result of `from_readings`."""
    table = _with_all_columns(stated.reindex(stated.index.append(measured.index.difference(stated.index))))
    measured = _with_all_columns(measured.reindex(table.index, columns=[*FROM_READINGS, "state_since"]))
    table["state_since"] = pd.to_datetime(measured["state_since"], utc=True).where(table["state"].isna())
    return _with_all_columns(table.assign(**{name: table[name].fillna(measured[name]) for name in FROM_READINGS}))


def is_retired(state: pd.Series) -> pd.Series:
    """Whether each state says that the unit is gone for good. A spare, or one out of service, may come back."""
    return state.str.normalize("NFKC").str.rstrip(".").str.fullmatch(_RETIRED)


def _with_all_columns(table: pd.DataFrame) -> pd.DataFrame:
    """The register with the columns that every one has, and with one spelling of each site."""
    table = table.reindex(columns=list(dict.fromkeys([*_TYPES, *table.columns]))).rename_axis("equipment_id")
    dates = {name: pd.to_datetime(table[name], utc=True) for name in ("commissioned", "manufactured")}
    table = table.assign(**dates).astype(_TYPES)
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
    if name in ("commissioned", "manufactured"):
        return register.parse_times(text)
    if name in _RATINGS:
        return nameplate.parse(text.to_frame(name)).iloc[:, 0]
    if name == "family":
        return register.parse_families(text)
    if _TYPES.get(name) == "str" or name in ("equipment_id", "transformer"):
        return text
    values = numbers.parse(cells, register, register.name, quantity, match.unit if match else None, notation).values
    if name == "criticality":
        words = text.map({word: _CRITICALITY_WORDS.get(match_key(word)) for word in text.dropna().unique()})
        return values.where(values > 0).fillna(words.astype(float))
    return values if match or 2 * values.count() > text.count() else text
