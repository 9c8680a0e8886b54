"""The check `columns`: a table that lacks what `data_contracts.outputs` declares of it is not written."""

from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

import dagster as dg

from data_contracts import outputs

Result = TypeVar("Result")
_NAME = "columns"


def schema_metadata(key: dg.AssetKey) -> dict[str, dg.TableSchema]:
    """The declared columns as the metadata of a spec, which the UI shows before anything is materialized."""
    columns = [
        dg.TableColumn(each.name, each.type, each.description, dg.TableColumnConstraints(nullable=not each.is_filled))
        for each in outputs.DECLARED.get(key.to_user_string(), ())
    ]
    return {"dagster/column_schema": dg.TableSchema(columns)} if columns else {}


def check_specs(keys: Iterable[dg.AssetKey]) -> list[dg.AssetCheckSpec]:
    """A check for each of these assets that declares its columns."""
    description = "It has its declared columns, with their types and values. Rows that do not are never written."
    declared = [key for key in keys if key.to_user_string() in outputs.DECLARED]
    return [dg.AssetCheckSpec(_NAME, asset=key, description=description) for key in declared]


def report_checks(
    specs: Iterable[dg.AssetCheckSpec], write: Callable[[], Result]
) -> Generator[dg.AssetCheckResult, None, Result]:
    """Call a function that checks tables as it writes them, and yield the checks' results. Returns its own."""
    try:
        result = write()
    except outputs.BrokenOutput as error:
        for spec in specs:
            if error.problems[0].startswith(f"{spec.asset_key.to_user_string()} "):
                yield dg.AssetCheckResult(passed=False, asset_key=spec.asset_key, description=str(error))
        raise
    yield from (dg.AssetCheckResult(passed=True, asset_key=spec.asset_key) for spec in specs)
    return result
