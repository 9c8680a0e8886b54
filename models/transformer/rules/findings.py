"""Applies rules to each reading, and formats the first broken one as a reason."""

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
        template: Follows the quantity's name, with a `{}` for the value and one for the limit.
        applies: Whatever else must hold, beside the value being past its limit.
        is_floor: The limit is broken from above.
    """

    status: Status
    template: str
    value: np.ndarray
    limit: np.ndarray | float
    applies: np.ndarray | bool = True
    is_floor: bool = False

    @cached_property
    def is_broken(self) -> np.ndarray:
        return (self.value < self.limit if self.is_floor else self.value > self.limit) & self.applies


def first_broken(rules: Sequence[Rule], names: Sequence[str]) -> pd.DataFrame:
    """The `status` of the first rule that each reading breaks, and a `reason` that names its worst quantity."""
    count = len(rules[0].value)
    which, quantity = np.full(count, -1), np.zeros(count, dtype=int)
    value, limit = np.zeros(count), np.zeros(count)
    for index, rule in enumerate(rules):
        is_past = rule.is_broken
        rows = np.flatnonzero(is_past.any(axis=1) & (which < 0))
        values, limits = rule.value[rows], np.broadcast_to(rule.limit, is_past.shape)[rows]
        worst = np.where(is_past[rows], values / np.maximum(limits, 1e-9), -np.inf).argmax(axis=1)
        which[rows], quantity[rows] = index, worst
        value[rows], limit[rows] = values[np.arange(len(rows)), worst], limits[np.arange(len(rows)), worst]
    opening, middle, end = (
        take_text(parts, which) for parts in zip(*(rule.template.split("{}") for rule in rules), strict=True)
    )
    reason = take_text(names, quantity) + opening + format_numbers(value) + middle + format_numbers(limit) + end
    return pd.DataFrame(
        {"status": np.array([*(rule.status for rule in rules), Status.NORMAL])[which], "reason": reason}
    )


def take_text(texts: Sequence[str], indices: np.ndarray) -> pd.Series:
    """The text at each index; missing at -1."""
    return pd.Series(pd.array(list(texts), dtype="str").take(indices.astype(int), allow_fill=True))


def format_numbers(values: np.ndarray) -> pd.Series:
    """Numbers as an engineer writes them: 0.25, 12.5, 3,807."""
    scale = np.select([np.abs(values) < 10, np.abs(values) < 100], [100, 10], 1)
    indices, distinct = pd.factorize((values * scale).round() / scale)
    return take_text([f"{number:,.15g}" for number in distinct.tolist()], indices)


def format_dates(days: np.ndarray) -> pd.Series:
    """Days since 1970 as `4 Mar 2026`; missing where the day is."""
    indices, distinct = pd.factorize(np.where(np.isfinite(days), np.floor(days), np.nan))
    return take_text([f"{day.day} {day:%b %Y}" for day in pd.to_datetime(distinct, unit="D")], indices)
