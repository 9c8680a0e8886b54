"""The Dagster asset that pulls campaigns' files from databases and URLs, with one partition for each campaign."""

import dagster as dg

from assets import sources
from assets.factory.versioning import digest
from data_contracts.errors import InputError
from data_contracts.schema.declaration import Campaign
from resources.home import Home
from resources.run_settings import RunSettings
from resources.sources import pulling

PARTITIONS = "campaigns_with_sources"
SUMMARY = "pulled"


def campaigns_with_sources(home: Home) -> dict[str, Campaign]:
    """The campaigns whose manifests name a source, by name."""
    return {name: campaign for name, campaign in home.campaigns.open_all()[0].items() if campaign.manifest.source}


@dg.asset(key=sources.PULLS, group_name=sources.GROUP, partitions_def=dg.DynamicPartitionsDefinition(name=PARTITIONS))
def pulls(context: dg.AssetExecutionContext, workspace: RunSettings) -> dg.MaterializeResult:
    """What is new in the database or at the URL that a campaign's manifest names, as files in its `pulled/`."""
    home, name = workspace.home, context.partition_key
    try:
        pulled = pulling.pull(home.campaigns.open(name), home.root / ".locks" / f"pull.{digest(name)}")
    except InputError as error:
        cause = str(error)
    else:
        return dg.MaterializeResult(metadata={SUMMARY: str(pulled)})
    # Outside the handler: Dagster records an error's whole chain, in which an invalid manifest would be quoted.
    raise dg.Failure(cause)
