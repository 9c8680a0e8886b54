"""The order of a night's jobs: each family from files to verdicts, the fleet, then the studies.

The command, the schedule and the sensor all come here. A failure in one job holds up none of the others.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

import filelock

from assets import ingestion
from assets.factory.discovery import FAMILIES
from assets.steps.pulls import campaigns_with_sources
from assets.steps.running import CORES_LOCK
from data_contracts.errors import InputError
from pipelines import alerts, jobs, news, partitions, pruning
from pipelines.instance import database_errors_as_messages, fail_orphaned_runs
from pipelines.job_runner import JobRunner
from resources.fs import atomic
from resources.home import Home
from resources.lake import damage
from resources.registry import upkeep
from resources.sources import pulling
from resources.workers import Workers


@dataclass(frozen=True)
class Scope:
    """How much a night does.

    Attributes:
        unsettled: Campaigns whose files are still arriving, which are left for later.
        pull: Ask every source for what is new. Otherwise only those are asked from which nothing was pulled yet.
        reports_early: Write the report from the rules and stored models first, and again after training.
    """

    families: Collection[str] = tuple(FAMILIES)
    train: bool = True
    studies: bool = False
    unsettled: Collection[str] = ()
    reports_early: bool = False
    pull: bool = True


@dataclass
class Outcome:
    """What came of a night.

    Attributes:
        failures: A message for each.
        is_listed: The fleet's list and report were written.
        unassessed: The families whose rows in that list are from an earlier run.
    """

    failures: list[str] = field(default_factory=list)
    is_listed: bool = False
    unassessed: set[str] = field(default_factory=set)


class Night:
    """One night's work in a home."""

    def __init__(self, runner: JobRunner, scope: Scope, log: Callable[[str], None]) -> None:
        run_settings = runner.run_settings
        reusing = run_settings.model_copy(update={"reuse": True, "folder": str(run_settings.home.root)})
        self.runner, self.scope, self.log = replace(runner, run_settings=reusing), scope, log
        self.home, self.outcome = run_settings.home, Outcome()
        self.workers = Workers(self.home.settings(), run_settings.profile)

    def run(self) -> Outcome:
        """Bring every out-of-date asset up to date, and send the alerts."""
        notifier, outcome = alerts.Notifier(self.home), self.outcome
        try:
            with self._exclusive(), self.workers.lend(), database_errors_as_messages():
                self._launch_jobs()
                damage.mark_checked(self.home.lake)
                outcome.failures = list(dict.fromkeys(outcome.failures))
                is_full_run = self.scope.train and set(self.scope.families) == set(FAMILIES)
                outcome.failures += notifier.after_run(outcome.failures, is_full_run)
        except (InputError, OSError) as problem:
            notifier.report_failure(f"The night failed: {problem}")
            raise
        return outcome

    def _launch_jobs(self) -> None:
        scope, page = self.scope, self.home.reports / "index.html"
        if self.home.settings().cluster:
            self.workers.client()
        for found in damage.set_aside(self.home.lake):
            (self.outcome.failures.append if found.is_lost else self.log)(found.message)
        campaigns = prepare(self.runner)
        self.outcome.failures += _repair_registries(self.home)
        pruning.prune(self.home, self.runner.instance)
        atomic.remove_stale_temp_files(self.home.root)
        self.outcome.failures += self.runner.observe_sources()
        self._pull()

        unread = {family: self._unread(family, campaigns[family]) for family in scope.families}
        due = [family for family in scope.families if unread[family] or self._is_due(family)]
        busy = [family for family in (scope.families if scope.studies else due) if campaigns[family]]
        self.workers.take_steps, do_all = self._is_side_by_side(busy), self.workers.side_by_side
        if scope.reports_early:
            do_all([partial(self._update, family, unread.pop(family), train=False) for family in due])
            self._list_fleet(f"The fleet report is ready, and training follows: {page}")
        do_all([partial(self._update, family, unread.get(family, []), scope.train) for family in due])
        if not scope.studies:
            self._list_fleet()
            return
        message = f"The fleet report has the models' verdicts, and the studies follow: {page}" if due else None
        do_all([partial(self._list_fleet, message), *(partial(self._study, family) for family in scope.families)])
        self.outcome.failures += self.runner.launch(jobs.STUDIES)

    def _pull(self) -> None:
        """Pull each campaign's source. Where that fails, the night goes on with the files that it has."""
        for name, campaign in campaigns_with_sources(self.home).items():
            is_wanted = campaign.schema.family in self.scope.families and name not in self.scope.unsettled
            if is_wanted and (self.scope.pull or not pulling.is_pulled(campaign)):
                if failures := self.runner.launch(jobs.PULL, campaign=name):
                    self.outcome.failures += [
                        pulling.failure(name, each.partition(" failed: ")[2]) for each in failures
                    ]
                else:
                    self.log(news.of_pull(self.runner.instance, name))

    def _unread(self, family: str, campaigns: list[str]) -> list[str]:
        settled = [name for name in campaigns if name not in self.scope.unsettled]
        return [name for name in settled if not ingestion.is_ingested(self.home, family, name)]

    def _is_due(self, family: str) -> bool:
        own = jobs.OF_FAMILY[family]
        return self.runner.is_due(own.train, self.scope.train) or self.runner.is_due(own.score)

    def _update(self, family: str, unread: list[str], train: bool) -> None:
        """Launch a family's jobs. What goes wrong between them holds up no other family."""
        try:
            self._launch_family(family, unread, train)
        except (InputError, OSError) as problem:
            self.outcome.failures.append(f"{family} failed: {problem}")
            self.outcome.unassessed.add(family)

    def _launch_family(self, family: str, unread: list[str], train: bool) -> None:
        """Ingest a family's changed campaigns, train and promote its models, and assess its readings."""
        own, outcome = jobs.OF_FAMILY[family], self.outcome
        for name in unread:
            if failures := self.runner.launch(own.ingest, campaign=name):
                outcome.failures += failures
                outcome.unassessed.add(family)
            for line in news.of_campaign(self.home, family, name):
                self.log(line)
        # Once more if a served model proves broken, so that it is replaced in the same night.
        for _ in range(2):
            models = news.ModelNews(self.home, family)
            outcome.failures += self.runner.refresh(own.train, train)
            if failures := self.runner.refresh(own.score):
                outcome.failures += failures
                outcome.unassessed.add(family)
            for line in models.lines():
                self.log(line)
            if not models.has_broken():
                break

    def _list_fleet(self, message: str | None = None) -> None:
        failures = self.runner.launch(jobs.FLEET)
        self.outcome.failures += failures
        self.outcome.is_listed = not failures
        if message and not failures:
            self.log(message)

    def _study(self, family: str) -> None:
        if self.runner.is_due(study := jobs.OF_FAMILY[family].study):
            self.outcome.failures += (failures := self.runner.launch(study))
            if not failures and self.home.lake.parts(f"{family}/readings"):
                self.log(f"{family}: the study is done")

    def _is_side_by_side(self, busy: list[str]) -> bool:
        """Whether the families' steps go to the workers. One family's stay here, where they have every core."""
        if not self.workers.are_several or len(busy) < (1 if self.home.settings().cluster else 2):
            return False
        # Whichever is read first settles a new home's origin, so two origins are never read at once.
        return len({campaign.manifest.origin for campaign in self.home.campaigns.open_all()[0].values()}) < 2

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        """Wait until no other night is using the home, so that each ends with consistent tables."""
        lock = self.home.lock(CORES_LOCK)
        try:
            turn = lock.acquire(blocking=False)
        except filelock.Timeout:
            self.log("Waiting for another run in this home to end.")
            turn = lock.acquire()
        with turn:
            yield


def materialize(runner: JobRunner, queries: Collection[str]) -> list[str]:
    """Make assets, changed or not. Returns a message for each failure.

    Each query holds selections in Dagster's syntax, parted by commas.
    """
    wanted = {key for query in queries for part in query.split(",") for key in jobs.resolve_selection(part.strip())}
    ingested = {jobs.OF_FAMILY[family].ingest.name: names for family, names in prepare(runner).items()}
    ingested[jobs.PULL.name] = list(campaigns_with_sources(runner.run_settings.home))
    failures = []
    for job in jobs.ALL:
        if keys := jobs.whole_steps(wanted.intersection(job.keys)):
            for campaign in ingested.get(job.name, [None]):
                failures += runner.launch(job, keys, campaign)
            wanted -= keys
    return failures


def prepare(runner: JobRunner) -> dict[str, list[str]]:
    """Validate the settings, fail orphaned runs and drop withdrawn campaigns. Returns each family's campaigns."""
    home = runner.run_settings.home
    settings = home.settings()
    for name, family in FAMILIES.items():
        settings.limits_of(name, family.limits)
    fail_orphaned_runs(runner.instance, home)
    ingestion.remove_withdrawn(home)
    return partitions.sync(home, runner.instance)


def _repair_registries(home: Home) -> list[str]:
    registries = [main.of(output) for main in map(home.registry, FAMILIES) for output in main.outputs()]
    return [message for registry in registries for message in upkeep.repair(registry)]
