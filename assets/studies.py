"""The asset that spans all studies: a page for each paper."""

import dagster as dg

from assets.factory.asset_def import AssetKind
from assets.factory.discovery import FAMILIES
from resources.run_settings import RunSettings

_PAPER_OUTPUTS = {
    name: [
        spec
        for asset_def in family.asset_defs
        if asset_def.kind is AssetKind.PAPER_OUTPUT
        for spec in asset_def.asset.specs
    ]
    for name, family in FAMILIES.items()
}


@dg.asset(
    key_prefix="studies",
    group_name="studies",
    kinds={"html"},
    deps=[spec.key for specs in _PAPER_OUTPUTS.values() for spec in specs],
)
def report(workspace: RunSettings) -> dg.MaterializeResult:
    """A page for each paper: our tables beside the published values, the figures, the leak and our departures."""
    from resources.report.views import studies

    captions = {
        name: {spec.key.path[-1]: spec.description or "" for spec in specs} for name, specs in _PAPER_OUTPUTS.items()
    }
    page = studies.write(workspace.home, [studies.Study(*study) for study in captions.items()])
    return dg.MaterializeResult(metadata={"page": dg.MetadataValue.path(page)})
