"""`outlook.csv`: the weather that is expected and the load that is planned, each as it was issued."""

from collections.abc import Callable, Collection
from pathlib import Path

import pandas as pd

from data_contracts.errors import InputError, Problems, quote_list
from data_contracts.ingest import equipment_ids
from data_contracts.parsing import numbers, strings
from data_contracts.registers.cells import Register
from data_contracts.schema.conditions import AMBIENT, LOAD
from data_contracts.schema.declaration import Quantity, TextColumn

_NAMES, _QUANTITIES = ["equipment_id", "site"], {each.name: each for each in (AMBIENT, LOAD)}
_TEXTS = (
    TextColumn("site", "The site for all of whose units it holds", ("substation", "station", "location")),
    TextColumn("issued", "When it became known", ("issued at", "issue time", "issue date", "published")),
)
_MAX_PROBLEMS = 10


def read_outlook(path: Path, known: Collection[str] = (), log: Callable[[str], object] = str) -> pd.DataFrame:
    """`equipment_id`, `site`, `time`, `issued`, `ambient_c` and `load_pu`, in the file's order. It may be absent.

    Args:
        known: The ids in the readings, which the file may spell in another case or without leading zeros.
        log: Receives a message about unread columns, and about the first unusable cell of each quantity.
    """
    register = Register.at(path, _TEXTS, list(_QUANTITIES.values()))
    cells, matches = register.read(["time", "issued"])
    separator = cells.pop("source_separator").iloc[0] if "source_separator" in cells and len(cells) else ","
    ours = {name: matches[name][0] for name in (*_NAMES, "time", "issued", *_QUANTITIES) if name in matches}
    for either in (_NAMES, _QUANTITIES):
        if len(cells) and not ours.keys() & either:
            raise InputError(f"{path.name} needs a column named {' or '.join(either)}.")
    if unread := cells.columns.difference([match.header for match in ours.values()], sort=False).tolist():
        log(f"{path.name}: not read: {quote_list(unread)}.")

    columns = {name: cells[match.header] for name, match in ours.items()}
    names = pd.DataFrame({name: strings.tidy(columns[name]) for name in _NAMES if name in ours}, cells.index)
    table, problems = names.reindex(columns=_NAMES).astype("str"), Problems()
    table["equipment_id"] = equipment_ids.match_known(table["equipment_id"], known)
    for name in ("time", "issued"):
        with problems.collect():
            table[name] = _parse_times(columns[name], register)
    problems.raise_if_any()
    for needed in (_NAMES, ["time"], ["issued"]):
        blank = table.index[table[needed].isna().all(axis=1)][:_MAX_PROBLEMS]
        problems += [f"{path.name}, row {row}: {' or '.join(needed)} is needed." for row in blank]

    notation = numbers.Notation(tuple(columns[name] for name in _QUANTITIES if name in ours), separator)
    for name, quantity in _QUANTITIES.items():
        table[name] = float("nan")
        if name in ours:
            with problems.collect():
                parsed = numbers.parse(columns[name], register, path.name, quantity, ours[name].unit, notation)
                table[name] = _possible_values(parsed.values, quantity, path.name)
                for row, cell in strings.tidy(columns[name][table[name].isna()]).dropna().head(1).items():
                    log(f"{path.name}, row {row}: {quote_list([cell])} is no value of {name}, and is kept as missing.")
    problems.raise_if_any()
    return table.reset_index(drop=True)


def _parse_times(cells: pd.Series, register: Register) -> pd.Series:
    """The cells as times. Each distinct one is parsed once, since every site and issue repeats them."""
    distinct = cells.drop_duplicates()
    times = register.parse_times(strings.tidy(distinct))
    return times.iloc[pd.Index(distinct).get_indexer(cells)].set_axis(cells.index)


def _possible_values(values: pd.Series, quantity: Quantity, file: str) -> pd.Series:
    """The values, with the impossible ones missing. Raises `InputError` if most of them suggest another unit."""
    low, high = quantity.typical_median or quantity.possible
    if (median := values.median()) < low or median > high:
        raise InputError(
            f"{file}: {quantity.name} has a median of {median:g}. If that is in another unit, name it in the header, "
            "as in `Ambient (°F)` or `Loading (%)`."
        )
    return values.where(values.between(*quantity.possible)).astype(float)
