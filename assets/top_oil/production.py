"""From top-oil readings to forecasts and verdicts."""

import numpy as np
import pandas as pd

from assets.factory.context import Context
from assets.factory.decorators import Family
from data_contracts.families.top_oil import SCHEMA
from models import top_oil
from models.assessment import status
from models.assessment.evaluator import Evaluation
from models.ml.artifact import Candidate, ModelArtifact
from models.profile import Profile
from models.top_oil import features, look_back, ml, rules
from models.top_oil.limits import OilLimits

family = Family(SCHEMA, OilLimits, lambda end, seed, profile: top_oil.simulator.fleet(end, seed, profile))


# A day ahead, since only the next reading shows a gap to be short.
@family.daily_asset(Context(days_back=look_back.WINDOW_DAYS, days_ahead=1))
def cleaned(readings: pd.DataFrame, equipment: pd.DataFrame) -> pd.DataFrame:
    """Each transformer on an hourly grid, with spikes and short gaps bridged and frozen sensors flagged."""
    return features.resample.resample_all(features.resample.derive_load(readings, equipment))


@family.daily_asset(Context(days_back=look_back.WINDOW_DAYS))
def windows(cleaned: pd.DataFrame) -> pd.DataFrame:
    """The feature store: for each hour, the newest values of the VMD modes of the week up to it."""
    return features.windows.build(cleaned)


@family.daily_asset(Context(days_back=look_back.SENSOR_DAYS))
def hot_spots(readings: pd.DataFrame, equipment: pd.DataFrame) -> pd.DataFrame:
    """For each reading with a load: the winding's hot spot by IEC 60076-7, and how fast it ages the paper."""
    return rules.hot_spot.by_reading(readings, equipment)


@family.daily_asset(Context(days_back=look_back.COOLING_DAYS, baseline_days=look_back.BASELINE_DAYS))
def heating(
    cleaned: pd.DataFrame, hot_spots: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame, limits: OilLimits
) -> pd.DataFrame:
    """For each hour with a load: the oil that IEC 60076-7 expects, any excess over it, the hot spot and the ageing."""
    return rules.heating.by_hour(cleaned, hot_spots, equipment, events, limits)


@family.daily_asset(Context())
def life_by_day(hot_spots: pd.DataFrame, limits: OilLimits) -> pd.DataFrame:
    """For each transformer and UTC day with a load: the life used, and the hot spot's peak and time over its limit."""
    return rules.ageing.by_day(hot_spots, limits)


@family.summary_with(lambda totals: rules.ageing.add_up(totals))
def life(life_by_day: pd.DataFrame) -> pd.DataFrame:
    """For each transformer with a load: the hours seen and the life used, over its whole history."""
    return rules.ageing.add_up(life_by_day)


@family.excerpt(Context(days_back=look_back.STATE_DAYS))
def thermal_state(
    readings: pd.DataFrame, heating: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame
) -> pd.DataFrame:
    """Each transformer's thermal state at its last reading, and the constants that fit its last four weeks."""
    return rules.thermal_state.last_states(readings, heating, equipment, events)


@family.asset
def loadability(thermal_state: pd.DataFrame, limits: OilLimits) -> pd.DataFrame:
    """The load that each transformer can carry for 30 minutes, 4 hours and a day, and the limit that sets it."""
    return rules.loading.loadability(thermal_state, limits)


@family.excerpt(Context(days_back=1))
def ageing(hot_spots: pd.DataFrame, life: pd.DataFrame, thermal_state: pd.DataFrame) -> pd.DataFrame:
    """For each transformer with a load: the insulation life used, and the thermal constants fitted to it."""
    return rules.ageing.by_unit(hot_spots, life, thermal_state)


@family.excerpt(
    Context(days_back=look_back.MAX_TRAINING_DAYS), look_back.MAX_TRAINING_HOURS, look_back.MIN_TRAINING_DAYS
)
def training_hours(windows: pd.DataFrame) -> pd.DataFrame:
    """The newest two years of the feature store, or as much of them as a million hours allow for the whole fleet."""
    return windows


@family.candidate(
    backtest="Forecasts from every origin in the last fifth of each series, by models fitted before it.",
    backtest_scores="The backtest's error and coverage by transformer, model and horizon, and each model's share.",
)
def candidate(
    training_hours: pd.DataFrame, outlook: pd.DataFrame, equipment: pd.DataFrame, profile: Profile, seed: int
) -> Candidate:
    """A forecaster for each transformer, chosen on validation and scored on the last fifth of its series."""
    return top_oil.serving.train_candidate(training_hours, profile, seed, features.outlook.Outlooks(outlook, equipment))


@family.promotion
def served_loss(
    model: ModelArtifact,
    rows: pd.DataFrame,
    training_hours: pd.DataFrame,
    outlook: pd.DataFrame,
    equipment: pd.DataFrame,
) -> np.ndarray:
    return top_oil.serving.losses(model, rows, training_hours, features.outlook.Outlooks(outlook, equipment))


@family.excerpt(Context(days_back=look_back.FORECAST_DAYS))
def forecasts(
    readings: pd.DataFrame,
    windows: pd.DataFrame,
    outlook: pd.DataFrame,
    equipment: pd.DataFrame,
    model: ModelArtifact | None,
) -> pd.DataFrame:
    """Oil temperature 1 to 24 hours after each transformer's last reading, with a 90% interval."""
    readings = features.resample.derive_load(readings, equipment)
    return ml.forecaster.forecast_next_day(readings, windows, model, features.outlook.Outlooks(outlook, equipment))


@family.asset
def forecast_peaks(forecasts: pd.DataFrame) -> pd.DataFrame:
    """The peak of each forecast and of its interval, at the time of the reading from which it starts."""
    return top_oil.assess.forecast_peaks(forecasts)


@family.assessments(Context(days_back=look_back.SENSOR_DAYS, rows_back=look_back.FINDING_ROWS))
def assessments(
    readings: pd.DataFrame,
    hot_spots: pd.DataFrame,
    heating: pd.DataFrame,
    forecast_peaks: pd.DataFrame,
    equipment: pd.DataFrame,
    events: pd.DataFrame,
    limits: OilLimits,
) -> Evaluation:
    """A status for each reading, from its oil, hot spot, load and cooling; the newest also weighs the forecast."""
    return top_oil.assess.assess_readings(readings, hot_spots, heating, forecast_peaks, equipment, events, limits)


@family.summary
def verdicts(assessments: pd.DataFrame) -> pd.DataFrame:
    """The newest assessment of each transformer."""
    return status.latest(assessments)
