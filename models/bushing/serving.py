"""The served PGAE-NN: its training, and its contest with the rule."""

from dataclasses import replace

import numpy as np
import pandas as pd

from models.bushing.budgets import BUDGETS
from models.bushing.features.physics import Proxies
from models.bushing.ml import labels, pgae, pgca, scoring, stacking
from models.bushing.ml.base_learners import Learners
from models.bushing.ml.inputs import Scaler
from models.bushing.ml.pgae import Pgae
from models.bushing.ml.splits import Division, divide, thinned
from models.bushing.rules import weighted_index
from models.errors import NotEnoughData
from models.ml import splits
from models.ml.artifact import Candidate, Stored
from models.profile import Profile
from models.progress import shown

_LEAST_OF_A_LEVEL = 30
_LEAST_CORRELATION = 0.2


def candidate(samples: pd.DataFrame, profile: Profile, seed: int) -> Candidate:
    """Fit the base learners, stack their out-of-fold outputs, and score the whole on rows that took no part."""
    budget, parts = BUDGETS[profile], learnable(samples)
    train, level = samples.iloc[parts.train], samples["level"].to_numpy()
    scaler, proxies = Scaler.fit(train), fit_proxies(train)
    series = scaler.series(samples)

    def outputs_of(learners: Learners, rows: np.ndarray, part: str, fold: int = 0) -> pd.DataFrame:
        evidence = pgae.evidence(learners, proxies, series, samples, rows)
        return stacking.tabled(samples.iloc[rows], evidence).assign(part=part, fold=fold)

    folds = []
    blocks = list(splits.time_folds(train["equipment_id"], budget.folds, parts.gap))
    for fold, (kept, held) in enumerate(shown(blocks, "stacking"), 1):
        learners = Learners.fit(series, level, parts.train[kept], parts.validation, budget, seed)
        folds.append(outputs_of(learners, thinned(parts.train[held], budget.windows // budget.folds), "train", fold))
    learners = Learners.fit(series, level, parts.train, parts.validation, budget, seed)
    stacked = pd.concat(folds)
    validation = outputs_of(learners, thinned(parts.validation, budget.windows), "validation")
    fused, grids = stacking.search(stacked, validation, replace(budget.fusion, seed=seed))
    model = Pgae(scaler, learners, proxies, fused.network, fused.threshold, may_raise=bool(train["is_given"].any()))

    tested = pd.concat([outputs_of(learners, rows, name) for name, rows in parts.tests.items()])
    said = fused.scored(scoring.PGAE, tested)
    levels, chance = (
        said[scoring.PROBABILITIES].to_numpy(),
        (said["warning_probability"] * said["has_cause"]).to_numpy(),
    )
    return Candidate(
        model.stored(),
        recipe=f"PGAE-NN on {len(scaler.names)} indicators; labels {labels.source(train['is_given'])}",
        loss="levels off, plus the warning's Brier score",
        baseline="the rule alone",
        holdout=tested[["equipment_id", "time"]].assign(
            loss=_loss(tested, model.raised(levels, tested["history"].to_numpy()), chance),
            baseline_loss=_loss(tested, 0, 0),
        ),
        learned=samples.iloc[np.concatenate([parts.train, parts.validation])][["equipment_id", "time"]],
        scores={
            f"accuracy on {name}": float((rows["call"] == rows["level"]).mean()) for name, rows in said.groupby("part")
        },
        tables={"base_outputs": pd.concat([stacked, validation, tested]), "predictions": said, "grids": grids},
    )


def losses(model: Stored, rows: pd.DataFrame, samples: pd.DataFrame) -> np.ndarray:
    """A stored model's loss on the samples that `rows` name."""
    fitted, keys = Pgae.restored(model), ["equipment_id", "time"]
    found = rows[keys].merge(samples[keys].reset_index(), on=keys, validate="1:1")["index"].to_numpy()
    levels, chance = fitted.predict(samples, found)
    return _loss(samples.iloc[found], fitted.raised(levels, samples["history"].to_numpy()[found]), chance)


def learnable(samples: pd.DataFrame) -> Division:
    """The parts of `samples`, if the training rows have something to teach."""
    parts = divide(samples)
    train = samples.iloc[parts.train]
    if (train["level"].value_counts() >= _LEAST_OF_A_LEVEL).sum() < 2:
        raise NotEnoughData("The training rows are nearly all at one level. Learning needs bushings that degrade.")
    if not np.isin(samples["level"].iloc[parts.validation], train["level"]).any():
        raise NotEnoughData("The validation rows are all at levels that the training rows never reach.")
    measured = pd.DataFrame(weighted_index.measures(train), index=train.index).assign(level=train["level"])
    if not measured.corr("spearman")["level"].drop("level").max() >= _LEAST_CORRELATION:
        raise NotEnoughData("No indicator rises with the labels. Check that they belong to these rows.")
    return parts


def fit_proxies(train: pd.DataFrame) -> Proxies:
    """The scales of the two physical trends."""
    risk = pgca.RISKS[train["level"]]
    return Proxies.fit(train["ageing_h"].to_numpy(), train["moisture_rise_ppm_h"].to_numpy(), risk)


def _loss(rows: pd.DataFrame, raised: np.ndarray | int, chance: np.ndarray | int) -> np.ndarray:
    """What a user is told against what is so. Where the rule made the labels, only the warning can improve on it."""
    told = np.maximum(rows["rule_level"], raised * rows["is_given"])
    return ((told - rows["level"]).abs() + (chance - rows["is_precursor"].astype(float)) ** 2).to_numpy()
