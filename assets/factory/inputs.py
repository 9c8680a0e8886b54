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
from typing import Any

import dagster as dg
import pandas as pd

from assets.factory.versioning import code_version, digest
from models.assessment.status import Limits
from models.errors import NotEnoughData
from models.ml.artifact import Stored
from resources.lake.readings import Published
from resources.lake.store import Tag, content_digest
from resources.registry.champion import Standing, standing
from resources.registry.store import Registry
from resources.run_settings import Workspace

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
    published: Published
    limits: type[Limits]
    learns: bool = False
    cohort: list[str] | None = None

    @property
    def family(self) -> str:
        return self.published.family

    @property
    def registry(self) -> Registry:
        return self.workspace.home.registry(self.family)

    @property
    def standing(self) -> Standing:
        return standing(self.registry, self.published)

    @property
    def campaigns(self) -> list[str]:
        """The campaigns in view."""
        return self.cohort or (self.published.for_training if self.learns else list(self.published.tags))

    def stamp(self, names: Collection[str], *further: object) -> str:
        """A digest of the code and of these inputs, found without reading a table."""
        view = self.published.data_origin, (self.campaigns, self._withheld) if upstream(self.family, names) else ()
        return digest(code_version(self.family), view, self.behind(names), *map(self._mark, names), *further)

    def gather(self, names: Collection[str]) -> dict[str, Any]:
        """The value of each input."""
        if upstream(self.family, names) and not self.campaigns:
            purpose = " to learn from" if self.learns else ""
            raise NotEnoughData(f"There is no {self.family} campaign{purpose}.")
        return {name: self._value(name) for name in names}

    def behind(self, names: Collection[str]) -> dict[str, str]:
        """The profile, model and limits that shaped these inputs, which may not be this run's; empty if none did."""
        tags = [tag for name in names for tag in self._tags(name).values()]
        facts = {
            fact: max((tag.facts.get(fact, "") for tag in tags), default="")
            for fact in ("profile", "model_version", "limits")
        }
        if "profile" in names:
            facts["profile"] = str(self.workspace.profile)
        if "model" in names:
            version = self.standing.version
            facts["model_version"] = str(version or "")
            facts["profile"] = facts["profile"] or (self.registry.card(version).profile if version else "")
        if "limits" in names:
            facts["limits"] = self._value("limits").model_dump_json()
        return facts

    def digests(self, table: pd.DataFrame) -> dict[str, str]:
        """Digests of a table made from these inputs: of all its rows, and of those that may be learned from."""
        content = content_digest(table)
        if self.learns:
            return {"content": content}
        if self.campaigns and self._withheld == self.campaigns:
            return {"content": content, "learnable": ""}
        return {"content": content, "learnable": content_digest(self._learnable(table)) if self._withheld else content}

    @property
    def _withheld(self) -> list[str]:
        allowed = set(self.published.for_training)
        return [name for name in self.campaigns if name not in allowed]

    def _learnable(self, table: pd.DataFrame) -> pd.DataFrame:
        if "campaign" not in table:
            return table
        return table[table["campaign"].isin(self.published.for_training) | table["campaign"].isna()]

    def _tags(self, name: str) -> dict[str, Tag]:
        """The parts in view of the table that a parameter names, if it names one."""
        if name in (*_OF_THE_RUN, "readings", "model"):
            return {}
        lake, key = self.workspace.home.lake, f"{self.family}/{name}"
        if self.cohort:
            return {self.cohort[0]: tag} if (tag := lake.tag(key, self.cohort[0])) else {}
        return {p: tag for p, tag in lake.tags(key).items() if not (self.learns and tag.facts.get("learnable") == "")}

    def _mark(self, name: str) -> object:
        if name in _OF_THE_RUN:
            return self._value(name)
        if name == "readings":
            return self.published.stamps(self.campaigns)
        if name == "model":
            version = self.standing.version
            return version and self.registry.card(version)
        # By content, so that what is made again and comes out the same disturbs nothing downstream.
        kind = "learnable" if self.learns else "content"
        return [(tag.facts.get(kind, tag.facts.get("content")), tag.shortage) for tag in self._tags(name).values()]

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
        return givers[name]() if name in givers else self._table(name)

    def _model(self) -> Stored | None:
        version = self.standing.version
        return None if version is None else self.registry.load(version)

    def _table(self, name: str) -> pd.DataFrame:
        key, tags = f"{self.family}/{name}", self._tags(name)
        if not tags:
            raise dg.Failure(f"Materialize {key} first.")
        filled = [part for part, tag in tags.items() if not tag.shortage]
        if not filled:
            raise NotEnoughData(next(iter(tags.values())).shortage)
        table = self.workspace.home.lake.read(key, filled)
        must_withhold = self.learns and "learnable" in tags[filled[0]].facts
        return (self._learnable(table) if must_withhold else table).reset_index(drop=True)
