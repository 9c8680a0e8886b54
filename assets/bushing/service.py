"""From bushing readings to levels, warnings and verdicts."""

import pandas as pd

from assets.family import Family
from data_contracts.families.bushing import SCHEMA
from models import bushing
from models.bushing.limits import BushingLimits

family = Family(SCHEMA, BushingLimits, lambda end, seed, profile: bushing.simulator.fleet(end, seed, profile))


@family.stage
def cleaned(readings: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """A row for each electrical reading: oil values filled forward, wild readings flagged, dead sensors blank."""
    return bushing.cleaning.cleaned(readings, equipment, events)


@family.stage
def windows(cleaned: pd.DataFrame) -> pd.DataFrame:
    """The feature store: each live reading once, with its thermal age and the length of the window that ends there."""
    return bushing.windows.store(cleaned)


@family.table
def assessments(
    readings: pd.DataFrame,
    windows: pd.DataFrame,
    equipment: pd.DataFrame,
    events: pd.DataFrame,
    limits: BushingLimits,
) -> pd.DataFrame:
    """A status for each reading from the limits and the weighted index, with the model's level, risk and warning."""
    return bushing.verdict.assess(bushing.monitor.Monitor(readings, equipment, events), windows, None, limits)


@family.table
def verdicts(assessments: pd.DataFrame) -> pd.DataFrame:
    """The newest assessment of each bushing."""
    return bushing.verdict.standing(assessments)
