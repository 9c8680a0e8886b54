"""The night's work in order: changed campaigns, each family, the fleet, then the studies.

Each is a run of its own, so that a failure in one holds up none of the others.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

import dagster as dg

from assets import ingestion
from assets.families import FAMILIES
from data_contracts.refusal import Refusal
from pipelines.definitions import defs
from resources.workspace import Workspace


@dataclass
class Night:
    """Runs assets against one home, and collects what failed."""

    workspace: Workspace
    instance: dg.DagsterInstance
    tell: Callable[[str], None]
    failures: list[str] = field(default_factory=list)

    def run(self, families: Collection[str], train: bool = True, studies: bool = False) -> None:
        """Ingest, retrain, assess and report."""
        self.ingest(families)
        active = [family for family in families if self.workspace.home.lake.parts(f"{family}/readings")]
        for family in families:
            selection: dg.AssetSelection = dg.AssetSelection.groups(family)
            if not train:
                selection -= dg.AssetSelection.assets(
                    [family, "candidate"], [family, "model"]
                ).required_multi_asset_neighbors()
            if family in active:
                self.tell(f"{family}: {'training and ' * train}assessing")
            self._materialize(_resolve(selection))
        self._materialize(_resolve(dg.AssetSelection.groups("fleet")))
        for family in active if studies else ():
            self.tell(f"{family}: the study")
            self._materialize(_resolve(dg.AssetSelection.groups(f"{family}_study")))

    def select(self, query: str) -> None:
        """Materialize the assets that a selection in Dagster's syntax names."""
        try:
            keys = _resolve(dg.AssetSelection.from_string(query).required_multi_asset_neighbors())
        except Exception as error:  # The parser's errors share no base of their own.
            raise Refusal(f"{query!r} selects no asset. Write keys such as top_oil/forecasts.") from error
        if not keys:
            raise Refusal(f"{query!r} selects no asset. Write keys such as top_oil/forecasts.")
        for family, campaigns in self.sync().items():
            for campaign in campaigns:
                self._materialize({key for key in keys if key.path[0] == family}, campaign)
        self._materialize(keys)

    def ingest(self, families: Collection[str]) -> None:
        """Read each campaign that is new, changed or was refused."""
        home = self.workspace.home
        for family, campaigns in self.sync().items():
            for name in campaigns if family in families else ():
                stamp = ingestion.campaign_stamp(home, family, name)
                done = [home.lake.tag(f"{family}/{table}", name) for table in ingestion.TABLES]
                if not all(tag and tag.stamp == stamp for tag in done):
                    self.tell(f"{name}: reading")
                    self._materialize({dg.AssetKey([family, table]) for table in ingestion.TABLES}, name)

    def sync(self) -> dict[str, list[str]]:
        """Make the partitions and the lake match the campaign folders; give each family's campaigns."""
        home = self.workspace.home
        sound, unsound = home.campaigns.survey()
        found = {family: [name for name in sound if sound[name].schema.family == family] for family in FAMILIES}
        for family, names in found.items():
            # A campaign whose manifest has a slip keeps its earlier results.
            kept, partitions = {*names, *unsound}, ingestion.partitions_name(family)
            self.instance.add_dynamic_partitions(partitions, names)
            for gone in set(self.instance.get_dynamic_partitions(partitions)) - kept:
                self.instance.delete_dynamic_partition(partitions, gone)
            for table in ingestion.TABLES:
                home.lake.keep_only(f"{family}/{table}", kept)
        return found

    def _materialize(self, keys: set[dg.AssetKey], campaign: str | None = None) -> None:
        """One run of those `keys` that are by campaign, or, without a campaign, of those that are not."""
        graph = defs.resolve_asset_graph()
        chosen = [key for key in keys if graph.get(key).is_partitioned == (campaign is not None)]
        if not chosen:
            return
        result = defs.resolve_implicit_global_asset_job_def().execute_in_process(
            run_config={
                "resources": {"workspace": {"config": self.workspace.run_config()}},
                "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
            },
            instance=self.instance,
            partition_key=campaign,
            asset_selection=chosen,
            raise_on_error=False,
        )
        for event in result.get_step_failure_events():
            failure = event.step_failure_data
            error = failure.error and (failure.error.cause or failure.error)
            told = failure.user_failure_data.description if failure.user_failure_data else error and error.to_string()
            self.failures.append(f"{str(event.step_key).replace('__', '/')} failed: {told}")


def _resolve(selection: dg.AssetSelection) -> set[dg.AssetKey]:
    return set(selection.resolve(defs.resolve_asset_graph()))
