"""A home's `equipment.csv`, `events.csv` and `outlook.csv`, matched with the names in its readings."""

from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from data_contracts.errors import InputError, quote_list, suggestion
from data_contracts.families import FAMILIES
from data_contracts.registers import equipment, events, outlook
from resources.fs.file_signature import FileSignature
from resources.lake import layout
from resources.lake.readings import known_equipment
from resources.lake.store import Lake

# Today's decisions about a unit order the list. No rule and no model may see them.
_OF_THE_LIST = ["state", "state_since", "criticality", "family"]
# Only these files describe the units that they are about.
_LABORATORY, _LABORATORY_KEY = "transformer", "transformer/readings"
_FORECAST = "top_oil"


class _Parsed(NamedTuple):
    table: pd.DataFrame
    notes: list[str]


@dataclass(frozen=True)
class Registers:
    """The registers of the home at `root`. Each file may be absent."""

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
        if family not in (None, _LABORATORY):
            return self._equipment.table.drop(columns=_OF_THE_LIST, errors="ignore")
        parts = tuple((name, part.cache_key) for name, part in self.lake.metadata_by_part(_LABORATORY_KEY).items())
        table = _filled_in(self, parts, (FileSignature.of(self.root / "equipment.csv"), *self.ids.values()))
        return table.drop(columns=_OF_THE_LIST) if family else table.copy()

    def with_was_measured(self, register: pd.DataFrame, previous: pd.DataFrame) -> pd.DataFrame:
        """The register with `was_measured`, which stays true when a unit's campaign is withdrawn.

        Args:
            previous: The last run's result, with `equipment_id` as a column; it may be empty.
        """
        earlier = previous.loc[previous["was_measured"], "equipment_id"] if len(previous) else ()
        return register.assign(was_measured=register.index.isin(frozenset(earlier).union(*self.ids.values())))

    def never_measured(self, register: pd.DataFrame) -> pd.DataFrame:
        """The `equipment_id` and the likeliest `family` of each unit in the `register` that never `was_measured`."""
        table = register[~register["was_measured"]]
        words = (table["kind"].fillna("") + " " + table["description"].fillna("")).str.casefold()
        in_use = [family for family, ids in self.ids.items() if ids]
        family = table["family"].fillna(words.str.extract("(bushing|arrester|insulator)")[0])
        if "transformer" in table:
            family = family.mask(family.isna() & table["transformer"].notna(), "bushing")
        return (
            family.fillna(in_use[0] if len(in_use) == 1 else _LABORATORY).astype("str").rename("family").reset_index()
        )

    def retirements(self, register: pd.DataFrame) -> pd.DataFrame:
        """A `retired` event, dated `state_since`, for each unit whose state in the `register` says so.

        Like an event, a state that could be about several things of one name retires none of them.
        """
        rows = []
        for name, unit in register[equipment.is_retired(register["state"])].iterrows():
            with suppress(InputError):
                named = [unit["family"]] if pd.notna(unit["family"]) else None
                families = named or events.families_of(str(name), "retired", None, self.ids, remedy="")
                rows += [(name, each, unit["state_since"], unit["state"]) for each in families or [None]]
        table = pd.DataFrame(rows, columns=["equipment_id", "family", "time", "note"]).assign(event="retired")
        return table.astype(dict.fromkeys(table, "str") | {"time": register["state_since"].dtype})

    def events(self, family: str | None = None) -> pd.DataFrame:
        """The events in time order; for a family, only the work that was done on its equipment."""
        table = self._events.table
        if not family:
            return table.copy()
        is_its_work = table["event"].isin(events.WORK) & table["family"].eq(family)
        return table.loc[is_its_work, ["equipment_id", "event", "time", "finding"]].reset_index(drop=True)

    def outlook(self) -> pd.DataFrame:
        """The expected weather and load. It is empty if the file is unreadable, so that no verdict waits for it."""
        return self._outlook.table.copy(deep=False)

    def notes(self) -> list[str]:
        """What the user should know of the files: unread columns and cells, and events that change nothing."""
        table = self._events.table
        known = set(self._equipment.table.index).union(*self.ids.values())
        strangers = table.loc[~table["equipment_id"].isin(known), ["source_row", "equipment_id"]].to_numpy()
        unknown = [
            f'events.csv, row {row}: "{name}" is in no reading and not in equipment.csv.' for row, name in strangers
        ]
        return [*self._equipment.notes, *self._events.notes, *unknown, *self._outlook_notes()]

    def _outlook_notes(self) -> list[str]:
        table, notes = self._outlook
        if table.empty:
            return notes
        sites = set(self._equipment.table["site"].dropna().str.casefold())
        names = table["equipment_id"].fillna(table["site"])
        is_known = table["equipment_id"].isin(self.ids[_FORECAST])
        is_known |= table["equipment_id"].isna() & table["site"].str.casefold().isin(sites)
        strangers = names[~is_known].unique()
        unused = f"outlook.csv: {quote_list(strangers)}: no unit with top-oil readings, and no site in equipment.csv."
        return [*notes, unused] if len(strangers) else notes

    def unmatched_limits(self, limits: Mapping[str, Mapping[str, Any]]) -> list[str]:
        """A message for each single unit's limit in `settings.yaml` whose id or finding matches nothing."""
        messages = []
        for family, units in ((family, of["units"]) for family, of in limits.items() if of.get("units")):
            judged = self.lake.read(f"{family}/current_evidence").reindex(columns=["equipment_id", "finding"])
            for name, findings in units.items():
                start = f"settings.yaml, limits of {family}: {quote_list([name])}"
                if str(name) not in self.ids[family]:
                    messages.append(f"{start} is in no reading. Spell it as they do, and put a number in quotes.")
                elif len(known := judged.loc[judged["equipment_id"] == str(name), "finding"].unique()):
                    unknown = (finding for finding in findings if finding not in known)
                    messages += [f"{start} is not judged by `{each}`. {suggestion(each, known)}" for each in unknown]
        return messages

    @property
    def _equipment(self) -> _Parsed:
        path = self.root / "equipment.csv"
        signature = FileSignature.of(path)
        return _parse(_read_equipment, path, signature, tuple(self.ids.items()) if signature else ())

    @property
    def _events(self) -> _Parsed:
        signature = FileSignature.of(self.events_path)
        return _parse(events.read_events, self.events_path, signature, tuple(self.ids.items()) if signature else ())

    @property
    def _outlook(self) -> _Parsed:
        path = self.root / "outlook.csv"
        signature = FileSignature.of(path)
        return _parse(_read_outlook, path, signature, ((_FORECAST, self.ids[_FORECAST]),) if signature else ())


@lru_cache(maxsize=2)
def _filled_in(registers: Registers, parts: tuple[Hashable, ...], _version: Hashable) -> pd.DataFrame:
    """`equipment.csv` over what the laboratories' files say, made again only when these `parts` or the file change."""
    readings = registers.lake.read(_LABORATORY_KEY, columns=["equipment_id", "time", *equipment.FROM_READINGS])
    return equipment.overlay(registers._equipment.table, equipment.from_readings(readings if parts else layout.blank()))


def _read_equipment(path: Path, ids: dict[str, frozenset[str]], log: Callable[[str], object]) -> pd.DataFrame:
    return equipment.read_equipment(path, frozenset().union(*ids.values()), log)


def _read_outlook(path: Path, ids: dict[str, frozenset[str]], log: Callable[[str], object]) -> pd.DataFrame:
    try:
        return outlook.read_outlook(path, ids.get(_FORECAST, ()), log)
    except InputError as error:
        log(f"{error}\nThe forecasts are made without {path.name}.")
        return pd.DataFrame()


@lru_cache(maxsize=8)
def _parse(read: Callable[..., pd.DataFrame], path: Path, _signature: Hashable, ids: tuple[Any, ...]) -> _Parsed:
    """A register, parsed again only when it or the known ids change: every cache key asks for it."""
    notes: list[str] = []
    return _Parsed(read(path, dict(ids), notes.append), notes)
