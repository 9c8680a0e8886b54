"""What PGAE-NN is compared with: the paper's five methods, and the plain ones that the paper leaves out."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from optuna.distributions import FloatDistribution
from scipy.special import softmax
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from torch import Tensor, nn

from models.bushing import serving
from models.bushing.budgets import BUDGETS, Budget
from models.bushing.indicators import LEVELS
from models.bushing.limits import BushingLimits
from models.bushing.ml import labels, pgca, stacking, warning
from models.bushing.ml.base_learners import NAMES, weighted_entropy
from models.bushing.ml.inputs import Scaler
from models.bushing.ml.scoring import RULE, STACKING, THRESHOLD, prediction_rows
from models.bushing.ml.splits import subsample
from models.bushing.rules import weighted_index
from models.ml import training
from models.ml.search import driver
from models.ml.search.swarm import SwarmSampler
from models.ml.training import Batch, Examples
from models.profile import Profile

_SVM_SPACE = {"C": FloatDistribution(0.1, 1000, log=True), "gamma": FloatDistribution(1e-4, 1, log=True)}
_HIDDEN = 64


def predict_all(
    samples: pd.DataFrame, outputs: pd.DataFrame, limits: BushingLimits, profile: Profile, seed: int
) -> pd.DataFrame:
    """Each baseline's predictions for the test samples. All learn from the same rows as PGAE-NN."""
    budget, parts = BUDGETS[profile], serving.split_for_training(samples)
    whole = samples.iloc[parts.train]
    series, proxies = Scaler.fit(whole).transform(samples), serving.fit_proxies(whole)
    chosen = [subsample(parts.train, budget.windows), subsample(parts.validation, budget.windows)]
    train, validation = (samples.iloc[rows] for rows in chosen)
    test = pd.concat([samples.iloc[rows].assign(part=name) for name, rows in parts.tests.items()])
    statistics = [series.statistics_and_trends(rows)[0] for rows in (*chosen, test.index.to_numpy())]
    centre, spread = statistics[0].mean(axis=0), statistics[0].std(axis=0) + 1e-6

    def examples(rows: pd.DataFrame, inputs: np.ndarray) -> Examples:
        targets = proxies.targets(rows["ageing_h"].to_numpy(), rows["moisture_rise_ppm_h"].to_numpy())
        columns = {"x": (inputs - centre) / spread, "level": rows["level"].to_numpy(), "targets": targets}
        return Examples(columns, {"weights": labels.class_weights(whole["level"].to_numpy())})

    train_examples, validation_examples, test_examples = map(examples, (train, validation, test), statistics)
    forest = RandomForestClassifier(100, min_samples_leaf=2, class_weight="balanced", random_state=seed)
    clock = DecisionTreeClassifier(max_leaf_nodes=8, random_state=seed).fit(train[["elapsed_h"]], train["level"])
    forest.fit(train_examples.rows["x"], train["level"])
    levels = {
        "PSO-SVM": _svm(train_examples, validation_examples, test_examples, budget, seed),
        "random forest": _pad_levels(forest.classes_, forest.predict_proba(test_examples.rows["x"])),
        "physics-regularized MLP": _mlp(
            train_examples, validation_examples, test_examples, replace(budget.fusion, seed=seed)
        ),
        RULE: np.eye(len(LEVELS))[test["rule_level"]],
    }
    # The override reads the indicators, so with it this would no longer be time alone.
    by_time = _pad_levels(clock.classes_, clock.predict_proba(test[["elapsed_h"]]))
    warns = _single_threshold(validation if validation["is_precursor"].any() else train, test, limits)
    return pd.concat(
        [
            *(prediction_rows(method, test, probabilities) for method, probabilities in levels.items()),
            prediction_rows("elapsed time alone", test.assign(is_override=False), by_time),
            prediction_rows(THRESHOLD, test, levels[RULE], warns),
            *_from_base_outputs(outputs),
        ]
    )


def stacking_weights(base: np.ndarray, level: np.ndarray) -> np.ndarray:
    """One fixed weight for each learner, in steps of 0.05, with the least class-weighted log loss."""
    grid = np.array([(a, b, 20 - a - b) for a, b in product(range(21), repeat=2) if a + b <= 20]) / 20
    of_truth = base[np.arange(len(level)), :, level]
    return grid[np.argmax(labels.class_weights(level)[level] @ np.log(of_truth @ grid.T + 1e-9))]


def _from_base_outputs(outputs: pd.DataFrame) -> list[pd.DataFrame]:
    train, _, test = stacking.split_outputs(outputs)
    base, weights = (
        stacking.base_probabilities(test),
        stacking_weights(stacking.base_probabilities(train), train["level"].to_numpy()),
    )
    alone = [prediction_rows(name, test, base[:, number]) for number, name in enumerate(NAMES)]
    return [*alone, prediction_rows(STACKING, test, weights @ base)]


def _pad_levels(levels: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Probabilities of the `levels` that a classifier knows, with zeros for all other levels."""
    return probabilities @ np.eye(len(LEVELS))[levels]


def _svm(train: Examples, validation: Examples, test: Examples, budget: Budget, seed: int) -> np.ndarray:
    shuffled = np.random.default_rng(seed).permutation(len(train))
    one_of_each = np.unique(train.rows["level"], return_index=True)[1]
    few = train.take(np.union1d(shuffled[: budget.svm_rows], one_of_each)).rows

    def fit_svm(settings: dict[str, float]) -> SVC:
        return SVC(**settings, class_weight="balanced").fit(few["x"], few["level"])

    def error(trial: driver.Trial) -> float:
        return 1 - fit_svm(trial.params).score(validation.rows["x"], validation.rows["level"])

    swarm = SwarmSampler(_SVM_SPACE, budget.particles, seed)
    svm = fit_svm(driver.minimise(error, _SVM_SPACE, swarm, budget.particles * budget.flights).best)
    margins = svm.decision_function(test.rows["x"])
    return _pad_levels(svm.classes_, softmax(margins if margins.ndim > 1 else np.c_[-margins, margins], axis=1))


def mlp(inputs: int) -> nn.Sequential:
    """The network of the physics-regularized baseline, whose size the paper does not give."""
    return nn.Sequential(
        nn.Linear(inputs, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, len(LEVELS))
    )


def mlp_loss(network: nn.Module, batch: Batch) -> Tensor:
    """Eq. 13, and Arrhenius's residual at one strength."""
    logits = network(batch["x"])
    return weighted_entropy(logits, batch) + pgca.physics_loss(logits.softmax(-1), batch["targets"], pgca.THERMAL)


def _mlp(train: Examples, validation: Examples, test: Examples, settings: training.TrainingSettings) -> np.ndarray:
    network = training.fit(lambda: mlp(train.rows["x"].shape[1]), mlp_loss, train, validation, settings).network
    return training.predict(network, lambda net, batch: net(batch["x"]).softmax(-1), test)


def _single_threshold(known: pd.DataFrame, test: pd.DataFrame, limits: BushingLimits) -> np.ndarray:
    """Warn when one indicator has gone far enough towards its next limit; the best on the `known` rows is taken."""
    layer = weighted_index.LevelRule(limits)

    def progress(rows: pd.DataFrame) -> list[np.ndarray]:
        measures = zip(weighted_index.measures(rows).T, layer.new, layer.grades, strict=True)
        return [np.nan_to_num(np.interp(values, [new, *grades], range(4)) % 1) for values, new, grades in measures]

    tried = [warning.best_threshold(column, known["is_precursor"].to_numpy()) for column in progress(known)]
    best = int(np.argmax([f1 for _, f1 in tried]))
    return progress(test)[best] >= tried[best][0]
