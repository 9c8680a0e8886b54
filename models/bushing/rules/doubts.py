"""The values of an offline test that cannot be taken as they stand. Each asks for a check, and is not judged."""

from typing import Any, NamedTuple

import numpy as np

from models.assessment.rules import Grade, Kind, Rule
from models.assessment.status import Status
from models.bushing.features.readings import MIN_TAN_DELTA_PCT

PREFIXES = {"C1": "", "C2": "c2_"}
LEAST_PF = 5

# No insulation with more loss than this would hold the test voltage.
_MOST_PCT = {"C1": 20, "C2": 50}
# Shorted foils and lost oil move a capacitance by some percent. They do not double it, nor leave the losses as new.
_FAR_RATIO, _FAR_RATIO_IF_SOUND = 2, 1.5
_CHECK = "Check the record against the test report. If it is right, test again; if the bushing is new, log that."
_RETEST = "Clean and dry the porcelain, and test again. If it stays negative, look for tracking inside."
_WRONG_COLUMN = "the value may be in the wrong column."


class Screened(NamedTuple):
    """Values with the doubtful ones missing, and the rules that name those."""

    values: np.ndarray
    rules: list[Rule]


def screen_tan_delta(part: str, tan_delta_pct: np.ndarray) -> Screened:
    """The power factors of `C1` or `C2` that are neither negative, nor next to nothing, nor far too high."""
    column, stated = f"{PREFIXES[part]}tan_delta_pct", f"{part} tan delta {{value}}%"
    is_negative, is_high = tan_delta_pct < 0, tan_delta_pct > _MOST_PCT[part]
    is_low = ~is_negative & (tan_delta_pct < MIN_TAN_DELTA_PCT)
    possible = np.where(is_low | is_high, np.nan, tan_delta_pct)
    negative = {f"{stated} is negative, which can mean tracking or a dirty surface: test again.": is_negative}
    record = {
        f"{stated} is no insulation's: {_WRONG_COLUMN}": is_high,
        f"{stated} is too low to be real: it may be a fraction.": is_low,
    }
    rules = [
        _rule("negative", column, possible, negative, _RETEST),
        _rule("record", column, tan_delta_pct, record, _CHECK),
    ]
    return Screened(np.where(is_negative, np.nan, possible), rules)


def screen_capacitance(
    part: str,
    measured_pf: np.ndarray,
    reference_pf: np.ndarray,
    is_lossy: np.ndarray,
    is_copy: np.ndarray,
    is_shared: np.ndarray,
) -> Screened:
    """The capacitances of `C1` or `C2` that can be this bushing's.

    Args:
        is_lossy: The same test's power factor is past a limit, which makes a large change credible.
        is_copy: The value is C2's, and equals C1's.
        is_shared: The sister bushings changed alike.
    """
    stated = f"{part} capacitance {{value}} pF"
    against = f"{stated} against {{reference}} pF"
    most = np.where(is_lossy | (part == "C2"), _FAR_RATIO, _FAR_RATIO_IF_SOUND)
    is_far = (measured_pf > most * reference_pf) | (reference_pf > most * measured_pf)
    causes = {
        f"{stated} is no bushing's: {_WRONG_COLUMN}": measured_pf < LEAST_PF,
        f"{stated} repeats that of C1: {_WRONG_COLUMN}": is_copy,
        f"{against} is more than a fault does: a wrong column, or another bushing.": is_far,
        f"{against}, and its sisters moved alike: another test set, or other bushings.": is_shared & ~is_lossy,
    }
    rule = _rule("record", f"{PREFIXES[part]}capacitance_pf", measured_pf, causes, _CHECK, reference=reference_pf)
    return Screened(np.where(np.any(list(causes.values()), axis=0), np.nan, measured_pf), [rule])


def _rule(
    doubt: str, column: str, value: np.ndarray, causes: dict[str, np.ndarray], action: str, **details: Any
) -> Rule:
    """A finding such as `c2_tan_delta_record`, with a sentence for each of its causes."""
    quantity, _, unit = column.rpartition("_")
    grades = [Grade(Status.ATTENTION, None, sentence, action, applies) for sentence, applies in causes.items()]
    shown = "%" if unit == "pct" else "pF"
    return Rule(f"{quantity}_{doubt}", Kind.OFFLINE_TEST, value, shown, grades, derived_from=(column,), details=details)
