"""What a set of rules finds at each reading, and how it is put into words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from models.assessment.status import Status


@dataclass(frozen=True)
class Rule:
    """Values against limits, shaped (reading, quantity).

    Attributes:
        wording: Follows the quantity's name, with a `{}` for the value and one for the limit.
        applies: Whatever else must hold, beside the value being past its limit.
        is_floor: The limit is broken from above.
    """

    status: Status
    wording: str
    value: np.ndarray
    limit: np.ndarray | float
    applies: np.ndarray | bool = True
    is_floor: bool = False

    @cached_property
    def is_broken(self) -> np.ndarray:
        return (self.value < self.limit if self.is_floor else self.value > self.limit) & self.applies


def first_broken(rules: Sequence[Rule], names: Sequence[str]) -> pd.DataFrame:
    """`status` and `reason` of the first rule that each reading breaks, told of its worst quantity."""
    count = len(rules[0].value)
    which, quantity = np.full(count, -1), np.zeros(count, dtype=int)
    value, limit = np.zeros(count), np.zeros(count)
    for place, rule in enumerate(rules):
        is_past = rule.is_broken
        rows = np.flatnonzero(is_past.any(axis=1) & (which < 0))
        values, limits = rule.value[rows], np.broadcast_to(rule.limit, is_past.shape)[rows]
        worst = np.where(is_past[rows], values / np.maximum(limits, 1e-9), -np.inf).argmax(axis=1)
        which[rows], quantity[rows] = place, worst
        value[rows], limit[rows] = values[np.arange(len(rows)), worst], limits[np.arange(len(rows)), worst]
    opening, middle, end = (
        choice(parts, which) for parts in zip(*(rule.wording.split("{}") for rule in rules), strict=True)
    )
    reason = choice(names, quantity) + opening + figures(value) + middle + figures(limit) + end
    return pd.DataFrame(
        {"status": np.array([*(rule.status for rule in rules), Status.NORMAL])[which], "reason": reason}
    )


def choice(texts: Sequence[str], places: np.ndarray) -> pd.Series:
    """The text at each place; missing at -1."""
    return pd.Series(pd.array(list(texts), dtype="str").take(places.astype(int), allow_fill=True))


def figures(values: np.ndarray) -> pd.Series:
    """Numbers as an engineer writes them: 0.25, 12.5, 3,807."""
    scale = np.select([np.abs(values) < 10, np.abs(values) < 100], [100, 10], 1)
    places, distinct = pd.factorize((values * scale).round() / scale)
    return choice([f"{number:,.15g}" for number in distinct.tolist()], places)


def dates(days: np.ndarray) -> pd.Series:
    """Days since 1970 as `4 Mar 2026`; missing where the day is."""
    places, distinct = pd.factorize(np.where(np.isfinite(days), np.floor(days), np.nan))
    return choice([f"{day.day} {day:%b %Y}" for day in pd.to_datetime(distinct, unit="D")], places)
