"""The rules on an online gas monitor.

A value counts once three readings running have reached it, or two if it is severe. C57.104's Tables 3 and 4 were made
for laboratories, and a sensor's noise alone would break them. So a rise is that within a month, against Table 3 plus
the noise. Gas stays in the oil, so a status is held; a rise that has gone again within two days was never in the tank.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from models import runs
from models.assessment.rules import Grade, Kind, Rule
from models.assessment.sentences import format_dates
from models.assessment.status import Status
from models.transformer.gases import KEY_GASES
from models.transformer.history import MONTH_DAYS, GasSeries
from models.transformer.rules.gassing import gas_rule
from models.transformer.rules.gassing.gas_rule import ACT_NOW, LEVEL, PAST_ACT_NOW, STRAY
from models.transformer.rules.samples import Samples

SPIKE_DAYS, SPIKE_SHOWN_DAYS = 2, 7
_RISEN = "{Gas} up from {start} to {value} ppm within a month, "
_ONCE = PAST_ACT_NOW + " once, to be confirmed."
_SAMPLE = "Take a laboratory sample, to confirm the monitor."


def rules(samples: Samples) -> list[Rule]:
    """Rules on each gas's level, and on each key gas's rise and spikes."""
    found = []
    for series in [*samples.monitor[: len(KEY_GASES)][::-1], *samples.monitor[len(KEY_GASES) :]]:
        if len(series.rows):
            found += _MonitoredGas(samples, series).rules()
    return found


class _MonitoredGas:
    def __init__(self, samples: Samples, series: GasSeries) -> None:
        self.samples, self.series, self.tables = samples, series, samples.tables.of(series)
        self.twice = np.minimum(series.lower, series.previous(series.lower))
        self.thrice = np.minimum(series.lower, series.previous(self.twice))

    def rules(self) -> list[Rule]:
        if self.series.gas >= len(KEY_GASES):
            return [self._held(self._level_rule(), np.zeros(len(self.twice), dtype=bool))]
        start, noise = self._month_before()
        allowed = self.tables.change + self.samples.limits.noise_sigmas * noise
        found, base = [self._level_rule(), self._rise_rule(start, allowed)], self._level_around()
        is_spike = self.series.lower - base > np.fmax(allowed, base)
        status = np.maximum(*map(gas_rule.statuses, found))
        return [*(self._held(rule, is_spike) for rule in found), self._spike_rule(is_spike, status, base)]

    def _level_rule(self) -> Rule:
        act_now, is_new = gas_rule.act_now_level(self.samples, self.series), np.isnan(self.thrice)
        raised = gas_rule.raised_grades(self.samples, self.series, np.ones(len(is_new), dtype=bool), is_new)
        grades = [
            Grade(Status.SEVERE, act_now, LEVEL + PAST_ACT_NOW + ".", ACT_NOW, self.twice > act_now),
            Grade(Status.ATTENTION, act_now, LEVEL + _ONCE, _SAMPLE),
            *(replace(grade, applies=grade.applies & (is_new | (self.thrice > grade.limit))) for grade in raised),
        ]
        return gas_rule.build(self.samples, self.series, "level", Kind.MONITOR, grades)

    def _rise_rule(self, start: np.ndarray, allowed: np.ndarray) -> Rule:
        samples, series = self.samples, self.series
        act_now = start + np.fmax(gas_rule.act_now_rise(samples, series, 1), allowed)
        act_now = np.maximum(act_now, gas_rule.least_act_now(samples, series))
        risen = np.maximum(start + allowed, self.tables.typical)
        has_risen, is_stray = self.thrice > risen, samples.is_harmless(series)
        noisy = _RISEN + "past {limit} ppm (C57.104 Tables 1 and 3, with the sensor's noise)"
        grades = [
            Grade(Status.SEVERE, act_now, _RISEN + PAST_ACT_NOW + ".", ACT_NOW, self.twice > act_now),
            Grade(Status.ABNORMAL, risen, noisy + ".", gas_rule.investigate(series.gas), has_risen & ~is_stray),
            Grade(Status.ATTENTION, act_now, _RISEN + _ONCE, _SAMPLE),
            Grade(Status.ATTENTION, risen, noisy + ", as stray gas.", STRAY, has_risen),
        ]
        return gas_rule.build(samples, series, "rise", Kind.MONITOR, grades, start=start)

    def _spike_rule(self, is_spike: np.ndarray, status: np.ndarray, base: np.ndarray) -> Rule:
        """For a week after it has gone, the peak of a rise that was abnormal or worse."""
        series, index = self.series, np.arange(len(status))
        counts = is_spike & (status >= Status.ABNORMAL)
        heights = pd.Series(np.where(counts, series.lower, -1)).groupby(runs.run_numbers(series.run, counts))
        peak = runs.last_where(counts & (heights.transform("max").to_numpy() == series.lower), series.run)
        is_shown = (peak >= 0) & ~is_spike & (series.days - series.days[peak] <= SPIKE_SHOWN_DAYS)
        sentence = "{Gas} read {value} ppm, and was back at {back} ppm within two days: it was never in the tank."
        grade = Grade(Status.ATTENTION, None, sentence, "Check the monitor, and take a laboratory sample.", counts)
        rule = gas_rule.build(self.samples, series, "spike", Kind.MONITOR, [grade], back=base)
        rule = self._as_at(rule, np.where(is_shown, peak, index))
        return replace(rule, grades=[replace(rule.grades[0], applies=series.spread(is_shown, False))])

    def _held(self, rule: Rule, is_spike: np.ndarray) -> Rule:
        """The rule, with each confirmed status standing until no reading has reached it for `hold_days`."""
        series, status = self.series, gas_rule.statuses(rule)
        confirmed = [grade for grade in rule.grades if not grade.sentence.endswith(_ONCE)]
        counted = gas_rule.statuses(replace(rule, grades=confirmed)) * ~is_spike
        counted[(counted < Status.SEVERE) & np.isnan(self.thrice)] = Status.NORMAL
        basis = np.arange(len(status))
        for level in (Status.ATTENTION, Status.ABNORMAL, Status.SEVERE):
            last = runs.last_where(counted >= level, series.run)
            is_recent = (last >= 0) & (series.days - series.days[last] <= self.samples.limits.hold_days)
            basis = np.where(is_recent & (status < level), last, basis)
        return self._as_at(rule, basis)

    def _as_at(self, rule: Rule, basis: np.ndarray) -> Rule:
        """The rule, with each measurement standing in for itself or an earlier one, whose date it then gives."""
        source = np.arange(self.series.count)
        source[self.series.rows] = self.series.rows[basis]
        is_earlier = source != np.arange(len(source))
        if not is_earlier.any():
            return rule

        def taken(values: object) -> object:
            return values[source] if isinstance(values, np.ndarray) else values

        day = np.where(is_earlier, self.samples.local_days[source], np.nan)
        grades = [
            replace(grade, limit=taken(grade.limit), applies=taken(grade.applies), sentence="{when}" + grade.sentence)  # type: ignore[arg-type]
            for grade in rule.grades
        ]
        details = {name: taken(values) for name, values in rule.details.items()}
        details["when"] = "On " + format_dates(day) + ": "
        return replace(rule, value=rule.value[source], grades=grades, details=details, source=source)

    def _month_before(self) -> tuple[np.ndarray, np.ndarray]:
        """The lowest level of the last month, and the standard deviation of the sensor.

        The level is a median of three readings, so one dropout does not set it. The noise is the mean step between
        the month's readings up to the one before last, so the rise under test does not inflate it.
        """
        ppm, previous = self.series.upper, self.series.previous
        before = previous(ppm)
        earlier = previous(before)
        median = np.maximum(np.minimum(ppm, before), np.minimum(np.maximum(ppm, before), earlier))
        # The smaller of two successive steps ignores a true jump; for Gaussian noise it averages 0.70 sigma.
        step = np.minimum(np.abs(before - earlier), previous(np.abs(before - earlier)))
        lowest, noise = (_window(values, self.series.clock, MONTH_DAYS) for values in (median, step))
        # After a gap of a month, the last readings before it are still in the median.
        return np.fmin(
            lowest.min().to_numpy(), np.where(np.isnan(median), before, np.nan)
        ), noise.mean().to_numpy() / 0.7

    def _level_around(self) -> np.ndarray:
        """The level from which each reading rose, or to which it fell again, within two days: whichever is higher."""
        clock = self.series.clock
        # Two readings must be low, so that a dropout does not make a spike of its neighbours.
        ppm = np.fmax(self.series.upper, self.series.previous(self.series.upper))
        before = _window(ppm, clock, SPIKE_DAYS).min().to_numpy()
        after = _window(ppm[::-1], -clock[::-1], SPIKE_DAYS).min().to_numpy()[::-1]
        return np.asarray(np.maximum(before, after))


def _window(values: np.ndarray, clock: np.ndarray, days: int) -> "pd.api.typing.Rolling":
    seconds = pd.to_timedelta(np.round(clock * 86400).astype(np.int64), unit="s")
    return pd.Series(values, index=seconds).rolling(f"{days}D", closed="both")
