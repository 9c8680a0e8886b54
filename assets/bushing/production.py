"""From bushing readings to levels, warnings and verdicts."""

import numpy as np
import pandas as pd

from assets.factory.decorators import Family
from data_contracts.families.bushing import SCHEMA
from models import bushing
from models.bushing import features, ml
from models.bushing.limits import BushingLimits
from models.ml.artifact import Candidate, ModelArtifact
from models.profile import Profile

family = Family(SCHEMA, BushingLimits, lambda end, seed, profile: bushing.simulator.fleet(end, seed, profile))


@family.asset
def cleaned(readings: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """A row for each electrical reading: oil values filled forward, spikes flagged, faulty sensors blank."""
    return features.cleaning.clean(readings, equipment, events)


@family.asset
def windows(cleaned: pd.DataFrame) -> pd.DataFrame:
    """The feature store: each live reading once, with its thermal age and the length of the window that ends there."""
    return features.windows.build(cleaned)


@family.asset
def samples(
    readings: pd.DataFrame, windows: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame, limits: BushingLimits
) -> pd.DataFrame:
    """The newest rows of the feature store with their level, given or the rule's, and their precursor label."""
    return ml.labels.label_samples(features.monitor.Monitor(readings, equipment, events), windows, limits)


@family.candidate(
    base_outputs="The three base learners' probabilities: out of fold on training rows, and on every held-out row.",
    predictions="PGAE-NN's level and warning for each test sample.",
    grids="Each point of the two grid searches, scored on validation rows.",
)
def candidate(samples: pd.DataFrame, profile: Profile, seed: int) -> Candidate:
    """PGAE-NN, trained on the first 70% of each series and scored on the last 15% and on unseen bushings."""
    return bushing.serving.train_candidate(samples, profile, seed)


@family.promotion
def served_loss(model: ModelArtifact, rows: pd.DataFrame, samples: pd.DataFrame) -> np.ndarray:
    return bushing.serving.losses(model, rows, samples)


@family.asset
def assessments(
    readings: pd.DataFrame,
    windows: pd.DataFrame,
    equipment: pd.DataFrame,
    events: pd.DataFrame,
    model: ModelArtifact | None,
    limits: BushingLimits,
) -> pd.DataFrame:
    """A status for each reading from the limits and the weighted index, with the model's level, risk and warning."""
    return bushing.assess.assess_readings(features.monitor.Monitor(readings, equipment, events), windows, model, limits)


@family.asset
def verdicts(assessments: pd.DataFrame) -> pd.DataFrame:
    """The newest assessment of each bushing."""
    return bushing.assess.current_status(assessments)
