"""Dates and clock times as users write them, into UTC."""

import pandas as pd

from data_contracts.refusal import Refusal
from data_contracts.schema import Campaign

UTC_TIME = "datetime64[us, UTC]"


def parse(cells: pd.Series, campaign: Campaign, place: str) -> pd.Series:
    """UTC times, missing where a cell is no time."""
    if cells.str.contains(r":\d\d(?:\.\d+)? ?(?:Z|[+-]\d\d:?\d\d)$").all():
        return pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce").astype(UTC_TIME)
    if campaign.manifest.timezone is None:
        raise Refusal(
            f"{place}: the times carry no offset. "
            f"Add a line such as `timezone: Europe/Berlin` to {campaign.manifest_name}."
        )
    clock = pd.to_datetime(cells, format="ISO8601", errors="coerce")
    is_first = ~clock.duplicated().to_numpy()
    local = clock.dt.tz_localize(campaign.manifest.timezone, ambiguous=is_first, nonexistent="NaT")
    return local.dt.tz_convert("UTC").astype(UTC_TIME)
