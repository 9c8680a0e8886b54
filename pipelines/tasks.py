"""The pieces of a night's work. Each decides what is out of date when its turn comes, and launches only that."""

from collections.abc import Collection

import dagster as dg

from assets import ingestion
from assets.factory.asset_def import Role, Step
from pipelines import graph
from pipelines.job_runner import Launcher
from pipelines.workers import Outcome


def serve(launcher: Launcher, family: str, unread: Collection[str], train: bool) -> Outcome:
    """Read a family's changed campaigns, settle its model, and assess."""
    home, news, failures = launcher.workspace.home, [], []
    for name in unread:
        keys = [dg.AssetKey([family, table]) for table in ingestion.TABLES]
        failures += launcher.materialize(f"{family} reading", keys, name)
        if home.lake.tag(f"{family}/intake", name):
            intake = home.lake.read(f"{family}/intake", [name]).iloc[0]
            if intake["state"] == "accepted":
                news += [f"{name}: {intake['message']}", *(f"  {note}" for note in intake["notes"].splitlines())]

    registry, trained = home.registry(family), home.lake.tag(f"{family}/candidate")
    # Once more if the served model proves broken, so that it is replaced in the same night.
    for _ in range(2):
        before = registry.service()
        # Two runs, so that the verdicts come even if training fails.
        failures += _refresh(launcher, family, "training" if train else "features", _to_the_model(family, train))
        failures += _refresh(launcher, family, "assessing", _to_the_verdicts(family))
        after = registry.service()
        news += [f"{family}: version {v}. {after.reasons[v]}" for v in after.reasons.keys() - before.reasons.keys()]
        broken = after.broken.keys() - before.broken.keys()
        news += [f"{family}: version {v} no longer fits the features and is retired. {after.broken[v]}" for v in broken]
        if not broken:
            break
    tried = home.lake.tag(f"{family}/candidate")
    if tried and tried != trained and tried.shortage and home.lake.parts(f"{family}/readings"):
        news += [f"{family}: no model was trained. {tried.shortage}"]
    return Outcome(news, failures)


def has_work(launcher: Launcher, family: str, train: bool) -> bool:
    """Whether `serve` would launch anything, with no campaign changed."""
    ordered = dict.fromkeys([*_to_the_model(family, train), *_to_the_verdicts(family)])
    return bool(graph.stale(family, ordered, launcher.workspace))


def experiment(launcher: Launcher, family: str, name: str) -> Outcome:
    """One costly fit of a study, with whatever else of the study it reads."""
    (last,) = graph.steps(family, lambda step: step.name == name)
    return Outcome([], _refresh(launcher, family, name, [step for step in graph.leading_to(last) if step.is_study]))


def exhibits(launcher: Launcher, family: str) -> Outcome:
    """A study's tables and figures. Those of an experiment that failed are left as they are."""
    study, workspace = graph.steps(family, lambda step: step.is_study), launcher.workspace
    failed = graph.stale(family, [step for step in study if step.trains], workspace)
    sound = [step for step in study if set(failed).isdisjoint(graph.leading_to(step))]
    is_news = bool(workspace.home.lake.parts(f"{family}/readings") and graph.stale(family, sound, workspace))
    failures = _refresh(launcher, family, "study", sound)
    return Outcome([f"{family}: the study is done"] if is_news and not (failed or failures) else [], failures)


def report(launcher: Launcher, group: str, news: list[str]) -> Outcome:
    """The assets of a group that spans the families. They age with the clock, so they are always made."""
    failures = launcher.materialize(group, graph.group(group))
    return Outcome([] if failures else news, failures)


def _to_the_model(family: str, train: bool) -> list[Step]:
    contests = graph.steps(family, lambda step: step.role is Role.CONTEST)
    return [step for contest in contests for step in graph.leading_to(contest) if train or not step.trains]


def _to_the_verdicts(family: str) -> list[Step]:
    return graph.steps(family, lambda step: step.role in (Role.STAGE, Role.TABLE))


def _refresh(launcher: Launcher, family: str, title: str, steps: Collection[Step]) -> list[str]:
    keys = [key for step in graph.stale(family, steps, launcher.workspace) for key in step.keys]
    return launcher.materialize(f"{family} {title}", keys)
