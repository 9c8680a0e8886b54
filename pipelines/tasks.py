"""The tasks of a nightly run. Each finds what is out of date when it starts, and launches only that."""

from collections.abc import Collection

import dagster as dg

from assets import ingestion
from assets.factory.asset_def import AssetDef, AssetKind
from pipelines import graph
from pipelines.job_runner import JobRunner
from pipelines.workers import Outcome


def update_family(runner: JobRunner, family: str, unread: Collection[str], train: bool) -> Outcome:
    """Ingest a family's changed campaigns, train and promote its model, and assess its readings."""
    home, messages, failures = runner.run_settings.home, [], []
    for name in unread:
        keys = [dg.AssetKey([family, table]) for table in ingestion.TABLES]
        failures += runner.materialize(f"{family} reading", keys, name)
        if home.lake.metadata(f"{family}/intake", name):
            intake = home.lake.read(f"{family}/intake", [name]).iloc[0]
            if intake["state"] == "accepted":
                messages += [f"{name}: {intake['message']}", *(f"  {note}" for note in intake["notes"].splitlines())]

    registry, trained = home.registry(family), home.lake.metadata(f"{family}/candidate")
    # Once more if the served model proves broken, so that it is replaced in the same night.
    for _ in range(2):
        before = registry.deployment()
        # Two runs, so that the verdicts come even if training fails.
        failures += _refresh(runner, family, "training" if train else "features", _upstream_of_model(family, train))
        failures += _refresh(runner, family, "assessing", _upstream_of_verdicts(family))
        after = registry.deployment()
        messages += [f"{family}: version {v}. {after.reasons[v]}" for v in after.reasons.keys() - before.reasons.keys()]
        broken = after.broken.keys() - before.broken.keys()
        messages += [
            f"{family}: version {v} no longer fits the features and is retired. {after.broken[v]}" for v in broken
        ]
        if not broken:
            break
    attempted = home.lake.metadata(f"{family}/candidate")
    if attempted and attempted != trained and attempted.empty_reason and home.lake.parts(f"{family}/readings"):
        messages += [f"{family}: no model was trained. {attempted.empty_reason}"]
    return Outcome(messages, failures)


def has_work(runner: JobRunner, family: str, train: bool) -> bool:
    """Whether `update_family` would launch anything if no campaign had changed."""
    ordered = dict.fromkeys([*_upstream_of_model(family, train), *_upstream_of_verdicts(family)])
    return bool(graph.out_of_date(family, ordered, runner.run_settings))


def experiment(runner: JobRunner, family: str, name: str) -> Outcome:
    """Run one costly fit of a study, and any study asset that it depends on."""
    (last,) = graph.asset_defs(family, lambda asset_def: asset_def.name == name)
    return Outcome(
        [], _refresh(runner, family, name, [asset_def for asset_def in graph.with_upstream(last) if asset_def.is_study])
    )


def paper_outputs(runner: JobRunner, family: str) -> Outcome:
    """Make a study's tables and figures, except those that depend on a failed experiment."""
    study, run_settings = graph.asset_defs(family, lambda asset_def: asset_def.is_study), runner.run_settings
    failed = graph.out_of_date(family, [asset_def for asset_def in study if asset_def.trains], run_settings)
    runnable = [asset_def for asset_def in study if set(failed).isdisjoint(graph.with_upstream(asset_def))]
    will_change = bool(
        run_settings.home.lake.parts(f"{family}/readings") and graph.out_of_date(family, runnable, run_settings)
    )
    failures = _refresh(runner, family, "study", runnable)
    return Outcome([f"{family}: the study is done"] if will_change and not (failed or failures) else [], failures)


def report(runner: JobRunner, group: str, messages: list[str]) -> Outcome:
    """Make the assets of a group that spans the families. They depend on the clock, so they are never cached."""
    failures = runner.materialize(group, graph.group_keys(group))
    return Outcome([] if failures else messages, failures)


def _upstream_of_model(family: str, train: bool) -> list[AssetDef]:
    promotions = graph.asset_defs(family, lambda asset_def: asset_def.kind is AssetKind.PROMOTION)
    return [
        asset_def
        for promotion in promotions
        for asset_def in graph.with_upstream(promotion)
        if train or not asset_def.trains
    ]


def _upstream_of_verdicts(family: str) -> list[AssetDef]:
    return graph.asset_defs(family, lambda asset_def: asset_def.kind is AssetKind.TABLE)


def _refresh(runner: JobRunner, family: str, title: str, asset_defs: Collection[AssetDef]) -> list[str]:
    stale = graph.out_of_date(family, asset_defs, runner.run_settings)
    keys = [dg.AssetKey([family, output]) for asset_def in stale for output in asset_def.outputs]
    return runner.materialize(f"{family} {title}", keys)
