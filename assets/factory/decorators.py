"""Decorators that turn a family's functions into Dagster assets.

A function's name is the asset's, its docstring the description, and its parameters name its inputs
(see `assets.factory.inputs`). One that raises `NotEnoughData` leaves an empty table that says why.
"""

import inspect
import io
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import pandas as pd

from assets.factory.asset_def import AssetDef, AssetKind, Tables
from assets.factory.inputs import Inputs, parameters
from assets.promotion import call_with_model, register_candidate, select_model
from data_contracts.schema.declaration import Schema
from models.assessment.status import Limits
from models.profile import Profile

Function = TypeVar("Function", bound=Callable[..., Any])


class Family:
    """The assets of one family.

    Ingestion follows from its schema. It must define `cleaned`, `windows`, `candidate`, `assessments` and `verdicts`.
    """

    def __init__(
        self, schema: Schema, limits: type[Limits], simulate: Callable[[pd.Timestamp, int, Profile], Any]
    ) -> None:
        self.name, self.schema, self.limits, self.simulate = schema.family, schema, limits, simulate
        self.asset_defs: list[AssetDef] = []

    def per_cohort_asset(self, function: Function) -> Function:
        """A table computed separately for each cohort, so that a changed campaign recomputes only its own."""
        return self._single_output(AssetKind.PER_COHORT, function)

    def asset(self, function: Function) -> Function:
        """A table computed from all of the family's campaigns, upstream of its verdicts."""
        return self._single_output(AssetKind.TABLE, function)

    def candidate(self, **by_products: str) -> Callable[[Function], Function]:
        """The training asset. The function returns a `Candidate`; `by_products` describe its further tables."""

        def decorate(function: Function) -> Function:
            def compute(inputs: Inputs) -> Tables:
                return register_candidate(inputs.call(function), inputs, parameters(function))

            outputs = {"candidate": _docstring(function), **by_products}
            # A version that breaks calls for a new one, although the data is the same.
            self._add(
                AssetKind.CANDIDATE, outputs, parameters(function), compute, lambda i: i.registry.deployment().broken
            )
            return function

        return decorate

    def promotion(self, function: Function) -> Function:
        """The asset `model`. The function returns the loss of a stored `model` on each of the held-out `rows`."""
        names = parameters(function, exclude=("model", "rows"))

        def compute(inputs: Inputs) -> Tables:
            return {"model": select_model(inputs, lambda model, rows: inputs.call(function, model=model, rows=rows))}

        outputs = {"model": "The served model. A candidate must beat it, and the plain baseline, on unseen rows."}
        self._add(
            AssetKind.PROMOTION,
            outputs,
            ["candidate", *names],
            compute,
            lambda i: (i.registry.deployment(), i.champion),
        )
        return function

    def experiment(self, **tables: str) -> Callable[[Function], Function]:
        """A costly fit of the study, which tables and figures then read.

        The function returns one frame, or a mapping with a frame for each of the `tables` described here.
        """

        def decorate(function: Function) -> Function:
            if not tables:
                return self._single_output(AssetKind.EXPERIMENT, function)
            self._add(AssetKind.EXPERIMENT, tables, parameters(function), lambda inputs: inputs.call(function))
            return function

        return decorate

    def paper_table(self, number: int) -> Callable[[Function], Function]:
        """Table `number` of the family's paper. It reads the results of experiments and trains nothing."""
        return lambda function: self._paper_output(function, f"table_{number:02}_{function.__name__}", lambda t: t)

    def study_table(self, function: Function) -> Function:
        """A table of the study that the paper does not have."""
        return self._paper_output(function, f"study_{function.__name__}", lambda table: table)

    def figure(self, function: Function) -> Function:
        """A Matplotlib figure of the study, kept as a PNG in a table of one row."""
        return self._paper_output(function, f"figure_{function.__name__}", _figure_to_table)

    def _single_output(self, kind: AssetKind, function: Function) -> Function:
        name, names = function.__name__, parameters(function)

        def compute(inputs: Inputs) -> Tables:
            uses_model = kind is not AssetKind.EXPERIMENT and "model" in names
            return {name: call_with_model(function, inputs) if uses_model else inputs.call(function)}

        self._add(kind, {name: _docstring(function)}, names, compute)
        return function

    def _paper_output(self, function: Function, name: str, to_table: Callable[[Any], pd.DataFrame]) -> Function:
        def profile(inputs: Inputs) -> str:
            return inputs.provenance(parameters(function)).profile or str(inputs.run_settings.profile)

        def compute(inputs: Inputs) -> Tables:
            table = to_table(inputs.call(function))
            origin = table.get("data_origin", inputs.readings.data_origin)
            return {name: table.assign(data_origin=origin, profile=profile(inputs))}

        self._add(AssetKind.PAPER_OUTPUT, {name: _docstring(function)}, parameters(function), compute, profile)
        return function

    def _add(
        self, kind: AssetKind, outputs: Mapping[str, str], names: list[str], *work: Callable[[Inputs], Any]
    ) -> None:
        self.asset_defs.append(AssetDef(self.name, self.limits, kind, outputs, names, *work))


def _docstring(function: Callable[..., Any]) -> str:
    return inspect.cleandoc(function.__doc__ or "")


def _figure_to_table(figure: Any) -> pd.DataFrame:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=110)
    return pd.DataFrame({"png": [png.getvalue()]})
