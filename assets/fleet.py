"""The assets that span all families: the state of each campaign, the ranked fleet and the report."""

from collections.abc import Iterator

import dagster as dg
import pandas as pd

from assets import studies
from assets.factory.discovery import FAMILIES
from assets.factory.metadata import table_metadata
from assets.ingestion import INTAKE_COLUMNS
from models.assessment import fleet
from models.assessment.status import ASSESSMENT_COLUMNS
from resources.home import Home
from resources.lake.history import History
from resources.lake.readings import ReadingsView
from resources.lake.store import PartMetadata
from resources.run_settings import RunSettings


def _of_each_family(table: str) -> list[dg.AssetKey]:
    return [dg.AssetKey([family, table]) for family in FAMILIES]


@dg.asset(key_prefix="fleet", group_name="fleet", kinds={"parquet"}, deps=_of_each_family("intake"))
def campaigns(workspace: RunSettings) -> dg.MaterializeResult:
    """Each campaign in the home: accepted with its counts of rows, or refused with the cause."""
    home = workspace.home
    _, invalid = home.campaigns.open_all()
    records = [row for family in FAMILIES for row in home.lake.read(f"{family}/intake").to_dict("records")]
    records += [{"campaign": name, "state": "refused", "message": str(why)} for name, why in invalid.items()]
    table = pd.DataFrame(records, columns=[*INTAKE_COLUMNS, "notes"]).drop_duplicates("campaign", keep="last")
    table = table.astype(dict.fromkeys(table, "str") | dict.fromkeys(INTAKE_COLUMNS[4:], "Int64"))
    home.lake.write("fleet/campaigns", table, PartMetadata())
    return dg.MaterializeResult(metadata=table_metadata(table))


_HEALTH = dg.AssetSpec(
    ["fleet", "health"],
    description="One row for each family and equipment, worst first: reason, action, age of the evidence and change.",
    deps=_of_each_family("verdicts"),
    group_name="fleet",
    kinds={"parquet"},
)
_HISTORY = _HEALTH.replace_attributes(
    key=["fleet", "history"],
    description="Every verdict ever given, with its source row, its model and its limits. It only grows.",
    deps=[_HEALTH.key],
)


@dg.multi_asset(name="fleet__health", specs=[_HEALTH, _HISTORY])
def health(workspace: RunSettings) -> Iterator[dg.MaterializeResult]:
    """Both tables in one step, so that every published list is also in the history."""
    home = workspace.home
    history = History(home.lake)
    with history.lock():
        now = workspace.now
        verdicts = [table for family in FAMILIES if len(table := _fleet_verdicts(home, family, now))]
        no_verdicts = pd.DataFrame(columns=[*ASSESSMENT_COLUMNS, "family", "data_origin"], dtype="str")
        table = fleet.health(pd.concat(verdicts or [no_verdicts]), now, home.settings().staleness)
        table = fleet.with_changes(table, history.latest_as_of(now), now)
        added = history.record(table, now)
        table = table.drop(columns="limits")
        home.lake.write("fleet/health", table, PartMetadata(as_of=now))
    counts = table["status"].value_counts().to_dict()
    yield dg.MaterializeResult(asset_key=_HEALTH.key, metadata=table_metadata(table) | counts)
    yield dg.MaterializeResult(asset_key=_HISTORY.key, metadata={"rows added": added})


def _fleet_verdicts(home: Home, family: str, now: pd.Timestamp) -> pd.DataFrame:
    """A family's verdicts on equipment in service, with the model version and limits that gave them."""
    readings, table = ReadingsView(home.lake, family, now), home.lake.read(f"{family}/verdicts")
    if table.empty:
        return table
    metadata = home.lake.metadata(f"{family}/verdicts") or PartMetadata()
    in_service = table.loc[table["campaign"].isin(readings.in_service)].filter([*ASSESSMENT_COLUMNS, "urgency"])
    return in_service.assign(
        family=family,
        data_origin=readings.data_origin,
        model_version=metadata.model_version,
        limits=metadata.limits,
    )


@dg.asset(key_prefix="fleet", group_name="fleet", kinds={"html"}, deps=[_HEALTH, campaigns])
def report(workspace: RunSettings) -> dg.MaterializeResult:
    """The offline fleet page, the same list as a spreadsheet, and a page for each piece of equipment and model."""
    from resources.report import site

    for table in ("fleet/health", "fleet/campaigns"):
        if not workspace.home.lake.parts(table):
            raise dg.Failure(f"Materialize {table} first.")
    return dg.MaterializeResult(metadata={"page": dg.MetadataValue.path(site.write(workspace.home, list(FAMILIES)))})


ASSETS = [campaigns, health, report, studies.report]
