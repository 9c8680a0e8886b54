"""How far an arrester's currents have grown from its own first values, at like temperature and voltage."""

import numpy as np
import pandas as pd

REFERENCE_C = 20.0
CURRENTS = ["total_current_ma", "resistive_current_ma", "third_harmonic_ma"]
# Ours, and typical of blocks at their operating voltage: the resistive current doubles in 35 K, and goes as U³.
_PER_KELVIN = 0.02
_VOLTAGE_EXPONENT = 3
# A larger difference is no change of the network's voltage: one survey wrote it to earth, the other between phases.
_VOLTAGE_RATIOS = (0.87, 1.15)
# How far the air can differ between two days: of one season, and at most.
_SAME_SEASON_K, _WHOLE_YEAR_K = 8, 40
_SHARED_ERROR = 1.1
_FIRST_DAY = pd.Timedelta(days=1)


def temperature_factor(celsius: pd.Series, reference_c: pd.Series | float = REFERENCE_C) -> pd.Series:
    """The resistive current at `celsius` over that at `reference_c`; 1 where either is unknown.

    Example:
        >>> temperature_factor(pd.Series([40.0, None]), 5).round(2).tolist()
        [2.01, 1.0]
    """
    return np.exp(_PER_KELVIN * (celsius - reference_c)).fillna(1)


class FirstValues:
    """The values of each arrester's first day with a measurement of one current.

    Args:
        rows: From `history.clean`.
        current: Its column.
        stated_ma: The commissioning value, which is taken to hold for 20 °C.
    """

    def __init__(self, rows: pd.DataFrame, current: str, stated_ma: pd.Series) -> None:
        self._rows, self._life, self._stated_ma = rows, _lives(rows), stated_ma
        self._age, self._is_early = _since_first(rows, self._life, current)

    def of(self, column: str) -> pd.Series:
        """For each row, the median of the earlier values of that day: for surveys, simply the first value."""
        early = self._rows[column][self._is_early].dropna()
        so_far = early.groupby(self._life[early.index]).expanding().median().droplevel(0).reindex(self._rows.index)
        return so_far.groupby(self._life).ffill().groupby(self._life).shift().where(self._stated_ma.isna())

    def baseline_ma(self, column: str) -> pd.Series:
        """The commissioning value, or else the first."""
        return self._stated_ma.fillna(self.of(column))

    def conditions(self) -> pd.Series:
        """The factor by which temperature and voltage have raised the resistive current since then."""
        voltage = self._rows["voltage_kv"] / self.of("voltage_kv")
        by_voltage = voltage.where(voltage.between(*_VOLTAGE_RATIOS), 1) ** _VOLTAGE_EXPONENT
        return temperature_factor(self._rows["ambient_c"], self._first_c()) * by_voltage

    def weather(self) -> pd.Series:
        """The most by which weather may have raised it beyond `conditions`.

        Our allowance for temperature may be half too small. Without temperatures, the calendar bounds their change.
        """
        season = np.abs(np.sin(np.pi * (self._age / pd.Timedelta(days=365.25)))).where(self._stated_ma.isna(), 1)
        unknown_k = _SAME_SEASON_K + (_WHOLE_YEAR_K - _SAME_SEASON_K) * season
        doubt_k = ((self._rows["ambient_c"] - self._first_c()).abs() / 2).fillna(unknown_k)
        return _SHARED_ERROR * np.exp(_PER_KELVIN * doubt_k)

    def _first_c(self) -> pd.Series:
        return self.of("ambient_c").where(self._stated_ma.isna(), REFERENCE_C)


def is_first_day(rows: pd.DataFrame) -> pd.Series:
    """Whether each row is among those that give its arrester's first value of some current."""
    life = _lives(rows)
    return pd.concat([_since_first(rows, life, current)[1] for current in CURRENTS], axis=1).any(axis=1)


def compare_to_first(rows: pd.DataFrame, register: pd.DataFrame) -> pd.DataFrame:
    """For the `total`, `resistive` and `third_harmonic` currents: `baseline_*_ma` and `*_growth_pct`.

    The last two also have `*_weather_pct`, the growth that weather could explain if the sister phases share it.

    Args:
        register: For each row, the commissioning values that hold for it.
    """
    stated = register[CURRENTS].apply(pd.to_numeric, errors="coerce").astype(float)
    total, resistive, third = (FirstValues(rows, name, stated[name].where(stated[name] > 0)) for name in CURRENTS)
    table = pd.DataFrame(
        {
            "baseline_total_ma": total.baseline_ma("total_current_ma"),
            "baseline_resistive_ma": resistive.baseline_ma("resistive_current_ma"),
            "baseline_third_harmonic_ma": third.baseline_ma("third_harmonic_ma"),
        }
    )
    # Like with like: a meter's corrected values, else those as measured, else whatever the two readings have.
    corrected = rows["corrected_resistive_ma"] / resistive.of("corrected_resistive_ma")
    conditions, is_corrected = resistive.conditions(), rows["corrected_resistive_ma"].notna()
    measured = rows["uncorrected_resistive_ma"] / resistive.of("uncorrected_resistive_ma") / conditions
    mixed = rows["resistive_current_ma"] / table["baseline_resistive_ma"] / conditions.mask(is_corrected, 1)
    ratios = {
        "total_growth_pct": rows["total_current_ma"] / table["baseline_total_ma"],
        "resistive_growth_pct": corrected.fillna(measured).fillna(mixed),
        "resistive_weather_pct": resistive.weather().mask(corrected.notna(), _SHARED_ERROR),
        "third_harmonic_growth_pct": rows["third_harmonic_ma"]
        / table["baseline_third_harmonic_ma"]
        / third.conditions(),
        "third_harmonic_weather_pct": third.weather(),
    }
    is_live = rows["is_energized"]
    return table.assign(**{name: (100 * (ratio - 1)).round(6).where(is_live) for name, ratio in ratios.items()})


def _lives(rows: pd.DataFrame) -> pd.Series:
    """A number that changes with the arrester, and when its baseline starts anew."""
    return rows.groupby(["equipment_id", "era"]).ngroup()


def _since_first(rows: pd.DataFrame, life: pd.Series, current: str) -> tuple[pd.Series, pd.Series]:
    """Each row's time since the first exact value of a current, and whether it holds one from that first day."""
    is_exact = rows["is_energized"] & (rows[current] > 0) & ~(rows["is_bound"] & (current == "resistive_current_ma"))
    age = rows["time"] - rows["time"].where(is_exact).groupby(life).transform("min")
    return age, is_exact & (age < _FIRST_DAY)
