"""The rules on a laboratory's gas samples. They tell a gas that is being made from one that has long been there."""

from dataclasses import replace

import numpy as np

from models import runs
from models.assessment.rules import Grade, Kind, Rule
from models.assessment.sentences import format_dates, take_text
from models.assessment.status import Status
from models.transformer.gases import C2H2, C2H4, H2, KEY_GASES, NAMES
from models.transformer.history import MONTH_DAYS, GasSeries
from models.transformer.rules import blanks
from models.transformer.rules.gassing import gas_rule
from models.transformer.rules.gassing.gas_rule import ACT_NOW, CONFIRM, LEVEL, PAST_ACT_NOW, STRAY
from models.transformer.rules.gassing.rises import DETECTION_PPM, EarlierLevels, Rise
from models.transformer.rules.samples import Samples

_RISEN = "{Gas} up from {start} to {over}{value} ppm in {days:,.0f} days, "
_CONFLICT = (
    "The samples conflict: on {date} {gas} read {value} ppm after {start} ppm, and no gas leaves the oil so fast. "
    "Take a new sample, or log the oil processing."
)
_ACT_NOW_DAYS = 400
# Without processing, a gas keeps at least this share of itself, less what leaks away with these time constants.
_KEPT_SHARE, _HYDROGEN_DAYS, _HYDROCARBON_DAYS = 1 / 3, 90, 365


def rules(samples: Samples) -> list[Rule]:
    """A rule on each gas's level and on each key gas's rise, and one on samples that conflict.

    A gas that has fallen as no gas can is not counted as measured, so its findings stand until the next sample.
    """
    found, falls = list[Rule](), _Falls(len(samples.days))
    key_gases, oxides = samples.laboratory[: len(KEY_GASES)], samples.laboratory[len(KEY_GASES) :]
    for series in [each for each in key_gases[::-1] if len(each.rows)]:
        earlier = EarlierLevels(series, samples.limits.scatter_sigmas)
        rise = _rise_rule(samples, series, earlier)
        of_rise = gas_rule.statuses(rise)
        level = _level_rule(samples, series, of_rise, earlier.is_steady)
        has_fallen = falls.add(series, np.maximum(of_rise, gas_rule.statuses(level)))
        found += [replace(rule, value=np.where(has_fallen, np.nan, rule.value)) for rule in (level, rise)]
    of_oxides = [_level_rule(samples, series, np.zeros(len(series.rows)), True) for series in oxides]
    return [*found, falls.rule(samples), *of_oxides]


def _level_rule(samples: Samples, series: GasSeries, of_rise: np.ndarray, is_steady: np.ndarray | bool) -> Rule:
    """Below the act-now limit, the level is a finding only where it says more than the rise, of status `of_rise`."""
    advanced = samples.limits.gases[series.gas].advanced or np.inf
    unsteady, counts = LEVEL + "past {limit} ppm, and not yet steady for a year.", of_rise < Status.ABNORMAL
    is_first = series.first == np.arange(len(of_rise))
    grades = [
        Grade(Status.SEVERE, gas_rule.act_now_level(samples, series), LEVEL + PAST_ACT_NOW + ".", ACT_NOW),
        Grade(Status.ABNORMAL, advanced, unsteady, gas_rule.investigate(series.gas), counts & np.invert(is_steady)),
        *gas_rule.raised_grades(samples, series, of_rise == Status.NORMAL, is_first, ", with no clear rise"),
    ]
    return gas_rule.build(samples, series, "level", Kind.GASES, grades)


def _rise_rule(samples: Samples, series: GasSeries, earlier: EarlierLevels) -> Rule:
    tables = samples.tables.of(series)
    rise = earlier.rise(tables.change[:, None])
    severe = earlier.rise(gas_rule.act_now_rise(samples, series, earlier.days / MONTH_DAYS), _ACT_NOW_DAYS)
    if series.gas == C2H2:
        severe = _with_first_acetylene(severe, samples, series)
    act_now = np.maximum(severe.limit, gas_rule.least_act_now(samples, series))
    is_stray = samples.is_harmless(series)
    # Hydrogen, methane and ethane come and go with the load and the syringe, so they must pass a sealed unit's limit.
    high = np.maximum(tables.high, 0 if series.gas in (C2H4, C2H2) else samples.limits.gases[series.gas].high_sealed[0])
    active = _RISEN + "past {limit} ppm: high and rising."
    grades = [
        Grade(Status.SEVERE, act_now, _RISEN + PAST_ACT_NOW + ".", ACT_NOW),
        Grade(Status.ABNORMAL, np.maximum(rise.limit, high), active, gas_rule.investigate(series.gas), ~is_stray),
        Grade(
            Status.ATTENTION,
            np.maximum(rise.limit, tables.high),
            _RISEN + "past {limit} ppm, as stray gas.",
            STRAY,
            is_stray,
        ),
        Grade(Status.ATTENTION, rise.limit, _RISEN + "past the {limit} ppm that scatter explains.", CONFIRM, ~is_stray),
    ]
    shown = Rise(*np.where(series.lower > act_now, severe, rise))
    return gas_rule.build(samples, series, "rise", Kind.GASES, grades, start=shown.start, days=shown.days)


def _with_first_acetylene(rise: Rise, samples: Samples, series: GasSeries) -> Rise:
    """Acetylene that earlier analyses left blank has risen from nothing: no laboratory leaves out what it has found."""
    analysis = runs.previous_where(blanks.is_analysis(samples.gases) & ~samples.is_monitor, samples.run)
    before = runs.take_or_nan(samples.days, analysis)
    days = series.days - before[series.rows]
    is_new = (series.first == np.arange(len(series.rows))) & ~np.isnan(days)
    from_nothing = np.broadcast_arrays(gas_rule.act_now_rise(samples, series, 1), 0, days)
    return Rise(*np.where(is_new, from_nothing, rise))


class _Falls:
    """The falls that physics does not allow. Of a sample in which several gases fell, it keeps the first added."""

    def __init__(self, count: int) -> None:
        self._gas, self._is_measured = np.full(count, -1), np.zeros(count, dtype=bool)
        self._ppm, self._start, self._least = np.zeros((3, count))

    def add(self, series: GasSeries, status: np.ndarray) -> np.ndarray:
        """Whether, at each reading, this gas was abnormal or worse and has fallen faster than it can leave the oil."""
        start, leak_days = series.previous(series.lower), _HYDROGEN_DAYS if series.gas == H2 else _HYDROCARBON_DAYS
        kept = _KEPT_SHARE * np.exp((series.previous(series.days) - series.days) / leak_days)
        least = kept * start - DETECTION_PPM[series.gas]
        has_fallen = (series.upper < least) & (series.previous(status) > np.maximum(status, Status.ATTENTION))
        is_first = has_fallen & (self._gas[series.rows] < 0)
        rows = series.rows[is_first]
        self._gas[rows], self._is_measured[series.rows] = series.gas, True
        self._ppm[rows], self._start[rows], self._least[rows] = series.upper[is_first], start[is_first], least[is_first]
        return series.spread(has_fallen, False)

    def rule(self, samples: Samples) -> Rule:
        is_conflict = self._gas >= 0
        details = {
            "gas": take_text(list(NAMES.values()), self._gas),
            "start": self._start,
            "date": format_dates(np.where(is_conflict, samples.local_days, np.nan)),
        }
        return Rule(
            "gas_conflict",
            Kind.GASES,
            np.where(self._is_measured, self._ppm, np.nan),
            "ppm",
            [Grade(Status.ATTENTION, self._least, _CONFLICT, "Take a new sample within a week.", is_conflict)],
            is_floor=True,
            ended_by=("replacement", "repair", "oil_processing"),
            details=details,
        )
