"""The five-gas diagnosis: a random forest fitted to the labels, pooled with priors from the standards' methods.

Published labels are noisy. Collections exchange columns, copy one another, and draw the line between the two
discharges in different places. So copies share one vote, and the forest is pooled with two fixed priors that
no label can move: the standards' methods under measurement error, and Duval's zone, which counts for more
the further the gas stands above the background.
"""

from dataclasses import asdict, dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.ensemble import RandomForestClassifier

from models.ml.artifact import ModelArtifact
from models.transformer import faults
from models.transformer.faults import PD, STATES, T1, T2, T3, N
from models.transformer.gases import C2H4, C2H6
from models.transformer.ml import overruling
from models.transformer.ml.overruling import Overrule
from models.transformer.rules import duval, ratios, rule_diagnosis

_FLOOR_PPM = 0.2
# Neither the forest nor the physics may rule a state out.
_FOREST_FLOOR, _PHYSICS_FLOOR = 0.02, 0.1
_PHYSICS_WEIGHT, _NO_FAULT_HANDICAP = 0.5, 0.3
# Duval's zone gains one nat for each tenfold of gas above this sum, up to the most.
_BACKGROUND_SUM_PPM, _MAX_NATS = 100, 1.5
_MIN_CASES_PER_STATE = 3


@dataclass(frozen=True)
class Calibration:
    """A temperature, and a share of labels that nothing explains. Neither changes which state is likeliest."""

    temperature: float = 1.0
    noise: float = 0.0

    @classmethod
    def fit(cls, scores: np.ndarray, labels: np.ndarray) -> "Calibration":
        """The values under which labels that were not learned from are likeliest."""
        is_scored = ~np.isnan(scores[:, 0])
        if not is_scored.any():
            return cls()
        scores, allowed = scores[is_scored], faults.allowed_by(labels[is_scored])

        def log_loss(values: np.ndarray) -> float:
            return float(-np.log((cls(*values)(scores) * allowed).sum(axis=1)).mean())

        return cls(*minimize(log_loss, [1.5, 0.05], bounds=[(0.3, 10), (1e-3, 0.9)]).x.tolist())

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return (1 - self.noise) * softmax(scores / self.temperature, axis=1) + self.noise / len(STATES)


@dataclass(frozen=True)
class GasEvidence:
    """What follows from five gases without a label: the forest's inputs, the prior and the rules' diagnosis."""

    ppm: np.ndarray
    features: np.ndarray
    prior: np.ndarray
    by_rule: np.ndarray

    @classmethod
    def from_ppm(cls, ppm: np.ndarray) -> "GasEvidence":
        votes, lifted = rule_diagnosis.votes(ppm), ppm + _FLOOR_PPM
        total = lifted.sum(axis=1, keepdims=True)
        geometry = [lifted / total, duval.triangle_shares(lifted), *duval.pentagon_point(lifted)]
        features = np.column_stack([log_ratios(ppm), np.log(total), *geometry, votes[:, N + 1 :]])

        agreed = np.log(votes + _PHYSICS_FLOOR)
        # Physics tells faults apart and knows nothing of health, so "no fault" stands level with its favourite.
        agreed[:, N] = agreed.max(axis=1) - _NO_FAULT_HANDICAP
        by_rule = rule_diagnosis.diagnose(ppm)
        trust = np.clip(np.log10(total / _BACKGROUND_SUM_PPM), 0, _MAX_NATS)
        return cls(ppm, features, _PHYSICS_WEIGHT * agreed + trust * _in_zone(ppm, by_rule), by_rule)

    def take(self, rows: np.ndarray) -> "GasEvidence":
        """The evidence of these samples."""
        return GasEvidence(self.ppm[rows], self.features[rows], self.prior[rows], self.by_rule[rows])


@dataclass(frozen=True)
class DgaForest:
    """A fitted five-gas diagnosis. It predicts nothing where the rules point outside its `known_states`.

    Attributes:
        overrules: The changes to the rules' diagnosis that it may make; None allows all.
    """

    forest: RandomForestClassifier
    known_states: list[int]
    calibration: Calibration = Calibration()
    overrules: list[Overrule] | None = None

    @classmethod
    def from_artifact(cls, model: ModelArtifact) -> "DgaForest":
        stored = model.settings.get("overrules")
        overrules = None if stored is None else [Overrule(**overrule) for overrule in stored]
        calibration = Calibration(**model.settings["calibration"])
        return cls(model.estimators["forest"], model.settings["knows"], calibration, overrules)

    def to_artifact(self) -> ModelArtifact:
        overrules = None if self.overrules is None else list(map(asdict, self.overrules))
        settings = {"knows": self.known_states, "calibration": asdict(self.calibration), "overrules": overrules}
        return ModelArtifact(settings, estimators={"forest": self.forest})

    def scores(self, evidence: GasEvidence) -> np.ndarray:
        """Log-odds of each state, before calibration."""
        shares = np.zeros(evidence.prior.shape)
        shares[:, self.forest.classes_] = self.forest.predict_proba(evidence.features)
        scores = np.log(shares + _FOREST_FLOOR) + evidence.prior
        scores = overruling.restrict(scores, evidence.by_rule, evidence.ppm, self.overrules)
        return np.where(np.isin(evidence.by_rule, self.known_states)[:, None], scores, np.nan)

    def probabilities(self, ppm: np.ndarray) -> np.ndarray:
        """The probability of each state; missing unless all five gases were measured."""
        probabilities = np.full((len(ppm), len(STATES)), np.nan)
        if (is_whole := ~np.isnan(ppm).any(axis=1)).any():
            probabilities[is_whole] = self.calibration(self.scores(GasEvidence.from_ppm(ppm[is_whole])))
        return probabilities


def _in_zone(ppm: np.ndarray, by_rule: np.ndarray) -> np.ndarray:
    """The states that Duval's zone supports, and those to which H2 and C2H6, which the triangle omits, point."""
    zone = duval.triangle(ppm)
    supported = zone[:, None] == np.arange(len(STATES))
    # The triangle's line between T1 and T2 is its least certain, and above 700 °C little ethane survives.
    has_ethane = ppm[:, C2H4] <= ratios.T3_ETHYLENE_TO_ETHANE * ppm[:, C2H6]
    supported[np.ix_(np.isin(zone, [T1, T2]) | ((zone == T3) & has_ethane), [T1, T2])] = True
    supported[:, PD] |= by_rule == PD
    supported[:, N] = supported.any(axis=1)
    return supported


def log_ratios(ppm: np.ndarray) -> np.ndarray:
    """The logarithm of each gas and of each ratio of two."""
    logs = np.log(ppm + _FLOOR_PPM)
    return np.column_stack([logs, *(logs[:, one] - logs[:, other] for one, other in combinations(range(5), 2))])


def fit(evidence: GasEvidence, states: np.ndarray, groups: np.ndarray, trees: int, seed: int) -> DgaForest:
    """An uncalibrated diagnosis. The cases of one group and state weigh as one."""
    copies = pd.Series(states).groupby([groups, states]).transform("size").to_numpy()
    forest = RandomForestClassifier(trees, min_samples_leaf=2, random_state=seed)
    forest.fit(evidence.features, states, sample_weight=1 / copies)
    return DgaForest(forest, np.flatnonzero(np.bincount(states) >= _MIN_CASES_PER_STATE).tolist())
