"""The served network: training a candidate, scoring it against the temperature rule, and predicting with it."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from models.arrester import paper_values
from models.arrester.assess import hottest_section
from models.arrester.budgets import BUDGETS
from models.arrester.features.indicators import KEY
from models.arrester.limits import ArresterLimits
from models.arrester.ml import dataset, search
from models.arrester.ml.classifier import Classifier, Hyperparameters, TrainingSet
from models.arrester.ml.dataset import AcquisitionKind
from models.evaluation.metrics import wilson_interval
from models.ml.artifact import Candidate, ModelArtifact
from models.profile import Profile


def train_candidate(
    windows: pd.DataFrame, comparisons: pd.DataFrame, limits: ArresterLimits, profile: Profile, seed: int
) -> Candidate:
    """The best network of a sparrow search, or that of the paper's hyperparameters if it validates better."""
    rows, kind = dataset.select_labelled(windows)
    parts, budget = dataset.split_by_arrester(rows, seed), BUDGETS[profile]
    training_set = TrainingSet(parts, kind.sources, budget.epoch_share)
    first = search.first_trial(training_set, Hyperparameters.from_mapping(paper_values.HYPERPARAMETERS), seed)
    best = search.run(training_set, first, "sparrow", budget, seed).classifier

    predictions = best.predict(parts.test)
    holdout = predictions[[*KEY, "label"]].assign(
        loss=(predictions["predicted"] != predictions["label"]).astype(float),
        baseline_loss=(
            predict_by_rule(predictions, comparisons, limits.excess_attention_k) != predictions["label"]
        ).astype(float),
    )
    accuracy = wilson_interval(1 - holdout["loss"].mean(), holdout["equipment_id"].nunique())
    return Candidate(
        best.to_artifact(kind=asdict(kind)),
        recipe=f"CNN-LSTM on {', '.join(kind.sources)}; {best.hyperparameters}",
        loss="share of acquisitions of unseen arresters whose state is predicted wrongly",
        baseline="the rule of section temperature against peers",
        holdout=holdout,
        learned=pd.concat([parts.train, parts.validation])[["campaign", "equipment_id", "time"]],
        scores=accuracy.named("accuracy"),
    )


def predict_by_rule(cases: pd.DataFrame, comparisons: pd.DataFrame, gate_k: float) -> np.ndarray:
    """The section that the temperature rule names for each acquisition; 0 if it names none."""
    named = comparisons[KEY].join(hottest_section(comparisons, gate_k)).drop_duplicates(KEY)
    return cases[KEY].merge(named, on=KEY, how="left")["section_rule"].fillna(0).to_numpy(int)


def predict(windows: pd.DataFrame, model: ModelArtifact | None) -> pd.DataFrame:
    """`section_model` and `model_confidence` for each acquisition that is like those the model learned from."""
    rows = AcquisitionKind(**model.settings["kind"]).select(windows) if model and len(windows) else windows[:0]
    if not model or rows.empty:
        return rows.filter(KEY).assign(section_model=0, model_confidence=np.nan)
    predictions = Classifier.from_artifact(model).predict(rows)
    names = {"predicted": "section_model", "confidence": "model_confidence"}
    return predictions.loc[predictions["is_familiar"], [*KEY, *names]].rename(columns=names)


def losses(model: ModelArtifact, rows: pd.DataFrame, windows: pd.DataFrame) -> np.ndarray:
    """1 for each of these labelled acquisitions that the model predicts wrongly or cannot read, else 0."""
    predicted = rows.merge(predict(windows.merge(rows[KEY]), model), on=KEY, how="left")
    return (predicted["section_model"] != predicted["label"]).to_numpy(float)
