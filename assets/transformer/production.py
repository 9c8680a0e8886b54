"""From gas samples and the other sources to diagnoses and verdicts."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from assets.factory.decorators import Family
from data_contracts.families.transformer import SCHEMA
from models import transformer
from models.assessment import status
from models.ml.artifact import Candidate, Stored
from models.profile import Profile
from models.transformer import features
from models.transformer.limits import TransformerLimits
from resources.registry import pretrained

family = Family(SCHEMA, TransformerLimits, lambda end, seed, profile: transformer.simulator.fleet(end, seed, profile))


def checkpoint_of(limits: TransformerLimits) -> Callable[[], dict[str, np.ndarray]]:
    """Loads the pretrained ResNet that the settings name, when a training turns out to need it."""
    return lambda: pretrained.resnet(limits.image_checkpoint) if limits.image_checkpoint else {}


@family.stage
def cleaned(readings: pd.DataFrame) -> pd.DataFrame:
    """The six sources at their own rates, with bounds at half their value and a monitor's spikes flagged."""
    return features.windows.cleaned(readings)


@family.stage
def windows(cleaned: pd.DataFrame) -> pd.DataFrame:
    """The feature store: a row for each day with a gas sample, with what the other five sources showed up to it."""
    return features.windows.steps(cleaned)


@family.candidate()
def candidate(
    readings: pd.DataFrame,
    windows: pd.DataFrame,
    equipment: pd.DataFrame,
    events: pd.DataFrame,
    limits: TransformerLimits,
    profile: Profile,
    seed: int,
) -> Candidate:
    """A five-gas diagnosis from the labelled samples and, where they have more sources, the PI-Transformer."""
    context = transformer.assess.Context(equipment, events, limits)
    return transformer.serving.candidate(readings, windows, context, checkpoint_of(limits), profile, seed)


@family.contest
def served_loss(
    model: Stored,
    rows: pd.DataFrame,
    readings: pd.DataFrame,
    windows: pd.DataFrame,
    equipment: pd.DataFrame,
    events: pd.DataFrame,
    limits: TransformerLimits,
) -> np.ndarray:
    context = transformer.assess.Context(equipment, events, limits)
    return transformer.serving.losses(model, rows, readings, windows, context)


@family.table
def assessments(
    readings: pd.DataFrame,
    windows: pd.DataFrame,
    equipment: pd.DataFrame,
    events: pd.DataFrame,
    limits: TransformerLimits,
    model: Stored | None,
) -> pd.DataFrame:
    """Each sample's status by IEEE C57.104, and its fault by Duval, the ratio methods and the model."""
    context = transformer.assess.Context(equipment, events, limits)
    if model is None:
        return transformer.assess.assess_readings(readings, context)
    return transformer.serving.assess_with_model(readings, windows, context, model)


@family.table
def verdicts(assessments: pd.DataFrame) -> pd.DataFrame:
    """The newest assessment of each transformer."""
    return status.latest(assessments)
