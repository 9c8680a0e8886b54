"""The limits and the gas status of IEEE C57.104-2019. The status stands beside ours, unchanged, as `dga_status`."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from models.transformer.gases import C2H2, to_array
from models.transformer.history import MONTH_DAYS, GasSeries
from models.transformer.limits import TransformerLimits

_SEALED_O2_N2, _HOVERING_O2_N2 = 0.2, 0.17
_YEAR_DAYS = 365.25
# A rate is taken over 4 to 24 months. Yearly samples often come a little late, so up to 27 count.
_RATE_SAMPLES, _SHORTEST_RATE_DAYS, _LONG_RATE_DAYS, _LONGEST_RATE_DAYS = 6, 120, 290, 820


class LimitTables(NamedTuple):
    """The limits of IEEE C57.104-2019 that apply to each sample, shaped (sample, gas) in the order of `GASES`.

    Attributes:
        typical: Table 1, the 90th percentile of levels, in ppm.
        high: Table 2, the 95th percentile, in ppm.
        change: Table 3, the change between successive samples, in ppm.
        short_rate: Table 4 for 4 to 9 months, in ppm a year.
        long_rate: Table 4 for 10 to 24 months, in ppm a year.
    """

    typical: np.ndarray
    high: np.ndarray
    change: np.ndarray
    short_rate: np.ndarray
    long_rate: np.ndarray

    def of(self, series: GasSeries) -> "LimitTables":
        """The limits of one gas at each of its measurements."""
        return LimitTables(*(table[series.rows, series.gas] for table in self))


def is_sealed(samples: pd.DataFrame, unit: np.ndarray) -> np.ndarray:
    """Whether each sample's unit takes the columns for O2/N2 up to 0.2: one answer for all its samples.

    The unit's median ratio decides. One that is unknown, or hovers about 0.2, counts as over it.
    """
    ratios = pd.Series(oxygen_ratios(samples)).groupby(unit)
    median, most = ratios.transform("median"), ratios.transform("max")
    return np.asarray((median <= _HOVERING_O2_N2) | (most <= _SEALED_O2_N2))


def oxygen_ratios(samples: pd.DataFrame) -> np.ndarray:
    """Each sample's O2/N2."""
    o2, n2 = to_array(samples, ["o2_ppm", "n2_ppm"]).T
    return np.asarray(o2 / np.where(n2 > 0, n2, np.nan))


def ratio_counts(ratios: pd.Series) -> dict[str, pd.Series]:
    """What to add up of a monitor's O2/N2 for `is_sealed_by_counts`, since a median cannot be added up."""
    counted = {"ratios": ratios.notna(), "low_ratios": ratios <= _HOVERING_O2_N2, "high_ratios": ratios > _SEALED_O2_N2}
    return {name: is_counted.astype(int) for name, is_counted in counted.items()}


def is_sealed_by_counts(ratios: pd.Series, low_ratios: pd.Series, high_ratios: pd.Series) -> pd.Series:
    """`is_sealed` of each unit that has ratios, from the sums of its `ratio_counts`."""
    return (2 * low_ratios > ratios) | (high_ratios == 0)


def tables_for(is_sealed: np.ndarray, age_years: np.ndarray, limits: TransformerLimits) -> LimitTables:
    """The standard's limits for each sample.

    Args:
        is_sealed: Whether the columns for O2/N2 up to 0.2 apply.
        age_years: The unit's age at each sample; missing where unknown.
        limits: The tables, as the settings give them.

    Example:
        >>> tables_for(np.array([True, False]), np.array([35, 35]), TransformerLimits()).typical[:, 0].tolist()  # H2
        [100.0, 40.0]
    """
    half = (~is_sealed).astype(int)
    age = np.select([age_years > 30, age_years >= 10, age_years < 10], [3, 2, 1], 0)

    def table(name: str) -> np.ndarray:
        halves = [[getattr(gas, f"{name}_{kind}") for gas in limits.gases] for kind in ("sealed", "breathing")]
        return np.array(halves, dtype=float)

    rate = table("rate")
    levels = (table(name)[half, :, age] for name in ("typical", "high"))
    return LimitTables(next(levels), next(levels), table("change")[half], rate[half, :, 0], rate[half, :, 1])


def rate(series: GasSeries) -> tuple[np.ndarray, np.ndarray]:
    """The least-squares slope of the last three to six samples in ppm a year, and the days that it spans (Table 4).

    Samples that come more often than monthly are thinned, since six of them would span too short a time.
    """
    then, a_month_before = np.arange(len(series.rows)), series.clock.searchsorted(series.clock - MONTH_DAYS + 3) - 1
    count, sum_t, sum_tt, sum_y, sum_ty, span = np.zeros((6, len(then)))
    for _ in range(_RATE_SAMPLES):
        ago = series.clock - series.clock[then]
        if not (counts := (then >= 0) & (ago <= _LONGEST_RATE_DAYS)).any():
            break
        t, y = -ago * counts, series.upper[then] * counts
        count, sum_t, sum_tt, sum_y, sum_ty = count + counts, sum_t + t, sum_tt + t * t, sum_y + y, sum_ty + t * y
        span, then = np.maximum(span, -t), np.where(counts, a_month_before[then], -1)
    spread = np.where((count >= 3) & (span >= _SHORTEST_RATE_DAYS), count * sum_tt - sum_t**2, np.nan)
    return _YEAR_DAYS * (count * sum_ty - sum_t * sum_y) / spread, span


def level_status(series: GasSeries, tables: LimitTables) -> np.ndarray:
    """1, or 2 for a level past Table 1, or 3 for one past Table 2. `tables` are the series' own."""
    return np.select([series.lower > tables.high, series.lower > tables.typical], [3, 2], 1)


def sample_status(series: GasSeries, tables: LimitTables, is_any_raised: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The status, 1 to 3, that one gas gives each laboratory sample; and its rate in ppm a year.

    With every gas under Table 1, a change past Table 3 or a rate past Table 4 is status 2 and asks for a confirming
    sample. If that confirms a change, it stays 2; a rate, 3. If it refutes them, it is 1.

    Args:
        tables: The series' own.
        is_any_raised: Whether any gas of the sample is past Table 1.
    """
    before = series.previous(series.upper)
    has_changed = series.lower - before > tables.change
    is_confirmed = (series.previous(has_changed) == 1) & (series.lower - series.previous(before) > tables.change)
    ppm_year, span_days = rate(series)
    is_fast = ppm_year > np.where(span_days < _LONG_RATE_DAYS, tables.short_rate, tables.long_rate)
    is_fast &= (series.lower > 0) & ((series.gas != C2H2) | (ppm_year * span_days / _YEAR_DAYS > tables.change))
    is_fast_for_sure = is_fast & (is_any_raised | (series.previous(is_fast) == 1))
    by_trend = np.select([is_fast_for_sure, is_fast | has_changed | is_confirmed], [3, 2], 1)
    return np.maximum(level_status(series, tables), by_trend), ppm_year
