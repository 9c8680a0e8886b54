"""The night's work in order: each family from files to verdicts, the fleet, then the studies.

The command, the schedule and the sensor all come here. A failure in one task holds up none of the others.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import dagster as dg
import filelock

from assets import ingestion
from assets.factory.asset_def import AssetDef
from assets.factory.dagster_asset import CORES_LOCK
from assets.factory.discovery import FAMILIES
from data_contracts.errors import InputError
from pipelines import alerts, graph, partitions, tasks, workers
from pipelines.instance import configure_gpu_pool, database_errors_as_messages, fail_orphaned_runs
from pipelines.job_runner import JobRunner
from pipelines.workers import Task
from resources.fs import atomic
from resources.run_settings import RunSettings


@dataclass(frozen=True)
class Plan:
    """How much a nightly run does.

    Attributes:
        unsettled: Campaigns whose files are still arriving, which are left for later.
        reports_early: Write the report from the rules and stored models first, and again after training.
    """

    families: Collection[str] = tuple(FAMILIES)
    train: bool = True
    studies: bool = False
    unsettled: Collection[str] = ()
    reports_early: bool = False


@dataclass(frozen=True)
class NightlyRun:
    """Runs assets in one home. Each public method returns a message for each failure."""

    run_settings: RunSettings
    instance: dg.DagsterInstance
    log: Callable[[str], None]

    def run(self, plan: Plan) -> list[str]:
        """Bring every out-of-date asset up to date, and send the alerts."""
        notifier = alerts.Notifier(self.run_settings.home)
        try:
            with self._exclusive(), database_errors_as_messages():
                failures = self._execute(plan)
                return failures + notifier.after_run(failures, is_full_run=_is_full_run(plan))
        except (InputError, OSError) as problem:
            notifier.report_failure(f"The night failed: {problem}")
            raise

    def select(self, queries: Collection[str]) -> list[str]:
        """Materialize assets, changed or not. Each query holds selections in Dagster's syntax, parted by commas."""
        home, assets = self.run_settings.home, graph.all_assets()
        keys = {key for query in queries for part in query.split(",") for key in graph.resolve_selection(part.strip())}
        self._prepare()
        runner, failures = JobRunner.for_instance(self.run_settings, self.instance), []
        by_campaign = {key for asset in assets if asset.partitions_def for key in asset.keys if key in keys}
        for family, names in partitions.sync(home, self.instance).items():
            for name in names:
                failures += runner.materialize("selection", [k for k in by_campaign if k.path[0] == family], name)
        return failures + runner.materialize("selection", keys - by_campaign)

    def _execute(self, plan: Plan) -> list[str]:
        self._prepare()
        atomic.remove_stale_temp_files(self.run_settings.home.root)
        failures = []
        for outcome in workers.run_tasks(*self._plan_tasks(plan)):
            for line in outcome.messages:
                self.log(line)
            failures += outcome.failures
        return list(dict.fromkeys(failures))

    def _prepare(self) -> None:
        """Validate the settings, fail orphaned runs, and remove the tables of withdrawn campaigns."""
        home = self.run_settings.home
        settings = home.settings()
        for name, family in FAMILIES.items():
            settings.limits_of(name, family.limits)
        if settings.cluster:
            from pipelines import cluster

            cluster.check(settings.cluster)
        fail_orphaned_runs(self.instance, home)
        configure_gpu_pool(self.instance, settings)
        ingestion.remove_withdrawn(home)

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        """Wait until no other nightly run is using the home, so that each ends with consistent tables."""
        lock = self.run_settings.home.lock(CORES_LOCK)
        try:
            turn = lock.acquire(blocking=False)
        except filelock.Timeout:
            self.log("Waiting for another run in this home to end.")
            turn = lock.acquire()
        with turn:
            yield

    def _plan_tasks(self, plan: Plan) -> tuple[dict[str, Task], int]:
        """The tasks by name, the most urgent first, and the number of processes that they are worth."""
        home = self.run_settings.home
        runner = JobRunner.for_instance(self.run_settings.model_copy(update={"reuse": True}), self.instance)
        campaigns = partitions.sync(home, self.instance)
        work = [_FamilyWork.find(runner, family, campaigns[family], plan) for family in plan.families]
        early, updates = _update_tasks(runner, [each for each in work if each.will_change], plan)
        fits, tables = _study_tasks(runner, work)

        page = home.reports / "index.html"
        if early:
            messages = [f"The fleet report is ready, and training follows: {page}"]
            early["first report"] = Task(partial(tasks.report, runner, "fleet", messages), list(early))
        messages = [f"The fleet report has the models' verdicts, and the studies follow: {page}"] if fits else []
        report = Task(partial(tasks.report, runner, "fleet", messages), [*early, *updates])
        planned = early | updates | {"report": report} | fits | tables
        if plan.studies:
            planned["study report"] = Task(partial(tasks.report, runner, "studies", []), list(planned))
        busy = [each for each in work if campaigns[each.family] and (each.will_change or each.study)]
        return planned, self._worker_count(len(busy))

    def _worker_count(self, busy_families: int) -> int:
        home = self.run_settings.home
        # Whichever is read first settles a new home's origin, so two origins are never read at once.
        if (
            busy_families < 2
            or len({campaign.manifest.origin for campaign in home.campaigns.open_all()[0].values()}) > 1
        ):
            return 1
        settings = home.settings()
        return min(busy_families, settings.workers or (busy_families if settings.cluster else workers.cores()))


class _FamilyWork(NamedTuple):
    """What is out of date in one family.

    Attributes:
        unread: The campaigns to ingest.
        will_change: Whether its verdicts have to be made again.
        study: The assets of its study to make.
    """

    family: str
    unread: list[str]
    will_change: bool
    study: list[AssetDef]

    @classmethod
    def find(cls, runner: JobRunner, family: str, campaigns: list[str], plan: Plan) -> "_FamilyWork":
        run_settings = runner.run_settings
        settled = [name for name in campaigns if name not in plan.unsettled]
        unread = [name for name in settled if not ingestion.is_ingested(run_settings.home, family, name)]
        will_change = bool(unread) or tasks.has_work(runner, family, plan.train)
        study = graph.asset_defs(family, lambda asset_def: asset_def.is_study and plan.studies)
        return cls(
            family, unread, will_change, study if will_change else graph.out_of_date(family, study, run_settings)
        )


def _update_tasks(runner: JobRunner, work: list[_FamilyWork], plan: Plan) -> tuple[dict[str, Task], dict[str, Task]]:
    """The tasks that only read and assess, for an early report; and those that bring each family up to date."""
    early, updates = {}, {}
    for family, unread, *_ in work:
        reading = f"{family}: reading"
        if plan.reports_early:
            early[reading] = Task(partial(tasks.update_family, runner, family, unread, False))
        left = [] if plan.reports_early else unread
        updates[family] = Task(partial(tasks.update_family, runner, family, left, plan.train), [reading])
    return early, updates


def _study_tasks(runner: JobRunner, work: list[_FamilyWork]) -> tuple[dict[str, Task], dict[str, Task]]:
    """A task for each costly fit of the studies, and one for each study's tables and figures."""
    fits, tables = {}, {}
    for family, *_, study in work:
        experiments = {f"{family}/{asset_def.name}": asset_def for asset_def in study if asset_def.trains}
        for position, (name, experiment) in enumerate(experiments.items()):
            needs = [other for other in experiments if experiments[other] in graph.with_upstream(experiment)[:-1]]
            fits[position, name] = Task(partial(tasks.experiment, runner, family, experiment.name), [family, *needs])
        if study:
            tables[f"{family}: tables"] = Task(partial(tasks.paper_outputs, runner, family), [family, *experiments])
    # Every study's first fit before any second: the first are long, and others wait for them.
    return {name: fits[position, name] for position, name in sorted(fits)}, tables


def _is_full_run(plan: Plan) -> bool:
    return plan.train and set(plan.families) == set(FAMILIES)
