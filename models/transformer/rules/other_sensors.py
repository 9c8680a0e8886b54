"""The rules on infrared and partial discharge, and what these add to the paper's expert rule."""

import numpy as np

from models import runs
from models.assessment.rules import Grade, Kind, Rule
from models.assessment.status import Status
from models.transformer.gases import to_array
from models.transformer.rules.samples import Samples

_VALID_DAYS = 548
_HOT = "Surface {value} °C by infrared, past the limit of {limit} °C."
_DISCHARGING = "Partial discharge {value} pC, past the limit of {limit} pC."


def rules(samples: Samples) -> list[Rule]:
    """Rules on the hottest surface and on the charge, each for surveys and for monitors."""
    if not {"ir_max_c", "pd_pc"} & {*samples.readings}:
        return []
    (surface, charge), limits = to_array(samples.readings, ["ir_max_c", "pd_pc"]).T, samples.limits
    lasting = _lasting_charge(samples)
    hot = [
        Grade(Status.ABNORMAL, limits.ir_max_c[1], _HOT, "Find the hot part, and reduce the load until it is mended."),
        Grade(Status.ATTENTION, limits.ir_max_c[0], _HOT, "Take another thermogram under load, and check the cooling."),
    ]
    discharging = [
        Grade(status, limit, _DISCHARGING, "Locate the discharge, and take a gas sample.", lasting > limit)
        for status, limit in zip((Status.ABNORMAL, Status.ATTENTION), limits.pd_pc[::-1], strict=True)
    ]
    found = [
        Rule("surface_temperature", Kind.SURVEY, surface, "°C", hot, quantity="ir_max_c"),
        Rule("partial_discharge", Kind.SURVEY, charge, "pC", discharging, quantity="pd_pc", needs_two=False),
    ]
    return [each for rule in found for each in samples.by_kind(rule)]


def expert_inputs(samples: Samples) -> tuple[np.ndarray, np.ndarray]:
    """At each reading, the newest rise of the surface over ambient in K, and the newest charge in pC (Eq. 1)."""
    surface, ambient = np.hsplit(to_array(samples.readings, ["ir_max_c", "ambient_c"]), 2)
    rise = surface - runs.ffill_within(ambient, samples.life, samples.days, 1)
    both = np.column_stack([rise, _lasting_charge(samples)])
    rise, charge = runs.ffill_within(both, samples.life, samples.days, _VALID_DAYS).T
    return rise, charge


def _lasting_charge(samples: Samples) -> np.ndarray:
    """The lesser of each charge and the one before it, since interference comes in single bursts."""
    charge = to_array(samples.readings, ["pd_pc"])[:, 0].copy()
    rows = np.flatnonzero(~np.isnan(charge))
    charge[rows] = np.fmin(charge[rows], runs.previous(charge[rows], samples.life[rows]))
    return charge
