"""Calendar dates as people write them. The order of day and month is shown by the file or stated, never guessed."""

import datetime
import re
from dataclasses import dataclass
from typing import NoReturn

import numpy as np
import pandas as pd

from data_contracts.errors import InputError
from data_contracts.parsing.headers import match_key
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
_AMBIGUOUS = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d)\.?")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", re.IGNORECASE)
_LAST_SHORT_YEAR = 68


def parse(cells: pd.Series, campaign: Campaign, location: str) -> np.ndarray:
    """The day of each cell, or NaT. `cells` are distinct, named by their header and indexed by their first row."""
    texts = [_WEEKDAY.sub("", cell) for cell in cells]
    days = [_unambiguous_date(text) for text in texts]
    is_ambiguous = np.array([bool(_AMBIGUOUS.fullmatch(text)) for text in texts], bool)
    if is_ambiguous.any():
        positions = np.flatnonzero(is_ambiguous)
        candidates = {
            order: [_date_in_order(texts[position], order) for position in positions]
            for order in ("day_first", "month_first", "year_first")
        }
        chosen = candidates[_AmbiguousDates(cells[is_ambiguous], candidates, campaign, location).infer_order()]
        if re.search(r"(?i)\.xls\w?( \[.*\])?$", location):
            days = _undo_swap(days, chosen, cells, campaign, location)
        for position, day in zip(positions, chosen, strict=True):
            days[position] = day
    return np.array(days, "datetime64[D]")


def date_or_year(cell: str) -> datetime.date | None:
    """The date in a cell read on its own. It is 1 January if only the year is given, or day and month are in doubt."""
    text = re.split(r"[ T]\d\d?:", cell)[0]
    if re.fullmatch(r"[1-5]\d{4}", text):  # A spreadsheet's count of days.
        return datetime.date(1899, 12, 30) + datetime.timedelta(int(text))
    if _AMBIGUOUS.fullmatch(text):
        orders = ("day_first",) if "." in text else ("day_first", "month_first")
        days = {day for order in orders if (day := _date_in_order(text, order))}
        return days.pop() if len(days) == 1 else min(days).replace(month=1, day=1) if days else None
    year = re.search(r"(?<!\d)(1[,. ]?9|2[,. ]?0)(\d\d)(?!\d)", text)
    return _unambiguous_date(text) or (datetime.date(int(year[1][0] + year[1][-1] + year[2]), 1, 1) if year else None)


def looks_like_date(cell: str) -> bool:
    """Whether a cell starts with text that can only be a date."""
    start = re.split(r"[ T]\d\d?:", cell.strip())[0]
    return not start.isdigit() and bool(_unambiguous_date(start) or _AMBIGUOUS.fullmatch(start))


def _unambiguous_date(text: str) -> datetime.date | None:
    """The date of text that starts with a four-digit year or names its month; otherwise None."""
    if found := _YEAR_FIRST.fullmatch(text):
        return _date(*filter(None, found.groups()))
    names = [match_key(word) for word in re.findall(r"[^\W\d_]{3,}", text)]
    months = [number for name in names for number, start in enumerate(_MONTHS, 1) if re.match(start, name)]
    figures = re.findall(r"\d+", text)
    if len(names) != 1 or len(months) != 1 or len(figures) != 2:
        return None
    year, day = figures if len(figures[0]) == 4 else figures[::-1]
    return _date(year, str(months[0]), day)


def _date_in_order(text: str, order: str) -> datetime.date | None:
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


@dataclass(frozen=True)
class _AmbiguousDates:
    """Cells such as 03/04/2026, and the date that each would be in each order; None where that is impossible."""

    cells: pd.Series
    candidates: dict[str, list[datetime.date | None]]
    campaign: Campaign
    location: str

    def infer_order(self) -> str:
        """The order that the manifest states, or the cells or their header show. Raises `InputError` if none does."""
        proofs = self._proofs()
        if stated := self.campaign.manifest.date_order:
            self._check_stated(stated, proofs)
            return stated
        if self._may_start_with_year():
            remedy = self.campaign.advice("`date_order: year_first`, `day_first` or `month_first`")
            self._refuse(0, "could start or end with its year", remedy)
        if len(proofs) == 2:
            other = proofs["month_first"]
            cell, row = self.cells.iloc[other], self.cells.index[other]
            remedy = f"Mend one, or have those of the other order rejected: {self._advice}"
            self._refuse(proofs["day_first"], f"has the day first, but {cell} in row {row} has the month first", remedy)
        return next(iter(proofs), None) or self._order_in_header() or self._default_order()

    @property
    def _advice(self) -> str:
        return self.campaign.advice("`date_order: day_first` or `month_first`")

    @property
    def _pairs(self) -> list[tuple[datetime.date | None, datetime.date | None]]:
        return list(zip(self.candidates["day_first"], self.candidates["month_first"], strict=True))

    def _proofs(self) -> dict[str, int]:
        """For each order, the position of the first cell that is a date only in that order, if there is one."""
        proofs: dict[str, int] = {}
        for position, (day_first, month_first) in enumerate(self._pairs):
            if bool(day_first) != bool(month_first):
                proofs.setdefault("day_first" if day_first else "month_first", position)
        return proofs

    def _check_stated(self, stated: str, proofs: dict[str, int]) -> None:
        if len(proofs) == 1 and stated not in (*proofs, "year_first"):
            remedy = f"Mend `date_order` in {self.campaign.manifest_name}, or set it for this file under `overrides`."
            self._refuse(next(iter(proofs.values())), f"cannot be {stated}", remedy)

    def _may_start_with_year(self) -> bool:
        """Whether the cells look like 26-11-01, 26-11-02 and 26-11-03: with the year last, one day of three years."""
        year_first = self.candidates["year_first"]
        years = {day.year for day in year_first if day}
        return all(year_first) and len(years) + 1 < len({cell[-2:] for cell in self.cells}) and len(years) < 3

    def _order_in_header(self) -> str | None:
        header, hints = match_key(str(self.cells.name)), {"day_first": "ddmm", "month_first": "mmdd"}
        return next((order for order, hint in hints.items() if hint in header), None)

    def _default_order(self) -> str:
        """Day first, if the order changes no date or the dates have dots: nobody writes month.day.year."""
        for position, (one, other) in enumerate(self._pairs):
            if one and other and one != other and "." not in self.cells.iloc[position]:
                self._refuse(position, f"could be {one.day} {one:%B} or {other.day} {other:%B}", self._advice)
        return "day_first"

    def _refuse(self, position: int, problem: str, remedy: str) -> NoReturn:
        row, cell = self.cells.index[position], self.cells.iloc[position]
        raise InputError(f'{self.location}, row {row}: "{self.cells.name}" {cell} {problem}. {remedy}')


def _may_be_swapped(days: list[datetime.date | None], typed: list[datetime.date | None]) -> bool:
    """Whether no date that the spreadsheet converted is past the 12th, and all that it left as text are."""
    return all(day.day <= 12 for day in days if day) and all(day.day > 12 for day in typed if day)


def _undo_swap(
    days: list[datetime.date | None],
    typed: list[datetime.date | None],
    cells: pd.Series,
    campaign: Campaign,
    location: str,
) -> list[datetime.date | None]:
    """Undo a spreadsheet of the other date order, which exchanges day and month if it can, and else keeps the text."""
    if not _may_be_swapped(days, typed):
        return days
    suspects = [(position, day) for position, day in enumerate(days) if day and day.day != day.month]
    if suspects and any(typed) and campaign.manifest.swapped_dates is None:
        position, day = suspects[0]
        raise InputError(
            f'{location}, row {cells.index[position]}: "{cells.name}" {day} may have been typed as '
            f"{day.month} {datetime.date(day.year, day.day, 1):%B}. Every day after the 12th is left as text, as when "
            "a spreadsheet has exchanged day and month. "
            + campaign.advice("`swapped_dates: true` to change them back, or `false`,")
        )
    if campaign.manifest.swapped_dates:
        return [day and day.replace(month=day.day, day=day.month) for day in days]
    return days
