"""`settings.yaml`: the user's departures from our defaults."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel

from data_contracts.documents import Document, read_yaml, validated
from models.fleet import Staleness

SETTINGS = "settings.yaml"


class Settings(BaseModel, frozen=True, extra="forbid"):
    """Every key is optional."""

    limits: dict[str, dict[str, Any]] = {}
    staleness: Staleness = Staleness()

    @classmethod
    def read(cls, home: Path) -> "Settings":
        """The settings of a home."""
        return validated(cls, read_yaml(home / SETTINGS, SETTINGS) if (home / SETTINGS).exists() else {}, SETTINGS)

    def limits_of(self, family: str, defaults: type[Document]) -> Document:
        """A family's limits with the user's changes."""
        return validated(defaults, self.limits.get(family, {}), f"{SETTINGS}, limits of {family}")
