"""One step of a family: how it knows that it is up to date, and how it brings its tables into the lake."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

import dagster as dg
import pandas as pd

from assets.factory import metadata
from assets.factory.inputs import Inputs, upstream
from assets.factory.versioning import code_version, digest
from data_contracts.errors import Refusal
from models.assessment.status import ASSESSMENT_COLUMNS, Limits
from models.errors import NotEnoughData
from resources.lake.readings import Published
from resources.lake.store import WHOLE, Lake, Tag
from resources.run_settings import Workspace

GPU_POOL = "gpu"
# The lock of whoever is using the machine's cores: a night, or training that was asked for alone.
CORES = "cores"

Tables = Mapping[str, pd.DataFrame]


class Role(Enum):
    """A step's place on the way from readings to verdicts, or in the study."""

    STAGE = auto()
    TABLE = auto()
    CANDIDATE = auto()
    CONTEST = auto()
    EXPERIMENT = auto()
    EXHIBIT = auto()


@dataclass(frozen=True, eq=False)
class Step:
    """A function with its inputs and outputs.

    Attributes:
        outputs: The description of each table that it makes; the first names the step.
        names: Its inputs, as in `assets.inputs`.
        further: Whatever else its result depends on.
    """

    family: str
    limits: type[Limits]
    role: Role
    outputs: Mapping[str, str]
    names: list[str]
    make: Callable[[Inputs], Tables]
    further: Callable[[Inputs], object] = lambda _: None

    @property
    def name(self) -> str:
        return next(iter(self.outputs))

    @property
    def keys(self) -> list[dg.AssetKey]:
        return [dg.AssetKey([self.family, output]) for output in self.outputs]

    @property
    def trains(self) -> bool:
        return self.role in (Role.CANDIDATE, Role.EXPERIMENT)

    @property
    def is_study(self) -> bool:
        return self.role in (Role.EXPERIMENT, Role.EXHIBIT)

    def follows(self, other: "Step") -> bool:
        """Whether it reads a table of the other step."""
        return not other.outputs.keys().isdisjoint(self.names)

    def is_current(self, workspace: Workspace, published: Published) -> bool:
        """Whether the lake holds what the step would make of its inputs as they stand."""
        parts, lake = self._parts(workspace, published), workspace.home.lake
        try:
            is_stamped = all(self._is_stamped(part, inputs) for part, inputs in parts.items())
        except Refusal:  # The step itself will say why.
            return False
        return is_stamped and all(lake.parts(key) == sorted(parts) for key in self._tables)

    def refresh(self, workspace: Workspace) -> None:
        """Make and write each part, unless the run may reuse it."""
        lake = workspace.home.lake
        parts = self._parts(workspace, Published(lake, self.family, workspace.now))
        # Before anything is written: a campaign that moves to another part must never be in two at once.
        home_of = {campaign: part for part, inputs in parts.items() for campaign in inputs.cohort or ()}
        for key in self._tables:
            held = {
                part: tag.facts.get("cohort", "").split("/") for part, tag in lake.tags(key).items() if part in parts
            }
            lake.keep_only(key, [part for part in held if all(home_of.get(c, part) == part for c in held[part])])
        for part, inputs in parts.items():
            if not (workspace.reuse and self._is_stamped(part, inputs)):
                self._write(part, inputs)

    @cached_property
    def asset(self) -> dg.AssetsDefinition:
        """The step as Dagster knows it."""
        specs = [
            dg.AssetSpec(
                key,
                description=description,
                deps=upstream(self.family, self.names),
                group_name=f"{self.family}_study" if self.is_study else self.family,
                code_version=code_version(self.family),
                kinds={"parquet"},
            )
            for key, description in zip(self.keys, self.outputs.values(), strict=True)
        ]

        @dg.multi_asset(name=f"{self.family}__{self.name}", specs=specs, pool=GPU_POOL if self.trains else None)
        def materialize(workspace: Workspace) -> Iterator[dg.MaterializeResult]:
            home = workspace.home
            try:
                # A night holds the cores already, and where there is a GPU the pool makes training take turns.
                waits = self.trains and not workspace.reuse and not home.settings().gpu
                with home.lock(CORES) if waits else nullcontext(), home.lock(f"{self.family}.{self.name}"):
                    self.refresh(workspace)
                    results = [_result(home.lake, key, self.role is Role.EXHIBIT) for key in self.keys]
            except Refusal as refusal:
                raise dg.Failure(str(refusal)) from None
            yield from results

        return materialize

    @property
    def _tables(self) -> list[str]:
        return [key.to_user_string() for key in self.keys]

    def _parts(self, workspace: Workspace, published: Published) -> dict[str, Inputs]:
        inputs = Inputs(workspace, published, self.limits, learns=self.role not in (Role.STAGE, Role.TABLE))
        cohorts = published.cohorts() if self.role is Role.STAGE else {}
        return {part: replace(inputs, cohort=cohort) for part, cohort in cohorts.items()} or {WHOLE: inputs}

    def _stamp(self, inputs: Inputs) -> str:
        return inputs.stamp(self.names, self.further(inputs))

    def _is_stamped(self, part: str, inputs: Inputs) -> bool:
        lake, stamp = inputs.workspace.home.lake, self._stamp(inputs)
        return all((tag := lake.tag(key, part)) and tag.stamp == stamp for key in self._tables)

    def _write(self, part: str, inputs: Inputs) -> None:
        """Inputs may change under a step. It then starts over, once; a result that is still in doubt gets no stamp."""
        lake, stamp = inputs.workspace.home.lake, ""
        for _ in range(2):
            before, facts = self._stamp(inputs), inputs.behind(self.names)
            try:
                tables, shortage = self.make(inputs), None
            except NotEnoughData as lack:
                tables, shortage = {output: _empty(output) for output in self.outputs}, str(lack)
            published = Published(lake, self.family, inputs.published.now)
            if not published.tags.keys() >= set(inputs.cohort or ()):
                return
            inputs = replace(inputs, published=published)
            if self._stamp(inputs) == before:
                stamp = before
                break
        facts["cohort"] = "/".join(inputs.cohort or ())
        for key, output in zip(self._tables, self.outputs, strict=True):
            lake.write(key, tables[output], Tag(stamp, shortage, facts | inputs.digests(tables[output])), part)


def _result(lake: Lake, key: dg.AssetKey, is_exhibit: bool) -> dg.MaterializeResult:
    name = key.to_user_string()
    tags, rows = lake.tags(name).values(), lake.rows(name)
    shortage = None if rows else next((tag.shortage for tag in tags), None)
    shown = metadata.described(lake.head(name, metadata.MOST_ROWS + 1), shortage, is_exhibit)
    return dg.MaterializeResult(
        asset_key=key,
        metadata=shown | {"dagster/row_count": rows},
        data_version=dg.DataVersion(digest(*(tag.facts["content"] for tag in tags))),
    )


def _empty(output: str) -> pd.DataFrame:
    columns = ASSESSMENT_COLUMNS if output in ("assessments", "verdicts") else ["equipment_id"]
    return pd.DataFrame(columns=columns, dtype="str")
