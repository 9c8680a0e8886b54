"""An inspection measures several spots of an insulator, and each finding is that of the worst of them."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from models import runs
from models.assessment.rules import Rule
from models.insulator.rules.findings import UNUSABLE

_WORK = ("replacement", "repair")


class Inspections:
    """For each spectrum, those of its insulator from the `days` up to it, and since the last work on it.

    The spectra are in order of insulator and time. An insulator's undated ones are one inspection.
    """

    def __init__(self, spectra: pd.DataFrame, events: pd.DataFrame, days: float) -> None:
        day = runs.days_of(spectra["time"])
        era = runs.last_event_days(spectra, events.reindex(columns=["equipment_id", "time", "event"]), *_WORK)
        era[np.isnan(day)] = np.inf
        run = runs.run_numbers(pd.factorize(spectra["equipment_id"])[0], era)
        day = np.nan_to_num(day)
        # All on one line, each run far from the next, so that one search finds every inspection's ends.
        place = day + run * (np.ptp(np.append(day, 0)) + days + 1)
        self._starts, self._ends = place.searchsorted(place - days), place.searchsorted(place, side="right")

    def over_spots(self, rule: Rule) -> Rule:
        """The rule with the worst value of each inspection in place of each spectrum's own, where it has one.

        Of whether a spectrum is usable, the best spot counts: one spoilt scan does not spoil the others.
        """
        is_best = rule.finding == UNUSABLE
        size = np.nan_to_num(-rule.value if is_best else rule.value, nan=-np.inf)
        ends = zip(self._starts, self._ends, strict=True)
        worst = np.array([end - 1 - size[start:end][::-1].argmax() for start, end in ends], dtype=int)

        def of_worst(field: Any) -> Any:
            return np.asarray(field)[worst] if np.ndim(field) else field

        is_measured = rule.value == rule.value[worst] if is_best else ~np.isnan(rule.value)
        return replace(
            rule,
            value=np.where(is_measured, rule.value[worst], np.nan),
            grades=[
                replace(grade, limit=of_worst(grade.limit), applies=of_worst(grade.applies)) for grade in rule.grades
            ],
            details={name: of_worst(field) for name, field in rule.details.items()},
            note=of_worst(rule.note),
            source=worst,
        )
