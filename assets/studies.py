"""What all studies come to: a page for each paper."""

import dagster as dg

from assets.factory.asset_def import Role
from assets.factory.discovery import FAMILIES
from resources.run_settings import Workspace

_EXHIBITS = {
    name: [spec for step in family.steps if step.role is Role.EXHIBIT for spec in step.asset.specs]
    for name, family in FAMILIES.items()
}


@dg.asset(
    key_prefix="studies",
    group_name="studies",
    kinds={"html"},
    deps=[spec.key for specs in _EXHIBITS.values() for spec in specs],
)
def report(workspace: Workspace) -> dg.MaterializeResult:
    """A page for each paper: our tables beside the published values, the figures, the leak and our departures."""
    from resources.report.views import studies

    captions = {
        name: {spec.key.path[-1]: spec.description or "" for spec in specs} for name, specs in _EXHIBITS.items()
    }
    page = studies.write(workspace.home, [studies.Study(*study) for study in captions.items()])
    return dg.MaterializeResult(metadata={"page": dg.MetadataValue.path(page)})
