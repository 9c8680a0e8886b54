"""The state of one sensor at each row: its latest reading, and whether that can be trusted.

Sensors report at their own rates, so a row of readings may hold any of them.
"""

from typing import NamedTuple

import numba
import numpy as np

from models import outliers
from models.bushing.features.look_back import DAY_S, MEMORY_ROWS, MEMORY_S

WORKING, SILENT, FROZEN, NOT_SEEN = range(4)

_SILENT_INTERVALS = 3
_USUAL_RUNS = 20
# A coarse sensor flickers at the edge of a digit and then rests, so its usual run understates its long ones.
_MAX_COARSENESS = 5
_RUNS_TO_KNOW_THE_USUAL = 5


class SensorTimeouts(NamedTuple):
    """How long, in seconds, a sensor may report nothing, or nothing new.

    Attributes:
        silent_s: The shortest silence that counts; it must also be three of the sensor's intervals, or one and a day.
        first_s: The silence that counts when no interval is known.
        frozen_s: The shortest time on one value that counts; it must also be 20 to 100 of the sensor's usual runs.
        constant_s: The same, for a sensor that has never changed.
    """

    silent_s: float
    first_s: float
    frozen_s: float
    constant_s: float


class SensorState(NamedTuple):
    """A sensor at each row.

    Attributes:
        value: Its latest reading that is still remembered.
        before: The reading before that one.
        state: `WORKING`; `SILENT` if a reading is overdue; `FROZEN` if it repeats one value for far longer than it used
            to; `NOT_SEEN` if none of its readings is remembered.
        shows_life: This row's reading is a new value, or ends a silence.
    """

    value: np.ndarray
    before: np.ndarray
    state: np.ndarray
    shows_life: np.ndarray


def track_sensor(
    values: np.ndarray, seconds: np.ndarray, oldest: np.ndarray, is_bound: np.ndarray, timeouts: SensorTimeouts
) -> SensorState:
    """The state of one sensor through rows in time order.

    Args:
        values: Its readings, missing in the rows where it did not report.
        seconds: The time of each row.
        oldest: For each row, the position of the earliest that is remembered there.
        is_bound: Readings below the limit of detection, which may repeat for ever.
        timeouts: When the sensor counts as silent or frozen.
    """
    values, seconds, oldest, is_bound = map(outliers.for_numba, (values, seconds, oldest, is_bound))
    return SensorState(*_track(values, seconds, oldest, is_bound, SensorTimeouts(*map(float, timeouts))))


@numba.njit(cache=True)
def oldest_remembered(seconds: np.ndarray, starts: np.ndarray, least_rows: int = MEMORY_ROWS) -> np.ndarray:
    """For each row, the position of the earliest that is still remembered there. Nothing before a start is."""
    oldest, first = np.empty(len(seconds), np.int64), 0
    for row in range(len(seconds)):
        if starts[row]:
            first = row
        while row - first > least_rows and seconds[row] - seconds[first] > MEMORY_S:
            first += 1
        oldest[row] = first
    return oldest


@numba.njit(cache=True)
def _track(
    values: np.ndarray, seconds: np.ndarray, oldest: np.ndarray, is_bound: np.ndarray, timeouts: SensorTimeouts
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    value, before = np.full(len(values), np.nan, np.float32), np.full(len(values), np.nan, np.float32)
    state, shows_life = np.full(len(values), NOT_SEEN, np.int8), np.zeros(len(values), np.bool_)
    # For each reading so far, its row and the number of its run of one value. From `first` on they are remembered.
    rows, runs = np.empty(len(values), np.int64), np.empty(len(values), np.int64)
    count = first = run = run_first = start = 0
    for row in range(len(values)):
        start = row if oldest[row] == row else start
        while first < count and rows[first] < oldest[row]:
            first += 1
        if not np.isnan(values[row]):
            is_new = first == count or values[row] != values[rows[count - 1]] or is_bound[row]
            run, run_first = run + is_new, count if is_new else run_first
            rows[count], runs[count], shows_life[row] = row, run, is_new or state[row - 1] == SILENT
            count += 1
        if first == count:
            continue
        last = rows[count - 1]
        value[row], state[row] = values[last], WORKING
        if count - first > 1:
            before[row] = values[rows[count - 2]]
        if last < row and _is_overdue(seconds[row], seconds, rows[max(first, count - 4) : count], timeouts):
            state[row] = SILENT
        elif count - run_first > _USUAL_RUNS and run_first >= first:
            lasted_s, is_young = seconds[last] - seconds[rows[run_first]], oldest[row] == start
            if _is_frozen(count - 1 - run_first, lasted_s, run_first - first, run - runs[first], is_young, timeouts):
                state[row] = FROZEN
    return value, before, state, shows_life


@numba.njit(cache=True, inline="always")
def _is_overdue(now_s: float, seconds: np.ndarray, recent: np.ndarray, timeouts: SensorTimeouts) -> bool:
    """Whether the next reading is overdue, by the median of the intervals between the `recent` rows, four at most."""
    silence_s = now_s - seconds[recent[-1]]
    if len(recent) == 1 or silence_s <= timeouts.silent_s:
        return silence_s > timeouts.first_s
    usual_s = seconds[recent[1]] - seconds[recent[0]]
    if len(recent) == 4:
        middle_s, last_s = seconds[recent[2]] - seconds[recent[1]], seconds[recent[3]] - seconds[recent[2]]
        usual_s = max(min(usual_s, middle_s), min(max(usual_s, middle_s), last_s))
    return silence_s > min(_SILENT_INTERVALS * usual_s, usual_s + DAY_S)


@numba.njit(cache=True)
def _is_frozen(
    repeats: int, lasted_s: float, readings_before: int, runs_before: int, is_young: bool, timeouts: SensorTimeouts
) -> bool:
    """Whether a run of one value is too long. `is_young` says that nothing of the history is forgotten yet."""
    if not is_young and runs_before < _RUNS_TO_KNOW_THE_USUAL:
        return False
    if not runs_before:
        return lasted_s >= timeouts.constant_s and repeats >= _USUAL_RUNS * _MAX_COARSENESS
    usual_run = readings_before / runs_before
    return lasted_s >= timeouts.frozen_s and repeats >= _USUAL_RUNS * min(usual_run, _MAX_COARSENESS) * usual_run
