"""From arrester surveys and waveforms to verdicts."""

import numpy as np
import pandas as pd

from assets.factory.context import Context
from assets.factory.decorators import Family
from data_contracts.families.arrester import SCHEMA
from models import arrester
from models.arrester import features, rules, simulation
from models.arrester.limits import ArresterLimits
from models.arrester.look_back import CLEANING_DAYS, CLEANING_ROWS, REACH
from models.assessment import status
from models.assessment.evaluator import Evaluation
from models.ml.artifact import Candidate, ModelArtifact
from models.profile import Profile

family = Family(SCHEMA, ArresterLimits, lambda end, seed, profile: simulation.simulator.fleet(end, seed, profile))

_LOOK_BACK = Context(days_back=CLEANING_DAYS, rows_back=CLEANING_ROWS)
_ALL_DAYS = 100_000


@family.daily_asset(Context())
def indicators(readings: pd.DataFrame) -> pd.DataFrame:
    """Each acquisition's currents, phase angle, harmonics, discharges and section temperatures, with its defects."""
    return features.indicators.from_readings(readings)


@family.daily_asset(Context())
def windows(readings: pd.DataFrame, indicators: pd.DataFrame) -> pd.DataFrame:
    """The feature store: cycles of current and voltage, UHF pulses and the temperature field of each acquisition."""
    return features.windows.build(readings, indicators)


@family.daily_asset(_LOOK_BACK, daily_highs="Each new high within a UTC day of the usual total current and voltage.")
def feed_days(indicators: pd.DataFrame, events: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each campaign, arrester and UTC day: how many readings came, and how many close after the one before."""
    return {
        "feed_days": rules.history.feeds_by_day(indicators),
        "daily_highs": rules.history.highs_by_day(indicators, events),
    }


@family.summary
def feed_totals(feed_days: pd.DataFrame) -> pd.DataFrame:
    """For each campaign and arrester: how many readings came, and how many close after the one before."""
    return rules.history.add_up(feed_days)


@family.asset
def monitors(feed_totals: pd.DataFrame, equipment: pd.DataFrame) -> pd.DataFrame:
    """The campaigns and arresters whose readings are a monitor's, each with its first day."""
    return rules.history.monitors(feed_totals, equipment)


@family.summary
def record_highs(daily_highs: pd.DataFrame) -> pd.DataFrame:
    """Each record of an arrester's usual total current and voltage. Far below it, the arrester is de-energized."""
    return rules.history.record_highs(daily_highs)


@family.daily_asset(_LOOK_BACK)
def cleaned(
    indicators: pd.DataFrame, events: pd.DataFrame, monitors: pd.DataFrame, record_highs: pd.DataFrame
) -> pd.DataFrame:
    """The indicators, with flags for spikes, for monitors' readings and for an arrester that is energized."""
    return rules.history.clean(indicators, events, monitors, record_highs)


@family.summary
def reference_readings(cleaned: pd.DataFrame) -> pd.DataFrame:
    """The readings that count however old they are: every survey, and those that give a monitor's first values."""
    return rules.peers.references(cleaned)


@family.asset
def survey_comparisons(reference_readings: pd.DataFrame, equipment: pd.DataFrame) -> pd.DataFrame:
    """The comparisons of the surveys, which are made together over the whole fleet."""
    return rules.peers.compare_surveys(reference_readings, equipment)


# A day on either side, since monitors are matched by the nearest hour.
@family.daily_asset(Context(days_back=1, days_ahead=1, sisters=True, kin="monitors"))
def comparisons(
    cleaned: pd.DataFrame, reference_readings: pd.DataFrame, survey_comparisons: pd.DataFrame, equipment: pd.DataFrame
) -> pd.DataFrame:
    """Each acquisition against the arrester's own first values, and against its peers at the time."""
    return rules.peers.compare_stretch(cleaned, reference_readings, survey_comparisons, equipment)


@family.summary
def samples(windows: pd.DataFrame) -> pd.DataFrame:
    """The windows to learn from: those of each arrester's newest acquisitions in each labelled state."""
    return features.windows.newest_labelled(windows)


@family.summary
def labelled_comparisons(comparisons: pd.DataFrame) -> pd.DataFrame:
    """The comparisons that have a label, on which the temperature rule is scored against the network."""
    return comparisons[comparisons["label"].notna()].reset_index(drop=True)


@family.candidate()
def candidate(
    samples: pd.DataFrame, labelled_comparisons: pd.DataFrame, limits: ArresterLimits, profile: Profile, seed: int
) -> Candidate:
    """The CNN-LSTM that sparrow search finds, scored on unseen arresters against the temperature rule."""
    return arrester.serving.train_candidate(samples, labelled_comparisons, limits, profile, seed)


@family.promotion
def served_loss(model: ModelArtifact, rows: pd.DataFrame, samples: pd.DataFrame) -> np.ndarray:
    return arrester.serving.losses(model, rows, samples)


# The first model scores the whole history once, since a survey may stand for years.
@family.daily_asset(Context(), newest_days=_ALL_DAYS)
def scores(windows: pd.DataFrame, model: ModelArtifact | None) -> pd.DataFrame:
    """The degraded section that the served model named for each acquisition when it was new, and how surely."""
    return arrester.serving.predict(windows, model)


# Twice the reach: a measurement that stands was confirmed by the one before it.
@family.assessments(Context(days_back=2 * int(REACH.days), rows_back=2 * REACH.rows))
def assessments(
    comparisons: pd.DataFrame, scores: pd.DataFrame, events: pd.DataFrame, limits: ArresterLimits
) -> Evaluation:
    """A status for each acquisition from its currents, temperatures and discharges, and the section at fault."""
    return arrester.assess.assess_readings(comparisons, scores, events, limits, by_day=True)


@family.summary
def verdicts(assessments: pd.DataFrame) -> pd.DataFrame:
    """The newest assessment of each arrester."""
    return status.latest(assessments)
