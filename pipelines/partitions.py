"""Keep Dagster's partitions and the lake in step with the campaign folders."""

import dagster as dg

from assets import ingestion
from assets.factory.discovery import FAMILIES
from resources.home import Home


def sync(home: Home, instance: dg.DagsterInstance) -> dict[str, list[str]]:
    """Make each family's partitions match its campaign folders. Returns each family's campaign names."""
    valid, _ = home.campaigns.open_all()
    found = {family: [name for name in valid if valid[name].schema.family == family] for family in FAMILIES}
    for family, names in found.items():
        partitions = ingestion.partitions_name(family)
        known = set(instance.get_dynamic_partitions(partitions))
        instance.add_dynamic_partitions(partitions, [name for name in names if name not in known])
        for gone in known.difference(names):
            instance.delete_dynamic_partition(partitions, gone)
    return found


def remove_withdrawn(home: Home) -> None:
    """Delete the tables of campaigns that have left a family. One with an invalid manifest keeps its own."""
    valid, invalid = home.campaigns.open_all()
    for family in FAMILIES:
        kept = {*invalid, *(name for name in valid if valid[name].schema.family == family)}
        for table in ingestion.TABLES:
            home.lake.keep_only(f"{family}/{table}", kept)


def is_ingested(home: Home, family: str, name: str) -> bool:
    """Whether the lake holds a campaign's present files. A refused one never counts, so it is tried again."""
    cache_key = ingestion.campaign_cache_key(home, family, name)
    return all(
        (metadata := home.lake.metadata(f"{family}/{table}", name)) and metadata.cache_key == cache_key
        for table in ingestion.TABLES
    )


def refused_campaigns(home: Home) -> list[dict[str, str]]:
    """The rows of `fleet/campaigns` that were refused."""
    return [row for row in home.lake.read("fleet/campaigns").to_dict("records") if row["state"] == "refused"]
