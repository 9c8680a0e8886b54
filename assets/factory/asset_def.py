"""One asset function: whether its tables are up to date, and how they are written to the lake."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from typing import Any

import pandas as pd

from assets.factory import lineage
from assets.factory.inputs import Inputs, upstream
from assets.factory.metadata import Preview
from assets.factory.versioning import code_version, digest
from data_contracts.errors import InputError
from models.assessment.evidence import no_evidence
from models.assessment.status import ASSESSMENT_COLUMNS, Limits
from models.errors import NotEnoughData
from resources.lake.readings import ReadingsView
from resources.lake.store import WHOLE, Lake, PartMetadata
from resources.run_settings import RunSettings

Tables = Mapping[str, pd.DataFrame]
Save = Callable[[Inputs, PartMetadata], None]


class AssetKind(Enum):
    """What an asset does, which decides the campaigns that it sees and the part of a run that makes it."""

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
        functions: The family's functions that it calls.
        compute: Computes its tables.
        extra_cache_key: Whatever its result depends on beside the code and the inputs.
        is_for_training: Only training reads it, so like training it leaves out the campaigns marked `use: assess`.
    """

    family: str
    limits: type[Limits]
    kind: AssetKind
    outputs: Mapping[str, str]
    input_names: list[str]
    functions: tuple[Callable[..., Any], ...]
    compute: Callable[[Inputs], Tables]
    extra_cache_key: Callable[[Inputs], object] = lambda _: None
    is_for_training: bool = False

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

    @property
    def code_version(self) -> str:
        """A digest of its functions, and of the modules and libraries that they use."""
        return code_version(*self.functions)

    def is_current(self, run_settings: RunSettings, readings: ReadingsView) -> bool:
        """Whether its tables in the lake have the cache key of the present code and inputs."""
        try:
            return self._is_cached(self._inputs(run_settings, readings))
        except InputError:  # Materializing it will report the error.
            return False

    def refresh(self, run_settings: RunSettings) -> None:
        """Compute and write its tables, unless the run allows reuse and their cache key matches."""
        inputs = self._inputs(run_settings, run_settings.readings(self.family))
        if not (run_settings.reuse and self._is_cached(inputs)):
            self._write(inputs)

    def preview(self, lake: Lake, key: str, max_rows: int) -> Preview:
        """What the UI shows of one of its tables."""
        metadata = lake.metadata(key) or PartMetadata()
        return Preview(lake.head(key, max_rows), lake.rows(key), metadata.empty_reason, digest(metadata.content_digest))

    def _inputs(self, run_settings: RunSettings, readings: ReadingsView) -> Inputs:
        is_for_training = self.is_for_training or self.kind is not AssetKind.TABLE
        return Inputs(run_settings, readings, self.limits, self.code_version, is_for_training)

    def _cache_key(self, inputs: Inputs) -> str:
        return inputs.cache_key(self.input_names, self.extra_cache_key(inputs))

    def _is_cached(self, inputs: Inputs) -> bool:
        cache_key = self._cache_key(inputs)
        return all((stored := inputs.lake.metadata(key)) and stored.cache_key == cache_key for key in self.table_keys)

    def _write(self, inputs: Inputs) -> None:
        """Compute and write it. If its inputs change meanwhile it is tried once more, then gets no cache key."""
        cache_key = ""
        for _ in range(2):
            before, provenance = self._cache_key(inputs), inputs.provenance(self.input_names)
            read = lineage.record(inputs, self.input_names) if self.trains or self.is_study else ""
            if self.is_study:
                lineage.refuse_mixed_fits(inputs, self.input_names)
            try:
                save = self._prepare(inputs)
            except NotEnoughData as error:
                save = partial(self._save_whole, {name: _empty_table(name) for name in self.outputs}, str(error))
            inputs = inputs.afresh()
            if self._cache_key(inputs) == before:
                cache_key = before
                break
        metadata = PartMetadata(cache_key, lineage=read, **provenance._asdict())
        save(inputs, self._with_making(metadata, inputs) if self.is_study else metadata)

    def _with_making(self, metadata: PartMetadata, inputs: Inputs) -> PartMetadata:
        """`metadata` with what a study's page says of how it was made."""
        return replace(
            metadata,
            made_at=pd.Timestamp.now("UTC"),
            profile=metadata.profile or str(inputs.run_settings.profile),
            seed=inputs.run_settings.seed if "seed" in self.input_names else None,
            campaigns="/".join(inputs.campaigns) if upstream(self.family, self.input_names) else "",
        )

    def _prepare(self, inputs: Inputs) -> Save:
        """Do the work. Returns the last step, which publishes the result under the metadata that it is given."""
        return partial(self._save_whole, self.compute(inputs), None)

    def _save_whole(self, tables: Tables, empty_reason: str | None, inputs: Inputs, metadata: PartMetadata) -> None:
        metadata = replace(metadata, empty_reason=empty_reason)
        for key, output in zip(self.table_keys, self.outputs, strict=True):
            inputs.lake.stamp(key, None)
            inputs.lake.keep_only(key, [WHOLE])
            inputs.lake.write(key, tables[output], inputs.with_digests(metadata, tables[output]))


def _empty_table(output: str) -> pd.DataFrame:
    if output.endswith("evidence"):
        return no_evidence()
    columns = ASSESSMENT_COLUMNS if output in ("assessments", "verdicts") else ["equipment_id"]
    return pd.DataFrame(columns=columns, dtype="str")
