"""One sensor, followed from reading to reading: what it last said, and whether to believe it.

Sensors report at their own rates, so a row of readings may hold any of them. Nothing here looks ahead but
`is_outlier`, which no feature and no verdict reads.
"""

from typing import NamedTuple

import numba
import numpy as np

_FENCE_READINGS = 60
_FENCE_IQRS = 1.5
# Noise grows with the level, so a wild step must also be this share of the readings before it.
_JUMP_SHARE = 0.3
_SILENT_INTERVALS = 3
_DAY_S = 86_400
_FROZEN_RUNS = 20
# A coarse sensor flickers at the edge of a digit and then rests, so its usual run understates its long ones.
_MOST_COARSENESS = 5


class Patience(NamedTuple):
    """How long, in seconds, a sensor may say nothing or nothing new.

    Attributes:
        silent_s: The least silence that counts; it must also be three of the sensor's intervals, or one and a day.
        first_s: The silence that counts after the first reading, when no interval is known.
        frozen_s: The least time on one value that counts; it must also be 20 to 100 of the sensor's usual runs.
        constant_s: The same, for a sensor that has never changed.
    """

    silent_s: float
    first_s: float
    frozen_s: float
    constant_s: float


class Channel(NamedTuple):
    """A sensor as it stands at each row.

    Attributes:
        value: Its latest reading, however old; missing before the first.
        before: The reading before that one. An offline test stands for itself.
        is_suspect: The latest reading is the first to leave the box-plot fences of the last sixty.
        is_outlier: This row holds such a reading, and the next one did not bear it out.
        is_silent: It has not reported when it should have.
        is_frozen: It repeats one value for far longer than it used to.
    """

    value: np.ndarray
    before: np.ndarray
    is_suspect: np.ndarray
    is_outlier: np.ndarray
    is_silent: np.ndarray
    is_frozen: np.ndarray


def follow(
    values: np.ndarray,
    seconds: np.ndarray,
    starts: np.ndarray,
    is_offline: np.ndarray,
    is_bound: np.ndarray,
    jump: float,
    patience: Patience,
) -> Channel:
    """Follow one sensor through rows in time order.

    Args:
        values: Its readings, missing in the rows where it said nothing.
        seconds: The time of each row.
        starts: The rows at which all that came before is forgotten.
        is_offline: Rows from a test or a laboratory, which need no confirmation and never fall silent.
        is_bound: Readings below the limit of detection, which may repeat for ever.
        jump: The least step that can be called wild.
        patience: When the sensor counts as silent or frozen.
    """
    arrays = [np.require(array, requirements=["C", "W"]) for array in (values, seconds, starts, is_offline, is_bound)]
    arguments = [*arrays, float(jump), *map(float, patience)]
    return Channel(*_follow(*arguments))


def held(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Forward fill that never crosses a start."""
    return values[np.maximum.accumulate(np.where(starts | ~np.isnan(values), np.arange(len(values)), 0))]


@numba.njit(cache=True)
def _follow(values, seconds, starts, is_offline, is_bound, jump, silent_s, first_s, frozen_s, constant_s):  # type: ignore[no-untyped-def]
    rows = len(values)
    value, before = np.full(rows, np.nan, np.float32), np.full(rows, np.nan, np.float32)
    is_suspect, is_outlier = np.zeros(rows, np.bool_), np.zeros(rows, np.bool_)
    is_silent, is_frozen = np.ones(rows, np.bool_), np.zeros(rows, np.bool_)
    recent, gaps = np.empty(_FENCE_READINGS, np.float32), np.empty(3)
    count = last = runs = run_from = run_row = 0
    for row in range(rows):
        if starts[row]:
            count = runs = 0
        if not np.isnan(values[row]):
            reading = values[row]
            if count == 0 or reading != values[last] or is_bound[row] or is_offline[row]:
                runs, run_from, run_row = runs + 1, count, row
            usual_run = max(run_from / max(runs - 1, 1), 1)
            coarseness = min(usual_run, _MOST_COARSENESS) if runs > 1 else _MOST_COARSENESS
            has_lasted = seconds[row] - seconds[run_row] >= (frozen_s if runs > 1 else constant_s)
            is_frozen[row] = has_lasted and count - run_from >= _FROZEN_RUNS * coarseness * usual_run
            value[row] = reading
            before[row] = reading if is_offline[row] else values[last] if count else np.nan
            if count >= 3 and not is_offline[row]:
                is_jump = _is_far(reading, values[last], jump) and _is_far(reading, before[last], jump)
                if is_jump or is_suspect[last]:
                    low, high = _fences(recent[: min(count, _FENCE_READINGS)])
                    is_borne_out = min(reading, values[last]) > high or max(reading, values[last]) < low
                    is_suspect[row] = is_outlier[row] = is_jump and not is_borne_out and not low <= reading <= high
                    if is_borne_out and _is_far(reading, before[last], jump):
                        is_outlier[last] = False
            if count == 1:
                gaps[:] = seconds[row] - seconds[last]
            elif count:
                gaps[count % 3] = seconds[row] - seconds[last]
            recent[count % _FENCE_READINGS] = reading
            count, last, is_silent[row] = count + 1, row, False
        elif count:
            value[row], before[row] = value[last], before[last]
            is_suspect[row], is_frozen[row] = is_suspect[last], is_frozen[last]
            median_gap = max(min(gaps[0], gaps[1]), min(max(gaps[0], gaps[1]), gaps[2]))
            overdue = min(_SILENT_INTERVALS * median_gap, median_gap + _DAY_S)
            allowed = max(overdue, silent_s) if count > 1 else first_s
            is_silent[row] = seconds[row] - seconds[last] > allowed and not is_offline[last]
    return value, before, is_suspect, is_outlier, is_silent, is_frozen


@numba.njit(cache=True)
def _is_far(reading: float, earlier: float, jump: float) -> bool:
    return abs(reading - earlier) > max(jump, _JUMP_SHARE * abs(earlier))


@numba.njit(cache=True)
def _fences(recent: np.ndarray) -> tuple[float, float]:
    ordered = recent.copy()
    for end in range(1, len(ordered)):  # Insertion sort: Numba takes seconds to compile its own.
        place = end
        while place and ordered[place - 1] > ordered[place]:
            ordered[place - 1], ordered[place] = ordered[place], ordered[place - 1]
            place -= 1
    lower, upper = ordered[(len(ordered) - 1) // 4], ordered[3 * (len(ordered) - 1) // 4]
    return lower - _FENCE_IQRS * (upper - lower), upper + _FENCE_IQRS * (upper - lower)
