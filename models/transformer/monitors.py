"""Monitors are judged a stretch at a time, and laboratory samples whole. Here the two are put together."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd

from models import runs
from models.assessment.evaluator import Evaluation
from models.assessment.findings import Staleness
from models.assessment.rules import Reach
from models.assessment.sentences import format_dates
from models.assessment.status import STATUS_NAMES, Status
from models.transformer import assess, diagnosis, feeds, gases
from models.transformer.assess import UNMEASURED, Context
from models.transformer.gases import GASES
from models.transformer.history import MONTH_DAYS
from models.transformer.limits import TransformerLimits
from models.transformer.risk.escalations import GasHistory
from models.transformer.risk.model import RiskModel
from models.transformer.rules.gassing.monitor import SPIKE_DAYS, SPIKE_SHOWN_DAYS

# A rise is taken from a median of three readings, also across an outage, and a historian may stamp each gas apart.
READINGS_BEFORE = 4 * len(GASES)
_READING = ["equipment_id", "time"]


def look_back_days(limits: TransformerLimits) -> int:
    """The days before a reading that decide its findings: a status is held, and it came from a month's rise."""
    return math.ceil(max(limits.hold_days, SPIKE_SHOWN_DAYS + SPIKE_DAYS)) + MONTH_DAYS + 1


def evaluate_with_samples(
    readings: pd.DataFrame,
    monitors: pd.DataFrame,
    scores: pd.DataFrame,
    sampled: Evaluation,
    context: Context,
    is_asked: Callable[[pd.DataFrame], np.ndarray],
) -> Evaluation:
    """The evaluation of these monitors' readings, joined to that of the same units' other readings.

    Args:
        monitors: From `feeds.monitors`.
        scores: What the served models said of some of the readings.
        sampled: Of the readings that are of no monitor.
        is_asked: Tells the readings to evaluate from those that are only their look back.
    """
    rows = feeds.of_monitors(readings, monitors)
    if rows.empty:
        return sampled
    rows["is_sealed"] = _is_sealed(rows, monitors, sampled.assessments)
    said = rows[_READING].merge(scores.drop_duplicates(_READING), how="left", on=_READING)
    probabilities = gases.to_array(said, diagnosis.PROBABILITY_COLUMNS)
    # A sample shows the monitor's newest reading, unless that is stale.
    shifts = pd.to_timedelta(range(math.ceil(Staleness().monitor_days) + 1), unit="D")
    is_shown = np.any([is_asked(rows[_READING].assign(time=rows["time"] + shift)) for shift in shifts], axis=0)
    stretch = assess.Stretch(is_shown, Reach(look_back_days(context.limits), 0))
    assessments, evidence = assess.evaluate_readings(rows, context, lambda at, _: probabilities[at], stretch=stretch)
    assessments = diagnosis.with_network_columns(assessments, said.loc[assessments.index])
    if sampled.assessments.empty:
        return Evaluation(assessments, evidence)
    evidence = pd.concat([evidence, sampled.evidence], ignore_index=True)
    return Evaluation(_join(assessments, sampled.assessments, context.events), evidence)


def with_model_urgency(
    verdicts: pd.DataFrame, samples: pd.DataFrame, context: Context, model: RiskModel
) -> pd.DataFrame:
    """The verdicts, with each monitor's `urgency` from the risk model, so that it ranks among the sampled units."""
    newest = verdicts.loc[verdicts["is_monitor"].eq(True)].filter(["campaign", *_READING, "is_monitor", *GASES])
    if newest.empty:
        return verdicts
    rows = pd.concat([samples[samples["equipment_id"].isin(newest["equipment_id"])], newest])
    history = GasHistory(context.samples(rows.sort_values(_READING, kind="stable", ignore_index=True)))
    chances = pd.Series(model.predict(history, np.arange(len(history.rows))), history.identity["equipment_id"])
    urgency = verdicts["equipment_id"].map(chances.groupby(level=0).last())
    return verdicts.assign(urgency=urgency.fillna(verdicts["urgency"]))


def _is_sealed(rows: pd.DataFrame, monitors: pd.DataFrame, sampled: pd.DataFrame) -> np.ndarray:
    """The column of C57.104 for each reading: by the monitor's own O2/N2, or else that of the sample before it."""
    own = rows["equipment_id"].map(monitors.groupby("equipment_id")["is_sealed"].first()).astype("boolean")
    if "is_sealed" in sampled:
        own = own.fillna(runs.newest_before(rows, sampled, "is_sealed").astype("boolean"))
    return own.to_numpy(dtype=bool, na_value=False)


def _join(monitored: pd.DataFrame, sampled: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """Both kinds of assessment in one table. Each row also shows what stands from the newest of the other kind."""
    both = pd.concat([sampled, monitored], ignore_index=True).sort_values(_READING, kind="stable")
    is_monitored, both = both.index.to_numpy() >= len(sampled), both.reset_index(drop=True)
    own, days = np.arange(len(both)), runs.days_of(both["time"])
    life = runs.run_numbers(runs.unit_numbers(both), runs.last_event_days(both, events, "replacement", "repair"))
    other = np.where(is_monitored, runs.last_where(~is_monitored, life), runs.last_where(is_monitored, life))
    other = np.where((other < 0) | (~is_monitored & (days - days[other] > Staleness().monitor_days)), own, other)

    # That one kind has measured no gas says nothing against the other.
    concern = np.where(both["action"].eq(UNMEASURED.action), -1, pd.Categorical(both["status"], STATUS_NAMES).codes)
    is_stale = (concern[other] == Status.NORMAL) & (days - days[other] > Staleness().sample_days)
    is_worse = (concern[other] > concern) & ~is_stale
    has_no_gas, is_named = both[GASES].isna().all(axis=1).to_numpy(), diagnosis.names_fault(both).to_numpy()
    is_diagnosed = has_no_gas | (is_named[other] & (is_worse | ~is_named))
    takes_other = {"^(status|action)$": is_worse, "^risk": is_monitored, diagnosis.COLUMN_PATTERN: is_diagnosed}
    takes_other[f"^(is_monitor|is_sealed|urgency|dga_status|limit[12]_.*|rate_.*|{'|'.join(GASES)})$"] = has_no_gas
    for pattern, is_taken in takes_other.items():
        columns = both.filter(regex=pattern)
        both[list(columns)] = columns.take(np.where(is_taken, other, own)).set_axis(both.index)

    reason, of_other = both["reason"], both["reason"].take(other).set_axis(both.index)
    is_dated = is_worse & (concern[other] == Status.NORMAL) & ~of_other.str.startswith("On ")
    of_other = ("On " + format_dates(np.where(is_dated, days[other], np.nan)) + ": ").fillna("") + of_other
    first, second = reason.mask(is_worse, of_other), of_other.mask(is_worse, reason)
    has_two = (other != own) & (np.minimum(concern, concern[other]) > Status.NORMAL)
    return both.assign(reason=first + (" " + second).where(has_two, ""))
