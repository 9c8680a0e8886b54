"""The manifest keys that tie waveform files to arresters, times and channels."""

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, Field, FiniteFloat, model_validator

from data_contracts.schema.manifest import Manifest

ChannelRole = Literal["current", "voltage", "uhf_1", "uhf_2"]


class Channel(BaseModel, frozen=True, extra="forbid", coerce_numbers_to_str=True):
    """Which channel of a record plays a role, and what its probe does.

    Attributes:
        source: The channel's name in the file.
        scale: What one unit of the recorded value stands for; negative for a reversed probe.
        unit: The unit of the scaled value; by default the file's.
    """

    source: str | None = None
    scale: FiniteFloat = 1.0
    unit: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: object) -> object:
        return {"source": given} if isinstance(given, str | int) else given


class ArresterManifest(Manifest, frozen=True):
    """`acquisitions` holds the rows of a sheet, under our column names, for those who keep no sheet."""

    channels: dict[ChannelRole, Channel] = Field(default_factory=dict)
    acquisitions: list[dict[str, str | int | float | datetime | date]] = Field(default_factory=list)
