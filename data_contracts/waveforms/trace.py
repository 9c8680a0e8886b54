"""One channel of a record, whatever instrument wrote it."""

from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

_BY_CHANCE = 4
_MOST_MISSING = 0.02
_LONGEST_GAP_S = 1e-3


class DamagedRecord(Exception):
    """A record that cannot be trusted. The message completes a sentence that begins with the file's name."""


@dataclass(frozen=True)
class Trace:
    """Evenly spaced samples.

    Attributes:
        name: The channel, as the file names it.
        unit: The unit of `values`, as the file spells it; empty if it states none.
        rate_hz: Samples a second.
        values: The samples; not finite where the instrument had no value.
        start_s: When the first sample was taken, counted from `clock`.
        clock: The instrument's own time of the record, in an unknown zone.
        segments: The number of separately triggered sweeps that lie end to end in `values`.
    """

    name: str
    unit: str
    rate_hz: float
    values: np.ndarray
    start_s: float = 0.0
    clock: datetime | None = None
    segments: int = 1

    def __post_init__(self) -> None:
        if not (0 < self.rate_hz < np.inf and np.isfinite(self.start_s) and len(self.values) > 1):
            raise DamagedRecord("states no sampling rate, or holds fewer than two samples")

    def __str__(self) -> str:
        return f"{self.name!r} ({self.unit or 'no unit'}, {len(self.values):,} samples at {_format_rate(self.rate_hz)})"

    @property
    def is_clipped(self) -> bool:
        """Whether the wave is cut off flat at its highest or lowest value, as at the end of a converter's range."""
        levels, counts = np.unique(self.values, return_counts=True)
        if len(levels) < 8:
            return False
        ends = ((levels[0], counts), (levels[-1], counts[::-1]))
        return any(self._piles_up(level, inward) or self._has_shoulders(level, levels) for level, inward in ends)

    def _piles_up(self, level: float, counts: np.ndarray) -> bool:
        """Whether samples in a row stay at `level`, far more of them than at the next levels, which have `counts`.

        The top step of a coarsely quantised sine holds at most 2.4 times the samples of the step below it. Samples
        that meet there only once a cycle are its crests.
        """
        at = self.values == level
        return bool(min(counts[0], 3 * (at[1:] & at[:-1]).sum()) > 3 * counts[1:4].max() + _BY_CHANCE)

    def _has_shoulders(self, level: float, levels: np.ndarray) -> bool:
        """Whether three samples at `level` end in a fall that no smooth crest has, twice: clipping at a low rate."""
        at = self.values == level
        ends = np.flatnonzero(at[:-3] & at[1:-2] & at[2:-1] & ~at[3:])
        steep = max(10 * np.diff(levels).min(), np.ptp(levels) / 100)
        return bool((np.abs(self.values[ends + 3] - level) > steep).sum() > 1)

    def with_short_gaps_bridged(self) -> "Trace":
        """The trace with a straight line across its missing samples, if they are few and no gap passes 1 ms.

        At 50 Hz that moves the fundamental by about a thousandth at most. Missing samples at either end are cut off.
        """
        known = np.flatnonzero(~np.isnan(self.values))
        if not 0 < len(self.values) - len(known) <= _MOST_MISSING * len(self.values):
            return self
        if np.diff(known).max() - 1 > _LONGEST_GAP_S * self.rate_hz:
            return self
        values = np.interp(np.arange(known[0], known[-1] + 1), known, self.values[known])
        return replace(self, values=values, start_s=self.start_s + known[0] / self.rate_hz)


def sampling_rate_hz(time_s: np.ndarray, slack_s: float = 0.0) -> float:
    """The rate of evenly spaced times, which may be rounded by `slack_s`. Raises `DamagedRecord` if not."""
    if len(time_s) < 2 or not time_s[-1] > time_s[0]:
        raise DamagedRecord("has no rising times")
    step = (time_s[-1] - time_s[0]) / (len(time_s) - 1)
    if not np.abs(np.diff(time_s) - step).max() < 0.6 * step + slack_s:
        raise DamagedRecord("has lost samples: its times are not evenly spaced")
    return float(1 / step)


def _format_rate(rate: float) -> str:
    power = int(np.clip(np.log10(rate * 1.0001) // 3, 0, 3))
    return f"{rate / 1000**power:.5g} {['', 'k', 'M', 'G'][power]}Hz"
