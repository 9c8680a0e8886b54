"""The home folder, which holds a user's campaigns and all that is made from them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

import pandas as pd
from filelock import BaseFileLock, FileLock

from data_contracts.ingest import equipment_and_events
from resources.campaigns.folder import Campaigns
from resources.fs.file_signature import FileSignature
from resources.lake.readings import known_equipment
from resources.lake.store import Lake
from resources.registry.store import Registry
from resources.settings import Settings

Reader: TypeAlias = Callable[[Path, Collection[str]], pd.DataFrame]


@dataclass(frozen=True)
class Home:
    """The paths and stores of one home folder."""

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
        """`equipment.csv`, indexed by `equipment_id`; empty if there is no such file."""
        return self._read_register(equipment_and_events.read_equipment, self.root / "equipment.csv")

    def events(self) -> pd.DataFrame:
        """`events.csv` in time order; empty if there is no such file."""
        return self._read_register(equipment_and_events.read_events, self.root / "events.csv")

    def _read_register(self, read: Reader, path: Path) -> pd.DataFrame:
        """A register, parsed again only when it or the known ids change: every cache key asks for it."""
        signature = FileSignature.of(path)
        return _parse_register(read, path, signature, frozenset(known_equipment(self.lake) if signature else ())).copy()


@lru_cache(maxsize=8)
def _parse_register(read: Reader, path: Path, _signature: FileSignature | None, known: frozenset[str]) -> pd.DataFrame:
    return read(path, known)
