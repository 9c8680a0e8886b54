"""The served PGAE-NN: training a candidate, and scoring it against the rule."""

from dataclasses import replace

import numpy as np
import pandas as pd

from models.bushing.budgets import BUDGETS
from models.bushing.features.physics import PhysicsProxies
from models.bushing.ml import labels, pgae, pgca, scoring, stacking
from models.bushing.ml.base_learners import BaseLearners
from models.bushing.ml.inputs import Scaler
from models.bushing.ml.pgae import Pgae
from models.bushing.ml.splits import Split, split, subsample
from models.bushing.rules import weighted_index
from models.errors import NotEnoughData
from models.ml import splits
from models.ml.artifact import Candidate, ModelArtifact
from models.profile import Profile
from models.progress import progress_bar

_LEAST_OF_A_LEVEL = 30
_LEAST_CORRELATION = 0.2


def train_candidate(samples: pd.DataFrame, profile: Profile, seed: int) -> Candidate:
    """Fit the base learners, stack their out-of-fold outputs, and score the whole on rows that took no part."""
    budget, parts = BUDGETS[profile], split_for_training(samples)
    train, level = samples.iloc[parts.train], samples["level"].to_numpy()
    scaler, proxies = Scaler.fit(train), fit_proxies(train)
    series = scaler.transform(samples)

    def outputs_of(learners: BaseLearners, rows: np.ndarray, part: str, fold: int = 0) -> pd.DataFrame:
        evidence = pgae.meta_inputs(learners, proxies, series, samples, rows)
        return stacking.to_frame(samples.iloc[rows], evidence).assign(part=part, fold=fold)

    folds = []
    blocks = list(splits.time_folds(train["equipment_id"], budget.folds, parts.gap))
    for fold, (kept, held_out) in enumerate(progress_bar(blocks, "stacking"), 1):
        learners = BaseLearners.fit(series, level, parts.train[kept], parts.validation, budget, seed)
        folds.append(
            outputs_of(learners, subsample(parts.train[held_out], budget.windows // budget.folds), "train", fold)
        )
    learners = BaseLearners.fit(series, level, parts.train, parts.validation, budget, seed)
    stacked = pd.concat(folds)
    validation = outputs_of(learners, subsample(parts.validation, budget.windows), "validation")
    fused, grids = stacking.search(stacked, validation, replace(budget.fusion, seed=seed))
    model = Pgae(scaler, learners, proxies, fused.network, fused.threshold, may_raise=bool(train["is_given"].any()))

    tested = pd.concat([outputs_of(learners, rows, name) for name, rows in parts.tests.items()])
    predictions = fused.predict(scoring.PGAE, tested)
    levels, warning_probability = (
        predictions[scoring.PROBABILITIES].to_numpy(),
        (predictions["warning_probability"] * predictions["has_cause"]).to_numpy(),
    )
    return Candidate(
        model.to_artifact(),
        recipe=f"PGAE-NN on {len(scaler.names)} indicators; labels {labels.describe_source(train['is_given'])}",
        loss="error in levels, plus the warning's Brier score",
        baseline="the rule alone",
        holdout=tested[["equipment_id", "time"]].assign(
            loss=_loss(tested, model.raised_level(levels, tested["history"].to_numpy()), warning_probability),
            baseline_loss=_loss(tested, 0, 0),
        ),
        learned=samples.iloc[np.concatenate([parts.train, parts.validation])][["equipment_id", "time"]],
        scores={
            f"accuracy on {name}": float((rows["call"] == rows["level"]).mean())
            for name, rows in predictions.groupby("part")
        },
        tables={"base_outputs": pd.concat([stacked, validation, tested]), "predictions": predictions, "grids": grids},
    )


def losses(model: ModelArtifact, rows: pd.DataFrame, samples: pd.DataFrame) -> np.ndarray:
    """A stored model's loss on the samples that `rows` name."""
    fitted, keys = Pgae.from_artifact(model), ["equipment_id", "time"]
    found = rows[keys].merge(samples[keys].reset_index(), on=keys, validate="1:1")["index"].to_numpy()
    levels, warning_probability = fitted.predict(samples, found)
    return _loss(
        samples.iloc[found], fitted.raised_level(levels, samples["history"].to_numpy()[found]), warning_probability
    )


def split_for_training(samples: pd.DataFrame) -> Split:
    """The split of `samples`. Raises `NotEnoughData` if its training rows have nothing to teach."""
    parts = split(samples)
    train = samples.iloc[parts.train]
    if (train["level"].value_counts() >= _LEAST_OF_A_LEVEL).sum() < 2:
        raise NotEnoughData("The training rows are nearly all at one level. Learning needs bushings that degrade.")
    if not np.isin(samples["level"].iloc[parts.validation], train["level"]).any():
        raise NotEnoughData("The validation rows are all at levels that the training rows never reach.")
    measured = pd.DataFrame(weighted_index.measures(train), index=train.index).assign(level=train["level"])
    if not measured.corr("spearman")["level"].drop("level").max() >= _LEAST_CORRELATION:
        raise NotEnoughData("No indicator rises with the labels. Check that they belong to these rows.")
    return parts


def fit_proxies(train: pd.DataFrame) -> PhysicsProxies:
    """The scales of the two physical trends."""
    risk = pgca.RISKS[train["level"]]
    return PhysicsProxies.fit(train["ageing_h"].to_numpy(), train["moisture_rise_ppm_h"].to_numpy(), risk)


def _loss(rows: pd.DataFrame, raised: np.ndarray | int, warning_probability: np.ndarray | int) -> np.ndarray:
    """Each row's error in levels, plus the warning's Brier score. On the rule's own labels only the latter counts."""
    reported = np.maximum(rows["rule_level"], raised * rows["is_given"])
    return (
        (reported - rows["level"]).abs() + (warning_probability - rows["is_precursor"].astype(float)) ** 2
    ).to_numpy()
