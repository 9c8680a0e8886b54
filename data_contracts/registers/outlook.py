"""`outlook.csv`: the weather that is expected and the load that is planned, each as it was issued."""

from collections.abc import Callable, Collection
from pathlib import Path

import pandas as pd

from data_contracts.errors import InputError, Problems, quote_list
from data_contracts.ingest import equipment_ids
from data_contracts.parsing import numbers, strings
from data_contracts.registers.cells import Register
from data_contracts.schema.conditions import AMBIENT, LOAD
from data_contracts.schema.declaration import TextColumn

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

    texts = pd.DataFrame({name: strings.tidy(cells[match.header]) for name, match in ours.items()})
    table = texts.reindex(columns=_NAMES).astype("str")
    table["equipment_id"] = equipment_ids.match_known(table["equipment_id"], known)
    problems = Problems()
    for names in (_NAMES, ["time"], ["issued"]):
        blank = texts.index[texts.reindex(columns=names).isna().all(axis=1)][:_MAX_PROBLEMS]
        problems += [f"{path.name}, row {row}: {' or '.join(names)} is needed." for row in blank]
    for name in ("time", "issued"):
        with problems.collect():
            table[name] = register.parse_times(texts[name])
    notation = numbers.Notation(tuple(texts[name] for name in _QUANTITIES if name in ours), separator)
    for name, quantity in _QUANTITIES.items():
        table[name] = float("nan")
        if name in ours:
            with problems.collect():
                values = numbers.parse(
                    cells[ours[name].header], register, path.name, quantity, ours[name].unit, notation
                ).values
                table[name] = values.where(values.between(*quantity.possible)).astype(float)
                for row, cell in texts[name][table[name].isna()].dropna().head(1).items():
                    log(f"{path.name}, row {row}: {quote_list([cell])} is no value of {name}, and is kept as missing.")
    problems.raise_if_any()
    return table.reset_index(drop=True)
