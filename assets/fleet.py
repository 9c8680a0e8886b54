"""What all families come to: the state of the campaigns, the ranked fleet and the report."""

import dagster as dg
import pandas as pd

from assets.display import described
from assets.families import FAMILIES
from assets.ingestion import INTAKE_COLUMNS
from models import fleet
from models.status import ASSESSMENT_COLUMNS
from resources.lake import Tag
from resources.published import Published
from resources.report import site
from resources.workspace import Workspace


def _of_each_family(table: str) -> list[dg.AssetKey]:
    return [dg.AssetKey([family, table]) for family in FAMILIES]


@dg.asset(key_prefix="fleet", group_name="fleet", kinds={"parquet"}, deps=_of_each_family("intake"))
def campaigns(workspace: Workspace) -> dg.MaterializeResult:
    """Each campaign in the home: accepted with its counts of rows, or refused with the cause."""
    home = workspace.home
    _, unsound = home.campaigns.survey()
    records = [row for family in FAMILIES for row in home.lake.read(f"{family}/intake").to_dict("records")]
    records += [{"campaign": name, "state": "refused", "message": str(why)} for name, why in unsound.items()]
    table = pd.DataFrame(records, columns=INTAKE_COLUMNS).drop_duplicates("campaign", keep="last")
    table = table.astype(dict.fromkeys(INTAKE_COLUMNS[:4], "str") | dict.fromkeys(INTAKE_COLUMNS[4:], "Int64"))
    home.lake.write("fleet/campaigns", table, Tag())
    return dg.MaterializeResult(metadata=described(table))


@dg.asset(key_prefix="fleet", group_name="fleet", kinds={"parquet"}, deps=_of_each_family("verdicts"))
def health(workspace: Workspace) -> dg.MaterializeResult:
    """One row for each family and equipment, worst first, with the reason, the action and the evidence's age."""
    home, now = workspace.home, workspace.now
    verdicts = []
    for family in FAMILIES:
        published, table = Published(home.lake, family, now), home.lake.read(f"{family}/verdicts")
        if len(table):
            ours = table[table["campaign"].isin(published.in_service)]
            verdicts.append(ours.assign(family=family, data_origin=published.data_origin))
    nothing = pd.DataFrame(columns=[*ASSESSMENT_COLUMNS, "family", "data_origin"], dtype="str")
    table = fleet.health(pd.concat(verdicts or [nothing]), now, home.settings().staleness)
    home.lake.write("fleet/health", table, Tag())
    return dg.MaterializeResult(metadata=described(table) | table["status"].value_counts().to_dict())


@dg.asset(key_prefix="fleet", group_name="fleet", kinds={"html"}, deps=[health, campaigns])
def report(workspace: Workspace) -> dg.MaterializeResult:
    """The offline fleet page, and the same list as a spreadsheet."""
    home = workspace.home
    page = site.write(home.reports, home.lake.read("fleet/health"), home.lake.read("fleet/campaigns"), workspace.now)
    return dg.MaterializeResult(metadata={"page": dg.MetadataValue.path(page)})


ASSETS = [campaigns, health, report]
