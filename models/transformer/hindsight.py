"""Hindsight: how well our list, and plain rankings, would have foreseen the escalations of the home's own past.

On dates a year apart, the list is made again from what was known then, with the risk model that would have served.
"""

import numpy as np
import pandas as pd

from models.assessment import findings, status
from models.assessment.status import STATUS_NAMES
from models.errors import NotEnoughData
from models.evaluation.bootstrap import Estimate
from models.transformer import assess
from models.transformer.assess import Context
from models.transformer.risk import validation
from models.transformer.risk.escalations import ENERGY, HORIZON_DAYS, LARGEST_GAS, RECENT_DAYS, GasHistory

OURS, STANDARD = "gridhealth", "C57.104 status"
RANKINGS = {OURS: "our", STANDARD: "dga_status", LARGEST_GAS: "largest_gas", ENERGY: "energy"}
_YEAR_DAYS, _MAX_SAMPLES_JUDGED, _LEAST_DATES = 365, 200_000, 3
_RESAMPLES = 500
_TOO_LITTLE = "Hindsight needs about three years of laboratory samples, with an escalation in them."


def past_ranks(samples: pd.DataFrame, context: Context) -> pd.DataFrame:
    """A row for each past date and each unit that was sampled in the 548 days before it and the 400 after.

    It has our `status` then, whether the unit `has_escalated`, and each ranking's percentile among that date's units.
    """
    if samples.empty:
        raise NotEnoughData(_TOO_LITTLE)
    history = GasHistory(context.samples(samples))
    first, last = history.span
    dates = last - HORIZON_DAYS - _YEAR_DAYS * np.arange(max(_MAX_SAMPLES_JUDGED // max(len(samples), 1), _LEAST_DATES))
    tables = [_ranks_on(day, samples, context, history) for day in dates[dates >= first + RECENT_DAYS][::-1]]
    if not any(table["has_escalated"].any() for table in tables):
        raise NotEnoughData(_TOO_LITTLE)
    return pd.concat(tables, ignore_index=True)


def scores(ranks: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """A row for each ranking, over all dates, with 95% intervals from resampling the units.

    `times_plain` is its average precision over that of the better of the largest gas and the energy intensity.
    """
    outcome, (unit, units) = ranks["has_escalated"].to_numpy(dtype=bool), pd.factorize(ranks["equipment_id"])
    drawn = np.random.default_rng(seed).multinomial(len(units), np.full(len(units), 1 / len(units)), _RESAMPLES)
    weights = np.vstack([np.ones(len(units), dtype=np.int16), drawn.astype(np.int16)])[:, unit]
    percentiles = {name: ranks[f"{column}_percentile"].to_numpy() for name, column in RANKINGS.items()}
    precision = {name: average_precision(outcome, values, weights) for name, values in percentiles.items()}
    plain = max(precision[LARGEST_GAS], precision[ENERGY], key=lambda values: values[0])
    rows = [
        {
            "ranking": name,
            "units": len(ranks),
            "escalations": outcome.sum(),
            **_with_interval("average_precision", precision[name]),
            "caught_in_top_tenth": round(_caught(outcome, values, np.array([0.1]))[0]),
            **_with_interval("times_plain", precision[name] / plain),
            "dates": ranks["time"].nunique(),
        }
        for name, values in percentiles.items()
    ]
    return pd.DataFrame(rows)


def gain_curves(ranks: pd.DataFrame) -> pd.DataFrame:
    """For each ranking, the share of the escalations that visiting each share of its top would have found."""
    outcome, visited = ranks["has_escalated"].to_numpy(dtype=bool), np.linspace(0, 1, 51)
    caught = {
        name: _caught(outcome, ranks[f"{column}_percentile"].to_numpy(), visited) for name, column in RANKINGS.items()
    }
    curves = [
        pd.DataFrame({"ranking": name, "visited_pct": 100 * visited, "caught_pct": 100 * found / outcome.sum()})
        for name, found in caught.items()
    ]
    return pd.concat(curves, ignore_index=True)


def average_precision(outcome: np.ndarray, score: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The mean, over the true outcomes, of the share of true ones among all that score as high or higher.

    Args:
        weights: Shaped (weighting, row). There is a result for each weighting.

    Example:
        >>> average_precision(np.array([True, False, True]), np.array([3, 2, 1]), np.ones((1, 3))).round(3).tolist()
        [0.833]
    """
    order = np.argsort(-score, kind="stable")
    ends = np.flatnonzero(np.diff(score[order], append=-np.inf))
    visited, found = (values[:, order].cumsum(axis=1)[:, ends] for values in (weights, weights * outcome))
    with np.errstate(invalid="ignore"):
        return np.asarray((np.diff(found, prepend=0) * found / np.maximum(visited, 1)).sum(axis=1) / found[:, -1])


def _ranks_on(day: float, samples: pd.DataFrame, context: Context, history: GasHistory) -> pd.DataFrame:
    now = pd.Timestamp(round(day * 86400), unit="s", tz="UTC").as_unit("us")
    served = validation.model_if_earned(history, history.days[history.is_laboratory & (history.days <= day)].max())
    assessments, evidence = assess.evaluate_readings(samples[samples["time"] <= now], context, risk_model=served)
    found, dates = findings.standing(evidence, context.events, now, now, findings.Staleness())
    outcomes = history.outcomes(np.array([day]), day + HORIZON_DAYS)
    units = history.identity.iloc[outcomes.last].reset_index(drop=True)
    verdicts = (
        findings.verdicts(found, dates, status.latest(assessments)).set_index("equipment_id").loc[units["equipment_id"]]
    )

    concern = pd.Categorical(verdicts["status"], STATUS_NAMES).codes
    # As in the fleet's list: by status, then fresh evidence before late, then by urgency.
    place = 4 * concern.astype(int) + 2 * ~verdicts["is_stale"] + verdicts["urgency"].rank(pct=True)
    keys = {OURS: place, STANDARD: verdicts["dga_status"].fillna(0).astype(float)}
    keys |= {name: values[outcomes.last] for name, values in history.plain_rankings.items()}
    return units.assign(
        time=now,
        status=verdicts["status"].array,
        risk=verdicts["risk"].array,
        has_escalated=outcomes.has_escalated,
        **{
            f"{RANKINGS[name]}_percentile": 100 * pd.Series(np.asarray(key)).rank(pct=True)
            for name, key in keys.items()
        },
    )


def _caught(outcome: np.ndarray, percentile: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The escalations among these shares of the top. Of units that tie, a part holds its share of theirs."""
    by_place = pd.Series(outcome).groupby(-percentile).agg(["size", "sum"]).cumsum()
    return np.interp(shares * len(outcome), np.append(0, by_place["size"]), np.append(0, by_place["sum"]))


def _with_interval(name: str, values: np.ndarray) -> dict[str, float]:
    return Estimate(values[0], *np.nanpercentile(values[1:], [2.5, 97.5])).named(name)
