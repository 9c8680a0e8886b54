"""What the rules on a laboratory's gases and on a monitor's share: names, sentences, actions and the level's grades."""

from dataclasses import replace
from typing import Any

import numpy as np

from models.assessment.measurements import Measurements
from models.assessment.rules import Grade, Kind, Rule
from models.assessment.status import Status
from models.transformer.gases import C2H2, C2H4, GASES, H2, KEY_GASES, NAMES
from models.transformer.history import GasSeries
from models.transformer.rules.samples import Samples

ACT_NOW = "Act now: unload or de-energize the unit, confirm by sample, and inspect."
CONFIRM = "Take a confirming sample within a month."
STRAY = "Sample again within a year. Act only if ethylene or acetylene appears."
_STEADY = "Sample again within six months, to see that it stays steady."
_PAPER = "Test the oil for furans at the next sample, and check the loading and the cooling."
_DISCHARGE = "Sample within a week, and test for partial discharge."
_HEAT = "Sample within two weeks, review the loading, and test the winding resistances and the core's earth."
_ARC = "Sample within a week, and look for the discharge. Check that no tap changer leaks into the tank."
LEVEL = "{Gas} {over}{value} ppm, "
PAST_ACT_NOW = "past the act-now limit of {limit} ppm"


def investigate(gas: int) -> str:
    """What to do about an active fault that shows in this gas."""
    return {H2: _DISCHARGE, C2H2: _ARC}.get(gas, _HEAT)


def raised_grades(
    samples: Samples, series: GasSeries, counts: np.ndarray, is_new: np.ndarray, steady: str = ""
) -> list[Grade]:
    """The grades of a level that is raised, but under the advanced and act-now limits.

    Args:
        counts: Whether each measurement is to be judged.
        is_new: Whether nothing earlier can show it to be steady.
        steady: What to add to the sentence on a level that has earlier ones.
    """
    tables, is_mineral = samples.tables.of(series), samples.is_mineral[series.rows]
    high, typical = LEVEL + "past {limit} ppm (C57.104 Table 2)", LEVEL + "past the typical {limit} ppm"
    if series.gas >= len(KEY_GASES):
        # Sound paper gives off carbon oxides too, and air in a syringe makes a sealed unit seem to breathe.
        gas = samples.limits.gases[series.gas]
        limit = np.where(is_new, tables.high, np.maximum(tables.high, gas.high_sealed[0]))
        return [Grade(Status.ATTENTION, limit, high + ".", _PAPER, counts)]
    is_stray = samples.is_harmless(series)
    old_limit = np.where(is_stray, np.maximum(tables.high, samples.limits.gases[series.gas].stray or 0), tables.high)
    old_limit = np.where(is_new | ~is_mineral, tables.typical, old_limit)
    return [
        Grade(Status.ATTENTION, tables.typical, typical + " for {fluid}.", _STEADY, counts & ~is_mineral),
        Grade(Status.ATTENTION, tables.high, high + ", as stray gas.", STRAY, counts & is_stray & is_new),
        Grade(Status.ATTENTION, tables.high, high + ".", CONFIRM, counts & is_new),
        Grade(Status.ATTENTION, tables.typical, typical + " (C57.104 Table 1).", CONFIRM, counts & is_new),
        Grade(Status.ATTENTION, old_limit, LEVEL + "past {limit} ppm" + steady + ".", _STEADY, counts),
    ]


def build(samples: Samples, series: GasSeries, what: str, kind: Kind, grades: list[Grade], **details: Any) -> Rule:
    """The rule on a gas's `level` or `rise`, from grades and details that have an item for each measurement."""
    name = NAMES[GASES[series.gas]]
    words = {"gas": name, "Gas": name.capitalize(), "over": samples.over(series.gas), "fluid": samples.apparatus.fluid}
    is_level = what == "level"
    return Rule(
        f"{GASES[series.gas].removesuffix('_ppm')}_{what}",
        kind,
        series.spread(series.lower),
        "ppm",
        [_spread(grade, series) for grade in grades],
        quantity=GASES[series.gas],
        sound="{calm}; nearest is {gas} {value} ppm against {limit} ppm." if is_level else None,
        # A hydrogen monitor sees most faults early. A laboratory's sample is no analysis without acetylene.
        vouches=is_level and (series.gas == C2H2 or (series.gas == H2 and kind is Kind.MONITOR)),
        needs_two=False,
        details=words | {key: series.spread(values) for key, values in details.items()},
    )


def statuses(rule: Rule) -> np.ndarray:
    """The status of each of a rule's measurements, by the family's limits."""
    return Measurements(rule, np.zeros(len(rule.value), dtype=np.int8), {}).status


def act_now_level(samples: Samples, series: GasSeries) -> np.ndarray:
    """The level at which to act now, for each measurement."""
    return np.where(samples.is_ester_ethane(series), np.inf, samples.limits.gases[series.gas].severe or np.inf)


def act_now_rise(samples: Samples, series: GasSeries, months: np.ndarray | float) -> np.ndarray | float:
    """The rise at which to act now. Those of ethylene and acetylene count however long they took."""
    rise = samples.limits.gases[series.gas].severe_rise or np.inf
    return rise if series.gas in (C2H4, C2H2) else rise * np.maximum(months, 1)


def least_act_now(samples: Samples, series: GasSeries) -> float:
    """The level under which no rise calls for acting now."""
    return samples.limits.arcing_ppm if series.gas == C2H2 else 0


def _spread(grade: Grade, series: GasSeries) -> Grade:
    limit = series.spread(grade.limit) if isinstance(grade.limit, np.ndarray) else grade.limit
    applies = series.spread(grade.applies, False) if isinstance(grade.applies, np.ndarray) else grade.applies
    return replace(grade, limit=limit, applies=applies, is_held=False)
