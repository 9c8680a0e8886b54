"""The risk model: one small logistic regression for the chance that a gas passes a level, shared by the four gases.

Escalations are few. So it also learns from lesser rises of the same kind, with the level as one of its inputs, and
from the dates whose 400 days are not yet over, with the share that has passed as another.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.assessment.sentences import format_numbers, take_text
from models.errors import NotEnoughData
from models.ml.artifact import ModelArtifact
from models.transformer.gases import CO, GASES, NAMES
from models.transformer.risk.escalations import ENERGY, WATCHED, GasHistory, Outcomes, log_level, threshold_ppm

_SCALES = (1, 1 / 2, 1 / 4, 1 / 8)
_STEP_DAYS, _MAX_DATES, _MAX_OUTCOMES = 91, 60, 20_000
_LEAST_RISES = 30
_INVERSE_PENALTY = 0.1
# The inputs that belong to the unit, in the order of `_inputs`, as they are named among its drivers.
_DRIVERS = (
    "a small further rise would be an escalation",
    "its level over the last year has been high",
    "it has had a peak in the last two years",
    "the hydrocarbons hold much energy",
    "carbon monoxide is high",
)


@dataclass(frozen=True)
class RiskModel:
    """A fitted model.

    Attributes:
        weights: Of the inputs, and last the intercept.
        means: Of the unit's own inputs over the fleet, shaped (gas, input); drivers are told from these.
        calibration: The slope and intercept that turn the log odds of independent gases into those observed.
        average: The mean risk of the units that it learned from.
    """

    weights: np.ndarray
    means: np.ndarray
    calibration: np.ndarray
    average: float

    @classmethod
    def fit(cls, history: GasHistory, until: float) -> "RiskModel":
        """The model that the samples up to this day teach."""
        outcomes = training_outcomes(history, until)
        inputs = np.concatenate([_inputs(history, outcomes.last, scale, outcomes.seen_share) for scale in _SCALES])
        last_ppm = history.watched[outcomes.last]
        has_risen = np.concatenate([outcomes.highest > threshold_ppm(last_ppm, scale) for scale in _SCALES])
        any_risen = np.asarray(has_risen.any(axis=1))
        if not _LEAST_RISES <= any_risen.sum() <= len(any_risen) - _LEAST_RISES:
            raise NotEnoughData("Too few gases have risen so far for a model to learn from.")
        weights = fit_logistic(inputs.reshape(-1, inputs.shape[2]), has_risen.ravel(), _INVERSE_PENALTY)
        calibration = fit_logistic(_odds_of_any(_linear(weights, inputs))[:, None], any_risen)
        means = inputs[: len(last_ppm), :, : len(_DRIVERS)].mean(axis=0)
        average = cls(weights, means, calibration, 0).predict(history, outcomes.last).mean()
        return cls(weights, means, calibration, float(average))

    @classmethod
    def from_artifact(cls, artifact: ModelArtifact) -> "RiskModel":
        return cls(**artifact.arrays, average=artifact.settings["average"])

    def to_artifact(self) -> ModelArtifact:
        arrays = {"weights": self.weights, "means": self.means, "calibration": self.calibration}
        return ModelArtifact({"average": self.average}, arrays)

    def predict(self, history: GasHistory, last: np.ndarray) -> np.ndarray:
        """The chance of an escalation after each of these samples."""
        return probability(self.calibration, _odds_of_any(_linear(self.weights, _inputs(history, last)))[:, None])

    def drivers(self, history: GasHistory, last: np.ndarray) -> pd.Series:
        """In words, the gas likeliest to escalate after each sample, and what most sets it above the fleet's."""
        inputs, rows = _inputs(history, last), np.arange(len(last))
        gas = _linear(self.weights, inputs).argmax(axis=1)
        weights = self.weights[: len(_DRIVERS)]
        # An input is named only where it has the sense of its words: the first is a distance, the others are sizes.
        sense = np.sign(weights) == np.where(np.arange(len(weights)) == 0, -1, 1)
        effects = (inputs[rows, gas, : len(_DRIVERS)] - self.means[gas]) * weights * sense
        first, second = (np.where(effects[rows, each] > 0.2, each, -1) for each in np.argsort(-effects, axis=1).T[:2])
        ppm = history.watched[last]
        text = take_text([NAMES[GASES[each]].capitalize() for each in WATCHED], gas) + " is at "
        text += format_numbers(ppm[rows, gas]) + " ppm, and would escalate past "
        text += format_numbers(threshold_ppm(ppm)[rows, gas]) + " ppm"
        return (
            text
            + (": " + take_text(_DRIVERS, first)).fillna("")
            + (", and " + take_text(_DRIVERS, second)).fillna("")
            + "."
        )


def training_outcomes(history: GasHistory, until: float) -> Outcomes:
    """What followed the quarterly dates before this day. A large fleet gives only its newest dates."""
    dates = until - _STEP_DAYS * np.arange(1, _MAX_DATES + 1)
    dates = dates[dates > history.span[0]][: max(_MAX_OUTCOMES // max(len(history.last_samples(until)), 1), 8)]
    if not len(dates):
        raise NotEnoughData("The laboratory samples span too short a time for a model to learn from.")
    return history.outcomes(dates, until)


def fit_logistic(inputs: np.ndarray, outcome: np.ndarray, inverse_penalty: float = 1) -> np.ndarray:
    """The weights of a logistic regression, and last its intercept."""
    from sklearn.linear_model import LogisticRegression

    fitted = LogisticRegression(C=inverse_penalty, solver="newton-cholesky").fit(inputs, outcome)
    return np.append(fitted.coef_[0], fitted.intercept_)


def probability(weights: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """What a logistic regression with these weights gives."""
    return np.asarray(1 / (1 + np.exp(-_linear(weights, inputs))))


def _inputs(history: GasHistory, last: np.ndarray, scale: float = 1, seen_share: np.ndarray | float = 1) -> np.ndarray:
    """The inputs after these samples, shaped (sample, gas, input): the unit's own, and then those of the question."""
    ppm = history.watched[last]
    threshold = log_level(threshold_ppm(ppm, scale))
    columns = [
        np.log(np.maximum(threshold - log_level(ppm), 0.02)),
        history.usual_level[last],
        history.peak_level[last],
        np.log(history.plain_rankings[ENERGY][last, None] + 0.05),
        np.log(history.ppm[last, CO, None] + 50),
        threshold,
        np.log(np.reshape(seen_share, (-1, 1))),
        *np.eye(len(WATCHED)),
    ]
    return np.stack(np.broadcast_arrays(*columns), axis=2)


def _linear(weights: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    return np.asarray(inputs @ weights[:-1] + weights[-1])


def _odds_of_any(log_odds: np.ndarray) -> np.ndarray:
    """The log odds that any gas passes its level, were they independent."""
    return np.asarray(np.log(np.expm1(np.logaddexp(0, log_odds).sum(axis=1))))
