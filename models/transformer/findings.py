"""What a set of rules finds at each reading, and how it is put into words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from models.status import Status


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
    """Numbers as an engineer writes them: to two decimals under 10, and to one above."""
    rounded = np.where(np.abs(values) < 10, values.round(2), values.round(1))
    return pd.Series(pa.array(rounded, from_pandas=True).cast(pa.string()), dtype="str")


def dates(days: np.ndarray) -> pd.Series:
    """Days since 1970 as ISO dates."""
    whole = np.floor(np.nan_to_num(days, neginf=0)).astype(np.int32)
    return pd.Series(pa.array(whole).cast(pa.date32()).cast(pa.string()), dtype="str")
