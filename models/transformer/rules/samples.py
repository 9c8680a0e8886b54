"""A fleet's gas readings with what their rules need: the limits that apply, the runs, and Duval's zones."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from models import runs
from models.assessment.rules import Kind, Rule
from models.assessment.sentences import local_times, take_text
from models.transformer import feeds, gases, history
from models.transformer.faults import NONE
from models.transformer.gases import C2H2, C2H4, C2H6, GASES, Gases
from models.transformer.history import GasSeries
from models.transformer.limits import TransformerLimits
from models.transformer.rules import apparatus, blanks, c57104, duval, duval_further
from models.transformer.rules.apparatus import MINERAL, SOYBEAN, SUNFLOWER, TAP_CHANGER


class Samples:
    """Each array has a row for each reading, whether or not it holds a gas.

    Attributes:
        life: A number for each unit until it is replaced.
        processed: The day of the last oil processing or repair; minus infinity if there was none.
        run: A number for each stretch of a life between two of those. No rise spans two runs.
        is_online: It comes from a monitor of any kind; `is_monitor` if that measured a gas.
        gases: With the blanks that mean "not detected" as such; `is_blank` marks them.
        is_tank: The limits of a main tank apply: it is no tap changer that breaks arcs in oil.
    """

    def __init__(
        self, readings: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame, limits: TransformerLimits
    ) -> None:
        self.readings, self.limits, self._equipment, self._events = readings, limits, equipment, events
        self.days, self._replaced = (
            runs.days_of(readings["time"]),
            runs.last_event_days(readings, events, "replacement"),
        )
        self.life = runs.run_numbers(runs.unit_numbers(readings), self._replaced)
        self.processed = runs.last_event_days(readings, events, "oil_processing", "repair")
        self.run = runs.run_numbers(self.life, self.processed)
        written = gases.from_readings(readings)
        self.is_sample = ~np.isnan(written.upper).all(axis=1)
        self.is_online = feeds.is_monitor(readings)
        self.is_monitor = self.is_online & self.is_sample
        self.is_blank = blanks.not_detected(readings, written, ~self.is_monitor)
        self.gases = Gases(*(np.where(self.is_blank, 0, bound) for bound in written))
        self.apparatus = apparatus.identify(readings, equipment)
        self.is_tank = self.apparatus.kind.ne(TAP_CHANGER).to_numpy()
        self.is_mineral = self.apparatus.fluid.eq(MINERAL).to_numpy()

    @cached_property
    def laboratory(self) -> list[GasSeries]:
        """The laboratory's measurements of each gas in a main tank."""
        return self._series(self.is_tank & ~self.is_monitor, self.run)

    @cached_property
    def monitor(self) -> list[GasSeries]:
        """The monitors' measurements of each gas in a main tank. A new sensor starts a new run."""
        run = runs.run_numbers(self.run, runs.last_event_days(self.readings, self._events, "sensor_change"))
        return self._series(self.is_tank & self.is_monitor, run)

    @cached_property
    def is_sealed(self) -> np.ndarray:
        """Whether C57.104's columns for O2/N2 up to 0.2 apply: by the column `is_sealed`, or else by the ratios."""
        if "is_sealed" in self.readings:
            return self.readings["is_sealed"].to_numpy(dtype=bool)
        return c57104.is_sealed(self.readings, self.life)

    @cached_property
    def tables(self) -> c57104.LimitTables:
        """C57.104's limits. In other liquids than mineral oil, their own percentiles stand for Table 1."""
        tables = c57104.tables_for(self.is_sealed, self.age_years, self.limits)
        for fluid, typical in self.limits.typical_by_fluid.items():
            rows = self.apparatus.fluid.eq(fluid).to_numpy()
            tables.typical[rows, : len(typical)] = typical
            tables.high[rows] = np.maximum(tables.high[rows], tables.typical[rows])
        return tables

    @cached_property
    def local_days(self) -> np.ndarray:
        """Each reading's time in days by the clock where it was taken, for the dates in sentences."""
        return runs.days_of(local_times(self.readings))

    @cached_property
    def age_years(self) -> np.ndarray:
        """The unit's age at each reading; missing where the register does not give it."""
        if self._equipment.empty or "commissioned" not in self._equipment:
            return np.full(len(self.readings), np.nan)
        born = pd.Series(runs.days_of(self._equipment["commissioned"]), index=self._equipment.index)
        born_day = self.readings["equipment_id"].map(born).to_numpy(dtype=float)
        return np.asarray((self.days - np.maximum(born_day, self._replaced)) / 365.25)

    @cached_property
    def ppm(self) -> np.ndarray:
        """The gases on which to diagnose each reading."""
        ppm, rows = self.gases.midpoint, np.flatnonzero(self.is_monitor)
        of_monitors = Gases(*(bound[rows] for bound in self.gases))
        ppm[rows] = history.fill_short_gaps(of_monitors, self.run[rows], self.days[rows]).midpoint
        return ppm

    @cached_property
    def zones(self) -> dict[str, np.ndarray]:
        """The zone in each of Duval's figures, as an index into `duval_further.ZONES`, or `NONE`."""
        in_oil = np.where((self.is_tank & self.is_mineral)[:, None], self.ppm, np.nan)
        first, pentagon = duval.triangle(in_oil), duval.pentagon(in_oil)
        fourth, fifth = duval_further.refine(in_oil, first)
        second, third = np.full((2, len(first)), NONE)
        second[~self.is_tank] = duval_further.triangle_2(self.ppm[~self.is_tank])
        for fluid in self.limits.typical_by_fluid:
            rows = self.is_tank & self.apparatus.fluid.eq(fluid).to_numpy()
            third[rows] = duval_further.triangle_3(self.ppm[rows], fluid)
        return {
            **{"duval": first, "triangle_2": second, "triangle_3": third, "triangle_4": fourth, "triangle_5": fifth},
            **{"pentagon": pentagon, "pentagon_2": duval_further.pentagon_2(in_oil, pentagon)},
        }

    @cached_property
    def is_stray(self) -> np.ndarray:
        """Whether the gas is of the kind that oil gives off without a fault, with no raised ethylene or acetylene."""
        is_hot = (self.gases.lower > self.tables.typical)[:, [C2H4, C2H2]].any(axis=1)
        zones = (self.zones[name] for name in ("triangle_4", "triangle_5", "pentagon_2"))
        return duval_further.is_stray(*zones) & ~is_hot

    def is_harmless(self, series: GasSeries) -> np.ndarray:
        """Whether each measurement may be stray gas. Natural esters give off ethane without any fault."""
        is_stray = self.is_stray[series.rows] & (series.lower <= (self.limits.gases[series.gas].stray or 0))
        return np.asarray(is_stray | self.is_ester_ethane(series))

    def is_ester_ethane(self, series: GasSeries) -> np.ndarray:
        """Whether each measurement is of ethane in a natural ester."""
        return np.asarray(self._is_natural_ester[series.rows] & (series.gas == C2H6))

    def by_kind(self, rule: Rule) -> list[Rule]:
        """A rule as two: as it is for the samples and surveys, and of the kind `MONITOR` for the monitors."""
        if not self.is_online.any():
            return [rule]
        kinds = {rule.kind: ~self.is_online, Kind.MONITOR: self.is_online}
        return [replace(rule, kind=kind, value=np.where(rows, rule.value, np.nan)) for kind, rows in kinds.items()]

    def over(self, gas: int) -> pd.Series | str:
        """The word to put before each value of a gas: `over ` where the file has a bound such as `>5000`."""
        if (name := f"{GASES[gas]}_text") not in self.readings:
            return ""
        return take_text(["", "over "], self.readings[name].astype("str").str.startswith(">").to_numpy())

    @cached_property
    def _is_natural_ester(self) -> np.ndarray:
        return self.apparatus.fluid.isin([SOYBEAN, SUNFLOWER]).to_numpy()

    def _series(self, is_wanted: np.ndarray, run: np.ndarray) -> list[GasSeries]:
        return [GasSeries.of(self.gases, gas, is_wanted, run, self.days) for gas in range(len(GASES))]
