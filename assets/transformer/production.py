"""From gas samples and the other sources to diagnoses and verdicts."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from assets.factory.context import Context
from assets.factory.decorators import Family
from data_contracts.families.transformer import SCHEMA
from models import transformer
from models.assessment import status
from models.assessment.evaluator import Evaluation
from models.ml.artifact import Candidate, ModelArtifact
from models.profile import Profile
from models.transformer import features, feeds, serving, simulation
from models.transformer.history import FRESH_DAYS
from models.transformer.limits import TransformerLimits
from models.transformer.risk.model import RiskModel
from resources.registry import pretrained

family = Family(SCHEMA, TransformerLimits, lambda end, seed, profile: simulation.simulator.fleet(end, seed, profile))


def checkpoint_loader(limits: TransformerLimits) -> Callable[[], dict[str, np.ndarray]]:
    """A function that loads the pretrained ResNet named in the settings, for a training that has images."""
    return lambda: pretrained.resnet(limits.image_checkpoint) if limits.image_checkpoint else {}


@family.daily_asset(
    Context(days_back=feeds.LOOK_BACK_DAYS), feed_days="For each feed and UTC day, how closely its readings came."
)
def cleaned(readings: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The six sources at their own rates, with bounds at half their value and a monitor's spikes flagged."""
    return {"cleaned": features.windows.clean(readings), "feed_days": feeds.by_day(readings)}


@family.summary
def feed_totals(feed_days: pd.DataFrame) -> pd.DataFrame:
    """For each feed, which is what one campaign holds of one source of one unit: how closely its readings came."""
    return feeds.add_up(feed_days)


@family.asset
def monitors(feed_totals: pd.DataFrame) -> pd.DataFrame:
    """The feeds that are a monitor's, by their spacing or by the manifest."""
    return feeds.monitors(feed_totals)


@family.daily_asset(Context())
def records(readings: pd.DataFrame, monitors: pd.DataFrame) -> pd.DataFrame:
    """The readings that are few enough to use whole: samples, surveys, cases, and monitors' up to their last label."""
    return feeds.records(readings, monitors)


@family.asset
def samples(records: pd.DataFrame) -> pd.DataFrame:
    """The dated samples and surveys, from which the risk model learns."""
    return feeds.sampled(records).dropna(subset="time", ignore_index=True)


@family.daily_asset(Context(days_back=FRESH_DAYS + 1), record_windows="The rows of the feature store at the records.")
def windows(cleaned: pd.DataFrame, samples: pd.DataFrame, monitors: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The feature store: a row for each day with a gas sample, with what the other five sources showed up to it."""
    store = features.windows.build(cleaned, samples)
    return {"windows": store, "record_windows": feeds.at_records(store, samples, monitors)}


@family.candidate(
    network_candidate="The PI-Transformer as the one to name the fault, against the five-gas diagnosis.",
    severity_candidate="The PI-Transformer's severity, against a line on the logarithm of the gas.",
    location_candidate="The PI-Transformer's location, against the commonest one of each fault.",
)
def candidate(
    records: pd.DataFrame,
    record_windows: pd.DataFrame,
    equipment: pd.DataFrame,
    events: pd.DataFrame,
    limits: TransformerLimits,
    profile: Profile,
    seed: int,
) -> Candidate:
    """A five-gas diagnosis from the labelled samples and, where they have more sources, the PI-Transformer."""
    context = transformer.assess.Context(equipment, events, limits)
    return serving.diagnosis.train_candidate(records, record_windows, context, checkpoint_loader(limits), profile, seed)


@family.promotion
def served_loss(
    model: ModelArtifact,
    rows: pd.DataFrame,
    records: pd.DataFrame,
    record_windows: pd.DataFrame,
    equipment: pd.DataFrame,
    events: pd.DataFrame,
    limits: TransformerLimits,
) -> np.ndarray:
    context = transformer.assess.Context(equipment, events, limits)
    return serving.diagnosis.fault_losses("five_gas", model, rows, records, record_windows, context)


@family.promotion
def network_loss(
    model: ModelArtifact,
    rows: pd.DataFrame,
    records: pd.DataFrame,
    record_windows: pd.DataFrame,
    equipment: pd.DataFrame,
    events: pd.DataFrame,
    limits: TransformerLimits,
) -> np.ndarray:
    context = transformer.assess.Context(equipment, events, limits)
    return serving.diagnosis.fault_losses("network", model, rows, records, record_windows, context)


@family.promotion
def severity_loss(model: ModelArtifact, rows: pd.DataFrame, record_windows: pd.DataFrame) -> np.ndarray:
    return serving.network_outputs.losses("severity", model, rows, record_windows)


@family.promotion
def location_loss(model: ModelArtifact, rows: pd.DataFrame, record_windows: pd.DataFrame) -> np.ndarray:
    return serving.network_outputs.losses("location", model, rows, record_windows)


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


@family.asset_with(sample_evidence="The measurements on which their findings rest.")
def sample_assessments(
    records: pd.DataFrame,
    record_windows: pd.DataFrame,
    equipment: pd.DataFrame,
    events: pd.DataFrame,
    limits: TransformerLimits,
    model: ModelArtifact | None,
    network_model: ModelArtifact | None,
    severity_model: ModelArtifact | None,
    location_model: ModelArtifact | None,
    risk_model: ModelArtifact | None,
) -> dict[str, pd.DataFrame]:
    """The assessments of the samples, surveys and cases, which are judged together over the whole fleet."""
    rows, context = feeds.sampled(records), transformer.assess.Context(equipment, events, limits)
    risk = RiskModel.from_artifact(risk_model) if risk_model else None
    if len(rows) and any(models := (model, network_model, severity_model, location_model)):
        served = serving.diagnosis.Served(rows, record_windows, *models)
        found = serving.diagnosis.evaluate_with_models(served, context, risk)
    else:
        found = transformer.assess.evaluate_readings(rows, context, risk_model=risk)
    return {"sample_assessments": found.assessments, "sample_evidence": found.evidence}


# The network reads eight daily steps. A first load scores as far back as a status is held by default.
@family.daily_asset(Context(days_back=8), newest_days=60)
def scores(
    readings: pd.DataFrame,
    windows: pd.DataFrame,
    monitors: pd.DataFrame,
    model: ModelArtifact | None,
    network_model: ModelArtifact | None,
    severity_model: ModelArtifact | None,
    location_model: ModelArtifact | None,
) -> pd.DataFrame:
    """What the served diagnosis made of each monitor's reading when it was new, whether or not its gas was raised."""
    rows = feeds.of_monitors(readings, monitors)
    if len(rows) and any(models := (model, network_model, severity_model, location_model)):
        return serving.diagnosis.score(serving.diagnosis.Served(rows, windows, *models))
    return rows[["equipment_id", "time"]][:0]


def _look_back(limits: TransformerLimits) -> Context:
    """A tap changer is held against its first day, and a fault is remembered from before the oil was processed."""
    return Context(
        days_back=transformer.monitors.look_back_days(limits),
        rows_before=transformer.monitors.READINGS_BEFORE,
        days_ahead=transformer.monitors.SPIKE_DAYS,
        baseline_days=1,
        before_events=True,
    )


@family.assessments(_look_back)
def assessments(
    readings: pd.DataFrame,
    monitors: pd.DataFrame,
    scores: pd.DataFrame,
    sample_assessments: pd.DataFrame,
    sample_evidence: pd.DataFrame,
    equipment: pd.DataFrame,
    events: pd.DataFrame,
    limits: TransformerLimits,
    is_asked: Callable[[pd.DataFrame], np.ndarray],
) -> Evaluation:
    """Each reading's status from its gases, oil and other sources, C57.104's own, and the fault by each method."""
    sampled = Evaluation(sample_assessments, sample_evidence)
    context = transformer.assess.Context(equipment, events, limits)
    return transformer.monitors.evaluate_with_samples(readings, monitors, scores, sampled, context, is_asked)


@family.summary
def newest_assessments(assessments: pd.DataFrame) -> pd.DataFrame:
    """The newest assessment of each transformer."""
    return status.latest(assessments)


@family.asset
def verdicts(
    newest_assessments: pd.DataFrame,
    samples: pd.DataFrame,
    equipment: pd.DataFrame,
    events: pd.DataFrame,
    risk_model: ModelArtifact | None,
) -> pd.DataFrame:
    """The newest assessment of each transformer. Where a risk model serves, it also gives the monitors' urgency."""
    if not risk_model:
        return newest_assessments
    context, risk = transformer.assess.Context(equipment, events), RiskModel.from_artifact(risk_model)
    return transformer.monitors.with_model_urgency(newest_assessments, samples, context, risk)
