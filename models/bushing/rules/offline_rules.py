"""The rules for offline tests of C1 and C2, and for samples of a bushing's oil. Each counts at once."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from models import runs
from models.assessment import sentences
from models.assessment.rules import Grade, Kind, Rule
from models.assessment.status import Status
from models.bushing.features.look_back import DAY_S
from models.bushing.features.readings import HEALTHY_TAN_DELTA_PCT, Readings, or_else
from models.bushing.limits import BushingLimits
from models.bushing.rules import doubts, graded
from models.bushing.rules.weighted_index import MEASURES

# Under this there is no condenser core, and the test mostly sees the surface of the porcelain.
_LEAST_CORE_PF = 50
_HEALTHY_C2_TAN_DELTA_PCT = 0.35
_WARMER_K, _NAMEPLATE_C = 15, 20
_KINDS = {"h2_ppm": Kind.GASES, "c2h2_ppm": Kind.GASES, "moisture_ppm": Kind.OIL, "oil_pressure_kpa": Kind.OIL}

_APART = "This test at {now} °C and the first at {then} °C are {apart:.0f} K apart, and no corrected value is given. "
_OFF_NAMEPLATE = "The test was at {now} °C, the nameplate's at 20 °C, and no corrected value is given. "
_NO_CORE = f"With under {_LEAST_CORE_PF} pF it has no condenser core, so the limits on tan delta are only a guide. "
_C2_ACTIONS = {
    Status.ATTENTION: "Clean and dry the test tap, check its seal, and test C2 again at the next outage.",
    Status.ABNORMAL: "Arrange an outage; dry and seal the test tap, and test C2 and its insulation resistance again.",
}


class Insulation(NamedTuple):
    """C1 or C2 at each test. A value that cannot be this insulation's is missing, and has a rule in `doubts`.

    Attributes:
        first_tan_delta_pct: That of the first test, at the later ones.
        reference_pf: The capacitance on the nameplate, or else that of the first test, at the later ones.
    """

    tan_delta_pct: np.ndarray
    first_tan_delta_pct: np.ndarray
    capacitance_pf: np.ndarray
    reference_pf: np.ndarray
    doubts: list[Rule]

    @property
    def delta_c_pct(self) -> np.ndarray:
        return 100 * (self.capacitance_pf / self.reference_pf - 1)


class OfflineTests(Readings):
    """The readings that are offline tests or samples."""

    def judge(self, limits: BushingLimits) -> tuple[list[Rule], dict[str, np.ndarray]]:
        """The rules, and the indicators and references that they judge."""
        c1, c2 = (self._insulation(part, limits) for part in doubts.PREFIXES)
        rated = self._nameplate("tan_delta_pct")
        values = {measure.indicator: self.values(measure.indicator) for measure in MEASURES.values()} | {
            "tan_delta_pct": c1.tan_delta_pct,
            "delta_c_pct": c1.delta_c_pct,
            "pressure_reference_kpa": or_else(
                self.nameplate("oil_pressure_kpa"), self._first(self.values("oil_pressure_kpa"), "oil_processing")
            ),
            "nameplate_tan_delta_pct": rated,
            "first_tan_delta_pct": np.where(
                rated > 0, np.nan, np.maximum(c1.first_tan_delta_pct, HEALTHY_TAN_DELTA_PCT)
            ),
            "sister_tan_delta_pct": self.like_sisters(c1.tan_delta_pct, rated, self.seconds // DAY_S * DAY_S),
        }
        has_core = ~(c1.capacitance_pf < _LEAST_CORE_PF)
        # The tap current has no reference here, since it follows the test voltage.
        stated = [
            graded.measure_rule(
                name,
                _KINDS.get(measure.indicator, Kind.OFFLINE_TEST),
                values,
                limits,
                [True, has_core, has_core] if name == "tan_delta_pct" else True,
            )
            for name, measure in MEASURES.items()
        ]
        stated += [*self._c2_rules(c2, limits), *c1.doubts, *c2.doubts]
        note = self._notes(c1.tan_delta_pct, has_core)
        return [replace(rule, note=note) for rule in stated], values

    def _insulation(self, part: str, limits: BushingLimits) -> Insulation:
        loss, capacitance = (doubts.PREFIXES[part] + name for name in ("tan_delta_pct", "capacitance_pf"))
        tan_delta = doubts.screen_tan_delta(part, or_else(self.corrected(loss), self._impossible(loss)))
        measured = self.values(capacitance)
        is_copy = (measured == self.values("capacitance_pf")) & (part == "C2")
        usable = np.where((measured >= doubts.LEAST_PF) & ~is_copy, measured, np.nan)
        # C2 takes in the stray capacitance to the tank, so the factory's value is no reference for it.
        reference = self._first(usable) if part == "C2" else or_else(self._nameplate(capacitance), self._first(usable))
        is_lossy = tan_delta.values >= getattr(limits, loss)[0]
        is_shared = self._moved_with_sisters(usable / reference - 1, limits) & (part == "C1")
        picofarads = doubts.screen_capacitance(part, measured, reference, is_lossy, is_copy, is_shared)
        first = self._first(tan_delta.values)
        return Insulation(tan_delta.values, first, picofarads.values, reference, [*tan_delta.rules, *picofarads.rules])

    def _c2_rules(self, c2: Insulation, limits: BushingLimits) -> list[Rule]:
        rated = self._nameplate("c2_tan_delta_pct")
        ratio = c2.tan_delta_pct / np.maximum(or_else(rated, c2.first_tan_delta_pct), _HEALTHY_C2_TAN_DELTA_PCT)
        details = {
            "tan_delta": c2.tan_delta_pct,
            "reference": sentences.take_text(["first", "nameplate"], rated > 0),
            "direction": sentences.take_text(["up", "down"], c2.delta_c_pct < 0),
        }
        loss = ("c2_tan_delta_pct", "c2_corrected_tan_delta_pct")

        def rule(finding: str, value: np.ndarray, unit: str, grades: list[Grade], sources: tuple[str, ...]) -> Rule:
            worded = [replace(grade, action=_C2_ACTIONS[grade.status]) for grade in grades]
            return Rule(
                finding,
                Kind.OFFLINE_TEST,
                value,
                unit,
                worded,
                derived_from=sources,
                is_inclusive=True,
                details=details,
            )

        level = graded.grades("C2 tan delta {value:.2f}%", "%", limits.c2_tan_delta_pct)
        risen = "C2 tan delta {tan_delta:.2f}%, at least {value} times its {reference} value"
        rise = graded.grades(risen, "times", (limits.c2_ratio,), c2.tan_delta_pct < limits.c2_tan_delta_pct[0])
        change = graded.grades("C2 capacitance {direction} {value:.1f}%", "%", (limits.c2_delta_c_pct,))
        return [
            replace(rule("c2_tan_delta_level", c2.tan_delta_pct, "%", level, loss), quantity="c2_tan_delta_pct"),
            rule("c2_tan_delta_rise", ratio, "times", rise, loss),
            rule("c2_capacitance_change", np.abs(c2.delta_c_pct), "%", change, ("c2_capacitance_pf",)),
        ]

    def _run(self, *events: str) -> np.ndarray:
        """A number for each bushing's tests since its last replacement or repair, or one of these events."""
        return self.starts_of(self.era_days("replacement", "repair", *events)).cumsum()

    def _first_rows(self, is_known: np.ndarray, *events: str) -> np.ndarray:
        """The position of the bushing's first test that is known, at the later tests; -1 elsewhere."""
        run = self._run(*events)
        is_first = is_known & (pd.Series(is_known).groupby(run).cumsum() == 1).to_numpy()
        return np.where(is_first, -1, runs.last_where(is_first, run))

    def _first(self, values: np.ndarray, *events: str) -> np.ndarray:
        return runs.take_or_nan(values, self._first_rows(~np.isnan(values), *events))

    def _nameplate(self, name: str) -> np.ndarray:
        """The nameplate's value. One that a sheet gives holds for the bushing's later tests too."""
        rated = self.nameplate(name)
        return runs.take_or_nan(rated, runs.last_where(~np.isnan(rated), self._run()))

    def _impossible(self, name: str) -> np.ndarray:
        """The numbers that a column held and that its contract would not take for values."""
        cells = self.readings.get(f"{name}_text", pd.Series(index=self.readings.index, dtype="str"))
        return pd.to_numeric(cells, errors="coerce").abs().to_numpy(float)

    def _moved_with_sisters(self, change: np.ndarray, limits: BushingLimits) -> np.ndarray:
        """Whether three or more sisters tested on one day all changed past the limit, and by much the same."""
        tested = pd.Series(change).groupby(
            [self.readings["equipment_id"].map(self.windings).array, self.seconds // DAY_S]
        )
        low, high, count = (tested.transform(name).to_numpy() for name in ("min", "max", "count"))
        least = np.minimum(np.abs(low), np.abs(high))
        return (count >= 3) & (100 * least >= limits.delta_c_pct[1]) & (high - low <= least / 4)

    def _notes(self, tan_delta: np.ndarray, has_core: np.ndarray) -> pd.Series:
        """For each test: that its temperature is far from its reference's, that it has no core, and where it stands."""
        is_corrected = ~np.isnan(self.values("corrected_tan_delta_pct"))
        celsius = np.where(is_corrected, _NAMEPLATE_C, or_else(self.values("test_temp_c"), self.values("oil_temp_c")))
        first = self._first_rows(~np.isnan(tan_delta))
        first_c, is_rated = runs.take_or_nan(celsius, first), self._nameplate("tan_delta_pct") > 0
        is_uncorrected = ~np.isnan(tan_delta) & ~is_corrected
        is_apart = is_uncorrected & (np.abs(celsius - first_c) >= _WARMER_K)
        places = self.readings.reindex(columns=["equipment_id", "phase", "transformer"]).astype("str")
        fields = {"now": celsius, "then": first_c, "apart": np.abs(celsius - first_c), **dict(places.items())}
        is_named_by_place = places["equipment_id"] == places["transformer"] + "-" + places["phase"]
        is_off_nameplate = is_uncorrected & is_rated & (np.abs(celsius - _NAMEPLATE_C) >= _WARMER_K)
        templates = {
            _APART: is_apart,
            _OFF_NAMEPLATE: is_off_nameplate & ~is_apart,
            _NO_CORE: ~has_core & ~np.isnan(tan_delta),
            "It is {phase} of {transformer}.": places.notna().all(axis=1).to_numpy() & ~is_named_by_place.to_numpy(),
        }
        note = pd.Series("", range(len(self)), dtype="str")
        for template, applies in templates.items():
            rows = np.flatnonzero(applies)
            note.iloc[rows] += pd.array(sentences.fill(template, fields, rows), dtype="str")
        return note.str.rstrip()
