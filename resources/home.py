"""The home folder, which holds a user's campaigns and all that is made from them."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from filelock import BaseFileLock, FileLock

from data_contracts import registers
from resources.campaigns import Campaigns
from resources.lake import Lake
from resources.published import known_equipment
from resources.registry import Registry
from resources.settings import Settings


@dataclass(frozen=True)
class Home:
    """Where each thing lies."""

    root: Path

    @property
    def campaigns(self) -> Campaigns:
        return Campaigns(self.root / "campaigns")

    @property
    def lake(self) -> Lake:
        return Lake(self.root / "lake")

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

    def equipment(self) -> pd.DataFrame:
        return registers.read_equipment(self.root / "equipment.csv", lambda: known_equipment(self.lake))

    def events(self) -> pd.DataFrame:
        return registers.read_events(self.root / "events.csv", lambda: known_equipment(self.lake))
