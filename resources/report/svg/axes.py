"""Scales and their ticks. Times are seconds since 1970, in UTC."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

HOUR = 3600
DAY = 24 * HOUR
_MAX_TICKS = 6
_STEPS = [60, 300, 900, 1800, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY, 2 * DAY, 4 * DAY, 7 * DAY, 14 * DAY]
_MONTH = 30.44 * DAY
_MONTH_STEPS = [1, 2, 3, 6, 12, 24, 60, 120, 240, 1200, 24_000]


@dataclass(frozen=True, eq=False)
class Axis:
    """A linear scale, which may run backwards, and the label at each tick."""

    start: float
    end: float
    ticks: Sequence[tuple[float, str]]
    title: str = ""

    def share(self, value: Any) -> Any:
        """How far along the axis a value, or each of an array, lies: 0 at its start and 1 at its end."""
        return (value - self.start) / (self.end - self.start)


def numbers(low: float, high: float) -> Axis:
    """The shortest axis between round numbers that holds both values."""
    if high - low <= 1e-9 * abs(high):
        low, high = (0, 1) if high == 0 else (low - abs(low) / 10, high + abs(high) / 10)
    rough = (high - low) / 4
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 2.5, 5, 10) if power * factor >= rough * 0.999)
    return _axis_with_step(step, math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9))


@lru_cache(256)
def _axis_with_step(step: float, first: int, last: int) -> Axis:
    values = [step * count for count in range(first, last + 1)]
    return Axis(values[0], values[-1], [(value, f"{value:,.6g}") for value in values])


def times(first: float, last: float, zone: str = "UTC") -> Axis:
    """A time axis with ticks at round local times, by the zone's offset at the last time."""
    offset_s = (pd.Timestamp(last, unit="s", tz=zone).utcoffset() or timedelta()).total_seconds()
    axis = _time_axis(first + offset_s, last + offset_s)
    return Axis(axis.start - offset_s, axis.end - offset_s, [(value - offset_s, label) for value, label in axis.ticks])


def _time_axis(first: float, last: float) -> Axis:
    """A time axis in local seconds. A single time gets a day on each side."""
    if last - first < _STEPS[0]:
        margin = _STEPS[0] if last > first else DAY
        first, last = first - margin, last + margin
    rough = (last - first) / _MAX_TICKS
    if step := next((step for step in _STEPS if step >= rough), None):
        values = range(math.ceil(first / step) * step, int(last) + 1, step)
        # On Windows, `fromtimestamp` fails before 1970.
        moments = [datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=value) for value in values]
        labels = [f"{at:%H:%M}" if at.timestamp() % DAY else f"{at.day} {at:%b}" for at in moments]
        return Axis(first, last, list(zip(values, labels, strict=True)))
    step = next(step for step in _MONTH_STEPS if step * _MONTH >= rough)
    after, until = (
        int(np.datetime64(int(time), "s").astype("M8[M]").astype(int)) + 1970 * 12 for time in (first, last)
    )
    months = range((after // step + 1) * step, until + 1, step)
    starts = [datetime(month // 12, month % 12 + 1, 1, tzinfo=UTC) for month in months]
    return Axis(first, last, [(at.timestamp(), f"{at:%Y}" if at.month == 1 else f"{at:%b}") for at in starts])
