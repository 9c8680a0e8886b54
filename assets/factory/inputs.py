"""The arguments of an asset's function, found by the names of its parameters.

| Parameter | Gets |
|---|---|
| `profile`, `seed` | the run's |
| `limits` | the family's, with the changes in `settings.yaml` |
| `equipment`, `events` | what the register says of the units, and the work done on this family's |
| `model`, `OUTPUT_model` | the served model of the main output or of a further one, or None |
| `readings` | the validated readings up to now, without duplicates, sorted by equipment and time |
| any other | the family's table of that name |

A parameter of type `Annotated[pd.DataFrame, narrow]` gets `narrow(table)`. What that leaves out of a large table is
freed before the function runs.
"""

import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

import dagster as dg
import pandas as pd

from assets.factory.versioning import code_version, digest
from models.assessment.status import Limits
from models.errors import NotEnoughData
from models.ml.artifact import MAIN, output_of
from resources.lake.readings import ReadingsView
from resources.lake.store import PartMetadata, content_digest
from resources.registry.champion import Champion, select_champion
from resources.registry.store import ModelCard, Registry
from resources.run_settings import RunSettings

Result = TypeVar("Result")

_NOT_TABLES = ("profile", "seed", "limits", "equipment", "events")


def parameters(function: Callable[..., Any], exclude: Collection[str] = ()) -> list[str]:
    """The names of a function's parameters, less those in `exclude`."""
    return [name for name in inspect.signature(function).parameters if name not in exclude]


def is_model(name: str) -> bool:
    """Whether a parameter names a served model."""
    return output_of(name, "model") is not None


def upstream(family: str, names: Collection[str]) -> list[dg.AssetKey]:
    """The keys of the assets that these parameters name."""
    return [dg.AssetKey([family, name]) for name in names if name not in _NOT_TABLES]


class Provenance(NamedTuple):
    """What shaped a table, beside its readings; each field is empty or None if nothing of its kind did."""

    profile: str
    model_version: int | None
    limits: str


@dataclass(frozen=True)
class Inputs:
    """The inputs of one family's asset in one run.

    Attributes:
        is_for_training: Leave out the campaigns marked `use: assess`.
        cohort: Read only these campaigns, and of each table only the part that is named after the first of them.
        output: The served output whose `registry` and `champion` are meant.
    """

    run_settings: RunSettings
    readings: ReadingsView
    limits: type[Limits]
    is_for_training: bool = False
    cohort: list[str] | None = None
    output: str = MAIN

    def of(self, output: str | None) -> "Inputs":
        """The same inputs, for one of the family's served outputs."""
        return replace(self, output=output or MAIN)

    @property
    def family(self) -> str:
        return self.readings.family

    @property
    def registry(self) -> Registry:
        return self.run_settings.home.registry(self.family).of(self.output)

    @property
    def champion(self) -> Champion:
        return select_champion(self.registry, self.readings)

    @property
    def campaigns(self) -> list[str]:
        """The campaigns that the asset may read."""
        return self.cohort or (self.readings.for_training if self.is_for_training else list(self.readings.campaigns))

    def cache_key(self, names: Collection[str], *extra: object) -> str:
        """A digest of the code, of these inputs and of `extra`. It reads only metadata, never a table."""
        view = self.readings.data_origin, (self.campaigns, self._assess_only) if upstream(self.family, names) else ()
        return digest(code_version(self.family), view, self.provenance(names), *map(self._input_version, names), *extra)

    def gather(self, names: Collection[str]) -> dict[str, Any]:
        """The value of each input."""
        if upstream(self.family, names) and not self.campaigns:
            purpose = " to learn from" if self.is_for_training else ""
            raise NotEnoughData(f"There is no {self.family} campaign{purpose}.")
        return {name: self._value(name) for name in names}

    def call(self, function: Callable[..., Result], **given: object) -> Result:
        """Call an asset's function with these arguments, and with the input that each other parameter names."""
        arguments = self.gather(parameters(function, exclude=given)) | given
        for name, annotation in inspect.get_annotations(function).items():
            for narrow in getattr(annotation, "__metadata__", ()):
                arguments[name] = narrow(arguments[name])
        return function(**arguments)

    def provenance(self, names: Collection[str]) -> Provenance:
        """The profile, model version and limits that shaped these inputs, which may not be this run's."""
        parts = [metadata for name in names for metadata in self._parts(name).values()]
        profile = max((part.profile for part in parts), default="")
        version = max((part.model_version for part in parts if part.model_version), default=None)
        limits = max((part.limits for part in parts), default="")
        if "profile" in names:
            profile = str(self.run_settings.profile)
        if "model" in names:
            card = self._served_card("model")
            version, profile = (card.version, profile or card.profile) if card else (None, profile)
        if "limits" in names:
            limits = self._value("limits").model_dump_json()
        return Provenance(profile, version, limits)

    def with_digests(self, metadata: PartMetadata, table: pd.DataFrame) -> PartMetadata:
        """`metadata` with the digests of a table computed from these inputs."""
        content = content_digest(table)
        if self.is_for_training:
            learnable = None
        elif not self._assess_only:
            learnable = content
        else:
            learnable = "" if self._assess_only == self.campaigns else content_digest(self._learnable(table))
        return replace(metadata, content_digest=content, learnable_digest=learnable)

    @property
    def _assess_only(self) -> list[str]:
        allowed = set(self.readings.for_training)
        return [name for name in self.campaigns if name not in allowed]

    def _learnable(self, table: pd.DataFrame) -> pd.DataFrame:
        if "campaign" not in table:
            return table
        return table[table["campaign"].isin(self.readings.for_training) | table["campaign"].isna()]

    def _parts(self, name: str) -> dict[str, PartMetadata]:
        """The metadata of each part that the asset may read, if the parameter `name` names a table."""
        if name in (*_NOT_TABLES, "readings") or is_model(name):
            return {}
        lake, key = self.run_settings.home.lake, f"{self.family}/{name}"
        if self.cohort:
            return {self.cohort[0]: metadata} if (metadata := lake.metadata(key, self.cohort[0])) else {}
        parts = lake.metadata_by_part(key).items()
        return {part: stored for part, stored in parts if not (self.is_for_training and stored.learnable_digest == "")}

    def _input_version(self, name: str) -> object:
        """A value that changes whenever the input `name` does."""
        if name in _NOT_TABLES:
            return self._value(name)
        if name == "readings":
            return self.readings.versions(self.campaigns)
        if is_model(name):
            return self._served_card(name)
        # By content, so that a table that is recomputed to the same rows invalidates nothing downstream.
        return [
            ((self.is_for_training and part.learnable_digest) or part.content_digest, part.empty_reason)
            for part in self._parts(name).values()
        ]

    def _value(self, name: str) -> Any:
        if is_model(name):
            card = self._served_card(name)
            return card and self.of(card.output).registry.load(card.version)
        home = self.run_settings.home
        loaders: dict[str, Callable[[], Any]] = {
            "profile": lambda: self.run_settings.profile,
            "seed": lambda: self.run_settings.seed,
            "limits": lambda: home.settings().limits_of(self.family, self.limits),
            "equipment": lambda: home.equipment(self.family),
            "events": lambda: home.events(self.family),
            "readings": lambda: self.readings.read(self.campaigns),
        }
        return loaders[name]() if name in loaders else self._read_table(name)

    def _served_card(self, name: str) -> ModelCard | None:
        """The card of the served model that the parameter `name` names."""
        inputs = self.of(output_of(name, "model"))
        version = inputs.champion.version
        return None if version is None else inputs.registry.card(version)

    def _read_table(self, name: str) -> pd.DataFrame:
        key, parts = f"{self.family}/{name}", self._parts(name)
        if not parts:
            raise dg.Failure(f"Materialize {key} first.")
        non_empty = [part for part, metadata in parts.items() if not metadata.empty_reason]
        if not non_empty:
            raise NotEnoughData(next(iter(parts.values())).empty_reason)
        table = self.run_settings.home.lake.read(key, non_empty)
        must_withhold = self.is_for_training and parts[non_empty[0]].learnable_digest is not None
        return (self._learnable(table) if must_withhold else table).reset_index(drop=True)
