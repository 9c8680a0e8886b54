"""The assets that span all families: the state of each campaign, the ranked fleet and the report."""

from collections.abc import Iterator

import dagster as dg
import pandas as pd

from assets import studies
from assets.factory.discovery import FAMILIES
from assets.factory.metadata import table_metadata
from assets.ingestion import INTAKE_COLUMNS
from models.assessment import findings, fleet
from models.assessment.evidence import EVIDENCE_TYPES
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


_FINDINGS = dg.AssetSpec(
    ["fleet", "findings"],
    description="Each finding that stands: how bad, its value and limit, since when, and the row that holds the value.",
    deps=[
        dg.AssetKey([name, "current_evidence"])
        for name, family in FAMILIES.items()
        if any("evidence" in each.outputs for each in family.asset_defs)
    ],
    group_name="fleet",
    kinds={"parquet"},
)
_HEALTH = _FINDINGS.replace_attributes(
    key=["fleet", "health"],
    description="One row for each family and equipment, worst first: reason, action, age of the evidence and change.",
    deps=[_FINDINGS.key, *_of_each_family("verdicts")],
)
_HISTORY = _HEALTH.replace_attributes(
    key=["fleet", "history"],
    description="Every verdict ever given, with its source row, its model and its limits. It only grows.",
    deps=[_HEALTH.key],
)


@dg.multi_asset(name="fleet__health", specs=[_FINDINGS, _HEALTH, _HISTORY])
def health(workspace: RunSettings) -> Iterator[dg.MaterializeResult]:
    """The three tables in one step, so that every published list agrees with its findings and is in the history."""
    home = workspace.home
    history = History(home.lake)
    with history.lock():
        now = workspace.now
        since = findings.held_since(now, history.run_times(now))
        of_families = [_findings_and_verdicts(home, family, now, since) for family in FAMILIES]
        found, verdicts = (pd.concat(tables, ignore_index=True) for tables in zip(*of_families, strict=True))
        table = fleet.with_changes(fleet.health(verdicts), history.latest_as_of(now), now)
        added = history.record(table, now)
        table = table.drop(columns="limits")
        home.lake.write("fleet/findings", found, PartMetadata(as_of=now))
        home.lake.write("fleet/health", table, PartMetadata(as_of=now))
    counts = table["status"].value_counts().to_dict()
    yield dg.MaterializeResult(asset_key=_FINDINGS.key, metadata=table_metadata(found))
    yield dg.MaterializeResult(asset_key=_HEALTH.key, metadata=table_metadata(table) | counts)
    yield dg.MaterializeResult(asset_key=_HISTORY.key, metadata={"rows added": added})


def _findings_and_verdicts(
    home: Home, family: str, now: pd.Timestamp, since: pd.Timestamp
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A family's findings and verdicts on equipment in service, with the model version and limits that gave them."""
    readings, newest = ReadingsView(home.lake, family, now), home.lake.read(f"{family}/verdicts")
    newest = newest.filter([*ASSESSMENT_COLUMNS, "urgency", "risk"])
    newest = newest[newest["campaign"].isin(readings.in_service)] if len(newest) else _no_verdicts()
    evidence = home.lake.read(f"{family}/current_evidence")
    evidence = (
        evidence[evidence["equipment_id"].isin(newest["equipment_id"])] if len(evidence) else _from_verdicts(newest)
    )
    found, dates = findings.standing(evidence, home.events(family), now, since, home.settings().staleness)
    metadata = home.lake.metadata(f"{family}/verdicts") or PartMetadata()
    verdicts = findings.verdicts(found, dates, newest).assign(
        family=family, data_origin=readings.data_origin, model_version=metadata.model_version, limits=metadata.limits
    )
    found.insert(0, "family", pd.Series(family, found.index, dtype="str"))
    return found, verdicts


def _no_verdicts() -> pd.DataFrame:
    return pd.DataFrame(columns=ASSESSMENT_COLUMNS, dtype="str").astype({"is_monitor": bool})


def _from_verdicts(newest: pd.DataFrame) -> pd.DataFrame:
    """The evidence of a family that gives only verdicts: one measurement for each."""
    rows = newest.assign(
        finding="verdict",
        kind=newest["is_monitor"].map({True: "monitor", False: "survey"}),
        time=pd.to_datetime(newest["time"], utc=True),
        sentence=newest["reason"],
        **{"is_floor": False, "is_held": False, "vouches": True, "ended_by": "", "priority": 0, "era_day": 0},
    )
    return rows.reindex(columns=list(EVIDENCE_TYPES)).astype(EVIDENCE_TYPES)


@dg.asset(key_prefix="fleet", group_name="fleet", kinds={"html"}, deps=[_HEALTH, campaigns])
def report(workspace: RunSettings) -> dg.MaterializeResult:
    """The offline fleet page, the same list as a spreadsheet, and a page for each piece of equipment and model."""
    from resources.report import site

    for table in ("fleet/health", "fleet/campaigns"):
        if not workspace.home.lake.parts(table):
            raise dg.Failure(f"Materialize {table} first.")
    return dg.MaterializeResult(metadata={"page": dg.MetadataValue.path(site.write(workspace.home, list(FAMILIES)))})


ASSETS = [campaigns, health, report, studies.report]
