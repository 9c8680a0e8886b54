"""The served PGAE-NN: training a candidate, and scoring its level against the rule and its warning against always."""

from dataclasses import replace

import numpy as np
import pandas as pd

from models.bushing.budgets import BUDGETS
from models.bushing.features.physics import PhysicsProxies
from models.bushing.ml import labels, pgae, pgca, scoring, stacking, warning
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
_ROW = ["campaign", "equipment_id", "time"]


def train_candidate(samples: pd.DataFrame, profile: Profile, seed: int) -> Candidate:
    """Fit the base learners, stack their out-of-fold outputs, and score the whole on rows that took no part.

    The same model is a candidate twice: for the level, and in `others` for the warning.
    """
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
    known = fused.predict(scoring.PGAE, pd.concat([stacked, validation]))
    threshold = warning.threshold_within_budget(known, known["served_probability"].to_numpy())
    model = Pgae(scaler, learners, proxies, fused.network, threshold, may_raise=bool(train["is_given"].any()))

    tested = pd.concat([outputs_of(learners, rows, name) for name, rows in parts.tests.items()])
    predictions = fused.predict(scoring.PGAE, tested)
    predictions["is_budgeted_warning"] = predictions["served_probability"] >= threshold
    raised = model.raised_level(predictions[scoring.PROBABILITIES].to_numpy(), tested["history"].to_numpy())
    of_level = Candidate(
        model.to_artifact(),
        recipe=f"PGAE-NN on {len(scaler.names)} indicators; labels {labels.describe_source(train['is_given'])}",
        loss="error in levels",
        baseline="the rule alone",
        holdout=tested[_ROW].assign(loss=_level_errors(tested, raised), baseline_loss=_level_errors(tested, 0)),
        learned=samples.iloc[np.concatenate([parts.train, parts.validation])][_ROW],
        scores={
            f"accuracy on {name}": float((rows["call"] == rows["level"]).mean())
            for name, rows in predictions.groupby("part")
        },
        tables={"base_outputs": pd.concat([stacked, validation, tested]), "predictions": predictions, "grids": grids},
    )
    is_warning = predictions["is_budgeted_warning"].to_numpy()
    return replace(of_level, others={"warning": _warning_candidate(of_level, tested, is_warning)})


def level_losses(model: ModelArtifact, rows: pd.DataFrame, samples: pd.DataFrame) -> np.ndarray:
    """A stored model's error in levels on the samples that `rows` name."""
    fitted, found = Pgae.from_artifact(model), _positions(rows, samples)
    raised = fitted.raised_level(fitted.predict(samples, found)[0], samples["history"].to_numpy()[found])
    return _level_errors(samples.iloc[found], raised)


def warning_losses(model: ModelArtifact, rows: pd.DataFrame, samples: pd.DataFrame) -> np.ndarray:
    """Losses whose mean is one minus the F1 of a stored model's warning on the samples that `rows` name."""
    fitted, found = Pgae.from_artifact(model), _positions(rows, samples)
    is_warning = fitted.predict(samples, found)[1] >= fitted.threshold
    return warning.f1_losses(samples["is_precursor"].to_numpy()[found], is_warning)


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


def _warning_candidate(of_level: Candidate, tested: pd.DataFrame, is_warning: np.ndarray) -> Candidate | str:
    """The model as a candidate for the warning. It must beat a warning that is always on, within the budget."""
    if not (transitions := warning.transitions(tested)):
        return "No held-out bushing gets worse within 15 minutes of a reading, so the warning cannot be scored."
    is_precursor, false_alarms = tested["is_precursor"].to_numpy(), warning.false_alarms(tested, is_warning)
    loss, always = (warning.f1_losses(is_precursor, each) for each in (is_warning, np.ones(len(tested), bool)))
    budget = warning.FALSE_ALARMS_A_TRANSITION * transitions
    counted = f"On held-out rows it gives {false_alarms:,} false alarms for {transitions:,} rises of level."
    counted += f" Its budget is {budget:,}."
    return replace(
        of_level,
        recipe=f"The 15-minute warning of {of_level.recipe}",
        loss="one minus F1",
        baseline="always warning",
        holdout=tested[_ROW].assign(loss=loss, baseline_loss=always),
        scores={"F1": 1 - loss.mean(), "false alarms a bushing and day": false_alarms / warning.bushing_days(tested)},
        tables={},
        objection=counted * (false_alarms > budget),
        notes=[counted] * (false_alarms <= budget),
    )


def _positions(rows: pd.DataFrame, samples: pd.DataFrame) -> np.ndarray:
    keys = ["equipment_id", "time"]
    return rows[keys].merge(samples[keys].reset_index(), on=keys, validate="1:1")["index"].to_numpy()


def _level_errors(rows: pd.DataFrame, raised: np.ndarray | int) -> np.ndarray:
    """Each row's error in levels. Where the rule made the labels there is none, and nothing to gain."""
    return (np.maximum(rows["rule_level"], raised * rows["is_given"]) - rows["level"]).abs().to_numpy(float)
