"""From gas samples and the other sources to diagnoses and verdicts."""

import pandas as pd

from assets.family import Family
from data_contracts.families.transformer import SCHEMA
from models import status, transformer
from models.transformer.limits import TransformerLimits

family = Family(SCHEMA, TransformerLimits, lambda end, seed, profile: transformer.simulator.fleet(end, seed, profile))


@family.stage
def cleaned(readings: pd.DataFrame) -> pd.DataFrame:
    """The six sources at their own rates, with bounds at half their value and a monitor's spikes flagged."""
    return transformer.windows.cleaned(readings)


@family.stage
def windows(cleaned: pd.DataFrame) -> pd.DataFrame:
    """The feature store: a row for each day with a gas sample, with what the other five sources showed up to it."""
    return transformer.windows.steps(cleaned)


@family.table
def assessments(
    readings: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame, limits: TransformerLimits
) -> pd.DataFrame:
    """Each sample's status by IEEE C57.104, and its fault by Duval, the ratio methods and the model."""
    return transformer.verdict.assess(readings, equipment, events, limits)


@family.table
def verdicts(assessments: pd.DataFrame) -> pd.DataFrame:
    """The newest assessment of each transformer."""
    return status.latest(assessments)
