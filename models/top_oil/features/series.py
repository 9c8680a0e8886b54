"""One transformer's hourly rows as arrays: what is known at an origin, and the truth after it."""

from functools import cached_property

import numpy as np
import pandas as pd

from models import outliers
from models.top_oil.features import resample, smoothing
from models.top_oil.features.outlook import Outlooks

HORIZONS = np.arange(1, 25)
DAY_H, WEEK_H = 24, 168
# Too short to call the sensor frozen, but too doubtful to learn its daily cycle from.
_SUSPECT = outliers.FrozenRule(after_s=0, constant_s=0, min_repeats=4)
_MIN_SCALE = 0.05


class Signal:
    """One measured quantity, with its running level, its usual daily cycle and its recent scale."""

    def __init__(self, values: np.ndarray, compact_hour: np.ndarray, is_valid: np.ndarray) -> None:
        self.values, self.compact_hour = values, compact_hour
        self._valid = np.where(is_valid, values, np.nan)
        self._usual_steps: dict[tuple[int, float], np.ndarray] = {}
        self._levels: dict[float, np.ndarray] = {}

    def change_over(self, hours: int) -> np.ndarray:
        """The change over the last `hours`; missing across a gap or a doubtful reading."""
        earlier = np.maximum(np.arange(len(self.values)) - hours, 0)
        return np.where(
            self.compact_hour - self.compact_hour[earlier] == hours, self._valid - self._valid[earlier], np.nan
        )

    def level(self, origins: np.ndarray, half_life_h: float) -> np.ndarray:
        """The exponentially weighted mean, less the value at each origin."""
        if half_life_h not in self._levels:
            self._levels[half_life_h] = smoothing.decayed_mean(self.values, half_life_h) - self.values
        return self._levels[half_life_h][origins]

    def usual_change(self, origins: np.ndarray, half_life: float = 6, period: int = DAY_H) -> np.ndarray:
        """The change at each horizon that the same hours of earlier days, or weeks, showed on average."""
        if (period, half_life) not in self._usual_steps:
            total, count = smoothing.periodic_sums(self.change_over(1), self.compact_hour, period, half_life)
            self._usual_steps[period, half_life] = total / (count + 0.1)
        steps = self._usual_steps[period, half_life][self.compact_hour[origins, None] + HORIZONS - period]
        # A day's course returns to where it began; what is left over is a trend, and those do not last.
        return (steps - steps.mean(axis=1, keepdims=True) * (period == DAY_H)).cumsum(axis=1)

    def untrained_forecast(self, origins: np.ndarray) -> np.ndarray:
        """A forecast of the change that needs no training: the usual day, with some reversion to the mean."""
        usual = self.usual_change(origins)
        below_level = self.level(origins, 36) - usual.mean(axis=1)
        return usual + 0.35 * below_level[:, None] * (1 - np.exp(-HORIZONS / 8))

    @cached_property
    def known_range(self) -> np.ndarray:
        """The lowest and the highest value of the five weeks up to a week ago; missing until there is a day of them."""
        earlier = pd.Series(self.values).shift(WEEK_H).rolling(5 * WEEK_H, min_periods=DAY_H)
        return np.column_stack([earlier.min(), earlier.max()])

    @cached_property
    def scale(self) -> np.ndarray:
        """How far the quantity has lately moved within a day: the unit in which fitted models see it."""
        power = np.mean([self.change_over(hours) ** 2 for hours in (6, 12, 24)], axis=0)
        power[:DAY_H] = ((self.values - self.values[0]) ** 2)[:DAY_H] + 1
        recent, seasonal = (smoothing.decayed_mean(power, days * DAY_H) for days in (10, 40))
        return np.maximum((recent * seasonal) ** 0.25, _MIN_SCALE)


class HourlyArrays:
    """Rows of the feature store for one unit, in time order. An origin is the position of a row.

    Attributes:
        compact_hour: Each row's hour on an axis that keeps the day of the week but shortens gaps of over two weeks.
        outlook: For each quantity that has one, its value 0 to 24 hours after each row, as it was expected then.
    """

    def __init__(self, rows: pd.DataFrame, outlooks: Outlooks | None = None) -> None:
        self.rows = rows.reset_index(drop=True)
        self.outlook = outlooks.at(rows) if outlooks else {}
        self.oil_c: np.ndarray = rows["top_oil_c"].to_numpy()
        self.hour: np.ndarray = rows["hour"].to_numpy()
        self.history_h: np.ndarray = resample.unbroken_hours(self.hour)
        self.is_filled: np.ndarray = rows["is_filled"].to_numpy()
        self.is_frozen: np.ndarray = rows["is_frozen"].to_numpy()
        step = np.diff(self.hour, prepend=self.hour[0])
        self.compact_hour = WEEK_H + np.where(step > WEEK_H, WEEK_H + step % WEEK_H, step).cumsum()

        self.is_valid = ~self.is_filled & ~outliers.find_frozen(self.oil_c, self.hour * 3600.0, _SUSPECT)
        self.oil = Signal(self.oil_c, self.compact_hour, self.is_valid)
        self._signals: dict[str, Signal] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def measured(self, name: str) -> np.ndarray:
        """A column's values, all missing if this unit lacks it."""
        return resample.measured(self.rows, name)

    def signal(self, name: str) -> Signal:
        """The `Signal` of a covariate; its values stay missing where it was not measured."""
        if name not in self._signals:
            self._signals[name] = Signal(self.measured(name), self.compact_hour, ~self.is_filled)
        return self._signals[name]

    def past(self, origins: np.ndarray, hours: int) -> np.ndarray:
        """Positions of the `hours` up to each origin. None crosses a gap: the first row after it repeats."""
        back = np.minimum(np.arange(hours)[::-1], self.history_h[origins, None] - 1)
        return origins[:, None] - back

    def lags(self, origins: np.ndarray, hours: int) -> np.ndarray:
        """The oil 0, 1, 2, ... hours before each origin, less its value there.

        The usual day stands in for hours beyond a gap, and for those by then known to be frozen.
        """
        back, past = np.arange(hours), self.past(origins, hours)[:, ::-1]
        is_unknown = (back >= self.history_h[origins, None]) | (self._frozen_at[past] <= origins[:, None])
        usual = self.oil.usual_change(origins)[:, (-back - 1) % DAY_H]
        return np.where(is_unknown, usual, self.oil_c[past] - self.oil_c[origins, None])

    def future(self, origins: np.ndarray) -> np.ndarray:
        """Positions of the 24 hours after each origin."""
        return origins[:, None] + HORIZONS

    def changes(self, origins: np.ndarray) -> np.ndarray:
        """What a forecaster learns: the change from the origin at each horizon."""
        return self.oil_c[self.future(origins)] - self.oil_c[origins, None]

    def origins(self, start: int, stop: int) -> np.ndarray:
        """Origins whose next 24 hours are unbroken and lie within rows `start` to `stop`."""
        origins = np.arange(max(start - 1, 0), stop - len(HORIZONS))
        return origins[self.history_h[origins + len(HORIZONS)] > len(HORIZONS)]

    def valid_origins(self, start: int, stop: int) -> np.ndarray:
        """Those origins from which to learn: neither they nor their targets come from a frozen sensor."""
        origins, stuck_so_far = self.origins(start, stop), np.r_[0, (self._frozen_at < stop).cumsum()]
        return origins[stuck_so_far[origins + len(HORIZONS) + 1] == stuck_so_far[origins]]

    @property
    def is_flagged(self) -> np.ndarray:
        """Rows that are filled in, or that hindsight shows to be frozen. This is never a feature."""
        return self.is_filled | (self._frozen_at < len(self))

    @cached_property
    def _frozen_at(self) -> np.ndarray:
        """For each repeated value, the row at which its run was found frozen; `len(self)` for other rows."""
        position = np.arange(len(self))
        run_start = np.maximum.accumulate(np.where(np.diff(self.oil_c, prepend=np.nan) != 0, position, 0))
        found, frozen = np.full(len(self), len(self)), np.flatnonzero(self.is_frozen)
        np.minimum.at(found, run_start[frozen], frozen)
        return np.where(run_start < position, found[run_start], len(self))
