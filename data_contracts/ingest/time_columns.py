"""Which of a table's columns say when its rows were measured."""

import re
from collections.abc import Mapping

import pandas as pd

from data_contracts.errors import InputError, quote_list
from data_contracts.parsing import dates, strings, times
from data_contracts.parsing.headers import HeaderMatch, match_key
from data_contracts.schema.declaration import Campaign

_HOUR = r"[01]?\d|2[0-4]"
_OTHER_DATES = re.compile(r"install|commission|manufact|built|due|next|print|export|modif|creat")


def find(
    columns: Mapping[str, pd.Series], matches: Mapping[str, list[HeaderMatch]], campaign: Campaign, location: str
) -> dict[str, str]:
    """The header of the `time`, if there is one, and of the `time_of_day` where that stands apart from the date."""
    as_time, as_clock = (_samples(columns, matches.get(name, [])) for name in ("time", "time_of_day"))
    clocks = [header for header, sample in (as_time | as_clock).items() if _is_mostly_clocks(sample)]
    clocks += [header for header, sample in as_clock.items() if _is_all_hours(sample)]
    days = [header for header in as_time if header not in clocks] or _date_column_by_content(
        columns, campaign, location
    )
    if not days:
        return {"time": clocks[0]} if clocks else {}
    needs_clock = clocks and not has_time_of_day(columns[days[0]])
    return {"time": days[0]} | ({"time_of_day": clocks[0]} if needs_clock else {})


def join_date_and_clock(days: pd.Series, clocks: pd.Series) -> pd.Series:
    """Dates and times of day as one column."""
    day = strings.map_distinct(days, lambda cell: re.sub(r"[ T]0?0:00(:00(\.0+)?)?$", "", cell.strip()))
    return (day + " " + clocks.str.strip().str.replace(f"^({_HOUR})$", r"\1:00", regex=True)).rename(
        f"{days.name} {clocks.name}"
    )


def _date_column_by_content(columns: Mapping[str, pd.Series], campaign: Campaign, location: str) -> list[str]:
    """The one column that holds dates, where no header says that it is the time."""
    if campaign.manifest.columns.get("time", True) is None:
        return []
    samples = {
        header: strings.sample(cells) for header, cells in columns.items() if not _OTHER_DATES.search(match_key(header))
    }
    found = [header for header, sample in samples.items() if 2 * sum(map(dates.looks_like_date, sample)) > len(sample)]
    if len(found) > 1:
        advice = campaign.advice(f'`columns: {{time: "{found[0]}"}}`, with the one that you mean,')
        raise InputError(f"{location}: {quote_list(found)} could each be the time. {advice}")
    return found


def _is_clock(cell: str) -> bool:
    return bool(re.fullmatch(times.CLOCK, cell)) and bool(re.search(r":|[AaPp]\.?[Mm]", cell))


def _samples(columns: Mapping[str, pd.Series], matches: list[HeaderMatch]) -> dict[str, list[str]]:
    """A few cells of each matched column that has any, by header."""
    headers = [match.header for match in matches if match.header in columns]
    return {header: sample for header in headers if (sample := strings.sample(columns[header]))}


def _is_mostly_clocks(sample: list[str]) -> bool:
    return 2 * sum(map(_is_clock, sample)) > len(sample)


def _is_all_hours(sample: list[str]) -> bool:
    return all(re.fullmatch(_HOUR, cell) for cell in sample)


def has_time_of_day(days: pd.Series) -> bool:
    """Whether a column of dates holds clock times other than midnight."""
    return any(re.search(r"[1-9]\d?:\d\d|:[1-9]\d|:0[1-9]", cell) for cell in strings.sample(days))
