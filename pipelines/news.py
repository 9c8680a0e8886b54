"""What a night tells of a family as it goes: the campaigns that it read, and what became of its models."""

import dagster as dg

from assets import sources
from assets.steps.pulls import SUMMARY
from resources.home import Home
from resources.lake.store import PartMetadata
from resources.registry.store import DeploymentState


def of_pull(instance: dg.DagsterInstance, name: str) -> str:
    """What the last pull of a campaign's source found."""
    wanted = dg.AssetRecordsFilter(sources.PULLS, asset_partitions=[name])
    found = (record.asset_materialization for record in instance.fetch_materializations(wanted, limit=1).records)
    return f"{name}: pulled " + "".join(str(each.metadata[SUMMARY].value) for each in found if each)


def of_campaign(home: Home, family: str, name: str) -> list[str]:
    """Where the rows of a campaign went. Nothing if it was refused, which is told at the end of the run."""
    if not home.lake.metadata(f"{family}/intake", name):
        return []
    intake = home.lake.read(f"{family}/intake", [name]).iloc[0]
    if intake["state"] == "refused":
        return []
    return [f"{name}: {intake['message']}", *(f"  {note}" for note in intake["notes"].splitlines())]


class ModelNews:
    """What has happened to a family's models since this was made."""

    def __init__(self, home: Home, family: str) -> None:
        self.home, self.family = home, family
        self._before, self._attempt = self._deployments(), self._last_attempt()

    def lines(self) -> list[str]:
        """A sentence on each candidate that was judged, each model that broke, and a training that gave nothing."""
        lines = []
        for output, after in self._deployments().items():
            name, before = f"{self.family} {output}".strip(), self._before.get(output, DeploymentState())
            lines += [f"{name}: version {v}. {why}" for v, why in after.reasons.items() if v not in before.reasons]
            lines += [
                f"{name}: version {v} no longer fits the features and is retired. {error}"
                for v, error in after.broken.items()
                if v not in before.broken
            ]
        attempt, has_readings = self._last_attempt(), self.home.lake.parts(f"{self.family}/readings")
        if attempt and attempt != self._attempt and attempt.empty_reason and has_readings:
            lines += [f"{self.family}: no model was trained. {attempt.empty_reason}"]
        return lines

    def has_broken(self) -> bool:
        """Whether a served model has proved broken."""
        return any(
            after.broken.keys() - self._before.get(output, DeploymentState()).broken.keys()
            for output, after in self._deployments().items()
        )

    def _deployments(self) -> dict[str, DeploymentState]:
        registry = self.home.registry(self.family)
        return {output: registry.of(output).deployment() for output in registry.outputs()}

    def _last_attempt(self) -> PartMetadata | None:
        return self.home.lake.metadata(f"{self.family}/candidate")
