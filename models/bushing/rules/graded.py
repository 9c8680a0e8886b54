"""The rule of a measure with three limits, as monitors and offline tests share it."""

from typing import Any

import numpy as np

from models.assessment import sentences
from models.assessment.rules import Grade, Kind, Rule
from models.assessment.status import Status
from models.bushing.indicators import CORE, ELECTRICAL
from models.bushing.limits import BushingLimits
from models.bushing.rules import weighted_index
from models.bushing.rules.weighted_index import MEASURES, Columns

ACTIONS = {
    Status.ATTENTION: "Shorten the inspection interval; test tan delta and capacitance at the next outage.",
    Status.ABNORMAL: "Arrange an outage; test tan delta and capacitance, and sample the oil.",
    Status.SEVERE: "Take the bushing out of service now.",
}
# The columns whose row holds a measure's value, where a reading was joined from several rows.
_SOURCES = {
    "tan_delta_pct": ("tan_delta_pct", "corrected_tan_delta_pct"),
    "delta_c_pct": ("capacitance_pf", "delta_c_pct"),
}


def grades(stated: str, unit: str, limits: tuple[float, ...], applies: Any = True, is_held: bool = True) -> list[Grade]:
    """A grade for each limit, from `attention` up, in the evaluator's order. `applies` may be one mask for each."""
    unit = unit if unit in ("%", "") else f" {unit}"
    masks = applies if isinstance(applies, list) else [applies] * len(limits)
    return [
        Grade(status, limit, f"{stated} ({status.name.lower()} limit {{limit}}{unit}).", ACTIONS[status], mask, is_held)
        for status, limit, mask in zip(ACTIONS, limits, masks, strict=False)
    ][::-1]


def measure_rule(
    name: str, kind: Kind, values: Columns, limits: BushingLimits, applies: Any = True, **fields: Any
) -> Rule:
    """The rule of one of `MEASURES`.

    Args:
        values: The indicators, missing in the rows that do not measure them, and their references.
        applies: As for `grades`.
        fields: Further fields of the `Rule`.
    """
    measure, own = MEASURES[name], np.asarray(values[MEASURES[name].indicator])
    value = weighted_index.measure(name, values)
    is_column = name == measure.indicator and name != "delta_c_pct"
    graded = grades(measure.template, measure.unit, getattr(limits, name), applies)
    nearest = graded[-1].sentence[0].lower() + graded[-1].sentence[1:]
    details = (
        {"tan_delta": own} if name != "delta_c_pct" else {"direction": sentences.take_text(["up", "down"], own < 0)}
    )
    defaults: dict[str, Any] = {
        "quantity": name if is_column else None,
        "derived_from": _SOURCES.get(measure.indicator, (measure.indicator,)),
        # A ratio is 1 in a new bushing, and so would always seem the nearest to its limit.
        "sound": None if measure.new else f"Within all limits; nearest is {nearest}",
        "is_inclusive": True,
        "vouches": measure.indicator in CORE and not name.endswith("_ratio"),
        "ended_by": ("replacement", "repair")
        + ("sensor_change",) * (kind is Kind.MONITOR)
        + ("oil_processing",) * (measure.indicator not in ELECTRICAL),
        "details": details,
    }
    # Rounded, so that 0.6 is three times 0.2.
    return Rule(
        measure.finding, kind, value if is_column else value.round(9), measure.unit, graded, **defaults | fields
    )
