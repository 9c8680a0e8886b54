"""Equipment and time identify a reading: rows that share both are one, and the later row's values stand."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

IDENTITY = ["equipment_id", "time"]
PLACE = ["campaign", "source_file", "source_row"]


class Resolved(NamedTuple):
    """The readings, and each row that went into a later one.

    Attributes:
        merged: The row's place, equipment and time, the reading's place, any `change` of value, and its `kind`:
            `corrected` if a later row contradicts it, `joined` if it adds a value, else `repeated`.
    """

    readings: pd.DataFrame
    merged: pd.DataFrame


def merged(rows: pd.DataFrame, identity: tuple[str, ...] = ()) -> pd.DataFrame:
    """One row for each reading, by equipment and time. Later rows overrule; undated cases never merge."""
    return resolve(dict(rows.items()), identity).readings


def resolve(
    columns: dict[str, pd.Series], identity: tuple[str, ...] = (), usable: np.ndarray | None = None
) -> Resolved:
    """Merge the `usable` rows. A blank or a word overrules nothing, so files with different columns join.

    It empties `columns` as it goes, so that a large table is never held twice.
    """
    keys = [name for name in (*IDENTITY, *identity) if name in columns]
    order, is_last = _sorted([columns[name] for name in keys], usable)
    is_shared = ~is_last | np.append(False, ~is_last[:-1])[: len(order)]
    kept, shared, ends = order[is_last], order[is_shared], is_last[is_shared]
    reading = np.cumsum(ends) - ends
    repeated = {name: columns[name].array.take(shared[~ends]) for name in (*PLACE, *keys[:2]) if name in columns}
    for name in (name for name in PLACE if name in columns):
        repeated[f"kept_{name.removeprefix('source_')}"] = columns[name].array.take(shared[ends][reading[~ends]])
    change = pd.Series(None, range(len(shared)), "str")
    adds = np.zeros(len(shared), bool)
    is_untouched = len(kept) == len(columns["time"]) and bool((np.diff(kept) == 1).all())

    names, readings = list(columns), {}
    for name in names:
        if name not in columns:
            continue
        parts = {own: columns.pop(own) for own in (name, f"{name}_text", f"{name}_is_bound") if own in columns}
        taken = kept
        if len(shared) and name not in (*PLACE, *keys):
            cells = {own: part.iloc[shared].reset_index(drop=True) for own, part in parts.items()}
            winners = _winners(cells, name, reading, ends)
            change = _told(change, cells, name, winners[reading])
            adds[winners] = True
            taken = kept.copy()
            taken[is_shared[is_last]] = shared[winners]
        for own, part in parts.items():
            part = part.eq(True) if own.endswith("_is_bound") else part
            readings[own] = (part if is_untouched else part.iloc[taken]).reset_index(drop=True)
    kind = np.where(change.notna(), 2, adds)[~ends]
    repeated["kind"] = pd.array(["repeated", "joined", "corrected"], dtype="str").take(kind)
    return Resolved(
        pd.DataFrame({name: readings[name] for name in names}, copy=False),
        pd.DataFrame(repeated | {"change": change.array[~ends]}),
    )


def corrections(merged: pd.DataFrame, most: int = 10) -> list[str]:
    """The first few changes that later rows made, in words."""
    changed = merged[merged["kind"] == "corrected"]
    lines = [
        f"{row.campaign}/{row.source_file}, row {row.source_row} gives way to "
        f"{row.kept_campaign}/{row.kept_file}, row {row.kept_row:.0f}: {row.change}."
        for row in changed.head(most).itertuples()
    ]
    return lines + [f"And {len(changed) - most:,} more corrections."] * (len(changed) > most)


def _sorted(keys: list[pd.Series], usable: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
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


def _says(cells: dict[str, pd.Series], name: str) -> np.ndarray:
    """Whether each row has a value or a bound."""
    says = cells[name].notna()
    return (says | cells[f"{name}_is_bound"].eq(True) if f"{name}_is_bound" in cells else says).to_numpy()


def _winners(cells: dict[str, pd.Series], name: str, reading: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """For each reading, its last row with a value; failing that, its last with a word; failing that, its last."""
    winners = np.flatnonzero(ends)
    texts: Iterable[np.ndarray] = [cells[f"{name}_text"].notna().to_numpy()] if f"{name}_text" in cells else []
    for is_candidate in (*texts, _says(cells, name)):
        last = np.full(len(winners), -1)
        np.maximum.at(last, reading[is_candidate], np.flatnonzero(is_candidate))
        winners = np.where(last >= 0, last, winners)
    return winners


def _told(change: pd.Series, cells: dict[str, pd.Series], name: str, winner: np.ndarray) -> pd.Series:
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
    overruled = np.flatnonzero(differs & _says(cells, name))
    if not len(overruled):
        return change

    def shown(rows: np.ndarray) -> pd.Series:
        own = values.iloc[rows].set_axis(overruled).astype("str").str.removesuffix(".0")
        return cells[f"{name}_text"].iloc[rows].set_axis(overruled).fillna(own) if f"{name}_text" in cells else own

    phrase = (f"{name} " + shown(overruled) + " became " + shown(winner[overruled])).reindex(change.index)
    return (change + "; " + phrase).fillna(change).fillna(phrase)
