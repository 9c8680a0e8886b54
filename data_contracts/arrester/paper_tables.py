"""The built-in reference campaign: the six measured specimens of the arrester paper's Tables 1-9.

The values are those printed in "Multi-Source Information Fusion for Degradation Assessment of Metal-Oxide Surge
Arresters in Power Systems". They pass through the same reader and contract as a user's files, and join no fleet.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path

from data_contracts.arrester.temperatures import TEMPERATURE
from data_contracts.families.arrester import DISTANCES, PHASE_ANGLE, RESISTIVE, TOTAL, VOLTAGE
from data_contracts.ingest import intake
from data_contracts.schema.declaration import Campaign, Quantity, Schema, TextColumn
from data_contracts.schema.manifest import Manifest

_FOLDER = Path(__file__).parent / "paper"
_CURRENTS = (TOTAL, RESISTIVE, PHASE_ANGLE)
_QUANTITIES: dict[int, tuple[Quantity, ...]] = {
    1: (
        Quantity("reference_voltage_kv", "kV", "DC voltage at 1 mA", (), possible=(1, 2000)),
        Quantity("dc_leakage_ua", "uA", "DC current at three quarters of that voltage", (), possible=(0, 1000)),
    ),
    2: _CURRENTS,
    3: _CURRENTS,
    **dict.fromkeys((4, 5, 6, 7), (TEMPERATURE,)),
    # An energized column's capacitance alone draws more than the lower end.
    8: (Quantity("probe_current_ma", "mA", "Total current at a probe", (), possible=(0.1, 20)),),
    9: (VOLTAGE, *DISTANCES),
}
# Read as words, so that a row that has only these counts as having no value.
_COORDINATES = ("section", "point", "minute")
_TEXTS = (
    *(TextColumn(name, "Where or when it was measured") for name in _COORDINATES),
    TextColumn("clock", "The time of day"),
    TextColumn("statistic", "Whether a section's highest or lowest temperature"),
    TextColumn("discharge", "The kind of partial discharge that was found"),
)


@cache
def table(number: int) -> intake.Intake:
    """The readings of one table, with the specimen as `equipment_id`, and the rows that the contract rejects."""
    schema = Schema("arrester", _QUANTITIES[number], _TEXTS, needs_time=False)
    campaign = Campaign("reference", _FOLDER, Manifest(family="arrester", files=[f"table_{number}.csv"]), schema)
    taken = intake.read_and_admit(campaign)
    return replace(
        taken, readings=taken.readings.astype({name: int for name in _COORDINATES if name in taken.readings})
    )
