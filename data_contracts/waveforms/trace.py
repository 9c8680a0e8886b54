"""One channel of a record, whatever instrument wrote it."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

_FLAT_SAMPLES = 4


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
        """Whether samples pile up at the highest or lowest value, as they do at the end of a converter's range.

        The top step of a coarsely quantised sine holds at most 2.4 times the samples of the step below it.
        """
        levels, counts = np.unique(self.values, return_counts=True)
        if len(levels) < 8:
            return False
        return any(
            side[0] >= _FLAT_SAMPLES and side[0] > 3 * side[1:4].max() for side in (counts, counts[::-1])
        ) or any(self._has_shoulder(level, np.diff(levels).min()) for level in levels[[0, -1]])

    def _has_shoulder(self, level: float, step: float) -> bool:
        """Whether three equal samples end in a fall that no smooth crest has. It finds clipping at low rates."""
        at = self.values == level
        ends = np.flatnonzero(at[:-3] & at[1:-2] & at[2:-1] & ~at[3:])
        return bool((np.abs(self.values[ends + 3] - level) > max(10 * step, np.ptp(self.values) / 100)).any())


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
