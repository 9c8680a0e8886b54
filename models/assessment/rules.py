"""How a family states what it judges: a rule for each finding, with a grade for each limit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from models import runs
from models.assessment.status import Status


class Kind(StrEnum):
    """A kind of evidence. Each has its own date, and its own interval after which it is stale."""

    MONITOR = "monitor"
    GASES = "gases"
    OIL = "oil"
    OFFLINE_TEST = "offline_test"
    SURVEY = "survey"
    SPECTRUM = "spectrum"


class Reach(NamedTuple):
    """How far a measurement carries among the readings: for so many days, or else for so many rows.

    That far it stands in the assessments, and confirms the next one. In the evidence it stands for ever.
    """

    days: float
    rows: int


@dataclass(frozen=True)
class Grade:
    """One limit of a rule, and what it means to pass it.

    Attributes:
        limit: One number, or one for each reading. None where `applies` alone decides.
        sentence: A template over `{value}`, `{limit}` and the rule's details.
        action: What to do about it.
        applies: Whatever else must hold, beside the value being past its limit.
        is_held: On a monitor, the status still shows for a while after the value has come back.
    """

    status: Status
    limit: float | np.ndarray | None
    sentence: str
    action: str
    applies: np.ndarray | bool = True
    is_held: bool = True


@dataclass(frozen=True)
class Rule:
    """One finding that equipment can have. It stands until its value is measured again, or an event ends it.

    Attributes:
        finding: Its stable name, such as `c2h2_level`. Rules of different kinds may share one.
        value: For each reading; missing where the reading does not measure it.
        unit: Of the value and the limits.
        grades: Worst first. The first one that a value passes is its grade; if it passes none, it is sound.
        quantity: The column of the readings from which the value comes, if it comes from one.
        derived_from: The columns from which a value that is no column is worked out. The last that a joined reading
            has from another row names its source.
        sound: The reason to give when nothing is wrong and this value is the nearest to its last grade's limit.
        is_floor: The limits are passed from above.
        is_inclusive: A value that equals a limit has passed it.
        vouches: A sound value shows the equipment to be `normal`. Water in the oil, say, does not.
        needs_two: On a monitor, a limit counts when two readings in a row pass it. One asks for `attention`.
        ended_by: The events that end the finding without a new measurement.
        details: Further fields for the sentences: one value, or one for each reading.
        note: Text for each reading, which closes the reason once however many findings carry one.
        source: For each reading, the position of the reading that holds its value, if that is an earlier one.
    """

    finding: str
    kind: Kind
    value: np.ndarray
    unit: str
    grades: Sequence[Grade]
    quantity: str | None = None
    derived_from: tuple[str, ...] = ()
    sound: str | None = None
    is_floor: bool = False
    is_inclusive: bool = False
    vouches: bool = False
    needs_two: np.ndarray | bool = True
    ended_by: tuple[str, ...] = ("replacement", "repair")
    details: Mapping[str, Any] = field(default_factory=dict)
    note: Any = None
    source: np.ndarray | None = None


def narrow(rules: Sequence[Rule], is_asked: np.ndarray, unit: np.ndarray) -> tuple[np.ndarray, list[Rule]]:
    """The positions of the readings that it takes to evaluate those asked for, and the rules on them alone.

    They are those asked for, the measurements that stand there and confirm them, and the readings that hold the values.
    """
    is_needed = np.append(is_asked, False)  # The last item takes the position -1, which stands for none.
    for rule in rules:
        is_measured = ~np.isnan(rule.value)
        newest = runs.last_where(is_measured, unit)[is_asked]
        newest = newest[newest >= 0]
        is_needed[newest] = is_needed[runs.previous_where(is_measured, unit)[newest]] = True
        if rule.source is not None:
            is_needed[rule.source[newest]] = True
    rows = np.flatnonzero(is_needed[:-1])
    return rows, [_at_rows(rule, rows) for rule in rules]


def _at_rows(rule: Rule, rows: np.ndarray) -> Rule:
    def taken(values: Any) -> Any:
        return values.take(rows) if np.ndim(values) else values

    return replace(
        rule,
        value=rule.value[rows],
        grades=[replace(grade, limit=taken(grade.limit), applies=taken(grade.applies)) for grade in rule.grades],
        needs_two=taken(rule.needs_two),
        details={name: taken(values) for name, values in rule.details.items()},
        note=taken(rule.note),
        source=None if rule.source is None else rows.searchsorted(rule.source[rows]),
    )
