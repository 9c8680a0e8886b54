"""Decorators that turn a family's functions into Dagster assets.

A function's name is the asset's, its docstring the description, and its parameters name its inputs
(see `assets.factory.inputs`). One that raises `NotEnoughData` leaves an empty table that says why.
"""

import inspect
import io
from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeVar, overload

import pandas as pd

from assets.factory import excerpt, summary
from assets.factory.asset_def import AssetDef, AssetKind, Tables
from assets.factory.context import Context, ContextOf
from assets.factory.daily import DailyDef
from assets.factory.inputs import Inputs, is_model, parameters
from assets.factory.scoring import ScoringDef
from assets.promotion import call_with_model, register_candidate, select_model
from data_contracts.schema.declaration import Schema
from models.assessment.evidence import condense
from models.assessment.status import Limits
from models.ml.artifact import MAIN, asset_name, output_of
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

    def asset(self, function: Function) -> Function:
        """A table computed from all the rows of its inputs, upstream of the family's verdicts."""
        return self._single_output(AssetKind.TABLE, function)

    def asset_with(self, **by_products: str) -> Callable[[Function], Function]:
        """Like `asset`, for a function that returns a mapping. `by_products` describe its further tables."""

        def decorate(function: Function) -> Function:
            outputs = {function.__name__: _docstring(function), **by_products}
            self._add(AssetKind.TABLE, outputs, parameters(function), (function,), _tables_of(function, outputs))
            return function

        return decorate

    def daily_asset(
        self, context: Context, newest_days: int | None = None, **by_products: str
    ) -> Callable[[Function], Function]:
        """A table with `equipment_id` and `time`, computed only for the unit-days whose context has changed.

        The function must give the same rows from any inputs that hold their context. With `by_products`, which describe
        further tables, it returns a mapping. One that takes a model needs `newest_days`; see `assets.factory.scoring`.
        """

        def decorate(function: Function) -> Function:
            outputs = {function.__name__: _docstring(function), **by_products}
            self._add_daily(outputs, function, _tables_of(function, outputs), context, newest_days)
            return function

        return decorate

    def summary(self, function: Function) -> Function:
        """A small table folded from one large one. Applied to its own results, the function must give the whole's."""
        return self.summary_with(function)(function)

    def summary_with(self, combine: Callable[[pd.DataFrame], pd.DataFrame]) -> Callable[[Function], Function]:
        """A small table folded from one large one: the function sums up any of its rows, and `combine` such results."""

        def decorate(function: Function) -> Function:
            name, (table,) = function.__name__, parameters(function)

            def compute(inputs: Inputs) -> Tables:
                return {name: summary.fold(inputs, name, table, function, combine)}

            self._add(AssetKind.TABLE, {name: _docstring(function)}, [table], (function, combine), compute)
            return function

        return decorate

    def excerpt(
        self, context: Context, max_rows: int | None = None, min_days: int | None = None
    ) -> Callable[[Function], Function]:
        """A table computed from the context of each unit's newest day; with `max_rows`, a sample to train on.

        Past `max_rows` readings, the look back is shortened as far as `min_days`, and then units are left out.
        """

        def decorate(function: Function) -> Function:
            name, names = function.__name__, parameters(function)
            call = _tables_of(function, [name])

            def compute(inputs: Inputs) -> Tables:
                return {name: excerpt.compute(inputs, names, lambda cut: call(cut)[name], context, max_rows, min_days)}

            outputs, extent = {name: _docstring(function)}, (context, max_rows, min_days)
            self._add(AssetKind.TABLE, outputs, names, (function,), compute, lambda _: extent, max_rows is not None)
            return function

        return decorate

    @overload
    def assessments(self, given: ContextOf) -> Callable[[Function], Function]: ...

    @overload
    def assessments(self, given: Function) -> Function: ...

    def assessments(self, given: Any) -> Any:
        """The assets `assessments`, `evidence` and `current_evidence`. The function returns an `Evaluation`.

        Given a `Context`, or a function from the limits to one, the first two are daily assets, and the function must
        pick its evidence `by_day`.
        """

        is_daily = getattr(given, "__name__", None) != "assessments"

        def decorate(function: Function) -> Function:
            evidence = "The measurements on which findings rest, each with its status, value, limit and source row."
            outputs = {"assessments": _docstring(function), "evidence": evidence}
            if is_daily:
                self._add_daily(outputs, function, _tables_of(function, outputs), given, None)
            else:
                self._add(AssetKind.TABLE, outputs, parameters(function), (function,), _tables_of(function, outputs))
            self.summary(current_evidence)
            return function

        return decorate if is_daily else decorate(given)

    def candidate(self, **by_products: str) -> Callable[[Function], Function]:
        """A training asset, named `candidate` or, for a further output, such as `risk_candidate`.

        The function returns a `Candidate`; `by_products` describe its further tables and the candidates in `others`.
        """

        def decorate(function: Function) -> Function:
            tables, names = {function.__name__: _docstring(function), **by_products}, parameters(function)
            served = [output for name in tables if (output := output_of(name, "candidate")) is not None]

            def compute(inputs: Inputs) -> Tables:
                return register_candidate(inputs.call(function), inputs.of(served[0]), names)

            def broken(inputs: Inputs) -> object:
                """A version that breaks calls for a new one, although the data is the same."""
                return [inputs.of(output).registry.deployment().broken for output in served]

            self._add(AssetKind.CANDIDATE, tables, names, (function,), compute, broken)
            return function

        return decorate

    def promotion(self, function: Function) -> Function:
        """The asset `model` from the function `served_loss`; for a further output, `risk_model` from `risk_loss`.

        The function returns the loss of a stored `model` on each of the held-out `rows`.
        """
        output = (output_of(function.__name__, "loss") or MAIN).removeprefix("served")
        name, names = asset_name(output, "model"), parameters(function, exclude=("model", "rows"))

        def compute(inputs: Inputs) -> Tables:
            row = select_model(inputs.of(output), lambda model, rows: inputs.call(function, model=model, rows=rows))
            return {name: row}

        self._add(
            AssetKind.PROMOTION,
            {name: "The served model. A candidate must beat it, and the plain baseline, on unseen rows."},
            [asset_name(output, "candidate"), *names],
            (function,),
            compute,
            lambda inputs: (inputs.of(output).registry.deployment(), inputs.of(output).champion),
        )
        return function

    def experiment(self, **tables: str) -> Callable[[Function], Function]:
        """A costly fit of the study, which tables and figures then read.

        The function returns one frame, or a mapping with a frame for each of the `tables` described here.
        """

        def decorate(function: Function) -> Function:
            if not tables:
                return self._single_output(AssetKind.EXPERIMENT, function)
            self._add(AssetKind.EXPERIMENT, tables, parameters(function), (function,), lambda i: i.call(function))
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
            uses_model = kind is not AssetKind.EXPERIMENT and any(map(is_model, names))
            return {name: call_with_model(function, inputs) if uses_model else inputs.call(function)}

        self._add(kind, {name: _docstring(function)}, names, (function,), compute)
        return function

    def _paper_output(self, function: Function, name: str, to_table: Callable[[Any], pd.DataFrame]) -> Function:
        def profile(inputs: Inputs) -> str:
            return inputs.provenance(parameters(function)).profile or str(inputs.run_settings.profile)

        def compute(inputs: Inputs) -> Tables:
            table = to_table(inputs.call(function))
            # A function without inputs can rest only on the paper.
            origin = table.get("data_origin", inputs.readings.data_origin if parameters(function) else "published")
            return {name: table.assign(data_origin=origin, profile=profile(inputs))}

        outputs = {name: _docstring(function)}
        self._add(AssetKind.PAPER_OUTPUT, outputs, parameters(function), (function,), compute, profile)
        return function

    def _add(self, kind: AssetKind, *fields: Any) -> None:
        self.asset_defs.append(AssetDef(self.name, self.limits, kind, *fields))

    def _add_daily(
        self,
        outputs: Mapping[str, str],
        function: Callable[..., Any],
        compute: Callable[[Inputs], Tables],
        context: ContextOf,
        newest_days: int | None,
    ) -> None:
        names = parameters(function)
        if any(map(is_model, names)) != bool(newest_days):
            raise TypeError(f"{function.__name__} must take a model if, and only if, it has `newest_days`.")
        functions, fixed = ((function,), context) if isinstance(context, Context) else ((function, context), None)
        fields = self.name, self.limits, AssetKind.TABLE, outputs, names, functions, compute, lambda _: fixed
        if fixed and newest_days:
            self.asset_defs.append(ScoringDef(*fields, context=fixed, newest_days=newest_days))
        else:
            self.asset_defs.append(DailyDef(*fields, context=context))


def current_evidence(evidence: pd.DataFrame) -> pd.DataFrame:
    """The evidence that still matters, from which the fleet's findings are made."""
    return condense(evidence)


def _tables_of(function: Callable[..., Any], outputs: Collection[str]) -> Callable[[Inputs], Tables]:
    """The call of a function that returns one frame, or several in a mapping or a named tuple."""

    def compute(inputs: Inputs) -> Tables:
        uses_model = any(map(is_model, parameters(function)))
        result: Any = call_with_model(function, inputs) if uses_model else inputs.call(function)
        if isinstance(result, pd.DataFrame):
            return dict.fromkeys(outputs, result)
        return result._asdict() if isinstance(result, tuple) else result  # type: ignore[attr-defined]

    return compute


def _docstring(function: Callable[..., Any]) -> str:
    return inspect.cleandoc(function.__doc__ or "")


def _figure_to_table(figure: Any) -> pd.DataFrame:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=110)
    return pd.DataFrame({"png": [png.getvalue()]})
