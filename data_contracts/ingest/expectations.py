"""The contract: the Great Expectations suites that a campaign must pass, derived from its family's schema."""

import gc
import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from data_contracts.errors import InputError, quote_list
from data_contracts.schema import units
from data_contracts.schema.declaration import Campaign, Quantity

_SHARE_POSSIBLE = 0.5
_MAX_SAMPLE_ROWS = 20_000
_ROWS_TO_JUDGE_A_FILE = 3
# What loggers write for a dead sensor. It says nothing about the unit.
_NO_SIGNAL = (999, 999.9, 999.99, 9999, 9999.9, 99999, 999999, 32767, 32768, 65535)


def enforce(rows: pd.DataFrame, usable: np.ndarray, campaign: Campaign) -> int:
    """Raise `InputError` if the `usable` rows cannot be in their stated units. Returns the expectations met.

    The campaign is judged as a whole and then file by file, since one export in Fahrenheit can hide among many in
    Celsius. A share and a median need no more than a large sample.
    """
    quantities = [quantity for quantity in campaign.schema.quantities if quantity.name in rows]
    values = _sample(rows, usable, quantities)
    by_file = values.groupby("source_file")
    medians = by_file.median().where(by_file.count() >= _ROWS_TO_JUDGE_A_FILE)
    whole, each = _campaign_expectations(values, quantities), _file_expectations(medians, quantities)
    broken = _failed_columns(values, whole) | (_failed_columns(medians.reset_index(), each) if each else set())
    if None in broken:
        raise InputError(f"{campaign.name} has no rows. Export it again.")
    if broken:
        raise InputError(
            *(_wrong_unit_message(q, by_file[q.name].median(), campaign) for q in quantities if q.name in broken)
        )
    return len(whole) + len(each)


def _sample(rows: pd.DataFrame, usable: np.ndarray, quantities: list[Quantity]) -> pd.DataFrame:
    """The values of the usable rows, or of all if none is. A large table gives a random part and each file's start."""
    sample = rows[["source_file", *(quantity.name for quantity in quantities)]]
    is_chosen = usable if usable.any() else ~usable
    if len(rows) > _MAX_SAMPLE_ROWS:
        file_starts = np.flatnonzero(~sample["source_file"].duplicated())[:, None] + np.arange(50)
        chosen = np.union1d(np.random.default_rng(0).integers(len(rows), size=_MAX_SAMPLE_ROWS), file_starts)
        is_chosen = is_chosen & np.isin(np.arange(len(rows)), chosen, kind="table")
    sample = sample[is_chosen]
    values = pd.DataFrame({q.name: _without_error_codes(sample[q.name], q) for q in quantities})
    return values.reindex(sample.index).assign(source_file=sample["source_file"]).reset_index(drop=True)


def _campaign_expectations(values: pd.DataFrame, quantities: list[Quantity]) -> list[Any]:
    """That there are rows, that most values of each quantity are possible, and that its median is typical."""
    expect = _great_expectations().expectations
    expectations = [expect.ExpectTableRowCountToBeBetween(min_value=1)]
    for quantity in quantities:
        if values[quantity.name].notna().any():
            possible = _between(quantity, quantity.possible)
            expectations.append(expect.ExpectColumnValuesToBeBetween(**possible, mostly=_SHARE_POSSIBLE))
            if quantity.typical_median:
                expectations.append(expect.ExpectColumnMedianToBeBetween(**_between(quantity, quantity.typical_median)))
    return expectations


def _file_expectations(medians: pd.DataFrame, quantities: list[Quantity]) -> list[Any]:
    """That the median of each quantity is typical in every file, where there are several."""
    expect = _great_expectations().expectations
    return [
        expect.ExpectColumnValuesToBeBetween(**_between(quantity, _median_range(quantity)))
        for quantity in quantities
        if len(medians) > 1 and medians[quantity.name].notna().any()
    ]


def _between(quantity: Quantity, bounds: tuple[float, float]) -> dict[str, Any]:
    return {"column": quantity.name, "min_value": bounds[0], "max_value": bounds[1]}


@cache
def _great_expectations() -> Any:
    """The library, without telemetry. Collecting garbage among its many classes would add a third to the import."""
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    gc.disable()
    try:
        # In a thread, since it keeps the tracebacks of optional imports, and with them every caller's tables.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(import_module, "great_expectations").result()
    finally:
        gc.freeze()
        gc.enable()


def _median_range(quantity: Quantity) -> tuple[float, float]:
    return quantity.typical_median or quantity.possible


def _without_error_codes(values: pd.Series, quantity: Quantity) -> pd.Series:
    values = values.astype(float)
    is_code = values.abs().isin(_NO_SIGNAL) | (values.abs() > 1e30)
    return values.mask(is_code & ~values.between(*quantity.possible))


def _failed_columns(table: pd.DataFrame, expectations: list[Any]) -> set[str | None]:
    """The column of each expectation that `table` fails."""
    gx = _great_expectations()
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = gx.data_context.types.base.ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("campaign").add_dataframe_asset("readings")
    batch = asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": table})
    results = batch.validate(gx.ExpectationSuite("contract", expectations), result_format="BOOLEAN_ONLY").results
    failed = [result.expectation_config for result in results if not result.success]
    return {config.kwargs.get("column") for config in failed if config}


def _wrong_unit_message(quantity: Quantity, medians: pd.Series, campaign: Campaign) -> str:
    medians = medians.dropna()
    odd = medians[~medians.between(*_median_range(quantity))]
    odd = odd if len(odd) else medians
    others = units.plausible_units(odd.iloc[0], quantity.unit, _median_range(quantity))
    line = f"columns: {{{quantity.name}: {{source: HEADER, unit: {others[0] if len(others) == 1 else 'UNIT'}}}}}"
    if len(odd) < len(medians):
        line = f'overrides: {{"{odd.index[0]}": {{{line}}}}}'
    also = f" (also {quote_list(odd.index[1:], 3)})" * (len(odd) > 1)
    but = f" but would in {' or '.join(others)}" * bool(others)
    return (
        f"{campaign.name}/{odd.index[0]}{also}: {quantity.name} has a median of {odd.iloc[0]:.4g}, "
        f"which makes no sense in {quantity.unit}{but}. State its unit. {campaign.advice(f'`{line}`')}"
    )
