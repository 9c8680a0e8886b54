"""Keep Dagster's partitions and the lake in step with the campaign folders."""

import dagster as dg

from assets.factory.dagster_ingestion import partitions_name
from assets.factory.discovery import FAMILIES
from resources.home import Home


def sync(home: Home, instance: dg.DagsterInstance) -> dict[str, list[str]]:
    """Make each family's partitions match its campaign folders. Returns each family's campaign names."""
    valid, _ = home.campaigns.open_all()
    found = {family: [name for name in valid if valid[name].schema.family == family] for family in FAMILIES}
    for family, names in found.items():
        partitions = partitions_name(family)
        known = set(instance.get_dynamic_partitions(partitions))
        instance.add_dynamic_partitions(partitions, [name for name in names if name not in known])
        for gone in known.difference(names):
            instance.delete_dynamic_partition(partitions, gone)
    return found


def refused_campaigns(home: Home) -> list[dict[str, str]]:
    """The rows of `fleet/campaigns` that were refused."""
    return [row for row in home.lake.read("fleet/campaigns").to_dict("records") if row["state"] == "refused"]
