"""`settings.yaml`: the user's changes to our defaults."""

import platform
import shutil
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, PositiveInt, field_validator, model_validator

from data_contracts.families import FAMILIES
from data_contracts.readers.yaml_files import Document, read_yaml, validate
from models.assessment.findings import Staleness
from models.profile import Profile

SETTINGS = "settings.yaml"


class Schedule(BaseModel, frozen=True, extra="forbid"):
    """When the night runs, and how much it does."""

    cron: str = "0 2 * * *"
    timezone: str = "UTC"
    profile: Profile = Profile.QUICK
    studies: bool = False

    @model_validator(mode="after")
    def _check_cron(self) -> "Schedule":
        if self.model_fields_set & {"cron", "timezone"}:
            import dagster as dg

            try:
                dg.ScheduleDefinition(job_name="night", cron_schedule=self.cron, execution_timezone=self.timezone)
            except dg.DagsterInvalidDefinitionError:
                raise ValueError('write a cron such as "0 2 * * *" and a timezone such as Europe/Berlin') from None
        return self


class Cluster(BaseModel, frozen=True, extra="forbid"):
    """The address of a running Dask scheduler, and of a PostgreSQL database if Dagster is to keep its records there."""

    dask: str
    postgres: str | None = Field(default=None, pattern=r"^postgres(ql)?://")


def _has_gpu() -> bool:
    """Whether this machine seems to have a GPU, guessed without importing torch."""
    return bool(shutil.which("nvidia-smi")) or (platform.system(), platform.machine()) == ("Darwin", "arm64")


class Settings(BaseModel, frozen=True, extra="forbid"):
    """The content of `settings.yaml`. Every key is optional."""

    limits: dict[str, dict[str, Any]] = {}
    staleness: Staleness = Staleness()
    schedule: Schedule = Schedule()
    notify: list[str] = []
    visits: PositiveInt = 20
    keep_days: PositiveInt = 90
    workers: PositiveInt | None = None
    gpu: bool = Field(default_factory=_has_gpu)
    cluster: Cluster | None = None

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A heading whose lines are all commented out means the default."""
        return {key: value for key, value in given.items() if value is not None}

    @field_validator("notify", mode="before")
    @classmethod
    def _one_or_many(cls, given: object) -> object:
        return [given] if isinstance(given, str) else given

    @field_validator("limits")
    @classmethod
    def _check_families(cls, limits: dict[str, Any]) -> dict[str, Any]:
        if unknown := sorted(limits.keys() - FAMILIES):
            raise ValueError(f"{unknown[0]!r} is none of the families {', '.join(FAMILIES)}")
        return limits

    @classmethod
    def read(cls, home: Path) -> "Settings":
        """The settings of a home."""
        return validate(cls, read_yaml(home / SETTINGS, SETTINGS) if (home / SETTINGS).exists() else {}, SETTINGS)

    def limits_of(self, family: str, defaults: type[Document]) -> Document:
        """A family's limits with the user's changes."""
        return validate(defaults, self.limits.get(family, {}), f"{SETTINGS}, limits of {family}")
