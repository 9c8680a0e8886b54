"""The asset that spans all studies: a page for each paper."""

import dagster as dg

from assets.factory.asset_def import AssetKind
from assets.factory.discovery import FAMILIES
from resources.run_settings import RunSettings

_PAPER_OUTPUTS = {
    name: {
        output: description
        for asset_def in family.asset_defs
        if asset_def.kind is AssetKind.PAPER_OUTPUT
        for output, description in asset_def.outputs.items()
    }
    for name, family in FAMILIES.items()
}


@dg.asset(
    key_prefix="studies",
    group_name="studies",
    kinds={"html"},
    deps=[dg.AssetKey([family, output]) for family, outputs in _PAPER_OUTPUTS.items() for output in outputs],
)
def report(workspace: RunSettings) -> dg.MaterializeResult:
    """A page for each paper: our tables beside the published values, the figures, the leak and our departures."""
    from resources.report.views import studies

    page = studies.write(workspace.home, [studies.Study(*study) for study in _PAPER_OUTPUTS.items()])
    return dg.MaterializeResult(metadata={"page": dg.MetadataValue.path(page)})
