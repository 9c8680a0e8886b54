"""The study's further fits. Those of the meta-learner reuse the base learners' outputs."""

from dataclasses import replace

import numpy as np
import pandas as pd

from models.bushing import serving
from models.bushing.budgets import BUDGETS
from models.bushing.ml import base_learners, labels, pgca, scoring, stacking
from models.bushing.ml.inputs import Scaler
from models.bushing.ml.pgca import Recipe
from models.bushing.ml.scoring import WITHOUT_DUAL_PHYSICS, WITHOUT_PHYSICS
from models.evaluation import metrics
from models.ml import splits
from models.profile import Profile
from models.progress import shown


def ablations(outputs: pd.DataFrame, grids: pd.DataFrame, profile: Profile, seed: int) -> pd.DataFrame:
    """The test predictions of the chosen meta-learner with one part changed at a time."""
    chosen, settings = stacking.chosen(grids), replace(BUDGETS[profile].fusion, seed=seed)
    recipes = {
        "without PGCA": replace(chosen, attends=False),
        WITHOUT_DUAL_PHYSICS: replace(pgca.THERMAL, warning_weight=chosen.warning_weight),
        "without dual task": replace(chosen, warning_weight=0),
        "without the attention penalty": replace(chosen, penalty=0),
        WITHOUT_PHYSICS: replace(chosen, penalty=0, strengths=(0, 0, 0, 0)),
        "Eq. 10-11 as printed": replace(chosen, is_literal=True),
    }
    train, validation, test = stacking.parts(outputs)
    return pd.concat(
        [
            stacking.fit(train, validation, recipes[name], settings).scored(name, test)
            for name in shown(recipes, "ablating")
        ]
    )


def folds(outputs: pd.DataFrame, profile: Profile, seed: int) -> pd.DataFrame:
    """Each block of time as predicted by base learners and a meta-learner that were fitted on the other blocks."""
    train, validation, _ = stacking.parts(outputs)
    settings = replace(BUDGETS[profile].fusion, seed=seed)
    return pd.concat(
        [
            stacking.fit(train.drop(held.index), validation, Recipe(), settings).scored(str(fold), held)
            for fold, held in train.groupby("fold")
        ]
    )


def protocols(samples: pd.DataFrame, profile: Profile, seed: int) -> pd.DataFrame:
    """LightGBM and the rule, scored under our protocol and under each of the paper's two shortcuts."""
    budget, parts = BUDGETS[profile], serving.learnable(samples)
    series = Scaler.fit(samples.iloc[parts.train]).series(samples)
    seen = np.setdiff1d(np.arange(len(samples)), parts.unseen)
    dealt = splits.by_group(seen, 0.15, 0.15, seed, strata=samples["level"].to_numpy()[seen])
    in_time, at_random = (parts.train, parts.validation, parts.later), tuple(seen[part] for part in dealt)
    rows = []
    for protocol, target, (train, validation, test) in [
        ("ours: split in time", "level", in_time),
        ("paper: samples split at random", "level", at_random),
        ("paper: labels made by the rule", "rule_level", in_time),
        ("paper: both", "rule_level", at_random),
    ]:
        level = samples[target].to_numpy(np.int64)
        trees = base_learners.fit_trees(series, level, train, validation, budget, seed)
        tested = samples.iloc[test].assign(level=level[test], part=protocol)
        said = scoring.predictions(base_learners.NAMES[0], tested, np.asarray(trees.predict(series.described(test)[0])))
        accuracy = metrics.mean_interval(100 * said["call"].eq(said["level"]), said["block"])
        rows.append(
            {
                "protocol": protocol,
                **accuracy.named("accuracy_pct"),
                "rule_accuracy_pct": 100 * tested["rule_level"].eq(tested["level"]).mean(),
                "labels": labels.source(tested["is_given"] & (target == "level")),
            }
        )
    return pd.DataFrame(rows)
