"""Merges duplicates: rows with the same equipment and time are one reading, and the later row's values win."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from data_contracts.ingest.lineage import SOURCE, Lineage

IDENTITY = ["equipment_id", "time"]


class Resolved(NamedTuple):
    """The readings without duplicates, and a record of each row that was merged into a later one.

    Attributes:
        merged: The row's source, equipment and time, the kept row's source, any `change` of value, and its `kind`:
            `corrected` if a later row contradicts it, `joined` if it adds a value, else `repeated`.
    """

    readings: pd.DataFrame
    merged: pd.DataFrame


def drop_duplicates(rows: pd.DataFrame, identity: tuple[str, ...] = ()) -> pd.DataFrame:
    """One row for each reading, by equipment and time. Later rows overrule; undated cases never merge."""
    return resolve(dict(rows.items()), identity).readings


def resolve(
    columns: dict[str, pd.Series], identity: tuple[str, ...] = (), usable: np.ndarray | None = None
) -> Resolved:
    """Merge the `usable` rows. A blank or a word overrules nothing, so files with different columns join.

    It empties `columns` as it goes, so that a large table is never held twice.
    """
    keys = [name for name in (*IDENTITY, *identity) if name in columns]
    order, is_last = _sort_order([columns[name] for name in keys], usable)
    is_shared = ~is_last | np.append(False, ~is_last[:-1])[: len(order)]
    kept, shared, ends = order[is_last], order[is_shared], is_last[is_shared]
    reading = np.cumsum(ends) - ends
    merged = _sources_of_merged(columns, keys, shared[~ends], shared[ends][reading[~ends]])
    change, adds = pd.Series(None, range(len(shared)), "str"), np.zeros(len(shared), bool)
    is_untouched = len(kept) == len(columns["time"]) and bool((np.diff(kept) == 1).all())
    lineage = Lineage.taken_from(columns, shared, ends)
    names, readings = list(columns), dict[str, pd.Series]()
    for name, parts in _pop_with_companions(columns):
        taken = kept
        if len(shared) and name not in (*SOURCE, *keys):
            cells = {column: part.iloc[shared].reset_index(drop=True) for column, part in parts.items()}
            winners = _winners(cells, name, reading, ends)
            change = _describe_correction(change, cells, name, winners[reading])
            adds[winners] = True
            if cells[name].dtype == float:
                lineage.add(name, winners, _has_value(cells, name)[winners])
            taken = kept.copy()
            taken[is_shared[is_last]] = shared[winners]
        readings |= _take_rows(parts, None if is_untouched else taken)
    kind = np.where(change.notna(), 2, adds)[~ends]
    merged["kind"] = pd.array(["repeated", "joined", "corrected"], dtype="str").take(kind)
    return Resolved(
        pd.DataFrame({name: readings[name] for name in names} | lineage.columns(kept, is_shared[is_last]), copy=False),
        pd.DataFrame(merged | {"change": change.array[~ends]}),
    )


def corrections(merged: pd.DataFrame, max_count: int = 10) -> list[str]:
    """A message for each of the first few values that a later row corrected."""
    changed = merged[merged["kind"] == "corrected"]
    lines = [
        f"{row.campaign}/{row.source_file}, row {row.source_row} is corrected by "
        f"{row.kept_campaign}/{row.kept_file}, row {row.kept_row:.0f}: {row.change}."
        for row in changed.head(max_count).itertuples()
    ]
    return lines + [f"And {len(changed) - max_count:,} more corrections."] * (len(changed) > max_count)


def _sources_of_merged(
    columns: dict[str, pd.Series], keys: list[str], merged_rows: np.ndarray, kept_rows: np.ndarray
) -> dict[str, Any]:
    """The source, equipment and time of each merged row, and as `kept_*` the source of the row that it went into."""
    sources = [name for name in SOURCE if name in columns]
    of_merged = {name: columns[name].array.take(merged_rows) for name in (*sources, *keys[:2])}
    return of_merged | {f"kept_{name.removeprefix('source_')}": columns[name].array.take(kept_rows) for name in sources}


def _pop_with_companions(columns: dict[str, pd.Series]) -> Iterator[tuple[str, dict[str, pd.Series]]]:
    """Remove each column in turn, together with its `_text` and `_is_bound`, and yield them under its name."""
    while columns:
        name = next(iter(columns))
        yield name, {part: columns.pop(part) for part in (name, f"{name}_text", f"{name}_is_bound") if part in columns}


def _take_rows(parts: dict[str, pd.Series], rows: np.ndarray | None) -> dict[str, pd.Series]:
    """These rows of each column, or all of them, with no missing value left in an `_is_bound`."""
    filled = {name: part.eq(True) if name.endswith("_is_bound") else part for name, part in parts.items()}
    return {name: (part if rows is None else part.iloc[rows]).reset_index(drop=True) for name, part in filled.items()}


def _sort_order(keys: list[pd.Series], usable: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the usable rows in order, and whether each is the last of its reading."""
    time = keys[1].dt.tz_convert(None).to_numpy()
    codes = [_codes(keys[0]), time, *map(_codes, keys[2:])]
    order = np.lexsort(codes[::-1])
    if usable is not None and not usable.all():
        order = order[usable[order]]
    is_last = np.zeros(len(order), bool)
    is_last[-1:] = True
    for code in (code[order] for code in codes):
        is_last[:-1] |= code[:-1] != code[1:]  # NaT differs from itself, so undated cases stay apart.
    return order, is_last


def _codes(cells: pd.Series) -> np.ndarray:
    codes, distinct = cells.factorize(sort=True)
    return codes.astype(np.min_scalar_type(-len(distinct) - 1))


def _has_value(cells: dict[str, pd.Series], name: str) -> np.ndarray:
    """Whether each row has a value or a bound."""
    has_value = cells[name].notna()
    return (has_value | cells[f"{name}_is_bound"].eq(True) if f"{name}_is_bound" in cells else has_value).to_numpy()


def _winners(cells: dict[str, pd.Series], name: str, reading: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """For each reading, its last row with a value; failing that, its last with a word; failing that, its last."""
    winners = np.flatnonzero(ends)
    texts: Iterable[np.ndarray] = [cells[f"{name}_text"].notna().to_numpy()] if f"{name}_text" in cells else []
    for is_candidate in (*texts, _has_value(cells, name)):
        last = np.full(len(winners), -1)
        np.maximum.at(last, reading[is_candidate], np.flatnonzero(is_candidate))
        winners = np.where(last >= 0, last, winners)
    return winners


def _describe_correction(change: pd.Series, cells: dict[str, pd.Series], name: str, winner: np.ndarray) -> pd.Series:
    """`change`, with a phrase added for each row whose value of `name` was overruled."""
    values = cells[name]
    if values.dtype == float:
        differs = ~np.isclose(values, values.to_numpy()[winner], rtol=1e-9, atol=0, equal_nan=True)
    elif values.dtype == "str":
        differs = values.array != values.array.take(winner)
    else:
        return change
    if (is_bound := cells.get(f"{name}_is_bound")) is not None:
        differs |= is_bound.eq(True).to_numpy() != is_bound.eq(True).to_numpy()[winner]
    overruled = np.flatnonzero(differs & _has_value(cells, name))
    if not len(overruled):
        return change

    def as_text(rows: np.ndarray) -> pd.Series:
        column = values.iloc[rows].set_axis(overruled).astype("str").str.removesuffix(".0")
        return (
            cells[f"{name}_text"].iloc[rows].set_axis(overruled).fillna(column) if f"{name}_text" in cells else column
        )

    phrase = (f"{name} " + as_text(overruled) + " became " + as_text(winner[overruled])).reindex(change.index)
    return (change + "; " + phrase).fillna(change).fillna(phrase)
