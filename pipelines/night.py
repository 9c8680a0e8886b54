"""The night's work in order: each family from files to verdicts, the fleet, then the studies.

The command, the schedule and the sensor all come here. A failure in one task holds up none of the others.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import dagster as dg
import filelock

from assets.factory.asset_def import CORES
from assets.factory.discovery import FAMILIES
from data_contracts.errors import Refusal
from pipelines import alerts, graph, instance, partitions, tasks, workers
from pipelines.job_runner import Launcher
from pipelines.workers import Task
from resources.fs import atomic
from resources.run_settings import Workspace


@dataclass(frozen=True)
class Plan:
    """How much a night does.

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
class Night:
    """Runs assets against one home. Each method gives a message for each failure."""

    workspace: Workspace
    records: dg.DagsterInstance
    tell: Callable[[str], None]

    def run(self, plan: Plan) -> list[str]:
        """Bring up to date whatever has changed, and send word of what is new."""
        post = alerts.Post(self.workspace.home)
        try:
            with self._turn(), instance.plain_database_errors():
                failures = self._work(plan)
                return failures + post.after_run(failures, is_whole=_is_whole(plan))
        except (Refusal, OSError) as problem:
            post.of_failure(f"The night failed: {problem}")
            raise

    def select(self, queries: Collection[str]) -> list[str]:
        """Materialize the assets that selections in Dagster's syntax name, with commas between, changed or not."""
        home, assets = self.workspace.home, graph.all_assets()
        keys = {key for query in queries for part in query.split(",") for key in graph.selected(part.strip())}
        self._prepare()
        launcher, failures = Launcher.of(self.workspace, self.records), []
        by_campaign = {key for asset in assets if asset.partitions_def for key in asset.keys if key in keys}
        for family, names in partitions.register(home, self.records).items():
            for name in names:
                failures += launcher.materialize("selection", [k for k in by_campaign if k.path[0] == family], name)
        return failures + launcher.materialize("selection", keys - by_campaign)

    def _work(self, plan: Plan) -> list[str]:
        self._prepare()
        atomic.sweep(self.workspace.home.root)
        failures = []
        for outcome in workers.outcomes(*self._planned(plan)):
            for line in outcome.news:
                self.tell(line)
            failures += outcome.failures
        return list(dict.fromkeys(failures))

    def _prepare(self) -> None:
        """Refuse settings that cannot work, and clear away what is dead or withdrawn."""
        home = self.workspace.home
        settings = home.settings()
        for name, family in FAMILIES.items():
            settings.limits_of(name, family.limits)
        if settings.cluster:
            from pipelines import cluster

            cluster.check(settings.cluster)
        instance.bury_dead_runs(self.records, home)
        instance.limit_gpu(self.records, settings)
        partitions.withdraw(home)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """One night at a time in a home, so that each ends with tables that agree."""
        lock = self.workspace.home.lock(CORES)
        try:
            turn = lock.acquire(blocking=False)
        except filelock.Timeout:
            self.tell("Waiting for another run in this home to end.")
            turn = lock.acquire()
        with turn:
            yield

    def _planned(self, plan: Plan) -> tuple[dict[str, Task], int]:
        """The tasks, the more pressing first, and the number of processes that they are worth."""
        workspace, home = self.workspace, self.workspace.home
        launcher = Launcher.of(workspace.model_copy(update={"reuse": True}), self.records)
        found = partitions.register(home, self.records)
        early, serving, fits, exhibits, busy = {}, {}, {}, {}, set()
        for family in plan.families:
            settled = [name for name in found[family] if name not in plan.unsettled]
            unread = [name for name in settled if not partitions.is_read(home, family, name)]
            will_change = bool(unread) or tasks.has_work(launcher, family, plan.train)
            if will_change and plan.reports_early:
                early[f"{family}: reading"] = Task(partial(tasks.serve, launcher, family, unread, False))
                unread = []
            if will_change:
                work = partial(tasks.serve, launcher, family, unread, plan.train)
                serving[family] = Task(work, [f"{family}: reading"])
            study = graph.steps(family, lambda step: step.is_study and plan.studies)
            study = study if will_change else graph.stale(family, study, workspace)
            own = {f"{family}/{step.name}": step for step in study if step.trains}
            for place, (name, step) in enumerate(own.items()):
                needs = [other for other in own if other != name and own[other] in graph.leading_to(step)]
                fits[place, name] = Task(partial(tasks.experiment, launcher, family, step.name), [family, *needs])
            if study:
                exhibits[f"{family}: tables"] = Task(partial(tasks.exhibits, launcher, family), [family, *own])
            if found[family] and (will_change or study):
                busy.add(family)

        page = home.reports / "index.html"
        if early:
            news = [f"The fleet report is ready, and training follows: {page}"]
            early["first report"] = Task(partial(tasks.report, launcher, "fleet", news), list(early))
        news = [f"The fleet report has the models' verdicts, and the studies follow: {page}"] if fits else []
        fleet = {"report": Task(partial(tasks.report, launcher, "fleet", news), [*early, *serving])}
        # Every study's first fit before any second: the first are long, and others wait for them.
        planned = early | serving | fleet | {name: fits[place, name] for place, name in sorted(fits)} | exhibits
        if plan.studies:
            planned["study report"] = Task(partial(tasks.report, launcher, "studies", []), list(planned))
        return planned, self._workers(len(busy))

    def _workers(self, busy_families: int) -> int:
        home = self.workspace.home
        # Whichever is read first settles a new home's origin, so two origins are never read at once.
        if busy_families < 2 or len({campaign.manifest.origin for campaign in home.campaigns.survey()[0].values()}) > 1:
            return 1
        settings = home.settings()
        return min(busy_families, settings.workers or (busy_families if settings.cluster else workers.cores()))


def _is_whole(plan: Plan) -> bool:
    return plan.train and set(plan.families) == set(FAMILIES)
