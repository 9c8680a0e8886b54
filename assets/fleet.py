"""What all families come to: the state of the campaigns, the ranked fleet and the report."""

from collections.abc import Iterator

import dagster as dg
import pandas as pd

from assets import studies
from assets.factory.discovery import FAMILIES
from assets.factory.metadata import described
from assets.ingestion import INTAKE_COLUMNS
from models.assessment import fleet
from models.assessment.status import ASSESSMENT_COLUMNS
from resources.home import Home
from resources.lake.history import History
from resources.lake.readings import Published
from resources.lake.store import Tag
from resources.run_settings import Workspace


def _of_each_family(table: str) -> list[dg.AssetKey]:
    return [dg.AssetKey([family, table]) for family in FAMILIES]


@dg.asset(key_prefix="fleet", group_name="fleet", kinds={"parquet"}, deps=_of_each_family("intake"))
def campaigns(workspace: Workspace) -> dg.MaterializeResult:
    """Each campaign in the home: accepted with its counts of rows, or refused with the cause."""
    home = workspace.home
    _, unsound = home.campaigns.survey()
    records = [row for family in FAMILIES for row in home.lake.read(f"{family}/intake").to_dict("records")]
    records += [{"campaign": name, "state": "refused", "message": str(why)} for name, why in unsound.items()]
    table = pd.DataFrame(records, columns=[*INTAKE_COLUMNS, "notes"]).drop_duplicates("campaign", keep="last")
    table = table.astype(dict.fromkeys(table, "str") | dict.fromkeys(INTAKE_COLUMNS[4:], "Int64"))
    home.lake.write("fleet/campaigns", table, Tag())
    return dg.MaterializeResult(metadata=described(table))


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
def health(workspace: Workspace) -> Iterator[dg.MaterializeResult]:
    """One step, so that no list is published without being put on record."""
    home = workspace.home
    history = History(home.lake)
    with history.lock():
        now = workspace.now
        verdicts = [table for family in FAMILIES if len(table := _in_service(home, family, now))]
        nothing = pd.DataFrame(columns=[*ASSESSMENT_COLUMNS, "family", "data_origin"], dtype="str")
        table = fleet.health(pd.concat(verdicts or [nothing]), now, home.settings().staleness)
        table = fleet.with_changes(table, history.standing(now), now)
        added = history.record(table, now)
        table = table.drop(columns="limits")
        home.lake.write("fleet/health", table, Tag(facts={"as_of": now.isoformat()}))
    counts = table["status"].value_counts().to_dict()
    yield dg.MaterializeResult(asset_key=_HEALTH.key, metadata=described(table) | counts)
    yield dg.MaterializeResult(asset_key=_HISTORY.key, metadata={"rows added": added})


def _in_service(home: Home, family: str, now: pd.Timestamp) -> pd.DataFrame:
    """A family's verdicts on the fleet's own equipment, with the model and the limits behind them."""
    published, table = Published(home.lake, family, now), home.lake.read(f"{family}/verdicts")
    if table.empty:
        return table
    facts = (home.lake.tag(f"{family}/verdicts") or Tag()).facts
    ours = table.loc[table["campaign"].isin(published.in_service)].filter([*ASSESSMENT_COLUMNS, "urgency"])
    return ours.assign(
        family=family,
        data_origin=published.data_origin,
        model_version=int(facts["model_version"]) if facts.get("model_version") else None,
        limits=facts.get("limits"),
    )


@dg.asset(key_prefix="fleet", group_name="fleet", kinds={"html"}, deps=[_HEALTH, campaigns])
def report(workspace: Workspace) -> dg.MaterializeResult:
    """The offline fleet page, the same list as a spreadsheet, and a page for each piece of equipment and model."""
    from resources.report import site

    for table in ("fleet/health", "fleet/campaigns"):
        if not workspace.home.lake.parts(table):
            raise dg.Failure(f"Materialize {table} first.")
    return dg.MaterializeResult(metadata={"page": dg.MetadataValue.path(site.write(workspace.home, list(FAMILIES)))})


ASSETS = [campaigns, health, report, studies.report]
