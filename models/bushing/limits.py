"""Limits on a bushing's indicators. The paper prints none; docs/bushing.md gives the source of each."""

from itertools import pairwise
from typing import Annotated

from pydantic import AfterValidator, Field, PositiveFloat

from models.assessment.status import Limits
from models.bushing.indicators import LEVELS


def _rising(grades: tuple[float, ...]) -> tuple[float, ...]:
    if any(lower >= higher for lower, higher in pairwise(grades)):
        raise ValueError(f"write rising limits: [{', '.join(LEVELS[1 : len(grades) + 1])}]")
    return grades


def _above_one(grades: tuple[float, float, float]) -> tuple[float, float, float]:
    if grades[0] <= 1:
        raise ValueError("a healthy bushing has a ratio of 1, so each limit must be more")
    return grades


Grades = Annotated[tuple[PositiveFloat, PositiveFloat, PositiveFloat], AfterValidator(_rising)]
RatioGrades = Annotated[Grades, AfterValidator(_above_one)]


class BushingLimits(Limits, frozen=True):
    """The values at which `attention`, `abnormal` and `severe` begin."""

    pd_pc: Grades = (50, 200, 500)
    tan_delta_pct: Grades = (0.5, 0.7, 1.0)
    delta_c_pct: Grades = (3, 5, 10)
    tap_current_ratio: RatioGrades = (1.4, 2, 3)
    thd_pct: Grades = (5, 8, 15)
    h2_ppm: Grades = (140, 500, 1000)
    moisture_ppm: Grades = (25, 35, 50)
    pressure_change_kpa: Grades = (30, 50, 80)
    c2h2_ppm: Grades = (2, 5, 10)
    nameplate_ratio: RatioGrades = (1.5, 2, 3)
    history_ratio: RatioGrades = (1.75, 2.5, 4)
    sister_ratio: RatioGrades = (1.4, 2, 3)
    # The tap's insulation is no part of the main one, so it is never `severe`: [attention, abnormal], or attention.
    c2_tan_delta_pct: Annotated[tuple[PositiveFloat, PositiveFloat], AfterValidator(_rising)] = (2, 5)
    c2_ratio: Annotated[float, Field(gt=1)] = 3
    c2_delta_c_pct: PositiveFloat = 25
