"""Whether the risk model has earned its place: its forecasts from past dates, against those of the plain rankings."""

import numpy as np
import pandas as pd

from models.errors import NotEnoughData
from models.transformer.risk import model
from models.transformer.risk.escalations import HORIZON_DAYS, GasHistory
from models.transformer.risk.model import RiskModel

_DATES, _YEAR_DAYS = 3, 365
_LEAST_ESCALATIONS = 5


def log_loss(chance: np.ndarray, has_escalated: np.ndarray) -> np.ndarray:
    """The loss of each forecast. Less is better, and only a calibrated forecast can be best."""
    return -np.log(np.where(has_escalated, chance, 1 - chance).clip(1e-6))


def forecasts(history: GasHistory, until: float) -> pd.DataFrame:
    """For up to three yearly dates whose outcome was known by `until`, the forecasts made from what was known then.

    Returns:
        A row for each unit and date: `day`, `last`, `has_escalated`, the model's `risk`, and under each plain
        ranking's name the chance that a logistic curve on it gives.
    """
    dates = until - HORIZON_DAYS - _YEAR_DAYS * np.arange(_DATES)
    table = pd.concat([_forecasts_from(history, day) for day in dates], ignore_index=True)
    if table.empty or table["has_escalated"].sum() < _LEAST_ESCALATIONS:
        raise NotEnoughData(
            f"A risk model is tested on past dates, and needs about two years of laboratory samples with "
            f"{_LEAST_ESCALATIONS} escalations. Until then the largest gas orders the units within a status."
        )
    return table


def losses(history: GasHistory, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, str]:
    """The model's loss on each of these `forecasts`; that of the better plain ranking, and its name."""
    outcome = table["has_escalated"].to_numpy(dtype=bool)
    plain = {name: log_loss(table[name].to_numpy(), outcome) for name in history.plain_rankings}
    better = min(plain, key=lambda name: plain[name].mean())
    return log_loss(table["risk"].to_numpy(), outcome), plain[better], better


def model_if_earned(history: GasHistory, until: float) -> RiskModel | None:
    """The model that would have served on this day, or None."""
    try:
        ours, plain, _ = losses(history, forecasts(history, until))
        return RiskModel.fit(history, until) if ours.mean() < plain.mean() else None
    except NotEnoughData:
        return None


def _forecasts_from(history: GasHistory, day: float) -> pd.DataFrame:
    try:
        fitted, known = RiskModel.fit(history, day), model.training_outcomes(history, day)
    except NotEnoughData:
        return pd.DataFrame()
    if known.has_escalated.all() or not known.has_escalated.any():
        return pd.DataFrame()
    tested = history.outcomes(np.array([day]), day + HORIZON_DAYS)
    table = {"day": tested.day, "last": tested.last, "has_escalated": tested.has_escalated}
    table["risk"] = fitted.predict(history, tested.last)
    for name, values in history.plain_rankings.items():
        inputs = [np.log(np.column_stack([values[each.last] + 0.05, each.seen_share])) for each in (known, tested)]
        table[name] = model.probability(model.fit_logistic(inputs[0], known.has_escalated), inputs[1])
    return pd.DataFrame(table)
