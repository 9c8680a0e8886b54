"""The contract: the Great Expectations suite that each file must pass, derived from its family's schema.

It is put to a few statistics of each file, so that one validation serves a thousand files of any size.
"""

import gc
import json
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from data_contracts.errors import quote_list
from data_contracts.schema import units
from data_contracts.schema.declaration import Campaign, Quantity

_SHARE_POSSIBLE = 0.5
_MAX_SAMPLE_ROWS = 20_000
_ROWS_TO_JUDGE_A_FILE = 3
# What loggers write for a dead sensor. It says nothing about the unit.
_NO_SIGNAL = (999, 999.9, 999.99, 9999, 9999.9, 99999, 999999, 32767, 32768, 65535)


class Statistic(NamedTuple):
    """Of one quantity in one file or sheet: its header, its median, and the share of its values that are possible."""

    source_file: str
    quantity: str
    header: str
    median: float
    share: float


def statistics(rows: pd.DataFrame, usable: np.ndarray, campaign: Campaign, is_alone: bool) -> list[Statistic]:
    """What the contract asks of the `usable` rows of one source, or of all if none is.

    A value or two say little of a unit, so they are judged only in a source that `is_alone` in its campaign.
    """
    chosen, found = np.flatnonzero(usable if usable.any() else ~usable), []
    files = pd.Series(chosen).groupby(rows["source_file"].array.take(chosen), sort=False).indices
    samples = {str(name): chosen[among[:: len(among) // _MAX_SAMPLE_ROWS + 1]] for name, among in files.items()}
    for quantity in (quantity for quantity in campaign.schema.quantities if quantity.name in rows):
        column = rows[quantity.name].to_numpy(float, na_value=np.nan)
        values = {name: _without_error_codes(column[sample], quantity) for name, sample in samples.items()}
        judged = {name: each for name, each in values.items() if len(each) >= _ROWS_TO_JUDGE_A_FILE}
        few = {name: each for name, each in values.items() if 0 < len(each) < _ROWS_TO_JUDGE_A_FILE}
        if few and is_alone and not judged:
            judged = {next(iter(few)): np.concatenate(list(few.values()))}
        for name, each in judged.items():
            share = float(np.mean((each >= quantity.possible[0]) & (each <= quantity.possible[1])))
            header = campaign.headers_read.get((name, quantity.name), quantity.name)
            found.append(Statistic(name, quantity.name, header, float(np.median(each)), share))
    return found


def violations(by_source: Mapping[str, list[Statistic]], campaign: Campaign, is_alone: bool) -> dict[str, list[str]]:
    """For each source whose values cannot be in their stated units, the messages that say so."""
    records = [(source, *statistic) for source, found in by_source.items() for statistic in found]
    table = pd.DataFrame(records, columns=["source", *Statistic._fields])
    quantities = [quantity for quantity in campaign.schema.quantities if quantity.name in set(table["quantity"])]
    if not quantities:
        return {}
    # Each median as its place in its own range, so that one expectation serves all quantities. Each costs 20 ms.
    low, high = np.array([*table["quantity"].map({q.name: _median_range(q) for q in quantities})], float).T
    checked = table[["share"]].assign(place=(table["median"] - low) / (high - low))
    failed = _failed_rows(checked, {"place": (0, 1), "share": (_SHARE_POSSIBLE, 1)})
    messages: dict[str, list[str]] = {}
    for quantity in quantities:
        of_quantity = table[table["quantity"] == quantity.name]
        for source, odd in of_quantity[of_quantity.index.isin(failed)].groupby("source"):
            is_all = is_alone and len(odd) == len(of_quantity)
            messages.setdefault(str(source), []).append(_wrong_unit_message(quantity, odd, is_all, campaign))
    return messages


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


def _without_error_codes(values: np.ndarray, quantity: Quantity) -> np.ndarray:
    is_code = np.isin(abs(values), _NO_SIGNAL) | (abs(values) > 1e30)
    return values[
        ~np.isnan(values) & (~is_code | ((values >= quantity.possible[0]) & (values <= quantity.possible[1])))
    ]


def _failed_rows(table: pd.DataFrame, ranges: Mapping[str, tuple[float, float]]) -> list[int]:
    """The index of each row with a value that is not in its column's range."""
    gx = _great_expectations()
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = gx.data_context.types.base.ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("campaign").add_dataframe_asset("files")
    batch = asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": table})
    expectations = [
        gx.expectations.ExpectColumnValuesToBeBetween(column=column, min_value=low, max_value=high)
        for column, (low, high) in ranges.items()
    ]
    results = batch.validate(gx.ExpectationSuite("contract", expectations), result_format="COMPLETE").results
    return [row for result in results if not result.success for row in result.result["unexpected_index_list"]]


def _wrong_unit_message(quantity: Quantity, odd: pd.DataFrame, is_all: bool, campaign: Campaign) -> str:
    """The message on the `odd` statistics. Its remedy is for the whole campaign if they are `is_all` that there are."""
    file, header, median = odd[["source_file", "header", "median"]].iloc[0]
    others = units.plausible_units(median, quantity.unit, _median_range(quantity))
    source, unit = json.dumps(header, ensure_ascii=False), others[0] if len(others) == 1 else "UNIT"
    line = f"columns: {{{quantity.name}: {{source: {source}, unit: {unit}}}}}"
    if not is_all:
        line = f"overrides: {{{json.dumps(file, ensure_ascii=False)}: {{{line}}}}}"
    also = f" (also {quote_list(odd['source_file'][1:], 3)})" * (len(odd) > 1)
    but = f" but would in {' or '.join(others)}" * bool(others)
    return (
        f"{campaign.name}/{file}{also}: {quantity.name} has a median of {median:.4g}, "
        f"which makes no sense in {quantity.unit}{but}. State its unit. {campaign.advice(f'`{line}`')}"
    )
