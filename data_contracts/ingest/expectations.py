"""The Great Expectations suites that a campaign must pass, derived from its family's declaration."""

import gc
import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from data_contracts.errors import Refusal, listed
from data_contracts.schema import units
from data_contracts.schema.declaration import Campaign, Quantity

_SHARE_POSSIBLE = 0.5
_MOST_ROWS = 20_000
_ROWS_TO_JUDGE_A_FILE = 3
# What loggers write for a dead sensor. It says nothing about the unit.
_NO_SIGNAL = (999, 999.9, 999.99, 9999, 9999.9, 99999, 999999, 32767, 32768, 65535)


def enforce(rows: pd.DataFrame, usable: np.ndarray, campaign: Campaign) -> int:
    """Refuse `usable` rows that cannot be what their headers say; otherwise give the number of expectations met.

    The campaign is judged as a whole and then file by file, since one export in Fahrenheit can hide among many in
    Celsius. A share and a median need no more than a large sample.
    """
    expect = _great_expectations().expectations
    quantities = [quantity for quantity in campaign.schema.quantities if quantity.name in rows]
    sample = rows[["source_file", *(quantity.name for quantity in quantities)]]
    is_chosen = usable if usable.any() else ~usable
    if len(rows) > _MOST_ROWS:
        file_starts = np.flatnonzero(~sample["source_file"].duplicated())[:, None] + np.arange(50)
        chosen = np.union1d(np.random.default_rng(0).integers(len(rows), size=_MOST_ROWS), file_starts)
        is_chosen = is_chosen & np.isin(np.arange(len(rows)), chosen, kind="table")
    sample = sample[is_chosen]
    values = pd.DataFrame({quantity.name: _signal(sample[quantity.name], quantity) for quantity in quantities})
    values = values.reindex(sample.index).assign(source_file=sample["source_file"]).reset_index(drop=True)
    by_file = values.groupby("source_file")
    medians = by_file.median().where(by_file.count() >= _ROWS_TO_JUDGE_A_FILE)

    whole: list[Any] = [expect.ExpectTableRowCountToBeBetween(min_value=1)]
    each: list[Any] = []
    for quantity in quantities:
        name = quantity.name
        if not values[name].notna().any():
            continue
        low, high = quantity.possible
        whole.append(
            expect.ExpectColumnValuesToBeBetween(column=name, min_value=low, max_value=high, mostly=_SHARE_POSSIBLE)
        )
        low, high = _usual(quantity)
        if quantity.typical_median:
            whole.append(expect.ExpectColumnMedianToBeBetween(column=name, min_value=low, max_value=high))
        if len(medians) > 1 and medians[name].notna().any():
            each.append(expect.ExpectColumnValuesToBeBetween(column=name, min_value=low, max_value=high))

    broken = _broken(values, whole) | (_broken(medians.reset_index(), each) if each else set())
    if None in broken:
        raise Refusal(f"{campaign.name} has no rows. Export it again.")
    if broken:
        raise Refusal(*(_problem(q, by_file[q.name].median(), campaign) for q in quantities if q.name in broken))
    return len(whole) + len(each)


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


def _usual(quantity: Quantity) -> tuple[float, float]:
    return quantity.typical_median or quantity.possible


def _signal(values: pd.Series, quantity: Quantity) -> pd.Series:
    values = values.astype(float)
    is_code = values.abs().isin(_NO_SIGNAL) | (values.abs() > 1e30)
    return values.mask(is_code & ~values.between(*quantity.possible))


def _broken(table: pd.DataFrame, expectations: list[Any]) -> set[str | None]:
    """The column of each expectation that `table` fails."""
    gx = _great_expectations()
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = gx.data_context.types.base.ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("campaign").add_dataframe_asset("readings")
    batch = asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": table})
    results = batch.validate(gx.ExpectationSuite("contract", expectations), result_format="BOOLEAN_ONLY").results
    failed = [result.expectation_config for result in results if not result.success]
    return {config.kwargs.get("column") for config in failed if config}


def _problem(quantity: Quantity, medians: pd.Series, campaign: Campaign) -> str:
    medians = medians.dropna()
    odd = medians[~medians.between(*_usual(quantity))]
    odd = odd if len(odd) else medians
    others = units.explaining(odd.iloc[0], quantity.unit, _usual(quantity))
    line = f"columns: {{{quantity.name}: {{source: HEADER, unit: {others[0] if len(others) == 1 else 'UNIT'}}}}}"
    if len(odd) < len(medians):
        line = f'overrides: {{"{odd.index[0]}": {{{line}}}}}'
    return (
        f"{campaign.name}/{odd.index[0]}{f' (also {listed(odd.index[1:], 3)})' * (len(odd) > 1)}: {quantity.name} has "
        f"a median of {odd.iloc[0]:.4g}, which makes no sense in {quantity.unit}"
        f"{f''' but would in {' or '.join(others)}''' * bool(others)}. State its unit. {campaign.advice(f'`{line}`')}"
    )
