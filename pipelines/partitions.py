"""Keep Dagster's partitions in step with the campaign folders."""

from contextlib import suppress

import dagster as dg

from assets.steps import pulls
from assets.steps.campaigns import contract_evaluation, partitions_name
from data_contracts.errors import InputError
from data_contracts.families import FAMILIES, schema_of
from data_contracts.readers.yaml_files import read_yaml
from data_contracts.schema.manifest import MANIFEST
from resources.home import Home


def sync(home: Home, instance: dg.DagsterInstance) -> dict[str, list[str]]:
    """Make each family's partitions match its campaign folders. Returns each family's campaign names."""
    valid, invalid = home.campaigns.open_all()
    family_of = {name: campaign.schema.family for name, campaign in valid.items()}
    for name in invalid:
        # A slip in another key leaves the family known, and so fails that family's contract check.
        with suppress(InputError, OSError):
            keys = read_yaml(home.campaigns.root / name / MANIFEST, MANIFEST)
            family_of[name] = schema_of(keys.get("family"), MANIFEST).family
    found = {family: sorted(name for name in family_of if family_of[name] == family) for family in FAMILIES}
    for family, names in found.items():
        partitions = partitions_name(family)
        known = set(instance.get_dynamic_partitions(partitions))
        if new := [name for name in names if name not in known]:
            instance.add_dynamic_partitions(partitions, new)
        if gone := known.difference(names):
            instance.report_runless_asset_event(contract_evaluation(home, family, names))
            for name in gone:
                instance.delete_dynamic_partition(partitions, name)
    _sync_pulls(instance, {name for name, campaign in valid.items() if campaign.manifest.source})
    return found


def _sync_pulls(instance: dg.DagsterInstance, names: set[str]) -> None:
    known = set(instance.get_dynamic_partitions(pulls.PARTITIONS))
    if new := sorted(names - known):
        instance.add_dynamic_partitions(pulls.PARTITIONS, new)
    for name in known - names:
        instance.delete_dynamic_partition(pulls.PARTITIONS, name)
