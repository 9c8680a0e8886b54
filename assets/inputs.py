"""The arguments of an asset's function, found by the names of its parameters.

| Parameter | Gets |
|---|---|
| `profile`, `seed` | the run's |
| `limits` | the family's, with the changes in `settings.yaml` |
| `equipment`, `events` | the home's two registers |
| `model` | the served model, or None |
| `readings` | the published readings up to now, each once, by equipment and time |
| any other | the family's table of that name |
"""

import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import dagster as dg

from assets.stamps import code_version, digest
from models.candidate import Stored
from models.shortage import NotEnoughData
from models.status import Limits
from resources.published import Published
from resources.workspace import Workspace

_OF_THE_RUN = ("profile", "seed", "limits", "equipment", "events")


def parameters(function: Callable[..., Any], but: Collection[str] = ()) -> list[str]:
    """The names of a function's parameters."""
    return [name for name in inspect.signature(function).parameters if name not in but]


def upstream(family: str, names: Collection[str]) -> list[dg.AssetKey]:
    """The assets that these parameters name."""
    return [dg.AssetKey([family, name]) for name in names if name not in _OF_THE_RUN]


@dataclass(frozen=True)
class Inputs:
    """One family's inputs in one run.

    Attributes:
        learns: Leave out the campaigns marked `use: assess`.
        cohort: Read only these campaigns, and only the part of each table that bears the first one's name.
    """

    workspace: Workspace
    family: str
    limits: type[Limits]
    learns: bool = False
    cohort: list[str] | None = None

    @cached_property
    def published(self) -> Published:
        """The family's readings."""
        return Published(self.workspace.home.lake, self.family, self.workspace.now)

    @property
    def campaigns(self) -> list[str]:
        """The campaigns in view."""
        return self.cohort or (self.published.for_training if self.learns else list(self.published.tags))

    def stamp(self, names: Collection[str]) -> str:
        """A digest of the code and of these inputs, found without reading a table."""
        return digest(code_version(self.family), self.campaigns, *map(self._mark, names))

    def gather(self, names: Collection[str]) -> dict[str, Any]:
        """The value of each input."""
        if upstream(self.family, names) and not self.campaigns:
            purpose = " to learn from" if self.learns else ""
            raise NotEnoughData(f"There is no {self.family} campaign{purpose}.")
        return {name: self._value(name) for name in names}

    def profile_behind(self, names: Collection[str]) -> str:
        """The profile under which these inputs were made, which may not be this run's; empty if none mattered."""
        if "profile" in names:
            return str(self.workspace.profile)
        lake = self.workspace.home.lake
        tags = [tag for name in names for tag in lake.tags(f"{self.family}/{name}").values()]
        return max((tag.facts.get("profile", "") for tag in tags), default="")

    def _mark(self, name: str) -> object:
        if name in _OF_THE_RUN:
            return self._value(name)
        if name == "readings":
            return self.published.stamps(self.campaigns)
        if name == "model":
            return self._served()
        tags = self.workspace.home.lake.tags(f"{self.family}/{name}")
        return [tag.stamp for part, tag in tags.items() if not self.cohort or part == self.cohort[0]]

    def _value(self, name: str) -> Any:
        home = self.workspace.home
        givers: dict[str, Callable[[], Any]] = {
            "profile": lambda: self.workspace.profile,
            "seed": lambda: self.workspace.seed,
            "limits": lambda: home.settings().limits_of(self.family, self.limits),
            "equipment": home.equipment,
            "events": home.events,
            "model": self._model,
            "readings": lambda: self.published.read(self.campaigns),
        }
        return givers[name]() if name in givers else self._table(f"{self.family}/{name}")

    def _served(self) -> int | None:
        """The served version, unless it learned from the other kind of data or from a withdrawn campaign."""
        registry = self.workspace.home.registry(self.family)
        if (version := registry.served()) is None:
            return None
        card = registry.card(version)
        is_fit = card.data_origin == self.published.data_origin and {*card.campaigns} <= {*self.published.for_training}
        return version if is_fit else None

    def _model(self) -> Stored | None:
        version = self._served()
        return None if version is None else self.workspace.home.registry(self.family).load(version)

    def _table(self, key: str) -> Any:
        lake = self.workspace.home.lake
        tags = {part: tag for part, tag in lake.tags(key).items() if not self.cohort or part == self.cohort[0]}
        if not tags:
            raise dg.Failure(f"Materialize {key} first.")
        filled = [part for part, tag in tags.items() if not tag.shortage]
        if not filled:
            raise NotEnoughData(next(iter(tags.values())).shortage)
        table = lake.read(key, filled)
        if self.learns and "campaign" in table:
            table = table[~table["campaign"].isin(self.published.tags.keys() - self.campaigns)]
        return table.reset_index(drop=True)
