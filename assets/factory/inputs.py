"""The arguments of an asset's function, found by the names of its parameters.

| Parameter | Gets |
|---|---|
| `profile`, `seed` | the run's |
| `limits` | the family's, with the changes in `settings.yaml` |
| `equipment`, `events` | what the register says of the units, and the work done on this family's |
| `outlook` | the expected weather and load |
| `is_asked` | in a daily asset, a function that tells the rows of the days asked for from those of their context |
| `model`, `OUTPUT_model` | the served model of the main output or of a further one, or None |
| `readings` | the validated readings up to now, without duplicates, by equipment and time, with inspections' labels |
| any other | the family's table of that name |
"""

import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import dagster as dg
import pandas as pd

from assets.factory.versioning import digest
from data_contracts.errors import InputError
from models.assessment.status import Limits
from models.errors import NotEnoughData
from models.fleet import inspections
from models.ml.artifact import MAIN, output_of
from resources.lake import layout, unit_days
from resources.lake.readings import ReadingsView
from resources.lake.store import Lake, PartMetadata, content_digest
from resources.registry.champion import Champion, select_champion
from resources.registry.store import ModelCard, Registry
from resources.run_settings import RunSettings

Result = TypeVar("Result")

_NOT_TABLES = ("profile", "seed", "limits", "equipment", "events", "outlook", "is_asked")
_DAYS_SOUGHT = 10


class MissingInput(InputError):
    """A table that an asset reads has not been made."""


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
        code_version: A digest of the asset's code.
        is_for_training: Leave out the campaigns marked `use: assess`.
        output: The served output whose `registry` and `champion` are meant.
        given: Inputs that have been read already, or cut to some units and days.
    """

    run_settings: RunSettings
    readings: ReadingsView
    limits: type[Limits]
    code_version: str = ""
    is_for_training: bool = False
    output: str = MAIN
    given: Mapping[str, Any] = field(default_factory=dict)

    def of(self, output: str | None) -> "Inputs":
        """The same inputs, for one of the family's served outputs."""
        return replace(self, output=output or MAIN)

    def afresh(self) -> "Inputs":
        """The same inputs, with nothing remembered of the lake."""
        return replace(self, readings=replace(self.readings))

    @property
    def family(self) -> str:
        return self.readings.family

    @property
    def lake(self) -> Lake:
        return self.readings.lake

    @property
    def registry(self) -> Registry:
        return self.run_settings.home.registry(self.family).of(self.output)

    @property
    def champion(self) -> Champion:
        return select_champion(self.registry, self.readings)

    @property
    def campaigns(self) -> list[str]:
        """The campaigns that the asset may read."""
        return self.readings.for_training if self.is_for_training else list(self.readings.campaigns)

    def cache_key(self, names: Collection[str], *extra: object) -> str:
        """A digest of the code, of these inputs and of `extra`. It reads only metadata, never a table."""
        view = self.readings.data_origin, (self.campaigns, self._assess_only) if upstream(self.family, names) else ()
        return digest(self.code_version, view, self.provenance(names), *map(self.version, names), *extra)

    def gather(self, names: Collection[str]) -> dict[str, Any]:
        """The value of each input."""
        self.require([name for name in names if name not in self.given])
        return {name: self.given[name] if name in self.given else self._value(name) for name in names}

    def require(self, names: Collection[str]) -> None:
        """Raise `NotEnoughData` if one of these inputs is empty for a reason, or `MissingInput` if one is not there."""
        if upstream(self.family, names) and not self.campaigns:
            purpose = " to learn from" if self.is_for_training else ""
            raise NotEnoughData(f"There is no {self.family} campaign{purpose}.")
        for name in filter(_is_computed, names):
            if (metadata := self._metadata(name)) is None:
                raise MissingInput(f"Materialize {self.family}/{name} first.")
            if metadata.empty_reason:
                raise NotEnoughData(metadata.empty_reason)

    def call(self, function: Callable[..., Result], **given: object) -> Result:
        """Call an asset's function with these arguments, and with the input that each other parameter names."""
        return function(**self.gather(parameters(function, exclude=given)), **given)

    def is_daily(self, name: str) -> bool:
        """Whether a parameter names a table that is kept by unit-days."""
        return name == "readings" or (_is_computed(name) and self.lake.is_daily(f"{self.family}/{name}"))

    def days(self, name: str) -> pd.DataFrame:
        """The stored unit-days of an input that `is_daily`."""
        if name != "readings":
            return layout.stored_days(self.lake, f"{self.family}/{name}")
        days = self.readings.days
        days = days[days["campaign"].isin(self.campaigns)]
        if self._labels.empty:
            return days
        # A label changes its unit-day, as a corrected row would.
        marks = pd.util.hash_pandas_object(self._labels, index=False).groupby(unit_days.ids_of(self._labels)).sum()
        return days.assign(digest=days["digest"] + marks.reindex(days["id"], fill_value=0).to_numpy("uint64"))

    def read_days(self, name: str, days: pd.DataFrame) -> pd.DataFrame:
        """The rows of some of an input's `days`."""
        if name == "readings":
            return inspections.with_labels(self.readings.read_days(days), self._labels)
        table = layout.read(self.lake, f"{self.family}/{name}", days)
        return self._learnable(table) if self.is_for_training else table

    def provenance(self, names: Collection[str]) -> Provenance:
        """The profile, model version and limits that shaped these inputs, which may not be this run's."""
        tables = [metadata for name in filter(_is_computed, names) if (metadata := self._metadata(name))]
        profile = max((table.profile for table in tables), default="")
        version = max((table.model_version for table in tables if table.model_version), default=None)
        limits = max((table.limits for table in tables), default="")
        if "profile" in names:
            profile = str(self.run_settings.profile)
        if "model" in names:
            card = self.served_card("model")
            version, profile = (card.version, profile or card.profile) if card else (None, profile)
        if "limits" in names:
            limits = self._value("limits").model_dump_json()
        return Provenance(profile, version, limits)

    def with_digests(self, metadata: PartMetadata, table: pd.DataFrame) -> PartMetadata:
        """`metadata` with the digests of a table computed from these inputs."""
        content = content_digest(table)
        if self.is_for_training:
            learnable = None
        else:
            learnable = content_digest(self._learnable(table)) if self._assess_only else content
        return replace(metadata, content_digest=content, learnable_digest=learnable)

    def version(self, name: str) -> object:
        """A value that changes whenever the input `name` does."""
        if name == "outlook":  # Too long to be digested as text.
            return int(pd.util.hash_pandas_object(self._value(name)).sum())
        if name in _NOT_TABLES:
            return self._value(name)
        if name == "readings":
            return self.readings.versions(self.campaigns), self._inspections.to_numpy().tolist()
        if is_model(name):
            return self.served_card(name)
        # By content, so that a table that is recomputed to the same rows invalidates nothing downstream.
        stored = self._metadata(name)
        return stored and (
            (self.is_for_training and stored.learnable_digest) or stored.content_digest,
            stored.empty_reason,
        )

    def served_card(self, name: str) -> ModelCard | None:
        """The card of the served model that the parameter `name` names."""
        inputs = self.of(output_of(name, "model"))
        version = inputs.champion.version
        return None if version is None else inputs.registry.card(version)

    @property
    def _assess_only(self) -> list[str]:
        allowed = set(self.readings.for_training)
        return [name for name in self.campaigns if name not in allowed]

    @property
    def _inspections(self) -> pd.DataFrame:
        """The family's inspections up to now that label a sample."""
        found = inspections.labelled(self.run_settings.home.events())
        is_its = found["family"].eq(self.family) & (found["time"] <= self.readings.now)
        return found.loc[is_its & (self.family in inspections.LEARNING_FAMILIES), ["equipment_id", "time", "label"]]

    @cached_property
    def _labels(self) -> pd.DataFrame:
        """The readings that those inspections label. Each is sought among its unit's last days with readings."""
        if (found := self._inspections).empty:
            return found
        days = self.readings.days
        pairs = found.assign(last=unit_days.days_of(found["time"])).merge(days[["equipment_id", "id", "day"]])
        pairs = (
            pairs[pairs["day"] <= pairs["last"]].sort_values("day").groupby(["equipment_id", "time"]).tail(_DAYS_SOUGHT)
        )
        columns = ["equipment_id", "time", *inspections.FAULT_GASES]
        return inspections.sample_labels(self.readings.read_days(days[days["id"].isin(pairs["id"])], columns), found)

    def _learnable(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows that training may read: those of its campaigns, and those of which such a campaign has a copy."""
        if "campaign" not in table:
            return table
        readings, allowed = self.readings, self.readings.for_training
        is_allowed = table["campaign"].isin(allowed) | table["campaign"].isna()
        copies = [name for name in allowed if name not in readings.in_service]
        if copies and "time" in table and not is_allowed.all():
            copied = readings.days[readings.days["campaign"].isin(copies)]
            copied = readings.read_days(copied[copied["id"].isin(unit_days.ids_of(table))], ["equipment_id", "time"])
            is_allowed |= unit_days.is_among(table, copied)
        return table[is_allowed].reset_index(drop=True)

    def _metadata(self, name: str) -> PartMetadata | None:
        return self.lake.metadata(f"{self.family}/{name}")

    def _value(self, name: str) -> Any:
        if is_model(name):
            card = self.served_card(name)
            return card and self.of(card.output).registry.load(card.version)
        home = self.run_settings.home
        loaders: dict[str, Callable[[], Any]] = {
            "profile": lambda: self.run_settings.profile,
            "seed": lambda: self.run_settings.seed,
            "limits": lambda: home.settings().limits_of(self.family, self.limits),
            "equipment": lambda: home.equipment(self.family),
            "events": lambda: home.events(self.family),
            "outlook": home.registers.outlook,
            "is_asked": lambda: None,
            "readings": lambda: inspections.with_labels(self.readings.read(self.campaigns), self._labels),
        }
        return loaders[name]() if name in loaders else self._read_table(name)

    def _read_table(self, name: str) -> pd.DataFrame:
        metadata, table = self._metadata(name), self.lake.read(f"{self.family}/{name}")
        if self.is_daily(name):
            table = unit_days.in_order(table)
        must_withhold = self.is_for_training and metadata and metadata.learnable_digest is not None
        return self._learnable(table) if must_withhold else table


def _is_computed(name: str) -> bool:
    return name not in (*_NOT_TABLES, "readings") and not is_model(name)
