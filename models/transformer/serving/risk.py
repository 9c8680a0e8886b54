"""Trains the candidate for the risk of an escalation. It needs no labels."""

import numpy as np
import pandas as pd

from models.errors import NotEnoughData
from models.ml.artifact import Candidate, ModelArtifact
from models.transformer.assess import Context
from models.transformer.risk import model, validation
from models.transformer.risk.escalations import HORIZON_DAYS, GasHistory
from models.transformer.risk.model import RiskModel

_KEY = ["equipment_id", "day"]


def train_candidate(samples: pd.DataFrame, context: Context) -> Candidate:
    """The model that all the samples teach, scored by what its recipe would have forecast on past dates."""
    if samples.empty or not (history := GasHistory(context.samples(samples))).is_laboratory.any():
        raise NotEnoughData("A risk model learns from dated laboratory samples, and there are none.")
    until = history.span[1]
    tested = validation.forecasts(history, until)
    loss, baseline_loss, baseline = validation.losses(history, tested)
    learned = model.training_outcomes(history, until)
    expected, found = tested["risk"].sum(), tested["has_escalated"].sum()
    return Candidate(
        RiskModel.fit(history, until).to_artifact(),
        "a logistic regression on each gas's level, past and distance from an escalation",
        "log loss of the chance of an escalation",
        f"the {baseline}, calibrated",
        _identity(history, tested["last"].to_numpy(), tested["day"].to_numpy()).assign(
            loss=loss, baseline_loss=baseline_loss
        ),
        _identity(history, learned.last, np.minimum(learned.day + HORIZON_DAYS, until)),
        notes=[
            f"On the past dates it expected {expected:.0f} escalations among {len(tested):,} units, and {found} came."
        ],
    )


def losses(artifact: ModelArtifact, rows: pd.DataFrame, samples: pd.DataFrame, context: Context) -> np.ndarray:
    """The loss of a stored model on each of these held-out units and dates."""
    history = GasHistory(context.samples(samples))
    outcomes = history.outcomes(np.unique(rows["day"]), history.span[1])
    loss = validation.log_loss(
        RiskModel.from_artifact(artifact).predict(history, outcomes.last), outcomes.has_escalated
    )
    scored = _identity(history, outcomes.last, outcomes.day).assign(loss=loss).drop_duplicates(_KEY, keep="last")
    return rows[_KEY].merge(scored, on=_KEY, how="left", validate="many_to_one")["loss"].to_numpy()


def _identity(history: GasHistory, last: np.ndarray, day: np.ndarray) -> pd.DataFrame:
    time = pd.to_datetime((day * 86400).round(), unit="s", utc=True).as_unit("us")
    return history.identity.iloc[last].reset_index(drop=True).assign(time=time, day=day)
