"""The asset jobs. The command, the schedule and the sensor launch these and no others."""

import warnings
from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from functools import cache

import dagster as dg

from assets import fleet, sources
from assets.factory.asset_def import AssetDef, AssetKind
from assets.factory.decorators import Family
from assets.factory.discovery import FAMILIES
from assets.steps.campaigns import campaigns_accepted, ingestion_keys
from assets.steps.computed import asset_keys, family_assets
from assets.steps.pulls import pulls
from data_contracts.errors import InputError
from resources.run_settings import RunSettings

# Only the fleet's assets are made every night; the others are rightly old while their inputs stand still.
_NIGHTLY = dg.FreshnessPolicy.time_window(fail_window=timedelta(hours=50), warn_window=timedelta(hours=26))


@dataclass(frozen=True)
class Job:
    """One registered asset job.

    Attributes:
        asset_defs: Those of its assets that have cache keys.
        after: The jobs that write what it reads.
    """

    name: str
    description: str
    keys: Collection[dg.AssetKey]
    asset_defs: Collection[AssetDef] = ()
    after: Collection[str] = ()


@dataclass(frozen=True)
class FamilyJobs:
    """A family's jobs, in the order in which a night launches them."""

    ingest: Job
    train: Job
    score: Job
    study: Job


def _family_jobs(family: Family) -> FamilyJobs:
    name, defined = family.name, family.asset_defs
    ingest = Job(
        f"ingest_{name}", "Reads one campaign and checks it against the contract.", ingestion_keys(family.schema)
    )
    jobs = [ingest]

    def add(verb: str, description: str, chosen: list[AssetDef]) -> None:
        after = [OBSERVE.name, *(job.name for job in jobs)]
        jobs.append(Job(f"{verb}_{name}", description, asset_keys(chosen), chosen, after))

    learning = [each for each in defined if each.kind in (AssetKind.CANDIDATE, AssetKind.PROMOTION)]
    training = _with_upstream(learning, defined)
    # It holds no step of training, so that the verdicts come even if that fails.
    scoring = [each for each in defined if each.kind is AssetKind.TABLE and not each.is_for_training]
    study = [each for each in defined if each not in training + scoring]
    add("train", "Trains a candidate, and serves it if it beats the served model.", training)
    add("score", "Assesses the readings with the rules and the served model.", scoring)
    add("study", "Runs the paper's experiments, and makes its tables.", study)
    return FamilyJobs(*jobs)


def _with_upstream(chosen: list[AssetDef], defined: list[AssetDef]) -> list[AssetDef]:
    wider = [each for each in defined if each in chosen or any(later.depends_on(each) for later in chosen)]
    return chosen if len(wider) == len(chosen) else _with_upstream(wider, defined)


def _group_keys(name: str) -> list[dg.AssetKey]:
    return [spec.key for asset in fleet.ASSETS for spec in asset.specs if spec.group_name == name]


OBSERVE = Job("observe_sources", "Records the versions of the registers and the limits.", sources.observe.keys)
PULL = Job("pull", "Fetches what is new in one campaign's database or at its URL.", pulls.keys)
OF_FAMILY = {name: _family_jobs(family) for name, family in FAMILIES.items()}
FLEET = Job("fleet", "Ranks the fleet's equipment and writes the report.", _group_keys("fleet"))
STUDIES = Job("studies", "Writes a page for each paper.", _group_keys("studies"))
ALL: list[Job] = [OBSERVE, PULL, *(job for own in OF_FAMILY.values() for job in vars(own).values()), FLEET, STUDIES]


@cache
def asset_definitions() -> dg.Definitions:
    """Every asset, check and asset job."""
    spanning = dg.map_asset_specs(
        lambda spec: spec.replace_attributes(freshness_policy=_NIGHTLY) if spec.group_name == "fleet" else spec,
        fleet.ASSETS,
    )
    return dg.Definitions(
        assets=[
            *sources.ASSETS,
            pulls,
            *(asset for each in FAMILIES.values() for asset in family_assets(each)),
            *spanning,
        ],
        asset_checks=[campaigns_accepted],
        jobs=[dg.define_asset_job(job.name, list(job.keys), description=job.description) for job in ALL if job.keys],
        resources={"workspace": RunSettings()},
        # A process for each step costs seconds of imports; most steps take less than that.
        executor=dg.in_process_executor,
    )


def resolve_selection(query: str) -> set[dg.AssetKey]:
    """The keys of the assets that a selection in Dagster's syntax names."""
    try:
        with warnings.catch_warnings(category=dg.BetaWarning, action="ignore"):  # Its parser warns of its own call.
            keys = set(dg.AssetSelection.from_string(query).resolve(asset_definitions().resolve_asset_graph()))
    except Exception:  # The parser's errors share no base of their own.
        keys = set()
    if not keys:
        raise InputError(f"{query!r} selects no asset. Write keys such as top_oil/forecasts.")
    return keys


def whole_steps(keys: Collection[dg.AssetKey]) -> set[dg.AssetKey]:
    """These assets, and the others that their steps write."""
    graph = asset_definitions().resolve_asset_graph()
    return {other for key in keys for other in graph.get(key).execution_set_asset_keys}
