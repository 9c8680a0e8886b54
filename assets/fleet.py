"""The assets that span all families: the state of each campaign, the ranked fleet and the report."""

from collections.abc import Iterable, Iterator
from typing import Any

import dagster as dg
import pandas as pd

from assets import sources, studies
from assets.factory.discovery import FAMILIES
from assets.factory.metadata import table_metadata
from assets.ingestion import INTAKE_COLUMNS
from assets.inspections import checked_inspections
from assets.standing import of_family
from assets.steps import columns
from data_contracts import outputs
from data_contracts.errors import InputError
from models.assessment import findings
from models.fleet import changes, listing, retirement
from models.fleet.listing import Standing
from resources.lake.history import History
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


def _spec(name: str, description: str, deps: Iterable[dg.AssetKey]) -> dg.AssetSpec:
    key = dg.AssetKey(["fleet", name])
    schema = columns.schema_metadata(key)
    return dg.AssetSpec(key, deps=deps, description=description, metadata=schema, group_name="fleet", kinds={"parquet"})


_EQUIPMENT = _spec(
    "equipment",
    "The register: `equipment.csv`, filled in from what the laboratories' files say of each unit.",
    [sources.EQUIPMENT, dg.AssetKey(["transformer", "readings"])],
)
_FINDINGS = _spec(
    "findings",
    "Each finding that stands: how bad, its value and limit, since when, and the row that holds the value.",
    [sources.EVENTS, *_of_each_family("current_evidence")],
)
_HEALTH = _spec(
    "health",
    "One row for each family and equipment, in the order of visits: reason, action, due date and change.",
    [_EQUIPMENT.key, _FINDINGS.key, *_of_each_family("verdicts")],
)
_HISTORY = _spec(
    "history", "Every verdict ever given, with its source row, its model and its limits. It only grows.", [_HEALTH.key]
)
_SPECS = [
    *(_EQUIPMENT, _FINDINGS, _HEALTH, _HISTORY),
    _spec("measurements", "Each unit's newest measurement of each kind, and when the next is due.", [_FINDINGS.key]),
    _spec("retired", "The units that are retired, with their last verdicts.", [_HEALTH.key]),
    _spec("changes", "What changed in the last day, week and month, and who left the list.", [_HISTORY.key]),
]
_CHECKS = columns.check_specs(spec.key for spec in _SPECS)


@dg.multi_asset(name="fleet__health", specs=_SPECS, check_specs=_CHECKS)
def health(workspace: RunSettings) -> Iterator[dg.AssetCheckResult | dg.MaterializeResult]:
    """These tables in one step, so that every published list agrees with its findings and is in the history."""
    try:
        metadata = yield from columns.report_checks(_CHECKS, lambda: _publish(workspace))
    except InputError as error:
        raise dg.Failure(str(error)) from None
    for spec in _SPECS:
        yield dg.MaterializeResult(asset_key=spec.key, metadata=metadata[spec.key.path[-1]])


def _publish(run_settings: RunSettings) -> dict[str, dict[str, Any]]:
    """Check and write the fleet's tables. Returns what the UI shows of each."""
    home = run_settings.home
    history = History(home.lake)
    with history.lock():
        now = run_settings.now
        tables = _fleet_tables(run_settings, history, now)
        for name, table in tables.items():
            outputs.check(f"fleet/{name}", table)
        added = history.record(tables["health"], now)
        tables["health"] = tables["health"].drop(columns=["limits", "finding_values"])
        for name, table in tables.items():
            home.lake.write(f"fleet/{name}", table, PartMetadata(as_of=now))
    metadata = {name: table_metadata(table) for name, table in tables.items()} | {"history": {"rows added": added}}
    metadata["health"] |= tables["health"]["status"].value_counts().to_dict()
    return metadata


def _fleet_tables(run_settings: RunSettings, history: History, now: pd.Timestamp) -> dict[str, pd.DataFrame]:
    home = run_settings.home
    registers, staleness = home.registers, home.settings().staleness
    views = list(map(run_settings.readings, FAMILIES))
    since = findings.held_since(now, history.run_times(now))
    families = [
        of_family(home, readings, (since, now), staleness)
        for readings in [each for each in views if each.campaigns] or views[:1]
    ]
    events, previous = registers.events(), home.lake.read("fleet/equipment")
    newest = [part.last_time for readings in views for part in readings.campaigns.values() if part.last_time]
    register = retirement.date_states(registers.equipment(), previous, events, max([now, *newest]), now)
    register = registers.with_was_measured(register, previous)

    origin = next((readings.data_origin for readings in views if readings.campaigns), "measured")
    standing = Standing.concat(families, registers.never_measured(register).assign(data_origin=origin))
    events = pd.concat([registers.retirements(register), events[events["time"] <= now]], ignore_index=True)
    listed = listing.make(standing, register, events, home.lake.read("fleet/findings"), now, staleness)

    earlier = {period: history.as_known_at(now - length, now) for period, length in changes.PERIODS.items()}
    earlier["last run"] = history.latest_as_of(now)
    table = changes.with_changes(listed.health, earlier["last run"], now)
    changed = changes.over_periods(table, listed.findings, earlier, listed.retired, now)
    table = changes.with_rises(table, changed)
    return listed._replace(health=table)._asdict() | {"changes": changed, "equipment": register.reset_index()}


@dg.asset(key_prefix="fleet", group_name="fleet", kinds={"html"}, deps=[_HEALTH, campaigns, checked_inspections])
def report(workspace: RunSettings) -> dg.MaterializeResult:
    """The offline fleet page, the same list as a spreadsheet, and a page for each piece of equipment and model."""
    from resources.report import site

    for table in ("fleet/health", "fleet/equipment", "fleet/campaigns"):
        if not workspace.home.lake.parts(table):
            raise dg.Failure(f"Materialize {table} first.")
    studies.write_pages(workspace)  # Tonight's campaigns may have left a study out of date.
    return dg.MaterializeResult(metadata={"page": dg.MetadataValue.path(site.write(workspace.home, list(FAMILIES)))})


ASSETS = [campaigns, health, checked_inspections, report, studies.report]
