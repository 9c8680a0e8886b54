"""The served network: its training, its contest with the temperature rule, and its opinions."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from models.arrester import paper_values
from models.arrester.assess import hottest_section
from models.arrester.budgets import BUDGETS
from models.arrester.features.indicators import KEY
from models.arrester.limits import ArresterLimits
from models.arrester.ml import dataset, search
from models.arrester.ml.classifier import Classifier, Lesson, Recipe
from models.arrester.ml.dataset import Kind
from models.evaluation.metrics import wilson_interval
from models.ml.artifact import Candidate, Stored
from models.profile import Profile


def candidate(
    windows: pd.DataFrame, comparisons: pd.DataFrame, limits: ArresterLimits, profile: Profile, seed: int
) -> Candidate:
    """The sparrows' best network, or the paper's recipe if that does better on validation."""
    rows, kind = dataset.labelled(windows)
    parts, budget = dataset.by_arrester(rows, seed), BUDGETS[profile]
    lesson = Lesson(parts, kind.sources, budget.epoch_share)
    first = search.start(lesson, Recipe.of(paper_values.RECIPE), seed)
    best = search.run(lesson, first, "sparrow", budget, seed).classifier

    calls = best.calls(parts.test)
    holdout = calls[[*KEY, "label"]].assign(
        loss=(calls["predicted"] != calls["label"]).astype(float),
        baseline_loss=(by_rule(calls, comparisons, limits.excess_attention_k) != calls["label"]).astype(float),
    )
    accuracy = wilson_interval(1 - holdout["loss"].mean(), holdout["equipment_id"].nunique())
    return Candidate(
        best.stored(kind=asdict(kind)),
        recipe=f"CNN-LSTM on {', '.join(kind.sources)}; {best.recipe}",
        loss="share of acquisitions of unseen arresters whose state is called wrongly",
        baseline="the rule of section temperature against peers",
        holdout=holdout,
        learned=pd.concat([parts.train, parts.validation])[["equipment_id", "time"]],
        scores=accuracy.named("accuracy"),
    )


def by_rule(cases: pd.DataFrame, comparisons: pd.DataFrame, gate_k: float) -> np.ndarray:
    """The section that the temperature rule names for each acquisition; 0 if it names none."""
    named = comparisons[KEY].join(hottest_section(comparisons, gate_k)).drop_duplicates(KEY)
    return cases[KEY].merge(named, on=KEY, how="left")["section_rule"].fillna(0).to_numpy(int)


def opinions(windows: pd.DataFrame, model: Stored) -> pd.DataFrame:
    """`section_model` and `model_confidence` for each acquisition that is like those the model learned from."""
    rows = Kind(**model.settings["kind"]).of(windows)
    if rows.empty:
        return rows[KEY].assign(section_model=0, model_confidence=np.nan)
    calls = Classifier.restored(model).calls(rows)
    names = {"predicted": "section_model", "confidence": "model_confidence"}
    return calls.loc[calls["is_familiar"], [*KEY, *names]].rename(columns=names)


def losses(model: Stored, rows: pd.DataFrame, windows: pd.DataFrame) -> np.ndarray:
    """1 for each of these labelled acquisitions that the model calls wrongly or cannot read."""
    called = rows.merge(opinions(windows.merge(rows[KEY]), model), on=KEY, how="left")
    return (called["section_model"] != called["label"]).to_numpy(float)
