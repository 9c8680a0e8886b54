"""From arrester surveys and waveforms to verdicts."""

import numpy as np
import pandas as pd

from assets.factory.decorators import Family
from data_contracts.families.arrester import SCHEMA
from models import arrester
from models.arrester import features, rules, simulation
from models.arrester.limits import ArresterLimits
from models.assessment import status
from models.assessment.evaluator import Evaluation
from models.ml.artifact import Candidate, ModelArtifact
from models.profile import Profile

family = Family(SCHEMA, ArresterLimits, lambda end, seed, profile: simulation.simulator.fleet(end, seed, profile))


@family.asset
def cleaned(readings: pd.DataFrame) -> pd.DataFrame:
    """Each acquisition's currents, phase angle, harmonics, discharges and section temperatures, with its defects."""
    return features.indicators.from_readings(readings)


@family.asset
def windows(readings: pd.DataFrame, cleaned: pd.DataFrame) -> pd.DataFrame:
    """The feature store: cycles of current and voltage, UHF pulses and the temperature field of each acquisition."""
    return features.windows.build(readings, cleaned)


@family.asset
def comparisons(cleaned: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """Each acquisition against the arrester's own first values, and against its peers at the time."""
    return rules.peers.compare_to_peers(cleaned, equipment, events)


@family.candidate()
def candidate(
    windows: pd.DataFrame, comparisons: pd.DataFrame, limits: ArresterLimits, profile: Profile, seed: int
) -> Candidate:
    """The CNN-LSTM that sparrow search finds, scored on unseen arresters against the temperature rule."""
    return arrester.serving.train_candidate(windows, comparisons, limits, profile, seed)


@family.promotion
def served_loss(model: ModelArtifact, rows: pd.DataFrame, windows: pd.DataFrame) -> np.ndarray:
    return arrester.serving.losses(model, rows, windows)


@family.assessments
def assessments(
    comparisons: pd.DataFrame,
    windows: pd.DataFrame,
    events: pd.DataFrame,
    model: ModelArtifact | None,
    limits: ArresterLimits,
) -> Evaluation:
    """A status for each acquisition from its currents, temperatures and discharges, and the section at fault."""
    predictions = arrester.serving.predict(windows, model) if model else None
    return arrester.assess.assess_readings(comparisons, predictions, events, limits)


@family.asset
def verdicts(assessments: pd.DataFrame) -> pd.DataFrame:
    """The newest assessment of each arrester."""
    return status.latest(assessments)
