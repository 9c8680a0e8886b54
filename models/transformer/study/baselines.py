"""The paper's five classical learners and Duval's triangle, on the windows that the networks get."""

from collections.abc import Callable
from typing import Any

import numpy as np
from lightgbm import LGBMClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from xgboost import XGBClassifier

from models.ml.splits import Split
from models.ml.training import Examples
from models.transformer.faults import N
from models.transformer.ml.train import TrainingSet
from models.transformer.rules import duval, rule_diagnosis

# Names a state, or a zone of the triangle, for each window.
Method = Callable[[Examples], np.ndarray]


def gated_triangle(ppm: np.ndarray) -> np.ndarray:
    """Duval's zone where a gas is past its typical level. The mixed zone is never right."""
    return np.where(rule_diagnosis.is_raised(ppm), duval.triangle(ppm), N)


def fit_all(training_set: TrainingSet, split: Split, trees: int, seed: int) -> dict[str, Method]:
    """Each learner, fitted on the training windows: their newest step, and its change since their first."""
    median, spread = training_set.scale(split)
    seen, targets = np.unique(training_set.states[split.train], return_inverse=True)

    def flat(examples: Examples) -> np.ndarray:
        scaled = np.nan_to_num((examples.rows["features"] - median) / spread)
        return np.hstack([scaled[:, -1], scaled[:, -1] - scaled[:, 0]])

    def method(learner: Any) -> Method:
        learner.fit(flat(training_set.examples.take(split.train)), targets)
        return lambda examples: seen[learner.predict(flat(examples))]

    rounds = trees // 5
    # With `n_jobs=0`, LightGBM keeps to OMP_NUM_THREADS.
    learners = {
        "LightGBM": LGBMClassifier(
            num_leaves=15, n_estimators=rounds, max_bin=63, random_state=seed, verbose=-1, n_jobs=0
        ),
        "XGBoost": XGBClassifier(n_estimators=rounds, max_depth=4, max_bin=63, random_state=seed),
        "SVM": SVC(C=3),
        "random forest": RandomForestClassifier(trees // 2, random_state=seed),
        "logistic regression": LogisticRegression(max_iter=1000),
    }
    methods = {name: method(learner) for name, learner in learners.items()}
    return methods | {"Duval": lambda examples: gated_triangle(examples.rows["ppm"])}
