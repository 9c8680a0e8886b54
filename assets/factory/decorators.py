"""The mould of a family: decorators that turn plain functions into its assets.

A function's name is the asset's, its docstring the description, and its parameters name its inputs
(see `assets.inputs`). One that raises `NotEnoughData` leaves an empty table that says why.
"""

import inspect
import io
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import dagster as dg
import pandas as pd

from assets import promotion
from assets.factory.asset_def import Role, Step, Tables
from assets.factory.inputs import Inputs, parameters
from assets.ingestion import ingestion_assets
from data_contracts.schema.declaration import Schema
from models.assessment.status import Limits
from models.profile import Profile

Function = TypeVar("Function", bound=Callable[..., Any])


class Family:
    """Collects one family's steps. Each family defines `cleaned`, `windows`, `candidate`, `assessments`
    and `verdicts`; ingestion comes with its schema."""

    def __init__(
        self, schema: Schema, limits: type[Limits], simulate: Callable[[pd.Timestamp, int, Profile], Any]
    ) -> None:
        self.name, self.limits, self.simulate = schema.family, limits, simulate
        self.ingestion = ingestion_assets(schema)
        self.steps: list[Step] = []

    @property
    def assets(self) -> list[dg.AssetsDefinition]:
        """All of the family, as Dagster knows it."""
        return [*self.ingestion, *(step.asset for step in self.steps)]

    def stage(self, function: Function) -> Function:
        """A table made for each cohort of campaigns apart, so that a change redoes only its own cohort."""
        return self._plain(Role.STAGE, function)

    def table(self, function: Function) -> Function:
        """A table over all campaigns, on the way to the verdicts."""
        return self._plain(Role.TABLE, function)

    def candidate(self, **by_products: str) -> Callable[[Function], Function]:
        """Training: the function returns a `Candidate`, whose further tables are described here by name."""

        def decorate(function: Function) -> Function:
            def make(inputs: Inputs) -> Tables:
                return promotion.register(_call(function, inputs), inputs, parameters(function))

            outputs = {"candidate": _told(function), **by_products}
            # A version that breaks calls for a new one, although the data is the same.
            self._add(Role.CANDIDATE, outputs, parameters(function), make, lambda i: i.registry.service().broken)
            return function

        return decorate

    def contest(self, function: Function) -> Function:
        """Makes the asset `model`. The function gives the loss of the served `model` on holdout `rows`."""
        names = parameters(function, but=("model", "rows"))

        def make(inputs: Inputs) -> Tables:
            return {
                "model": promotion.decide(inputs, lambda model, rows: function(model, rows, **inputs.gather(names)))
            }

        outputs = {"model": "The served model. A candidate must beat it, and the plain baseline, on unseen rows."}
        self._add(Role.CONTEST, outputs, ["candidate", *names], make, lambda i: (i.registry.service(), i.standing))
        return function

    def experiment(self, **tables: str) -> Callable[[Function], Function]:
        """A costly fit of the study, which tables and figures then read.

        The function returns one frame, or a mapping with a frame for each of the `tables` described here.
        """

        def decorate(function: Function) -> Function:
            if not tables:
                return self._plain(Role.EXPERIMENT, function)
            self._add(Role.EXPERIMENT, tables, parameters(function), lambda inputs: _call(function, inputs))
            return function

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

    def _plain(self, role: Role, function: Function) -> Function:
        name, names = function.__name__, parameters(function)

        def make(inputs: Inputs) -> Tables:
            is_guarded = role is not Role.EXPERIMENT and "model" in names
            return {name: promotion.with_model(function, inputs) if is_guarded else _call(function, inputs)}

        self._add(role, {name: _told(function)}, names, make)
        return function

    def _exhibit(self, function: Function, name: str, as_table: Callable[[Any], pd.DataFrame]) -> Function:
        def profile(inputs: Inputs) -> str:
            return inputs.behind(parameters(function))["profile"] or str(inputs.workspace.profile)

        def make(inputs: Inputs) -> Tables:
            table = as_table(_call(function, inputs))
            origin = table.get("data_origin", inputs.published.data_origin)
            return {name: table.assign(data_origin=origin, profile=profile(inputs))}

        self._add(Role.EXHIBIT, {name: _told(function)}, parameters(function), make, profile)
        return function

    def _add(self, role: Role, outputs: Mapping[str, str], names: list[str], *work: Callable[[Inputs], Any]) -> None:
        self.steps.append(Step(self.name, self.limits, role, outputs, names, *work))


def _call(function: Callable[..., Any], inputs: Inputs) -> Any:
    return function(**inputs.gather(parameters(function)))


def _told(function: Callable[..., Any]) -> str:
    return inspect.cleandoc(function.__doc__ or "")


def _picture(figure: Any) -> pd.DataFrame:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=110)
    return pd.DataFrame({"png": [png.getvalue()]})
