"""The one Dagster resource: the home and the options of a run.

Its key is `workspace`, under which users write these options in the launchpad.
"""

from functools import partial
from typing import Any

import dagster as dg
import pandas as pd
from pydantic import Field

from data_contracts.errors import InputError
from models.profile import Profile
from resources.fs import process_id
from resources.home import Home
from resources.lake.readings import NEVER, ReadingsView
from resources.location import home_folder

PROCESS_TAG = "gridhealth/process"


class RunSettings(dg.ConfigurableResource):
    """The options of a run. Each field is run configuration, which the UI's launchpad can change."""

    folder: str | None = Field(
        default=None, description="The home; by default GRIDHEALTH_HOME, else ./gridhealth-home."
    )
    profile: Profile = Field(default=Profile.QUICK, description="The budget of epochs, trials, seeds and repeats.")
    seed: int = Field(default=0, description="Fixes every split and every training.")
    as_of: str | None = Field(default=None, description="An ISO time that stands for now and hides later readings.")
    reuse: bool = Field(
        default=False, description="Leave an asset as it is when nothing that it depends on has changed."
    )

    @property
    def home(self) -> Home:
        return Home(home_folder(self.folder))

    @property
    def now(self) -> pd.Timestamp:
        """The time of the run. An `as_of` that is no time fails the step that asks, with a message."""
        try:
            return parse_time(self.as_of, "`as_of`") if self.as_of else pd.Timestamp.now("UTC")
        except InputError as error:
            raise dg.Failure(str(error)) from None

    def readings(self, family: str) -> ReadingsView:
        """A family's readings. Only `as_of` hides any: one that a wrong clock has dated ahead still counts."""
        return ReadingsView(self.home.lake, family, self.now if self.as_of else NEVER)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker gets the options alone, with the home that they mean here."""
        options: dict[str, Any] = self.model_dump() | {"folder": str(self.home.root)}
        return partial(RunSettings, **options), ()

    def setup_for_execution(self, context: dg.InitResourceContext) -> None:
        """Tag the run with its process id, so that it can be marked as failed if that process is killed."""
        if context.instance and context.run and PROCESS_TAG not in context.run.tags:
            context.instance.add_run_tags(context.run.run_id, {PROCESS_TAG: process_id.current()})

    def run_config(self) -> dict[str, object]:
        """These options as the configuration of another run."""
        return self.model_dump(exclude_none=True) | {"profile": self.profile.name}


def parse_time(text: str, option: str) -> pd.Timestamp:
    """The ISO time that a user gave for an option; UTC unless it has an offset."""
    if pd.isna(time := pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)):
        raise InputError(f"{option} {text!r} is no time. Write it as 2026-03-31 or 2026-03-31T18:00+01:00.")
    return time
