"""Which of a table's columns say when its rows were measured."""

import re
from collections.abc import Mapping

import pandas as pd

from data_contracts.errors import Refusal, listed
from data_contracts.parsing import dates, strings, times
from data_contracts.parsing.headers import Claim, key
from data_contracts.schema.declaration import Campaign

_HOUR = r"[01]?\d|2[0-4]"
_OTHER_DATES = re.compile(r"install|commission|manufact|built|due|next|print|export|modif|creat")


def find(
    columns: Mapping[str, pd.Series], claims: Mapping[str, list[Claim]], campaign: Campaign, place: str
) -> dict[str, str]:
    """The header of the `time`, if there is one, and of the `time_of_day` where that stands apart from the date."""
    claimed = [claim.header for name in ("time", "time_of_day") for claim in claims.get(name, ())]
    samples = {
        header: sample for header in claimed if header in columns and (sample := strings.sample(columns[header]))
    }
    clocks = [header for header, sample in samples.items() if 2 * sum(map(_is_clock, sample)) > len(sample)]
    hours = [claim.header for claim in claims.get("time_of_day", ()) if claim.header in samples]
    clocks += [header for header in hours if all(re.fullmatch(_HOUR, cell) for cell in samples[header])]
    days = [claim.header for claim in claims.get("time", ()) if claim.header in samples and claim.header not in clocks]
    days = days or _unnamed(columns, campaign, place)
    if not days:
        return {"time": clocks[0]} if clocks else {}
    has_clock = any(re.search(r"[1-9]\d?:\d\d|:[1-9]\d|:0[1-9]", cell) for cell in strings.sample(columns[days[0]]))
    return {"time": days[0]} | ({"time_of_day": clocks[0]} if clocks and not has_clock else {})


def joined(days: pd.Series, clocks: pd.Series) -> pd.Series:
    """Dates and times of day as one column."""
    day = strings.mapped(days, lambda cell: re.sub(r"[ T]0?0:00(:00(\.0+)?)?$", "", cell.strip()))
    return (day + " " + clocks.str.strip().str.replace(f"^({_HOUR})$", r"\1:00", regex=True)).rename(
        f"{days.name} {clocks.name}"
    )


def _unnamed(columns: Mapping[str, pd.Series], campaign: Campaign, place: str) -> list[str]:
    """The one column that holds dates, where no header says that it is the time."""
    if campaign.manifest.columns.get("time", True) is None:
        return []
    samples = {
        header: strings.sample(cells) for header, cells in columns.items() if not _OTHER_DATES.search(key(header))
    }
    found = [header for header, sample in samples.items() if 2 * sum(map(dates.looks_like_one, sample)) > len(sample)]
    if len(found) > 1:
        advice = campaign.advice(f'`columns: {{time: "{found[0]}"}}`, with the one that you mean,')
        raise Refusal(f"{place}: {listed(found)} could each be the time. {advice}")
    return found


def _is_clock(cell: str) -> bool:
    return bool(re.fullmatch(times.CLOCK, cell)) and bool(re.search(r":|[AaPp]\.?[Mm]", cell))
