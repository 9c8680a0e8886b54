"""The home folder, which holds a user's campaigns and all that is made from them."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from filelock import BaseFileLock, FileLock

from resources.campaigns.folder import Campaigns
from resources.campaigns.kept import Kept
from resources.lake.store import WORK, Lake
from resources.registers import Registers
from resources.registry.store import Registry
from resources.settings import Settings


@dataclass(frozen=True)
class Home:
    """The paths and stores of one home folder."""

    root: Path

    @property
    def campaigns(self) -> Campaigns:
        return Campaigns(self.root / "campaigns", self.lake.root / WORK / "campaigns.json")

    @property
    def kept(self) -> Kept:
        return Kept(self.root / "kept")

    @property
    def lake(self) -> Lake:
        return Lake(self.root / "lake")

    @property
    def registers(self) -> Registers:
        return Registers(self.root, self.lake)

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def dagster(self) -> Path:
        return self.root / "dagster"

    def lock(self, name: str) -> BaseFileLock:
        """A lock among processes. The system frees it when its holder dies."""
        return FileLock(self.root / ".locks" / name)

    def registry(self, family: str) -> Registry:
        return Registry(self.root / "registry" / family)

    def settings(self) -> Settings:
        return Settings.read(self.root)

    def equipment(self, family: str | None = None) -> pd.DataFrame:
        """What is known of each unit, by `equipment_id`; for a family, only what its rules may use."""
        return self.registers.equipment(family)

    def events(self, family: str | None = None) -> pd.DataFrame:
        """The events in time order; for a family, only the work that was done on its equipment."""
        return self.registers.events(family)

    def notes(self) -> list[str]:
        """What the user wrote to no effect: in the registers, and among single units' limits."""
        return [*self.registers.notes(), *self.registers.unmatched_limits(self.settings().limits)]
