"""A family's validated readings, across campaigns and as of a time."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

import numpy as np
import pandas as pd

from data_contracts.families import FAMILIES, schema_of
from data_contracts.ingest import deduplicate
from resources.lake import layout, part_file, unit_days
from resources.lake.part_file import PartMetadata
from resources.lake.store import Lake

# A `now` that hides no reading.
NEVER = pd.Timestamp("2200-01-01", tz="UTC")


def parts_by_campaign(lake: Lake, key: str) -> dict[str, dict[str, PartMetadata]]:
    """The metadata of the parts of one of the campaigns' tables, by campaign and part."""
    found: dict[str, dict[str, PartMetadata]] = defaultdict(dict)
    for part, metadata in lake.metadata_by_part(key).items():
        found[metadata.campaign or part][part] = metadata
    return dict(sorted(found.items()))


def stored_campaigns(lake: Lake, family: str) -> dict[str, PartMetadata]:
    """The metadata of each campaign that has readings, over all its parts."""
    return ReadingsView(lake, family, NEVER).campaigns


@dataclass(frozen=True)
class ReadingsView:
    """The readings of a family that have passed their contract, up to `now`."""

    lake: Lake
    family: str
    now: pd.Timestamp

    @cached_property
    def all_campaigns(self) -> dict[str, PartMetadata]:
        """The metadata of each campaign over all its parts, by name, whether or not its readings are hidden."""
        return {name: _combine(list(parts.values())) for name, parts in self._parts.items()}

    @cached_property
    def campaigns(self) -> dict[str, PartMetadata]:
        """Those of `all_campaigns` that have a reading up to now."""
        return {name: each for name, each in self.all_campaigns.items() if not self._is_future(each.first_time)}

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

    def equipment(self, *campaigns: str) -> frozenset[str]:
        """The ids in these campaigns."""
        parts = [part for name in campaigns for part in self._parts.get(name, {}).items()]
        return frozenset().union(*(_equipment(self.lake, self._key, *part) for part in parts))

    @cached_property
    def stored_days(self) -> pd.DataFrame:
        """The unit-days of every campaign, hidden or not, each with its `part`, `campaign` and `precedence`."""
        days = layout.stored_days(self.lake, self._key, [part for parts in self._parts.values() for part in parts])
        campaign = {part: name for name, parts in self._parts.items() for part in parts}
        precedence = {name: place for place, name in enumerate(self._by_precedence(self._parts))}
        names = days["part"].map(campaign).astype("category")
        return days.assign(campaign=names, precedence=names.map(precedence).astype(int))

    @cached_property
    def days(self) -> pd.DataFrame:
        """Those of `stored_days` that have a reading up to now. One that has later ones too has another digest."""
        days, today = self.stored_days, unit_days.day_of(self.now)
        days = days[(days["day"] <= today) | (days["day"] == unit_days.UNDATED)]
        if not self.hides_readings:
            return days
        is_today, cut = days["day"] == today, []
        for part, stored in days[is_today].groupby("part", observed=True):
            rows = self.lake.read_days(self._key, str(part), stored["id"].to_numpy()).to_pandas()
            shown = unit_days.describe(rows[rows["time"] <= self.now])[["id", "rows", "digest"]]
            cut.append(stored.drop(columns=["rows", "digest"]).merge(shown, on="id"))
        return pd.concat([days[~is_today], *cut], ignore_index=True)

    @property
    def hides_readings(self) -> bool:
        """Whether any reading is later than now."""
        return any(self._is_future(metadata.last_time) for metadata in self.all_campaigns.values())

    def read(self, campaigns: Collection[str]) -> pd.DataFrame:
        """These campaigns' readings by equipment and time; a reading that several hold counts once."""
        parts = [part for name in self._by_precedence(campaigns) for part in self._parts[name]]
        rows = part_file.to_frame(self.lake.read_rows(self._key, part, None) for part in parts)
        return self._tidy(rows, may_repeat=len(campaigns) > 1) if parts else rows

    def read_days(self, days: pd.DataFrame, columns: list[str] | None = None) -> pd.DataFrame:
        """The readings of some of `days`, as `read` gives them. `columns` must name the equipment and the time."""
        if days.empty:
            return layout.no_rows(self.lake, self._key)
        return self._tidy(self._rows_of(days, columns), may_repeat=not days["id"].is_unique)

    def newest(self, table: str, days: int, columns: list[str] | None = None) -> pd.DataFrame:
        """Of `readings` or a table that is kept by unit-days, each unit's last `days` days that have rows up to now."""
        key, names = f"{self.family}/{table}", columns and list(dict.fromkeys(["equipment_id", "time", *columns]))
        held = self.days if key == self._key else layout.stored_days(self.lake, key)
        held = held[(held["rows"] > 0) & ~held["day"].between(unit_days.day_of(self.now), unit_days.UNDATED, "neither")]
        held = held[held.groupby("equipment_id")["day"].rank("dense", ascending=False) <= days]
        return self.read_days(held, names) if key == self._key else layout.read(self.lake, key, held, names)

    def overlap(self, campaign: str) -> pd.DataFrame:
        """The rows that this campaign shares with others, and which of them is kept; see `deduplicate.Resolved`."""
        days = self.stored_days
        shared = days[days["id"].duplicated(keep=False) & days["id"].isin(days["id"][days["campaign"] == campaign])]
        if shared.empty:
            return pd.DataFrame(columns=["kind"])
        merged = deduplicate.resolve(dict(self._rows_of(shared).items()), self._identity).merged
        return merged[merged["campaign"].eq(campaign) | merged["kept_campaign"].eq(campaign)]

    def versions(self, campaigns: Collection[str]) -> list[str]:
        """For each campaign, a value that changes whenever `read` would return other rows."""

        def count_shown(name: str) -> int | None:
            hides_some = self._is_future(self.campaigns[name].last_time)
            return int(self.days["rows"][self.days["campaign"] == name].sum()) if hides_some else None

        return [f"{self.campaigns[name].cache_key}:{count_shown(name)}" for name in campaigns]

    @cached_property
    def _parts(self) -> dict[str, dict[str, PartMetadata]]:
        return parts_by_campaign(self.lake, self._key)

    @property
    def _key(self) -> str:
        return f"{self.family}/readings"

    @property
    def _identity(self) -> tuple[str, ...]:
        return schema_of(self.family, self._key).identity

    def _rows_of(self, days: pd.DataFrame, columns: list[str] | None = None) -> pd.DataFrame:
        by_part = days.groupby(["precedence", "part"], observed=True)["id"]
        read = partial(self.lake.read_days, self._key, columns=columns)
        return part_file.to_frame(read(str(part), ids.to_numpy()) for (_, part), ids in by_part)

    def _by_precedence(self, campaigns: Collection[str]) -> list[str]:
        """The campaigns, each before those that overrule it. A copy to learn from never overrules the fleet's own."""
        return sorted(campaigns, key=lambda name: (self.all_campaigns[name].use != "learn", name))

    def _tidy(self, rows: pd.DataFrame, may_repeat: bool) -> pd.DataFrame:
        if (is_hidden := rows["time"] > self.now).any():
            rows = rows[~is_hidden]
        if may_repeat:
            return deduplicate.drop_duplicates(rows, self._identity)
        return unit_days.in_order(rows)

    def _is_future(self, time: pd.Timestamp | None) -> bool:
        return time is not None and time > self.now


def known_equipment(lake: Lake, families: Iterable[str] = FAMILIES) -> set[str]:
    """Every id in the readings of these families."""
    views = (ReadingsView(lake, family, NEVER) for family in families)
    return {name for view in views for name in view.equipment(*view.all_campaigns)}


def _combine(parts: list[PartMetadata]) -> PartMetadata:
    """The metadata of a campaign, from that of its parts."""
    firsts, lasts = [part.first_time for part in parts], [part.last_time for part in parts if part.last_time]
    cache_key = hashlib.sha256("".join(part.cache_key for part in parts).encode()).hexdigest()[:16]
    first = min(filter(None, firsts)) if all(firsts) else None
    return replace(parts[-1], cache_key=cache_key, first_time=first, last_time=max(lasts, default=None))


@lru_cache(maxsize=100_000)
def _equipment(lake: Lake, key: str, part: str, _metadata: PartMetadata) -> frozenset[str]:
    footer = lake.footer(key, part)
    held = footer.unit_days if footer and footer.unit_days is not None else None
    ids = (lake.read_rows(key, part, None, ["equipment_id"]) if held is None else held)["equipment_id"]
    return frozenset(np.asarray(ids.unique()))
