"""From bushing readings to levels, warnings and verdicts."""

from dataclasses import replace

import numpy as np
import pandas as pd

from assets.factory.context import Context
from assets.factory.decorators import Family
from data_contracts.families.bushing import SCHEMA
from models import bushing
from models.assessment import status
from models.assessment.evaluator import Evaluation
from models.bushing import features, ml
from models.bushing.features.look_back import CONTEXT_DAYS, CONTEXT_ROWS, ROWS_BEFORE_MIDNIGHT
from models.bushing.features.references import earliest, first_of_each_day
from models.bushing.limits import BushingLimits
from models.ml.artifact import Candidate, ModelArtifact
from models.profile import Profile

family = Family(SCHEMA, BushingLimits, lambda end, seed, profile: bushing.simulator.fleet(end, seed, profile))

_LOOK_BACK = Context(days_back=CONTEXT_DAYS, rows_back=CONTEXT_ROWS)
_TRAINING_ROWS = 1_000_000


@family.daily_asset(Context(rows_back=1))
def first_readings(readings: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """Each monitor's first live values of each day."""
    return first_of_each_day(readings, equipment, events)


@family.summary_with(earliest)
def reference_readings(first_readings: pd.DataFrame) -> pd.DataFrame:
    """Each monitor's very first live values, against which later ones are judged where there is no nameplate."""
    return earliest(first_readings)


@family.daily_asset(_LOOK_BACK)
def cleaned(
    readings: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame, reference_readings: pd.DataFrame
) -> pd.DataFrame:
    """A row for each electrical reading of a monitor: oil values filled forward, spikes flagged, dead sensors blank."""
    return features.cleaning.clean(features.monitor.Monitor(readings, equipment, events, reference_readings))


@family.daily_asset(_LOOK_BACK)
def windows(cleaned: pd.DataFrame) -> pd.DataFrame:
    """The feature store: each live reading once, with its thermal age and the length of the window that ends there."""
    return features.windows.build(cleaned)


@family.excerpt(Context(days_back=3650, rows_back=10_000, sisters=True), max_rows=_TRAINING_ROWS, min_days=2)
def samples(
    readings: pd.DataFrame,
    windows: pd.DataFrame,
    equipment: pd.DataFrame,
    events: pd.DataFrame,
    reference_readings: pd.DataFrame,
    limits: BushingLimits,
) -> pd.DataFrame:
    """The newest rows of the feature store with their level, given or the rule's, and their precursor label."""
    monitor = features.monitor.Monitor(readings, equipment, events, reference_readings)
    return ml.labels.label_samples(monitor, windows, limits)


@family.candidate(
    base_outputs="The three base learners' probabilities: out of fold on training rows, and on every held-out row.",
    predictions="PGAE-NN's level and warning for each test sample.",
    grids="Each point of the two grid searches, scored on validation rows.",
    warning_candidate="The same model as a candidate for the 15-minute warning, which must earn its own promotion.",
)
def candidate(samples: pd.DataFrame, profile: Profile, seed: int) -> Candidate:
    """PGAE-NN, trained on the first 70% of each series and scored on the last 15% and on unseen bushings."""
    return bushing.serving.train_candidate(samples, profile, seed)


@family.promotion
def served_loss(model: ModelArtifact, rows: pd.DataFrame, samples: pd.DataFrame) -> np.ndarray:
    return bushing.serving.level_losses(model, rows, samples)


@family.promotion
def warning_loss(model: ModelArtifact, rows: pd.DataFrame, samples: pd.DataFrame) -> np.ndarray:
    return bushing.serving.warning_losses(model, rows, samples)


@family.daily_asset(Context(rows_back=ROWS_BEFORE_MIDNIGHT), newest_days=2)
def scores(windows: pd.DataFrame, model: ModelArtifact | None, warning_model: ModelArtifact | None) -> pd.DataFrame:
    """The level, risk index and warning that the served models gave each reading when it was new."""
    return bushing.assess.score(windows, model, warning_model)


@family.assessments(replace(_LOOK_BACK, sisters=True))
def assessments(
    readings: pd.DataFrame,
    equipment: pd.DataFrame,
    events: pd.DataFrame,
    reference_readings: pd.DataFrame,
    scores: pd.DataFrame,
    limits: BushingLimits,
) -> Evaluation:
    """A status for each reading and test from the limits and the weighted index, with the model's level and warning."""
    return bushing.assess.assess_readings(readings, equipment, events, limits, reference_readings, scores, by_day=True)


@family.summary
def verdicts(assessments: pd.DataFrame) -> pd.DataFrame:
    """The newest assessment of each bushing."""
    return status.latest(assessments)
