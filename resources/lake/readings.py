"""A family's published readings, seen across campaigns and as of a time."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import pandas as pd

from data_contracts.families import FAMILIES, schema_of
from data_contracts.ingest import deduplicate
from resources.lake.store import Lake, Tag


@dataclass(frozen=True)
class Published:
    """The readings that have passed their contract, up to `now`."""

    lake: Lake
    family: str
    now: pd.Timestamp

    @cached_property
    def tags(self) -> dict[str, Tag]:
        """The tag of each campaign that has a reading up to now."""
        tags = self.lake.tags(self._key)
        return {name: tag for name, tag in tags.items() if not pd.Timestamp(tag.facts["first"]) > self.now}

    @property
    def data_origin(self) -> str:
        """`measured` or `simulated`; a home never holds both."""
        return next((tag.facts["origin"] for tag in self.tags.values()), "measured")

    @property
    def for_training(self) -> list[str]:
        """The campaigns that may be learned from."""
        return [name for name, tag in self.tags.items() if tag.facts["use"] != "assess"]

    @property
    def in_service(self) -> list[str]:
        """The campaigns of the fleet's own equipment, as against test specimens and collections of cases."""
        return [name for name, tag in self.tags.items() if tag.facts["use"] != "learn"]

    def read(self, campaigns: list[str]) -> pd.DataFrame:
        """These campaigns' readings by equipment and time; a reading that several hold counts once."""
        rows = self.lake.read(self._key, campaigns)
        if any(map(self._hides_some, campaigns)):
            rows = rows[~(rows["time"] > self.now)].reset_index(drop=True)
        return deduplicate.merged(rows, self._identity) if len(campaigns) > 1 else rows

    def equipment(self, campaign: str) -> frozenset[str]:
        """The ids in a campaign."""
        tag = self.tags.get(campaign) or self.lake.tag(self._key, campaign)
        return _equipment(self.lake, self._key, campaign, tag.stamp) if tag else frozenset()

    def overlap(self, campaign: str) -> pd.DataFrame:
        """The rows that give way to another campaign's, where this is one of the two; see `repeats.Resolved`."""
        own = self.equipment(campaign)
        others = [name for name in self.tags if name != campaign and own & self.equipment(name)]
        if not others:
            return pd.DataFrame(columns=["kind"])
        merged = deduplicate.resolve(
            dict(self.lake.read(self._key, [campaign, *others]).items()), self._identity
        ).merged
        return merged[merged["campaign"].eq(campaign) | merged["kept_campaign"].eq(campaign)]

    def stamps(self, campaigns: list[str]) -> list[str]:
        """Marks that change whenever `read` would give other rows."""

        def hidden(name: str) -> int:
            if not self._hides_some(name):
                return 0
            return int((self.lake.read(self._key, [name], ["time"])["time"] > self.now).sum())

        return [f"{self.tags[name].stamp}:{hidden(name)}" for name in campaigns]

    def cohorts(self) -> dict[str, list[str]]:
        """Campaigns that share equipment, under the first name of each: a history continues across them."""
        cohorts: list[tuple[frozenset[str], list[str]]] = []
        for name in self.tags:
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

    def _hides_some(self, campaign: str) -> bool:
        return bool(pd.Timestamp(self.tags[campaign].facts["last"]) > self.now)


def known_equipment(lake: Lake) -> set[str]:
    """Every id in the readings of every family."""
    parts = [(key, *part) for key in map("{}/readings".format, FAMILIES) for part in lake.tags(key).items()]
    return {name for key, campaign, tag in parts for name in _equipment(lake, key, campaign, tag.stamp)}


@lru_cache(maxsize=10_000)
def _equipment(lake: Lake, key: str, campaign: str, _stamp: str) -> frozenset[str]:
    return frozenset(lake.read(key, [campaign], ["equipment_id"])["equipment_id"].unique())
