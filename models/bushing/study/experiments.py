"""The study's further fits. Those of the meta-learner reuse the base learners' outputs."""

from dataclasses import replace

import numpy as np
import pandas as pd

from models.bushing import serving
from models.bushing.budgets import BUDGETS
from models.bushing.ml import base_learners, labels, pgca, scoring, stacking
from models.bushing.ml.inputs import Scaler
from models.bushing.ml.pgca import Hyperparameters
from models.bushing.ml.scoring import WITHOUT_DUAL_PHYSICS, WITHOUT_PHYSICS
from models.evaluation.predictions import ClassPredictions, in_percent
from models.ml import splits
from models.profile import Profile
from models.progress import progress_bar

_OURS = "ours: split in time"


def ablations(outputs: pd.DataFrame, grids: pd.DataFrame, profile: Profile, seed: int) -> pd.DataFrame:
    """The test predictions of the chosen meta-learner with one part changed at a time."""
    chosen, settings = stacking.best_hyperparameters(grids), replace(BUDGETS[profile].fusion, seed=seed)
    variants = {
        "without PGCA": replace(chosen, attends=False),
        WITHOUT_DUAL_PHYSICS: replace(pgca.THERMAL, warning_weight=chosen.warning_weight),
        "without dual task": replace(chosen, warning_weight=0),
        "without the attention penalty": replace(chosen, penalty=0),
        WITHOUT_PHYSICS: replace(chosen, penalty=0, strengths=(0, 0, 0, 0)),
        "Eq. 10-11 as printed": replace(chosen, is_literal=True),
    }
    train, validation, test = stacking.split_outputs(outputs)
    return pd.concat(
        [
            stacking.fit(train, validation, variants[name], settings).predict(name, test)
            for name in progress_bar(variants, "ablating")
        ]
    )


def folds(outputs: pd.DataFrame, profile: Profile, seed: int) -> pd.DataFrame:
    """Each block of time as predicted by base learners and a meta-learner that were fitted on the other blocks."""
    train, validation, _ = stacking.split_outputs(outputs)
    settings = replace(BUDGETS[profile].fusion, seed=seed)
    return pd.concat(
        [
            stacking.fit(train.drop(held_out.index), validation, Hyperparameters(), settings).predict(
                str(fold), held_out
            )
            for fold, held_out in train.groupby("fold")
        ]
    )


def protocols(samples: pd.DataFrame, profile: Profile, seed: int) -> pd.DataFrame:
    """The accuracy of LightGBM and the rule under our protocol and the paper's two shortcuts, and what those gain."""
    budget, parts = BUDGETS[profile], serving.split_for_training(samples)
    series = Scaler.fit(samples.iloc[parts.train]).transform(samples)
    seen = np.setdiff1d(np.arange(len(samples)), parts.unseen)
    shuffled = splits.by_group(seen, 0.15, 0.15, seed, strata=samples["level"].to_numpy()[seen])
    in_time, at_random = (parts.train, parts.validation, parts.later), tuple(seen[part] for part in shuffled)
    predictions, rule_accuracy_pct, sources = [], [], []
    for protocol, target, (train, validation, test) in [
        (_OURS, "level", in_time),
        ("paper: samples split at random", "level", at_random),
        ("paper: labels made by the rule", "rule_level", in_time),
        ("paper: both", "rule_level", at_random),
    ]:
        level = samples[target].to_numpy(np.int64)
        trees = base_learners.fit_trees(series, level, train, validation, budget, seed)
        tested = samples.iloc[test].assign(level=level[test], part=protocol)
        probabilities = np.asarray(trees.predict(series.statistics_and_trends(test)[0]))
        predictions.append(scoring.prediction_rows(base_learners.NAMES[0], tested, probabilities))
        rule_accuracy_pct.append(100 * tested["rule_level"].eq(tested["level"]).mean())
        sources.append(labels.describe_source(tested["is_given"] & (target == "level")))
    rows = pd.concat(predictions).rename(columns={"part": "protocol"})
    gains = ClassPredictions.from_table(rows, "level", "call", "block").leak_table(_OURS)
    return gains[["protocol"]].assign(
        **in_percent(gains, "accuracy"),
        gain_pct=100 * gains["gain"],
        rule_accuracy_pct=rule_accuracy_pct,
        labels=sources,
    )
