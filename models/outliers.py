"""The detector of spikes and frozen sensors, for every family. It flags readings, and never removes one.

Its functions take one sensor's `values` in time order, missing in the rows where it did not report; such a row is
suspect or frozen if the reading before it was. Nothing before a row marked in `starts` counts, so one array may hold
many units.
"""

from typing import NamedTuple

import numba
import numpy as np

_FENCE_IQRS = 1.5


class SpikeRule(NamedTuple):
    """When a reading is a spike: it lies far from both of the two readings before it.

    The second reading on a new level agrees with the first, so a lasting step is flagged only once.

    Attributes:
        jump: The smallest step that is far, in the unit of the values.
        jump_share: It must also be this share of the earlier reading, for a sensor whose noise grows with its level.
        min_history: The readings that must have come before.
        fence_readings: If not 0, a spike must also be the first to leave the box-plot fences of so many readings.
    """

    jump: float
    jump_share: float = 0.0
    min_history: int = 2
    fence_readings: int = 0


class FrozenRule(NamedTuple):
    """When a sensor is frozen: it repeats one value exactly, for long enough and often enough.

    Attributes:
        after_s: The shortest time on one value.
        constant_s: The same, for a sensor that has never changed.
        min_repeats: The fewest repeats.
    """

    after_s: float
    constant_s: float
    min_repeats: int = 0


class Spikes(NamedTuple):
    """The flags of each row.

    Attributes:
        is_suspect: The latest reading is a spike, by what was known at this row.
        is_outlier: This row holds such a reading, and the next did not confirm it beyond the fences. It looks ahead,
            so no feature and no verdict may read it.
    """

    is_suspect: np.ndarray
    is_outlier: np.ndarray


def find_spikes(
    values: np.ndarray,
    rule: SpikeRule,
    starts: np.ndarray | None = None,
    is_exempt: np.ndarray | None = None,
    oldest: np.ndarray | None = None,
) -> Spikes:
    """The spikes of one sensor. An exempt reading, such as a laboratory's, is never one, and sets a new level.

    `oldest` bounds the look back: for each row, the position of the earliest row that may count there.

    >>> find_spikes(np.array([50.0, 51, 90, 50, 51, 80, 81]), SpikeRule(jump=20)).is_suspect.nonzero()[0]
    array([2, 5])
    """
    flags = _flags(starts, values), _flags(is_exempt, values)
    oldest = np.zeros(len(values), np.int64) if oldest is None else for_numba(oldest)
    return Spikes(*_find_spikes(for_numba(values), *flags, oldest, float(rule.jump), float(rule.jump_share), *rule[2:]))


def find_frozen(
    values: np.ndarray,
    seconds: np.ndarray,
    rule: FrozenRule,
    starts: np.ndarray | None = None,
    is_exempt: np.ndarray | None = None,
) -> np.ndarray:
    """Whether the sensor is frozen at each row. An exempt reading, such as a bound, may repeat for ever.

    >>> hours = np.arange(5) * 3600.0
    >>> find_frozen(np.array([50.0, 51, 51, 51, 52]), hours, FrozenRule(7200, 7200, min_repeats=2))
    array([False, False, False,  True, False])
    """
    flags = _flags(starts, values), _flags(is_exempt, values)
    times_s = float(rule.after_s), float(rule.constant_s)
    return _find_frozen(for_numba(values), for_numba(seconds), *flags, *times_s, rule.min_repeats)


def for_numba(array: np.ndarray) -> np.ndarray:
    """The array as contiguous and writable, since Numba would compile again for each other layout."""
    return np.require(array, requirements=["C", "W"])


def _flags(given: np.ndarray | None, like: np.ndarray) -> np.ndarray:
    return np.zeros(len(like), bool) if given is None else for_numba(given)


@numba.njit(cache=True)
def _find_spikes(
    values: np.ndarray,
    starts: np.ndarray,
    is_exempt: np.ndarray,
    oldest: np.ndarray,
    jump: float,
    jump_share: float,
    min_history: int,
    fence_readings: int,
) -> tuple[np.ndarray, np.ndarray]:
    is_suspect, is_outlier = np.zeros(len(values), np.bool_), np.zeros(len(values), np.bool_)
    recent = np.empty(max(fence_readings, min_history, 1), np.int64)
    count = last = before_last = 0
    for row, reading in enumerate(values):
        count *= not starts[row]
        if np.isnan(reading):
            is_suspect[row] = count > 0 and is_suspect[last] and last >= oldest[row]
            continue
        if count >= min_history and recent[(count - min_history) % len(recent)] >= oldest[row] and not is_exempt[row]:
            has_left_level = _is_far(reading, values[before_last], jump, jump_share)
            is_spike = has_left_level and _is_far(reading, values[last], jump, jump_share)
            if fence_readings and (is_spike or is_suspect[last]):
                known = recent[:count][recent[:count] >= oldest[row]]
                is_outside, confirms_last = _against_fences(reading, values[last], values[known])
                is_spike = is_spike and is_outside and not confirms_last
                is_outlier[last] &= not (confirms_last and has_left_level)
            is_suspect[row] = is_outlier[row] = is_spike
        recent[count % len(recent)] = row
        count, last, before_last = count + 1, row, row if is_exempt[row] else last
    return is_suspect, is_outlier


@numba.njit(cache=True)
def _is_far(reading: float, earlier: float, jump: float, jump_share: float) -> bool:
    return abs(reading - earlier) > max(jump, jump_share * abs(earlier))


@numba.njit(cache=True)
def _against_fences(reading: float, last: float, recent: np.ndarray) -> tuple[bool, bool]:
    """Whether a reading is outside the box-plot fences of recent ones, and whether the last is too, on that side."""
    ordered = recent.copy()
    for end in range(1, len(ordered)):  # Insertion sort: Numba takes seconds to compile its own.
        at = end
        while at and ordered[at - 1] > ordered[at]:
            ordered[at - 1], ordered[at] = ordered[at], ordered[at - 1]
            at -= 1
    lower, upper = ordered[(len(ordered) - 1) // 4], ordered[3 * (len(ordered) - 1) // 4]
    low, high = lower - _FENCE_IQRS * (upper - lower), upper + _FENCE_IQRS * (upper - lower)
    return not low <= reading <= high, min(reading, last) > high or max(reading, last) < low


@numba.njit(cache=True)
def _find_frozen(
    values: np.ndarray,
    seconds: np.ndarray,
    starts: np.ndarray,
    is_exempt: np.ndarray,
    after_s: float,
    constant_s: float,
    min_repeats: int,
) -> np.ndarray:
    is_frozen = np.zeros(len(values), np.bool_)
    count = last = runs = count_before_run = run_row = 0
    for row, reading in enumerate(values):
        if starts[row]:
            count = runs = 0
        if np.isnan(reading):
            is_frozen[row] = count > 0 and is_frozen[last]
            continue
        if count == 0 or reading != values[last] or is_exempt[row]:
            runs, count_before_run, run_row = runs + 1, count, row
        if seconds[row] - seconds[run_row] >= (after_s if runs > 1 else constant_s):
            is_frozen[row] = count - count_before_run >= min_repeats
        count, last = count + 1, row
    return is_frozen
