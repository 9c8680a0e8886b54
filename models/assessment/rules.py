"""How a family states what it judges: a rule for each finding, with a grade for each limit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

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
