"""The Great Expectations suite that a campaign must pass, derived from its family's declaration."""

import os

import pandas as pd

from data_contracts.refusal import Refusal
from data_contracts.schema import Campaign

_SHARE_POSSIBLE = 0.5


def enforce(rows: pd.DataFrame, campaign: Campaign) -> int:
    """Refuse rows that cannot be what their headers say; otherwise give the number of expectations met."""
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    import great_expectations as gx
    from great_expectations import expectations as expect
    from great_expectations.data_context.types.base import ProgressBarsConfig

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    files = ", ".join(f"{campaign.name}/{name}" for name in rows["source_file"].unique()[:3])
    suite = gx.ExpectationSuite(campaign.schema.family)

    def add(expectation: expect.Expectation, problem: str) -> None:
        expectation.meta = {"problem": problem}
        suite.add_expectation(expectation)

    add(expect.ExpectTableRowCountToBeBetween(min_value=1), f"{campaign.name} has no rows. Export it again.")
    measured = [quantity for quantity in campaign.schema.quantities if quantity.name in rows]
    measured = [quantity for quantity in measured if rows[quantity.name].notna().any()]
    for quantity in measured:
        name, (low, high) = quantity.name, quantity.possible
        problem = (
            f"{files}: {name} has a median of {rows[name].median():.4g}, which makes no sense in {quantity.unit}. "
            f"State its unit under `columns:` in {campaign.manifest_name}, as `{name}: {{source: HEADER, unit: UNIT}}`."
        )
        add(
            expect.ExpectColumnValuesToBeBetween(column=name, min_value=low, max_value=high, mostly=_SHARE_POSSIBLE),
            problem,
        )
        if quantity.typical_median:
            low, high = quantity.typical_median
            add(expect.ExpectColumnMedianToBeBetween(column=name, min_value=low, max_value=high), problem)

    source = context.data_sources.add_pandas("campaign").add_dataframe_asset("readings")
    values = rows[["source_row", *(quantity.name for quantity in measured)]].reset_index(drop=True)
    batch = source.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": values})
    results = batch.validate(suite, result_format="BOOLEAN_ONLY").results
    broken = [result.expectation_config for result in results if not result.success]
    if broken:
        raise Refusal(*dict.fromkeys(config.meta["problem"] for config in broken if config))
    return len(results)
