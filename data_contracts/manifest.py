"""`campaign.yaml`: what a campaign's files cannot say for themselves."""

from typing import Literal
from zoneinfo import available_timezones

from pydantic import BaseModel, field_validator, model_validator

MANIFEST = "campaign.yaml"


class Column(BaseModel, frozen=True, extra="forbid"):
    """The user's header for one of our columns, and the unit of its values."""

    source: str
    unit: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_header(cls, given: object) -> object:
        return {"source": given} if isinstance(given, str) else given


class Manifest(BaseModel, frozen=True, extra="forbid", coerce_numbers_to_str=True):
    """The keys of every family; a family that needs more declares a subclass."""

    family: str
    origin: Literal["measured", "simulated"] = "measured"
    use: Literal["train", "assess", "learn"] = "train"
    files: list[str] = []
    timezone: str | None = None
    date_order: Literal["day_first", "month_first"] | None = None
    equipment_id: str | None = None
    columns: dict[str, Column] = {}
    covariates: list[str] = []

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, zone: str | None) -> str | None:
        if zone is not None and zone not in available_timezones():
            raise ValueError(f"{zone!r} is no time zone; write one such as UTC or Europe/Berlin")
        return zone
