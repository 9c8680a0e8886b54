"""Keep Dagster's partitions and the lake in step with the campaign folders."""

import dagster as dg

from assets import ingestion
from assets.factory.discovery import FAMILIES
from resources.home import Home


def register(home: Home, instance: dg.DagsterInstance) -> dict[str, list[str]]:
    """Make each campaign a partition of its family, and nothing else; give each family's campaigns."""
    sound, _ = home.campaigns.survey()
    found = {family: [name for name in sound if sound[name].schema.family == family] for family in FAMILIES}
    for family, names in found.items():
        partitions = ingestion.partitions_name(family)
        known = set(instance.get_dynamic_partitions(partitions))
        instance.add_dynamic_partitions(partitions, [name for name in names if name not in known])
        for gone in known.difference(names):
            instance.delete_dynamic_partition(partitions, gone)
    return found


def withdraw(home: Home) -> None:
    """Take what has left a family out of its tables. A campaign whose manifest has a slip keeps its results."""
    sound, unsound = home.campaigns.survey()
    for family in FAMILIES:
        kept = {*unsound, *(name for name in sound if sound[name].schema.family == family)}
        for table in ingestion.TABLES:
            home.lake.keep_only(f"{family}/{table}", kept)


def is_read(home: Home, family: str, name: str) -> bool:
    """Whether the lake holds a campaign as it now stands. A refused one is tried again: the cause may lie elsewhere."""
    stamp = ingestion.campaign_stamp(home, family, name)
    return all((tag := home.lake.tag(f"{family}/{table}", name)) and tag.stamp == stamp for table in ingestion.TABLES)


def refusals(home: Home) -> list[dict[str, str]]:
    """The rows of `fleet/campaigns` that were refused."""
    return [row for row in home.lake.read("fleet/campaigns").to_dict("records") if row["state"] == "refused"]
