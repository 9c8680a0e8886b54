"""What infrared, partial discharge and oil quality add to the gas status."""

import numpy as np
import pandas as pd

from models.assessment.status import Status
from models.transformer import history
from models.transformer.gases import to_array
from models.transformer.limits import TransformerLimits
from models.transformer.rules import findings
from models.transformer.rules.findings import Rule

MEASURED = ["ir_max_c", "pd_pc", "moisture_ppm", "acidity_mg_g", "breakdown_kv"]
_VALID_DAYS = 548


def assess_sensors(readings: pd.DataFrame, events: pd.DataFrame, limits: TransformerLimits) -> pd.DataFrame:
    """The finding that stands at each reading, from the newest value of each quantity; and the inputs of Eq. 1."""
    days = history.days_of(readings["time"])
    life = history.run_numbers(history.unit_numbers(readings), history.last_event_days(readings, events, "replacement"))
    oil = history.run_numbers(life, history.last_event_days(readings, events, "oil_processing"))
    outside = to_array(readings, [*MEASURED[:2], "ambient_c"]).copy()
    # Interference comes in single bursts, so a charge counts when the one before it was as large.
    has_charge = ~np.isnan(outside[:, 1])
    charge = outside[has_charge, 1]
    outside[has_charge, 1] = np.fmin(charge, history.previous(charge, life[has_charge]))
    outside[:, 2] = outside[:, 0] - history.ffill_within(outside[:, 2:], life, days, 1)[:, 0]
    surface, charge, rise = np.hsplit(history.ffill_within(outside, life, days, _VALID_DAYS), 3)
    water, acid, breakdown = np.hsplit(
        history.ffill_within(to_array(readings, MEASURED[2:]), oil, days, _VALID_DAYS), 3
    )
    hot, discharging = (
        "Surface {} °C by infrared, past the limit of {} °C.",
        "Partial discharge {} pC, past the limit of {} pC.",
    )
    rules = [
        Rule(Status.ABNORMAL, hot, surface, limits.ir_max_c[1]),
        Rule(Status.ABNORMAL, discharging, charge, limits.pd_pc[1]),
        Rule(Status.ATTENTION, hot, surface, limits.ir_max_c[0]),
        Rule(Status.ATTENTION, discharging, charge, limits.pd_pc[0]),
        Rule(
            Status.ATTENTION,
            "Oil breaks down at {} kV, under the limit of {} kV.",
            breakdown,
            limits.breakdown_kv,
            is_floor=True,
        ),
        Rule(Status.ATTENTION, "Water {} ppm, past the limit of {} ppm.", water, limits.moisture_ppm),
        Rule(Status.ATTENTION, "Acidity {} mg KOH/g, past the limit of {}.", acid, limits.acidity_mg_g),
    ]
    return findings.first_broken(rules, [""]).assign(surface_rise_k=rise[:, 0], pd_pc=charge[:, 0])
