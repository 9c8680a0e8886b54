"""From top-oil readings to forecasts and verdicts."""

import numpy as np
import pandas as pd

from assets.factory.decorators import Family
from data_contracts.families.top_oil import SCHEMA
from models import top_oil
from models.assessment import status
from models.assessment.evaluator import Evaluation
from models.ml.artifact import Candidate, ModelArtifact
from models.profile import Profile
from models.top_oil import features, ml, rules
from models.top_oil.limits import OilLimits

family = Family(SCHEMA, OilLimits, lambda end, seed, profile: top_oil.simulator.fleet(end, seed, profile))


@family.asset
def cleaned(readings: pd.DataFrame, equipment: pd.DataFrame) -> pd.DataFrame:
    """Each transformer on an hourly grid, with spikes and short gaps bridged and frozen sensors flagged."""
    return features.resample.resample_all(features.resample.derive_load(readings, equipment))


@family.asset
def windows(cleaned: pd.DataFrame) -> pd.DataFrame:
    """The feature store: for each hour, the newest values of the VMD modes of the week up to it."""
    return features.windows.build(cleaned)


@family.asset
def hot_spots(readings: pd.DataFrame, equipment: pd.DataFrame) -> pd.DataFrame:
    """For each reading with a load: the winding's hot spot by IEC 60076-7, and how fast it ages the paper."""
    return rules.hot_spot.by_reading(readings, equipment)


@family.asset
def heating(
    cleaned: pd.DataFrame, hot_spots: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame, limits: OilLimits
) -> pd.DataFrame:
    """For each hour with a load: the oil that IEC 60076-7 expects, any excess over it, the hot spot and the ageing."""
    return rules.heating.by_hour(cleaned, hot_spots, equipment, events, limits)


@family.asset
def thermal_state(
    readings: pd.DataFrame, heating: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame
) -> pd.DataFrame:
    """Each transformer's thermal state at its last reading, and the constants that fit its last four weeks."""
    return rules.thermal_state.last_states(readings, heating, equipment, events)


@family.asset
def loadability(thermal_state: pd.DataFrame, limits: OilLimits) -> pd.DataFrame:
    """The load that each transformer can carry for 30 minutes, 4 hours and a day, and the limit that sets it."""
    return rules.loading.loadability(thermal_state, limits)


@family.asset
def ageing(hot_spots: pd.DataFrame, thermal_state: pd.DataFrame, limits: OilLimits) -> pd.DataFrame:
    """For each transformer with a load: the insulation life used, and the thermal constants fitted to it."""
    return rules.hot_spot.ageing(hot_spots, thermal_state, limits)


@family.candidate(
    backtest="Forecasts from every origin in the last fifth of each series, by models fitted before it.",
    backtest_scores="The backtest's error and coverage by transformer, model and horizon, and each model's share.",
)
def candidate(windows: pd.DataFrame, profile: Profile, seed: int) -> Candidate:
    """A forecaster for each transformer, chosen on validation and scored on the last fifth of its series."""
    return top_oil.serving.train_candidate(windows, profile, seed)


@family.promotion
def served_loss(model: ModelArtifact, rows: pd.DataFrame, windows: pd.DataFrame) -> np.ndarray:
    return top_oil.serving.losses(model, rows, windows)


@family.asset
def forecasts(
    readings: pd.DataFrame, windows: pd.DataFrame, equipment: pd.DataFrame, model: ModelArtifact | None
) -> pd.DataFrame:
    """Oil temperature 1 to 24 hours after each transformer's last reading, with a 90% interval."""
    return ml.forecaster.forecast_next_day(features.resample.derive_load(readings, equipment), windows, model)


@family.assessments
def assessments(
    readings: pd.DataFrame,
    hot_spots: pd.DataFrame,
    heating: pd.DataFrame,
    forecasts: pd.DataFrame,
    equipment: pd.DataFrame,
    events: pd.DataFrame,
    limits: OilLimits,
) -> Evaluation:
    """A status for each reading, from its oil, hot spot, load and cooling; the newest also weighs the forecast."""
    return top_oil.assess.assess_readings(readings, hot_spots, heating, forecasts, equipment, events, limits)


@family.asset
def verdicts(assessments: pd.DataFrame) -> pd.DataFrame:
    """The newest assessment of each transformer."""
    return status.latest(assessments)
