"""Calendar dates as people write them. The order of day and month is shown by the file or stated, never guessed."""

import datetime
import re
from typing import NoReturn

import numpy as np
import pandas as pd

from data_contracts.errors import Refusal
from data_contracts.parsing.headers import key
from data_contracts.schema.declaration import Campaign

# English, German, French, Spanish, Italian, Portuguese and Dutch, by how the names start.
_MONTHS = (
    "jan|ene|gen",
    "feb|fev",
    "mar|mrz|maa|mrt|mae",
    "apr|avr|abr",
    "may|mai|mag|mei",
    "jun|juin|giu",
    "jul|juil|lug",
    "aug|aou|ago",
    "sep|set",
    "oct|okt|ott|out",
    "nov",
    "dec|dez|dic",
)
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)[日.]?|(\d\d)(\d\d))")
_OPEN = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d)\.?")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", re.IGNORECASE)
_LAST_SHORT_YEAR = 68


def parse(cells: pd.Series, campaign: Campaign, place: str) -> np.ndarray:
    """The day of each cell, or NaT. `cells` are distinct, named by their header and indexed by their first row."""
    texts = [_WEEKDAY.sub("", cell) for cell in cells]
    days = [_evident(text) for text in texts]
    is_open = np.array([bool(_OPEN.fullmatch(text)) for text in texts], bool)
    if is_open.any():
        positions = np.flatnonzero(is_open)
        readings = {
            order: [_in_order(texts[position], order) for position in positions]
            for order in ("day_first", "month_first", "year_first")
        }
        chosen = readings[_order(cells[is_open], readings, campaign, place)]
        if re.search(r"(?i)\.xls\w?( \[.*\])?$", place):
            days = _unswapped(days, chosen, cells, campaign, place)
        for position, day in zip(positions, chosen, strict=True):
            days[position] = day
    return np.array(days, "datetime64[D]")


def looks_like_one(cell: str) -> bool:
    """Whether a cell starts with a date that could be nothing else."""
    start = re.split(r"[ T]\d\d?:", cell.strip())[0]
    return not start.isdigit() and bool(_evident(start) or _OPEN.fullmatch(start))


def _evident(text: str) -> datetime.date | None:
    """A date that starts with its full year, or names its month."""
    if found := _YEAR_FIRST.fullmatch(text):
        return _date(*filter(None, found.groups()))
    names = [key(word) for word in re.findall(r"[^\W\d_]{3,}", text)]
    months = [number for name in names for number, start in enumerate(_MONTHS, 1) if re.match(start, name)]
    figures = re.findall(r"\d+", text)
    if len(names) != 1 or len(months) != 1 or len(figures) != 2:
        return None
    year, day = figures if len(figures[0]) == 4 else figures[::-1]
    return _date(year, str(months[0]), day)


def _in_order(text: str, order: str) -> datetime.date | None:
    first, second, third = re.findall(r"\d+", text)
    if order == "year_first":
        return _date(first, second, third)
    return _date(third, second, first) if order == "day_first" else _date(third, first, second)


def _date(year: str, month: str, day: str) -> datetime.date | None:
    if len(year) not in (2, 4) or len(day) > 2:
        return None
    century = 0 if len(year) == 4 else 2000 if int(year) <= _LAST_SHORT_YEAR else 1900
    try:
        return datetime.date(century + int(year), int(month), int(day))
    except ValueError:
        return None


def _order(cells: pd.Series, readings: dict[str, list[datetime.date | None]], campaign: Campaign, place: str) -> str:
    """The order of dates such as 03/04/2026."""

    def refuse(position: int, problem: str, remedy: str) -> NoReturn:
        row, cell = cells.index[position], cells.iloc[position]
        raise Refusal(f'{place}, row {row}: "{cells.name}" {cell} {problem}. {remedy}')

    pairs = list(zip(readings["day_first"], readings["month_first"], strict=True))
    proofs = {
        "day_first": [position for position, (one, other) in enumerate(pairs) if one and not other],
        "month_first": [position for position, (one, other) in enumerate(pairs) if other and not one],
    }
    proven = [order for order, positions in proofs.items() if positions]
    choice = campaign.advice("`date_order: day_first` or `month_first`")
    if stated := campaign.manifest.date_order:
        if len(proven) == 1 and stated not in (*proven, "year_first"):
            remedy = f"Mend `date_order` in {campaign.manifest_name}, or set it for this file under `overrides`."
            refuse(proofs[proven[0]][0], f"cannot be {stated}", remedy)
        return stated
    # Read with the year last, 26-11-01, 26-11-02 and 26-11-03 would be the same day of three years.
    years = {day.year for day in readings["year_first"] if day}
    if all(readings["year_first"]) and len(years) + 1 < len({cell[-2:] for cell in cells}) and len(years) < 3:
        remedy = campaign.advice("`date_order: year_first`, `day_first` or `month_first`")
        refuse(0, "could start or end with its year", remedy)
    if len(proven) == 2:
        other = proofs["month_first"][0]
        problem = f"has the day first, but {cells.iloc[other]} in row {cells.index[other]} has the month first"
        refuse(proofs["day_first"][0], problem, f"Mend one, or have those of the other order rejected: {choice}")
    if proven:
        return proven[0]
    header = key(str(cells.name))
    if hinted := [order for order, hint in (("day_first", "ddmm"), ("month_first", "mmdd")) if hint in header]:
        return hinted[0]
    for position, (early, late) in enumerate(pairs):
        if early and late and early != late and "." not in cells.iloc[position]:  # Nobody writes month.day.year.
            refuse(position, f"could be {early.day} {early:%B} or {late.day} {late:%B}", choice)
    return "day_first"


def _unswapped(
    days: list[datetime.date | None],
    typed: list[datetime.date | None],
    cells: pd.Series,
    campaign: Campaign,
    place: str,
) -> list[datetime.date | None]:
    """Undo a spreadsheet of the other date order, which exchanges day and month if it can, and else keeps the text."""
    converted = [(position, day) for position, day in enumerate(days) if day]
    if any(day.day > 12 for _, day in converted) or any(day and day.day <= 12 for day in typed):
        return days
    suspects = [(position, day) for position, day in converted if day.day != day.month]
    if suspects and any(typed) and campaign.manifest.swapped_dates is None:
        position, day = suspects[0]
        raise Refusal(
            f'{place}, row {cells.index[position]}: "{cells.name}" {day} may have been typed as '
            f"{day.month} {datetime.date(day.year, day.day, 1):%B}. Every day after the 12th is left as text, as when "
            "a spreadsheet has exchanged day and month. "
            + campaign.advice("`swapped_dates: true` to change them back, or `false`,")
        )
    if campaign.manifest.swapped_dates:
        return [day and day.replace(month=day.day, day=day.month) for day in days]
    return days
