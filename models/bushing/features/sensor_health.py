"""The state of one sensor at each row: its latest reading, and whether that can be trusted.

Sensors report at their own rates, so a row of readings may hold any of them.
"""

from typing import NamedTuple

import numba
import numpy as np

from models import outliers
from models.outliers import FrozenRule, SpikeRule

_SILENT_INTERVALS = 3
_DAY_S = 86_400


class SensorTimeouts(NamedTuple):
    """How long, in seconds, a sensor may report nothing, or nothing new.

    Attributes:
        silent_s: The shortest silence that counts; it must also be three of the sensor's intervals, or one and a day.
        first_s: The silence that counts after the first reading, when no interval is known.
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
        value: Its latest reading, however old; missing before the first.
        before: The reading before that one. An offline test needs no second reading, so it is its own.
        is_silent: It has not reported when it should have.
        is_suspect, is_outlier: Its spikes; see `outliers.Spikes`.
        is_frozen: It repeats one value for far longer than it used to.
    """

    value: np.ndarray
    before: np.ndarray
    is_silent: np.ndarray
    is_suspect: np.ndarray
    is_outlier: np.ndarray
    is_frozen: np.ndarray


def track_sensor(
    values: np.ndarray,
    seconds: np.ndarray,
    starts: np.ndarray,
    is_offline: np.ndarray,
    is_bound: np.ndarray,
    jump: float,
    timeouts: SensorTimeouts,
) -> SensorState:
    """The state of one sensor through rows in time order.

    Args:
        values: Its readings, missing in the rows where it did not report.
        seconds: The time of each row.
        starts: The rows at which all that came before is forgotten.
        is_offline: Rows from a test or a laboratory, which need no confirmation and never fall silent.
        is_bound: Readings below the limit of detection, which may repeat for ever.
        jump: The smallest step that can be a spike.
        timeouts: When the sensor counts as silent or frozen.
    """
    values, seconds, starts, is_offline = map(outliers.for_numba, (values, seconds, starts, is_offline))
    silent_s, first_s = float(timeouts.silent_s), float(timeouts.first_s)
    value, before, is_silent = _latest_readings(values, seconds, starts, is_offline, silent_s, first_s)
    spike_rule = SpikeRule(jump, jump_share=0.3, min_history=3, fence_readings=60)
    frozen_rule = FrozenRule(timeouts.frozen_s, timeouts.constant_s, usual_runs=20)
    spikes = outliers.find_spikes(values, spike_rule, starts, is_exempt=is_offline)
    is_frozen = outliers.find_frozen(values, seconds, frozen_rule, starts, is_exempt=is_offline | is_bound)
    return SensorState(value, before, is_silent, spikes.is_suspect, spikes.is_outlier, is_frozen)


def ffill_within(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The values filled forward, but never across a start."""
    return values[np.maximum.accumulate(np.where(starts | ~np.isnan(values), np.arange(len(values)), 0))]


@numba.njit(cache=True)
def _latest_readings(
    values: np.ndarray, seconds: np.ndarray, starts: np.ndarray, is_offline: np.ndarray, silent_s: float, first_s: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`value`, `before` and `is_silent` of the sensor's state."""
    value, before = np.full(len(values), np.nan, np.float32), np.full(len(values), np.nan, np.float32)
    is_silent, gaps_s = np.ones(len(values), np.bool_), np.empty(3)
    count = last = 0
    for row, reading in enumerate(values):
        count *= not starts[row]
        if not np.isnan(reading):
            value[row] = reading
            before[row] = reading if is_offline[row] else values[last] if count else np.nan
            if count == 1:
                gaps_s[:] = seconds[row] - seconds[last]
            gaps_s[count % 3] = seconds[row] - seconds[last]
            count, last, is_silent[row] = count + 1, row, False
        elif count:
            value[row], before[row] = value[last], before[last]
            allowed_s = max(_overdue_s(gaps_s), silent_s) if count > 1 else first_s
            is_silent[row] = seconds[row] - seconds[last] > allowed_s and not is_offline[last]
    return value, before, is_silent


@numba.njit(cache=True)
def _overdue_s(gaps_s: np.ndarray) -> float:
    """The silence after which a reading is overdue, from the sensor's last three intervals."""
    median_s = max(min(gaps_s[0], gaps_s[1]), min(max(gaps_s[0], gaps_s[1]), gaps_s[2]))
    return min(_SILENT_INTERVALS * median_s, median_s + _DAY_S)
