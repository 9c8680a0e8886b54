"""`campaign.yaml`: what gridhealth must know about a campaign and cannot tell from its files."""

import codecs
import re
from difflib import get_close_matches
from functools import cache
from pathlib import PureWindowsPath
from typing import Annotated, Literal
from zoneinfo import available_timezones

from pydantic import BaseModel, BeforeValidator, Field, PositiveInt, field_validator, model_validator

from data_contracts.schema.source import Source

MANIFEST = "campaign.yaml"

StringList = Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str | int) else given)]


class Column(BaseModel, frozen=True, extra="forbid", coerce_numbers_to_str=True):
    """The user's header for one of our columns, and the unit of its values."""

    source: str
    unit: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_header(cls, given: object) -> object:
        return {"source": given} if isinstance(given, str | int | float) else given


class TagMapping(BaseModel, frozen=True, extra="forbid", coerce_numbers_to_str=True):
    """The column, equipment and unit that one tag of a historian stands for."""

    column: str
    equipment_id: str | None = None
    unit: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: object) -> object:
        return {"column": given} if isinstance(given, str) else given


class ReadOptions(BaseModel, frozen=True, extra="forbid", coerce_numbers_to_str=True):
    """The keys that say how to read a table. `overrides` may set them for some files only."""

    timezone: str | None = None
    date_order: Literal["day_first", "month_first", "year_first"] | None = None
    swapped_dates: bool | None = None
    decimal: Literal["point", "comma"] | None = None
    encoding: str | None = None
    sheets: StringList = []
    header_row: PositiveInt | None = None
    equipment_id: Annotated[str, Field(pattern=r"\S")] | None = None
    fill_down: bool | None = None
    columns: dict[str, Column | None] = {}

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, zone: str | None) -> str | None:
        if zone is None or zone.casefold() in _zones():
            return zone and _zones()[zone.casefold()]
        if re.fullmatch(r"UTC[+-](0\d|1[0-4]):[0-5]\d", zone):
            return zone
        by_city = {name.rpartition("/")[2]: known for name, known in _zones().items()}
        nearest = get_close_matches(zone.casefold().rpartition("/")[2][:50], by_city, n=1, cutoff=0.75)
        example = by_city[nearest[0]] if nearest else "Europe/Berlin"
        raise ValueError(f"{zone!r} is no time zone. Write one such as {example}, UTC or UTC+01:00")

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            "".encode(encoding or "utf-8")
        except LookupError:
            raise ValueError(f"{encoding!r} is no text encoding. Write one such as cp1251 or gb18030") from None
        return encoding and codecs.lookup(encoding).name


class Manifest(ReadOptions, frozen=True):
    """The keys of every family; a family that needs more declares a subclass."""

    family: str
    origin: Literal["measured", "simulated"] = "measured"
    use: Literal["train", "assess", "learn"] = "train"
    files: StringList = []
    source: Source | None = Field(default=None, exclude=True)  # Where files come from does not shape their rows.
    covariates: StringList = []
    tags: dict[str, TagMapping] = {}
    labels: dict[str, str | None] = {}
    overrides: dict[str, ReadOptions] = {}

    @field_validator("files")
    @classmethod
    def _inside_folder(cls, patterns: list[str]) -> list[str]:
        for pattern in patterns:
            path = PureWindowsPath(pattern)
            if path.anchor or ".." in path.parts:
                raise ValueError(f"{pattern!r} lies outside the campaign's folder. Copy the files into it")
            if not path.parts or any("**" in part != "**" or len(part) > 255 or "\0" in part for part in path.parts):
                raise ValueError(f'{pattern!r} is no pattern. Write one such as "*.csv" or "**/*.csv"')
        return [pattern.replace("\\", "/") for pattern in patterns]


@cache
def _zones() -> dict[str, str]:
    return {zone.casefold(): zone for zone in sorted(available_timezones() - {"localtime"})}
