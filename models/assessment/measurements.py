"""One rule applied to the readings that measure its value: the grade, status and sentence of each measurement."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from models import runs
from models.assessment import sentences
from models.assessment.rules import Grade, Kind, Rule
from models.assessment.status import Status

Carries = Callable[[np.ndarray, np.ndarray], np.ndarray]
SOUND = -1
_UNCONFIRMED = " It is one reading, to be confirmed."
_CONFIRM_ACTION = "Wait for the next reading, or take one: a single reading may be a spike."
_OWN_LIMIT = " The limit is this unit's own."


class Measurements:
    """The measurements of one rule.

    Attributes:
        rows: The position of each measurement among the readings. The other arrays have an item for each of these.
        grade: Its index in the rule's grades, or `SOUND`.
        is_unconfirmed: It is a monitor's first reading past a limit.
    """

    def __init__(
        self, rule: Rule, run: np.ndarray, own_limits: Mapping[Status, np.ndarray], carries: Carries | None = None
    ) -> None:
        """Grade a rule's values.

        Args:
            run: For each reading, a number that changes with the equipment and at each event that ends the finding.
            own_limits: For some statuses, each reading's limit where its unit has one of its own; else missing.
            carries: Whether a measurement at one reading reaches a later one; by default it always does.
        """
        self.rule, self._run, self._own_limits, self._carries = rule, run, own_limits, carries
        self.rows = np.flatnonzero(~np.isnan(rule.value))
        self.value = self._measured(rule.value)
        self._statuses = np.array([*(grade.status for grade in rule.grades), Status.NORMAL], dtype=np.int8)
        passed = [self._is_passed(grade) for grade in rule.grades]
        self.grade = _first_true(passed)
        self.is_unconfirmed = np.zeros(len(self.rows), dtype=bool)
        if rule.kind is Kind.MONITOR and np.any(rule.needs_two) and (self.grade != SOUND).any():
            self._confirm(passed)
        self.status = np.where(self.is_unconfirmed, np.int8(Status.ATTENTION), self._statuses[self.grade])

    @property
    def run(self) -> np.ndarray:
        return self._measured(self._run)

    @property
    def is_held(self) -> np.ndarray:
        """Whether each measurement's status still shows after the value has come back."""
        is_monitor = self.rule.kind is Kind.MONITOR
        held = [is_monitor and grade.is_held and grade.status >= Status.ATTENTION for grade in self.rule.grades]
        return np.array([*held, False])[self.grade] & ~self.is_unconfirmed

    @cached_property
    def newest(self) -> np.ndarray:
        """For each reading, the index of the measurement that stands there; -1 if there is none."""
        if len(self.rows) == len(self._run):
            return self.rows
        is_measured = ~np.isnan(self.rule.value)
        index = is_measured.cumsum() - 1
        stands = (index >= 0) & (self.run[index] == self._run)
        if self._carries:
            stands &= self._carries(self.rows[index], np.arange(len(index)))
        return np.where(stands, index, -1)

    @cached_property
    def share(self) -> np.ndarray:
        """How much of the last grade's limit each value has reached; missing if that grade has none."""
        limit = self._measured(self._limit(self.rule.grades[-1]))
        with np.errstate(divide="ignore", invalid="ignore"):
            return limit / self.value if self.rule.is_floor else self.value / limit

    def limits(self, chosen: np.ndarray) -> np.ndarray:
        """The limit that set the grade of each of these measurements; for a sound one, the last grade's."""
        limits, grades = np.full(len(chosen), np.nan), self.grade[chosen] % len(self.rule.grades)
        for index, grade in enumerate(self.rule.grades):
            limits[grades == index] = _at(self._limit(grade), self.rows[chosen[grades == index]])
        return limits

    def actions(self, chosen: np.ndarray) -> pd.Series:
        """The action of each of these measurements."""
        texts = [_CONFIRM_ACTION, "None.", *(grade.action for grade in self.rule.grades)]
        return sentences.take_text(texts, np.where(self.is_unconfirmed[chosen], 0, self.grade[chosen] + 2))

    def texts(self, chosen: np.ndarray) -> pa.Array:
        """The sentence of each of these measurements; for a sound one, the rule's `sound`."""
        grades, rows = self.grade[chosen], self.rows[chosen]
        has_own = np.zeros(len(chosen), dtype=bool)
        for status, limits in self._own_limits.items():
            has_own |= (self._statuses[grades] == status) & ~np.isnan(limits[rows])
        variants = 4 * (grades.astype(int) + 1) + 2 * has_own + self.is_unconfirmed[chosen]
        texts = [sentences.to_arrow([])]
        for variant in np.flatnonzero(np.bincount(variants)):
            first = int((variants == variant).argmax())
            grade = self.rule.grades[grades[first]]
            template = (self.rule.sound or "") if grades[first] == SOUND else grade.sentence
            template += _OWN_LIMIT * int(has_own[first]) + _UNCONFIRMED * int(self.is_unconfirmed[chosen[first]])
            fields = {"value": self.rule.value, "limit": self._limit(grade), **self.rule.details}
            texts.append(sentences.fill(template, fields, rows[variants == variant]))
        order = np.empty(len(chosen), dtype=int)
        order[np.argsort(variants.astype(np.int16), kind="stable")] = np.arange(len(chosen))
        return pa.concat_arrays(texts).take(order)

    def notes(self, chosen: np.ndarray) -> pd.Series:
        """The note of each of these measurements; empty where there is none."""
        if self.rule.note is None:
            return sentences.take_text([""], np.zeros(len(chosen)))
        return pd.Series(pd.array(self.rule.note, dtype="str").take(self.rows[chosen])).fillna("")

    def _measured(self, values: Any) -> Any:
        return values if len(self.rows) == len(self._run) else _at(values, self.rows)

    def _limit(self, grade: Grade) -> Any:
        if grade.limit is None:
            return np.nan
        own = self._own_limits.get(grade.status)
        return grade.limit if own is None else np.where(np.isnan(own), grade.limit, own)

    def _is_passed(self, grade: Grade) -> np.ndarray:
        applies = np.broadcast_to(self._measured(grade.applies), self.value.shape)
        if grade.limit is None:
            return applies
        limit = self._measured(self._limit(grade))
        low, high = (self.value, limit) if self.rule.is_floor else (limit, self.value)
        return (low <= high if self.rule.is_inclusive else low < high) & applies

    def _confirm(self, passed: list[np.ndarray]) -> None:
        """Lower each grade to the worst that the measurement before it also reached, or else mark it unconfirmed."""
        status = self._statuses[self.grade]
        before = np.nan_to_num(runs.previous(status, self.run))
        if self._carries:
            before[1:] *= self._carries(self.rows[:-1], self.rows[1:])
        risen = np.flatnonzero((status > before) & (status >= Status.ATTENTION) & self._measured(self.rule.needs_two))
        shared = [
            is_passed[risen] & (grade.status >= Status.ATTENTION) & (grade.status <= before[risen])
            for is_passed, grade in zip(passed, self.rule.grades, strict=True)
        ]
        lower = _first_true(shared)
        self.grade[risen[lower != SOUND]] = lower[lower != SOUND]
        self.is_unconfirmed[risen[lower == SOUND]] = True


def _first_true(conditions: list[np.ndarray]) -> np.ndarray:
    return np.select(conditions, np.arange(len(conditions), dtype=np.int8), np.int8(SOUND))


def _at(values: Any, rows: np.ndarray) -> Any:
    """The values at these rows, unless there is one value for all."""
    return np.asarray(values)[rows] if np.ndim(values) else values
