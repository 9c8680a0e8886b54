"""From gas samples and the other sources to diagnoses and verdicts."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from assets.factory.decorators import Family
from data_contracts.families.transformer import SCHEMA
from models import transformer
from models.assessment import status
from models.assessment.evaluator import Evaluation
from models.ml.artifact import Candidate, ModelArtifact
from models.profile import Profile
from models.transformer import features, serving, simulation
from models.transformer.limits import TransformerLimits
from models.transformer.risk.model import RiskModel
from resources.registry import pretrained

family = Family(SCHEMA, TransformerLimits, lambda end, seed, profile: simulation.simulator.fleet(end, seed, profile))


def checkpoint_loader(limits: TransformerLimits) -> Callable[[], dict[str, np.ndarray]]:
    """A function that loads the pretrained ResNet named in the settings, for a training that has images."""
    return lambda: pretrained.resnet(limits.image_checkpoint) if limits.image_checkpoint else {}


@family.asset
def cleaned(readings: pd.DataFrame) -> pd.DataFrame:
    """The six sources at their own rates, with bounds at half their value and a monitor's spikes flagged."""
    return features.windows.clean(readings)


@family.asset
def windows(cleaned: pd.DataFrame) -> pd.DataFrame:
    """The feature store: a row for each day with a gas sample, with what the other five sources showed up to it."""
    return features.windows.build(cleaned)


@family.candidate(
    network_candidate="The PI-Transformer as the one to name the fault, against the five-gas diagnosis.",
    severity_candidate="The PI-Transformer's severity, against a line on the logarithm of the gas.",
    location_candidate="The PI-Transformer's location, against the commonest one of each fault.",
)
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
    return serving.diagnosis.train_candidate(readings, windows, context, checkpoint_loader(limits), profile, seed)


@family.promotion
def served_loss(
    model: ModelArtifact,
    rows: pd.DataFrame,
    readings: pd.DataFrame,
    windows: pd.DataFrame,
    equipment: pd.DataFrame,
    events: pd.DataFrame,
    limits: TransformerLimits,
) -> np.ndarray:
    context = transformer.assess.Context(equipment, events, limits)
    return serving.diagnosis.fault_losses("five_gas", model, rows, readings, windows, context)


@family.promotion
def network_loss(
    model: ModelArtifact,
    rows: pd.DataFrame,
    readings: pd.DataFrame,
    windows: pd.DataFrame,
    equipment: pd.DataFrame,
    events: pd.DataFrame,
    limits: TransformerLimits,
) -> np.ndarray:
    context = transformer.assess.Context(equipment, events, limits)
    return serving.diagnosis.fault_losses("network", model, rows, readings, windows, context)


@family.promotion
def severity_loss(model: ModelArtifact, rows: pd.DataFrame, windows: pd.DataFrame) -> np.ndarray:
    return serving.network_outputs.losses("severity", model, rows, windows)


@family.promotion
def location_loss(model: ModelArtifact, rows: pd.DataFrame, windows: pd.DataFrame) -> np.ndarray:
    return serving.network_outputs.losses("location", model, rows, windows)


@family.asset
def samples(readings: pd.DataFrame) -> pd.DataFrame:
    """The laboratory's dated samples, from which the risk model learns."""
    return transformer.assess.laboratory_samples(readings)


@family.candidate()
def risk_candidate(
    samples: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame, limits: TransformerLimits
) -> Candidate:
    """The chance of an escalation, learned without labels and scored on past dates against the better plain ranking."""
    return serving.risk.train_candidate(samples, transformer.assess.Context(equipment, events, limits))


@family.promotion
def risk_loss(
    model: ModelArtifact,
    rows: pd.DataFrame,
    samples: pd.DataFrame,
    equipment: pd.DataFrame,
    events: pd.DataFrame,
    limits: TransformerLimits,
) -> np.ndarray:
    return serving.risk.losses(model, rows, samples, transformer.assess.Context(equipment, events, limits))


@family.asset
def past_ranks(
    samples: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame, limits: TransformerLimits
) -> pd.DataFrame:
    """On past dates a year apart, each unit's place in our list and in the plain rankings, and whether it escalated."""
    return transformer.hindsight.past_ranks(samples, transformer.assess.Context(equipment, events, limits))


@family.asset
def hindsight(past_ranks: pd.DataFrame) -> pd.DataFrame:
    """How well our list foresaw the home's own escalations, beside C57.104's status and two plain rankings."""
    return transformer.hindsight.scores(past_ranks)


@family.asset
def hindsight_gain(past_ranks: pd.DataFrame) -> pd.DataFrame:
    """For each ranking, the share of the escalations that visiting each share of the fleet would have found."""
    return transformer.hindsight.gain_curves(past_ranks)


@family.assessments
def assessments(
    readings: pd.DataFrame,
    windows: pd.DataFrame,
    equipment: pd.DataFrame,
    events: pd.DataFrame,
    limits: TransformerLimits,
    model: ModelArtifact | None,
    network_model: ModelArtifact | None,
    severity_model: ModelArtifact | None,
    location_model: ModelArtifact | None,
    risk_model: ModelArtifact | None,
) -> Evaluation:
    """Each reading's status from its gases, oil and other sources, C57.104's own, and the fault by each method."""
    context = transformer.assess.Context(equipment, events, limits)
    risk = RiskModel.from_artifact(risk_model) if risk_model else None
    if not (model or network_model or severity_model or location_model):
        return transformer.assess.evaluate_readings(readings, context, risk_model=risk)
    served = serving.diagnosis.Served(readings, windows, model, network_model, severity_model, location_model)
    return serving.diagnosis.evaluate_with_models(served, context, risk)


@family.asset
def verdicts(assessments: pd.DataFrame) -> pd.DataFrame:
    """The newest assessment of each transformer."""
    return status.latest(assessments)
