"""From arrester surveys and waveforms to verdicts."""

import numpy as np
import pandas as pd

from assets.factory.decorators import Family
from data_contracts.families.arrester import SCHEMA
from models import arrester
from models.arrester import features, rules, simulation
from models.arrester.limits import ArresterLimits
from models.ml.artifact import Candidate, Stored
from models.profile import Profile

family = Family(SCHEMA, ArresterLimits, lambda end, seed, profile: simulation.simulator.fleet(end, seed, profile))


@family.stage
def cleaned(readings: pd.DataFrame) -> pd.DataFrame:
    """Each acquisition's currents, phase angle, harmonics, discharges and section temperatures, with its defects."""
    return features.indicators.of(readings)


@family.stage
def windows(readings: pd.DataFrame, cleaned: pd.DataFrame) -> pd.DataFrame:
    """The feature store: cycles of current and voltage, UHF pulses and the temperature field of each acquisition."""
    return features.windows.cut(readings, cleaned)


@family.table
def comparisons(cleaned: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """Each acquisition against the arrester's own first values, and against its peers at the time."""
    return rules.peers.compared(cleaned, equipment, events)


@family.candidate()
def candidate(
    windows: pd.DataFrame, comparisons: pd.DataFrame, limits: ArresterLimits, profile: Profile, seed: int
) -> Candidate:
    """The CNN-LSTM that sparrow search finds, scored on unseen arresters against the temperature rule."""
    return arrester.serving.candidate(windows, comparisons, limits, profile, seed)


@family.contest
def served_loss(model: Stored, rows: pd.DataFrame, windows: pd.DataFrame) -> np.ndarray:
    return arrester.serving.losses(model, rows, windows)


@family.table
def assessments(
    comparisons: pd.DataFrame, windows: pd.DataFrame, model: Stored | None, limits: ArresterLimits
) -> pd.DataFrame:
    """A status for each acquisition from its currents, temperatures and discharges, and the section at fault."""
    opinions = arrester.serving.opinions(windows, model) if model else None
    return arrester.assess.assess_readings(comparisons, opinions, limits)


@family.table
def verdicts(assessments: pd.DataFrame) -> pd.DataFrame:
    """The newest assessment of each arrester, or an earlier finding that no like measurement has cleared."""
    return arrester.assess.standing(assessments)
