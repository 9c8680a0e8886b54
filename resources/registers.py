"""A home's `equipment.csv` and `events.csv`, matched with the names in its readings."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from data_contracts.families import FAMILIES
from data_contracts.registers import equipment, events
from resources.fs.file_signature import FileSignature
from resources.lake.readings import known_equipment
from resources.lake.store import Lake

# Today's decisions about a unit order the list. No rule and no model may see them.
_OF_THE_LIST = ["state", "criticality", "family"]


class _Parsed(NamedTuple):
    table: pd.DataFrame
    notes: list[str]


@dataclass(frozen=True)
class Registers:
    """The two registers of the home at `root`. Either file may be absent."""

    root: Path
    lake: Lake

    @property
    def events_path(self) -> Path:
        return self.root / "events.csv"

    @cached_property
    def ids(self) -> dict[str, frozenset[str]]:
        """The ids in each family's readings."""
        return {family: frozenset(known_equipment(self.lake, [family])) for family in FAMILIES}

    def equipment(self, family: str | None = None) -> pd.DataFrame:
        """What is known of each unit, by `equipment_id`; for a family, only what its rules may use."""
        table = self._equipment.table
        return table.drop(columns=_OF_THE_LIST) if family else table.copy()

    def events(self, family: str | None = None) -> pd.DataFrame:
        """The events in time order; for a family, only the work that was done on its equipment."""
        table = self._events.table
        if not family:
            return table.copy()
        is_its_work = table["event"].isin(events.WORK) & table["family"].eq(family)
        return table.loc[is_its_work, ["equipment_id", "event", "time", "finding"]].reset_index(drop=True)

    def notes(self) -> list[str]:
        """What the user should know of the two files: unread columns and cells, and events that change nothing."""
        table = self._events.table
        known = set(self._equipment.table.index).union(*self.ids.values())
        strangers = table.loc[~table["equipment_id"].isin(known), ["source_row", "equipment_id"]].to_numpy()
        unknown = [
            f'events.csv, row {row}: "{name}" is in no reading and not in equipment.csv.' for row, name in strangers
        ]
        return [*self._equipment.notes, *self._events.notes, *unknown]

    @property
    def _equipment(self) -> _Parsed:
        path = self.root / "equipment.csv"
        signature = FileSignature.of(path)
        return _parse(_read_equipment, path, signature, tuple(self.ids.items()) if signature else ())

    @property
    def _events(self) -> _Parsed:
        signature = FileSignature.of(self.events_path)
        return _parse(events.read_events, self.events_path, signature, tuple(self.ids.items()) if signature else ())


def _read_equipment(path: Path, ids: dict[str, frozenset[str]], log: Callable[[str], object]) -> pd.DataFrame:
    return equipment.read_equipment(path, frozenset().union(*ids.values()), log)


@lru_cache(maxsize=8)
def _parse(read: Callable[..., pd.DataFrame], path: Path, _signature: Hashable, ids: tuple[Any, ...]) -> _Parsed:
    """A register, parsed again only when it or the known ids change: every cache key asks for it."""
    notes: list[str] = []
    return _Parsed(read(path, dict(ids), notes.append), notes)
