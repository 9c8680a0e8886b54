"""The gas status of IEEE C57.104-2019, from levels, changes and rates, and our rules for acting now."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from models.assessment.status import Status
from models.transformer import history
from models.transformer.gases import C2H2, GASES, KEY_GASES, NAMES, Gases, to_array
from models.transformer.limits import TransformerLimits
from models.transformer.rules import findings
from models.transformer.rules.findings import Rule

_SEALED_O2_N2 = 0.2
_LONG_RATE_DAYS = 290
_NAMES = [name.capitalize() for name in NAMES.values()]
_IS_ACETYLENE = np.arange(len(GASES)) == C2H2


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


def tables_for(samples: pd.DataFrame, age_years: np.ndarray, limits: TransformerLimits) -> LimitTables:
    """The standard's limits for each sample, by the unit's age and the sample's O2/N2.

    Args:
        samples: With `o2_ppm` and `n2_ppm` where measured. An unknown ratio counts as over 0.2, a breathing unit.
        age_years: The unit's age at each sample; missing where unknown.
        limits: The tables, as the settings give them.

    Example:
        >>> samples = pd.DataFrame({"o2_ppm": [5_000, 25_000], "n2_ppm": [60_000, 60_000]})
        >>> tables_for(samples, np.array([35, 35]), TransformerLimits()).typical[:, 0].tolist()  # hydrogen
        [100.0, 40.0]
    """
    o2, n2 = to_array(samples, ["o2_ppm", "n2_ppm"]).T
    half = (~((o2 <= _SEALED_O2_N2 * n2) & (n2 > 0))).astype(int)
    age = np.select([age_years > 30, age_years >= 10, age_years < 10], [3, 2, 1], 0)

    def table(name: str) -> np.ndarray:
        halves = [[getattr(gas, f"{name}_{kind}") for gas in limits.gases] for kind in ("sealed", "breathing")]
        return np.array(halves)

    rate = table("rate")
    levels = (table(name)[half, :, age] for name in ("typical", "high"))
    return LimitTables(next(levels), next(levels), table("change")[half], rate[half, :, 0], rate[half, :, 1])


def assess_samples(
    gases: Gases, tables: LimitTables, run: np.ndarray, days: np.ndarray, limits: TransformerLimits
) -> pd.DataFrame:
    """The status of each laboratory sample by IEEE C57.104-2019, raised to severe by our act-now limits.

    The standard's status 1, 2 and 3 are normal, attention and abnormal. A sample counts at once, unconfirmed.

    Args:
        gases: The samples in ppm, sorted by unit and time.
        tables: The limits for each sample, from `tables_for`.
        run: An integer shared by the samples of one unit between two events. No change or rate spans two runs.
        days: The time of each sample, in days.
        limits: The act-now limits.

    Returns:
        A row for each sample, with `status`, `reason`, `urgency`, `is_raised`, `is_rising`, `is_unconfirmed`, and
        each gas's rate in ppm a year.

    Example:
        >>> from models.transformer.gases import from_readings
        >>> samples, limits = pd.DataFrame({"h2_ppm": [20.0, 60.0]}), TransformerLimits()
        >>> tables = tables_for(samples, np.full(2, np.nan), limits)
        >>> run, days = np.array([0, 0]), np.array([0.0, 365.0])
        >>> assess_samples(from_readings(samples), tables, run, days, limits)["reason"][1]
        'Hydrogen 60 ppm, past the typical 40 ppm (C57.104 Table 1).'
    """
    level = gases.lower
    rise = level - history.previous(history.ffill_within(gases.upper, run, days, np.inf), run)
    months = np.maximum((days - history.previous(days, run)) / history.MONTH_DAYS, 1)[:, None]
    # A bound can only be said to have risen from its upper end.
    rates = history.rates(gases.upper, run, days)
    is_real = ~_IS_ACETYLENE | (rates.ppm_year * rates.span_days / 365 > tables.change)
    rate_limit = np.where(rates.span_days < _LONG_RATE_DAYS, tables.short_rate, tables.long_rate)
    severe, severe_rise = _severe_limits(limits)
    severe_rise = severe_rise * np.where(_IS_ACETYLENE, 1, months)
    since = " up {} ppm since the last sample, "
    rules = [
        Rule(Status.SEVERE, " {} ppm, past the act-now limit of {} ppm.", level, severe),
        Rule(
            Status.SEVERE,
            since + "past the act-now limit of {} ppm.",
            rise,
            severe_rise,
            _allows_severe_rise(level, limits),
        ),
        Rule(Status.ABNORMAL, " {} ppm, past the limit of {} ppm (C57.104 Table 2).", level, tables.high),
        Rule(
            Status.ABNORMAL,
            " rising {} ppm a year, past the limit of {} (C57.104 Table 4).",
            rates.ppm_year,
            rate_limit,
            is_real & (level > 0),
        ),
        Rule(Status.ATTENTION, " {} ppm, past the typical {} ppm (C57.104 Table 1).", level, tables.typical),
        Rule(Status.ATTENTION, since + "past the limit of {} ppm (C57.104 Table 3).", rise, tables.change),
    ]
    found = _first_findings(rules, level, tables, rising=rules[1::2])
    return found.join(pd.DataFrame(rates.ppm_year, columns=[f"rate_{gas}_year" for gas in GASES]))


def assess_monitors(
    gases: Gases, tables: LimitTables, run: np.ndarray, days: np.ndarray, limits: TransformerLimits
) -> pd.DataFrame:
    """The status of each reading of an online monitor; arguments and result as for `assess_samples`.

    A value counts once three readings running have reached it, or two if it is severe. Tables 3 and 4 were made for
    laboratories, and a sensor's noise alone would break them. So the change is the rise within a month, against
    Table 3 plus the noise; it counts as a rate where the gas is also past Table 1.
    """
    now = gases.lower
    twice = np.minimum(now, history.previous(now, run))
    level = np.minimum(now, history.previous(twice, run))
    lowest, noise = history.month_before(gases.upper, run, days)
    rise, allowed = level - lowest, tables.change + limits.noise_sigmas * noise
    severe, severe_rise = _severe_limits(limits)
    month, act = " up {} ppm within a month, ", "past the act-now limit of {} ppm"
    noisy = month + "past the limit of {} ppm (C57.104 Table 3 plus sensor noise)"
    rules = [
        Rule(Status.SEVERE, " {} ppm twice running, " + act + ".", twice, severe),
        Rule(
            Status.SEVERE,
            month + act + ".",
            twice - lowest,
            np.fmax(severe_rise, allowed),
            _allows_severe_rise(twice, limits),
        ),
        Rule(Status.ABNORMAL, " {} ppm, past the limit of {} ppm (C57.104 Table 2).", level, tables.high),
        Rule(Status.ABNORMAL, noisy + ", and above its typical level.", rise, allowed, level > tables.typical),
        Rule(Status.ATTENTION, " {} ppm, past the typical {} ppm (C57.104 Table 1).", level, tables.typical),
        Rule(Status.ATTENTION, noisy + ".", rise, allowed, ~_IS_ACETYLENE | (level > tables.typical)),
    ]
    once = [
        Rule(Status.ATTENTION, " {} ppm, " + act + " once: to be confirmed.", now, severe),
        Rule(
            Status.ATTENTION,
            month + act + " once: to be confirmed.",
            now - lowest,
            severe_rise,
            _allows_severe_rise(now, limits),
        ),
        Rule(
            Status.ATTENTION,
            " {} ppm on a new run of readings, past the typical {} ppm: to be confirmed.",
            now,
            tables.typical,
            np.isnan(level),
        ),
    ]
    found = _first_findings(rules + once, np.fmin(level, now), tables, rising=rules[1::2])
    return found.assign(is_unconfirmed=~np.any([rule.is_broken.any(axis=1) for rule in rules], axis=0))


def _severe_limits(limits: TransformerLimits) -> tuple[np.ndarray, np.ndarray]:
    level, rise = np.array([(gas.severe or np.inf, gas.severe_rise or np.inf) for gas in limits.gases]).T
    return level, rise


def _allows_severe_rise(level: np.ndarray, limits: TransformerLimits) -> np.ndarray:
    """Whether a rise may be severe: for acetylene only above `arcing_ppm`, for other gases always."""
    return ~_IS_ACETYLENE | (level > limits.arcing_ppm)


def _first_findings(rules: list[Rule], level: np.ndarray, tables: LimitTables, rising: list[Rule]) -> pd.DataFrame:
    """Each reading's status and reason, its `urgency`, and whether a key gas is raised or rising."""
    found = findings.first_broken(rules, _NAMES)
    is_calm = found["status"].to_numpy() == Status.NORMAL
    worst = np.nan_to_num(level / tables.typical, nan=-1)[is_calm].argmax(axis=1)
    value, limit = (findings.format_numbers(values[is_calm, worst]) for values in (level, tables.typical))
    nearest = findings.take_text(list(NAMES.values()), worst) + " " + value + " ppm against " + limit
    found.loc[is_calm, "reason"] = ("Gases within limits; nearest is " + nearest + " ppm.").array
    key = slice(len(KEY_GASES))
    return found.assign(
        urgency=np.fmax.reduce(level / tables.high, axis=1),
        is_raised=np.any([rule.is_broken[:, key].any(axis=1) for rule in rules], axis=0),
        is_rising=np.any([rule.is_broken[:, key].any(axis=1) for rule in rising], axis=0),
        is_unconfirmed=False,
    )
