"""The mould of a family: decorators that turn plain functions into its assets.

A function's name is the asset's, its docstring the description, and its parameters name its inputs
(see `assets.inputs`). One that raises `NotEnoughData` leaves an empty table that says why.
"""

import inspect
import io
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

import dagster as dg
import pandas as pd

from assets import serving
from assets.display import described
from assets.ingestion import ingestion_assets
from assets.inputs import Inputs, parameters, upstream
from assets.stamps import code_version
from data_contracts.refusal import Refusal
from data_contracts.schema import Schema
from models.profile import Profile
from models.shortage import NotEnoughData
from models.status import ASSESSMENT_COLUMNS, Limits
from resources.lake import WHOLE, Tag
from resources.workspace import Workspace

Function = TypeVar("Function", bound=Callable[..., Any])
Tables = Mapping[str, pd.DataFrame]
# What a function's result becomes in the lake, given the inputs that it was made from.
Keep = Callable[[Any, Inputs], Tables]


class Family:
    """Collects one family's assets. Each family defines `cleaned`, `windows`, `candidate`, `assessments`
    and `verdicts`; ingestion comes with its schema."""

    def __init__(
        self, schema: Schema, limits: type[Limits], simulate: Callable[[pd.Timestamp, int, Profile], Any]
    ) -> None:
        self.name, self.limits, self.simulate = schema.family, limits, simulate
        self.assets = ingestion_assets(schema)

    def stage(self, function: Function) -> Function:
        """A table made for each cohort of campaigns apart, so that a change redoes only its own cohort."""
        name = function.__name__
        return self._add(function, {name: _told(function)}, lambda table, _: {name: table}, by_cohort=True)

    def table(self, function: Function) -> Function:
        """A table over all campaigns, on the way to the verdicts."""
        name = function.__name__
        return self._add(function, {name: _told(function)}, lambda table, _: {name: table})

    def candidate(self, **by_products: str) -> Callable[[Function], Function]:
        """Training: the function returns a `Candidate`, whose further tables are described here by name."""
        return lambda function: self._add(
            function, {"candidate": _told(function), **by_products}, serving.register, learns=True
        )

    def contest(self, function: Function) -> Function:
        """Makes the asset `model`. The function gives the loss of the served `model` on holdout `rows`."""
        names = parameters(function, but=("model", "rows"))

        def model(inputs: Inputs) -> Tables:
            return {
                "model": serving.decide(inputs, lambda stored, rows: function(stored, rows, **inputs.gather(names)))
            }

        description = "The served model. A candidate must beat it, and the plain baseline, on unseen rows."
        self._define("model", {"model": description}, ["candidate", *names], model, learns=True)
        return function

    def experiment(self, **tables: str) -> Callable[[Function], Function]:
        """A costly fit of the study, which tables and figures then read.

        The function returns one frame, or a mapping with a frame for each of the `tables` described here.
        """

        def decorate(function: Function) -> Function:
            name = function.__name__
            keep: Keep = lambda result, _: result if tables else {name: result}  # noqa: E731
            return self._add(function, tables or {name: _told(function)}, keep, learns=True, is_study=True)

        return decorate

    def paper_table(self, number: int) -> Callable[[Function], Function]:
        """Table `number` of the family's paper. It reads experiments and trains nothing."""
        return lambda function: self._exhibit(function, f"table_{number:02}_{function.__name__}", lambda t: t)

    def study_table(self, function: Function) -> Function:
        """A table of the study that the paper does not have."""
        return self._exhibit(function, f"study_{function.__name__}", lambda table: table)

    def figure(self, function: Function) -> Function:
        """A Matplotlib figure of the study, kept as a PNG in a table of one row."""
        return self._exhibit(function, f"figure_{function.__name__}", _picture)

    def _exhibit(self, function: Function, name: str, as_table: Callable[[Any], pd.DataFrame]) -> Function:
        def keep(result: Any, inputs: Inputs) -> Tables:
            table = as_table(result)
            origin = table.get("data_origin", inputs.published.data_origin)
            profile = inputs.profile_behind(parameters(function)) or str(inputs.workspace.profile)
            return {name: table.assign(data_origin=origin, profile=profile)}

        return self._add(function, {name: _told(function)}, keep, learns=True, is_study=True)

    def _add(self, function: Function, outputs: Mapping[str, str], keep: Keep, **manner: bool) -> Function:
        names = parameters(function)
        self._define(next(iter(outputs)), outputs, names, lambda i: keep(function(**i.gather(names)), i), **manner)
        return function

    def _define(
        self,
        name: str,
        outputs: Mapping[str, str],
        names: list[str],
        make: Callable[[Inputs], Tables],
        learns: bool = False,
        is_study: bool = False,
        by_cohort: bool = False,
    ) -> None:
        specs = [
            dg.AssetSpec(
                [self.name, output],
                description=description,
                deps=upstream(self.name, names),
                group_name=f"{self.name}_study" if is_study else self.name,
                code_version=code_version(self.name),
                kinds={"parquet"},
            )
            for output, description in outputs.items()
        ]

        @dg.multi_asset(name=f"{self.name}__{name}", specs=specs)
        def asset(workspace: Workspace) -> Iterator[dg.MaterializeResult]:
            inputs, lake = Inputs(workspace, self.name, self.limits, learns), workspace.home.lake
            cohorts = inputs.published.cohorts() if by_cohort else {}
            parts = {part: replace(inputs, cohort=cohort) for part, cohort in cohorts.items()} or {WHOLE: inputs}
            try:
                shown = [_refresh(part, list(outputs), names, make, view) for part, view in parts.items()]
            except Refusal as refusal:
                raise dg.Failure(str(refusal)) from None
            for output in outputs:
                key = f"{self.name}/{output}"
                lake.keep_only(key, parts)
                metadata = next((made[output] for made in shown if made), {"unchanged": True})
                yield dg.MaterializeResult(
                    asset_key=[self.name, output], metadata=metadata | {"dagster/row_count": lake.rows(key)}
                )

        self.assets.append(asset)


def _refresh(
    part: str, outputs: list[str], names: list[str], make: Callable[[Inputs], Tables], inputs: Inputs
) -> dict[str, dict[str, Any]]:
    """Make and write one part of each output, unless it may be reused; give the metadata of what was written."""
    lake, stamp = inputs.workspace.home.lake, inputs.stamp(names)
    tags = [lake.tag(f"{inputs.family}/{output}", part) for output in outputs]
    if inputs.workspace.reuse and all(tag and tag.stamp == stamp for tag in tags):
        return {}
    try:
        tables, shortage = make(inputs), None
    except NotEnoughData as lack:
        tables, shortage = {output: _empty(output) for output in outputs}, str(lack)
    tag = Tag(stamp, shortage, {"profile": inputs.profile_behind(names)})
    for output in outputs:
        lake.write(f"{inputs.family}/{output}", tables[output], tag, part)
    return {output: described(tables[output], shortage) for output in outputs}


def _empty(output: str) -> pd.DataFrame:
    columns = ASSESSMENT_COLUMNS if output in ("assessments", "verdicts") else ["equipment_id"]
    return pd.DataFrame(columns=columns, dtype="str")


def _told(function: Callable[..., Any]) -> str:
    return inspect.cleandoc(function.__doc__ or "")


def _picture(figure: Any) -> pd.DataFrame:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=110)
    return pd.DataFrame({"png": [png.getvalue()]})
