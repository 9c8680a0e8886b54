"""One asset function: whether its tables are up to date, and how they are written to the lake."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto

import pandas as pd

from assets.factory.inputs import Inputs
from assets.factory.metadata import Preview
from assets.factory.versioning import digest
from data_contracts.errors import InputError
from models.assessment.evidence import no_evidence
from models.assessment.status import ASSESSMENT_COLUMNS, Limits
from models.errors import NotEnoughData
from resources.lake.readings import ReadingsView
from resources.lake.store import WHOLE, Lake, PartMetadata
from resources.run_settings import RunSettings

Tables = Mapping[str, pd.DataFrame]


class AssetKind(Enum):
    """What an asset does, which decides the campaigns that it sees and the part of a run that makes it."""

    PER_COHORT = auto()
    TABLE = auto()
    CANDIDATE = auto()
    PROMOTION = auto()
    EXPERIMENT = auto()
    PAPER_OUTPUT = auto()


@dataclass(frozen=True, eq=False)
class AssetDef:
    """A function with its inputs and the tables that it writes.

    Attributes:
        outputs: The description of each table that it writes, by name. The first name is also its own.
        input_names: Its parameters; see `assets.factory.inputs`.
        compute: Computes its tables.
        extra_cache_key: Whatever its result depends on beside the code and the inputs.
    """

    family: str
    limits: type[Limits]
    kind: AssetKind
    outputs: Mapping[str, str]
    input_names: list[str]
    compute: Callable[[Inputs], Tables]
    extra_cache_key: Callable[[Inputs], object] = lambda _: None

    @property
    def name(self) -> str:
        return next(iter(self.outputs))

    @property
    def table_keys(self) -> list[str]:
        return [f"{self.family}/{output}" for output in self.outputs]

    @property
    def trains(self) -> bool:
        return self.kind in (AssetKind.CANDIDATE, AssetKind.EXPERIMENT)

    @property
    def is_study(self) -> bool:
        return self.kind in (AssetKind.EXPERIMENT, AssetKind.PAPER_OUTPUT)

    def depends_on(self, other: "AssetDef") -> bool:
        """Whether it reads a table that `other` writes."""
        return not other.outputs.keys().isdisjoint(self.input_names)

    def is_current(self, run_settings: RunSettings, readings: ReadingsView) -> bool:
        """Whether every part in the lake has the cache key of the present code and inputs."""
        parts, lake = self._parts(run_settings, readings), run_settings.home.lake
        try:
            is_cached = all(self._is_cached(part, inputs) for part, inputs in parts.items())
        except InputError:  # Materializing it will report the error.
            return False
        return is_cached and all(lake.parts(key) == sorted(parts) for key in self.table_keys)

    def refresh(self, run_settings: RunSettings) -> None:
        """Compute and write each part. If the run allows reuse, skip those whose cache key matches."""
        lake = run_settings.home.lake
        parts = self._parts(run_settings, ReadingsView(lake, self.family, run_settings.now))
        self._remove_outdated_parts(lake, parts)
        for part, inputs in parts.items():
            if not (run_settings.reuse and self._is_cached(part, inputs)):
                self._write(part, inputs)

    def preview(self, lake: Lake, key: str, max_rows: int) -> Preview:
        """What the UI shows of one of its tables."""
        parts, rows = lake.metadata_by_part(key).values(), lake.rows(key)
        empty_reason = None if rows else next((part.empty_reason for part in parts), None)
        return Preview(lake.head(key, max_rows), rows, empty_reason, digest(*(part.content_digest for part in parts)))

    def _parts(self, run_settings: RunSettings, readings: ReadingsView) -> dict[str, Inputs]:
        inputs = Inputs(
            run_settings,
            readings,
            self.limits,
            is_for_training=self.kind not in (AssetKind.PER_COHORT, AssetKind.TABLE),
        )
        cohorts = readings.cohorts() if self.kind is AssetKind.PER_COHORT else {}
        return {part: replace(inputs, cohort=cohort) for part, cohort in cohorts.items()} or {WHOLE: inputs}

    def _remove_outdated_parts(self, lake: Lake, parts: Mapping[str, Inputs]) -> None:
        """Remove the parts that are gone or have lost a campaign to another, so that no row is ever in two."""
        part_of = {campaign: part for part, inputs in parts.items() for campaign in inputs.cohort or ()}
        for key in self.table_keys:
            cohorts = {part: stored.cohort for part, stored in lake.metadata_by_part(key).items() if part in parts}
            lake.keep_only(key, [part for part in cohorts if all(part_of.get(c, part) == part for c in cohorts[part])])

    def _cache_key(self, inputs: Inputs) -> str:
        return inputs.cache_key(self.input_names, self.extra_cache_key(inputs))

    def _is_cached(self, part: str, inputs: Inputs) -> bool:
        lake, cache_key = inputs.run_settings.home.lake, self._cache_key(inputs)
        return all(
            (metadata := lake.metadata(key, part)) and metadata.cache_key == cache_key for key in self.table_keys
        )

    def _write(self, part: str, inputs: Inputs) -> None:
        """Compute and write one part. If its inputs change meanwhile it is tried once more, then gets no cache key."""
        lake, cache_key = inputs.run_settings.home.lake, ""
        for _ in range(2):
            before, provenance = self._cache_key(inputs), inputs.provenance(self.input_names)
            try:
                tables, empty_reason = self.compute(inputs), None
            except NotEnoughData as error:
                tables, empty_reason = {output: _empty_table(output) for output in self.outputs}, str(error)
            readings = ReadingsView(lake, self.family, inputs.readings.now)
            if not readings.campaigns.keys() >= set(inputs.cohort or ()):
                return
            inputs = replace(inputs, readings=readings)
            if self._cache_key(inputs) == before:
                cache_key = before
                break
        metadata = PartMetadata(cache_key, empty_reason, cohort=tuple(inputs.cohort or ()), **provenance._asdict())
        for key, output in zip(self.table_keys, self.outputs, strict=True):
            lake.write(key, tables[output], inputs.with_digests(metadata, tables[output]), part)


def _empty_table(output: str) -> pd.DataFrame:
    if output.endswith("evidence"):
        return no_evidence()
    columns = ASSESSMENT_COLUMNS if output in ("assessments", "verdicts") else ["equipment_id"]
    return pd.DataFrame(columns=columns, dtype="str")
