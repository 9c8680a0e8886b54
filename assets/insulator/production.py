"""From infrared spectra to an ageing class and a verdict for each insulator."""

import numpy as np
import pandas as pd

from assets.factory.decorators import Family
from data_contracts.families.insulator import SCHEMA
from models import insulator
from models.assessment.evaluator import Evaluation
from models.insulator import features, ml
from models.insulator.limits import AgeingLimits
from models.ml.artifact import Candidate, ModelArtifact
from models.profile import Profile

family = Family(SCHEMA, AgeingLimits, lambda end, seed, profile: insulator.simulator.fleet(end, seed, profile))


@family.asset
def cleaned(readings: pd.DataFrame) -> pd.DataFrame:
    """Each spectrum less its baseline, from 550 to 4000 cm-1 in steps of 2, with its band areas and its quality."""
    return features.windows.clean(readings)


@family.asset
def windows(cleaned: pd.DataFrame) -> pd.DataFrame:
    """The feature store: for each spectrum, the areas of the five bands and their ratios to the backbone's."""
    return features.windows.build(cleaned)


@family.candidate()
def candidate(windows: pd.DataFrame, limits: AgeingLimits, profile: Profile, seed: int) -> Candidate:
    """The ensemble or two fitted limits: the better on four fifths of the labelled insulators, scored on the rest."""
    rows = ml.dataset.split(windows, seed)
    return insulator.serving.train_candidate(rows, windows, limits, profile, seed)


@family.promotion
def served_loss(model: ModelArtifact, rows: pd.DataFrame) -> np.ndarray:
    return insulator.serving.losses(model, rows)


@family.assessments
def assessments(
    windows: pd.DataFrame, events: pd.DataFrame, model: ModelArtifact | None, limits: AgeingLimits
) -> Evaluation:
    """A status for each spectrum, from its band ratios against unaged rubber; the model's class may raise it."""
    classes = insulator.serving.predict(windows, model) if model else None
    evaluation = insulator.assess.assess_readings(windows, classes, events, limits)
    return evaluation._replace(assessments=evaluation.assessments.sort_values("campaign", kind="stable"))


@family.asset
def verdicts(assessments: pd.DataFrame, limits: AgeingLimits) -> pd.DataFrame:
    """The worst spot of each insulator's newest inspection."""
    return insulator.assess.worst_spots(assessments, limits)
