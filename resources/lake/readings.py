"""A family's validated readings, across campaigns and as of a time."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import pandas as pd

from data_contracts.families import FAMILIES, schema_of
from data_contracts.ingest import deduplicate
from resources.lake.store import Lake, PartMetadata


@dataclass(frozen=True)
class ReadingsView:
    """The readings of a family that have passed their contract, up to `now`."""

    lake: Lake
    family: str
    now: pd.Timestamp

    @cached_property
    def campaigns(self) -> dict[str, PartMetadata]:
        """The metadata of each campaign that has a reading up to now, by name."""
        parts = self.lake.metadata_by_part(self._key)
        return {name: part for name, part in parts.items() if not self._is_future(part.first_time)}

    @property
    def data_origin(self) -> str:
        """`measured` or `simulated`; a home never holds both."""
        return next((metadata.origin for metadata in self.campaigns.values()), "measured")

    @property
    def for_training(self) -> list[str]:
        """The campaigns that may be learned from."""
        return [name for name, metadata in self.campaigns.items() if metadata.use != "assess"]

    @property
    def in_service(self) -> list[str]:
        """The campaigns of the fleet's own equipment, as against test specimens and collections of cases."""
        return [name for name, metadata in self.campaigns.items() if metadata.use != "learn"]

    def read(self, campaigns: list[str]) -> pd.DataFrame:
        """These campaigns' readings by equipment and time; a reading that several hold counts once."""
        rows = self.lake.read(self._key, campaigns)
        if any(map(self._has_hidden_rows, campaigns)):
            rows = rows[~(rows["time"] > self.now)].reset_index(drop=True)
        return deduplicate.drop_duplicates(rows, self._identity) if len(campaigns) > 1 else rows

    def equipment(self, campaign: str) -> frozenset[str]:
        """The ids in a campaign."""
        metadata = self.campaigns.get(campaign) or self.lake.metadata(self._key, campaign)
        return _equipment(self.lake, self._key, campaign, metadata.cache_key) if metadata else frozenset()

    def overlap(self, campaign: str) -> pd.DataFrame:
        """The rows that this campaign shares with others, and which of them is kept; see `deduplicate.Resolved`."""
        ids_here = self.equipment(campaign)
        others = [name for name in self.campaigns if name != campaign and ids_here & self.equipment(name)]
        if not others:
            return pd.DataFrame(columns=["kind"])
        merged = deduplicate.resolve(
            dict(self.lake.read(self._key, [campaign, *others]).items()), self._identity
        ).merged
        return merged[merged["campaign"].eq(campaign) | merged["kept_campaign"].eq(campaign)]

    def versions(self, campaigns: list[str]) -> list[str]:
        """For each campaign, a value that changes whenever `read` would return other rows."""

        def count_hidden(name: str) -> int:
            if not self._has_hidden_rows(name):
                return 0
            return int((self.lake.read(self._key, [name], ["time"])["time"] > self.now).sum())

        return [f"{self.campaigns[name].cache_key}:{count_hidden(name)}" for name in campaigns]

    def cohorts(self) -> dict[str, list[str]]:
        """The groups of campaigns that share equipment, each under its first name. Histories run across them."""
        cohorts: list[tuple[frozenset[str], list[str]]] = []
        for name in self.campaigns:
            equipment = self.equipment(name)
            joined = [cohort for cohort in cohorts if cohort[0] & equipment]
            names = sorted([name, *(other for _, others in joined for other in others)])
            cohorts = [cohort for cohort in cohorts if cohort not in joined]
            cohorts.append((equipment.union(*(ids for ids, _ in joined)), names))
        return {names[0]: names for _, names in cohorts}

    @property
    def _key(self) -> str:
        return f"{self.family}/readings"

    @property
    def _identity(self) -> tuple[str, ...]:
        return schema_of(self.family, self._key).identity

    def _has_hidden_rows(self, campaign: str) -> bool:
        return self._is_future(self.campaigns[campaign].last_time)

    def _is_future(self, time: pd.Timestamp | None) -> bool:
        return time is not None and time > self.now


def known_equipment(lake: Lake, families: Iterable[str] = FAMILIES) -> set[str]:
    """Every id in the readings of these families."""
    parts = [(key, *part) for key in map("{}/readings".format, families) for part in lake.metadata_by_part(key).items()]
    return {name for key, campaign, metadata in parts for name in _equipment(lake, key, campaign, metadata.cache_key)}


@lru_cache(maxsize=10_000)
def _equipment(lake: Lake, key: str, campaign: str, _cache_key: str) -> frozenset[str]:
    return frozenset(lake.read(key, [campaign], ["equipment_id"])["equipment_id"].unique())
