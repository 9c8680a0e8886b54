"""The study's fits. Each returns predictions, a row for each model and spectrum, from which the tables follow."""

import json
from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations
from typing import get_args

import numpy as np
import pandas as pd

from models.insulator import paper_values, serving
from models.insulator.budgets import BUDGETS, Budget
from models.insulator.features.bands import BANDS
from models.insulator.features.windows import RATIOS
from models.insulator.limits import AgeingLimits
from models.insulator.ml import dataset, ensemble, fitted_limits, fusion, learners, tuning
from models.insulator.ml.dataset import CLASSES, TEST_SHARE, Specimens
from models.insulator.ml.ensemble import Ensemble
from models.insulator.ml.learners import NAMES, Hyperparameters
from models.insulator.ml.tuning import Folds
from models.insulator.rules import reference
from models.insulator.study import perturbations, shap
from models.insulator.study.tables import ENSEMBLE, OURS, PAPERS
from models.ml import splits
from models.profile import Profile

SIZES_PCT = (100, 80, 60, 40)


class Variants:
    """An ensemble, its base learners, and the ablations that need only its tiers fitted again."""

    def __init__(self, fitted: Ensemble, out_of_fold: np.ndarray, label: np.ndarray) -> None:
        everyone = list(range(len(NAMES)))
        self.fitted, self._tiers = fitted, {ENSEMBLE: (everyone, fitted.tiers)}
        for removed in (*combinations(NAMES, 1), *combinations(NAMES, 2)):
            kept = [index for index in everyone if NAMES[index] not in removed]
            self._tiers[f"without {', '.join(removed)}"] = kept, fusion.fit(out_of_fold[kept], label)
        self._tiers["without weighting"] = everyone, fusion.fit(out_of_fold, label, is_weighted=False)
        plain = fusion.fit(out_of_fold, label, "cross-entropy", is_weighted=False)
        self._tiers["without weighting, weighted loss"] = everyone, plain

    def probabilities(self, areas: np.ndarray, models: tuple[str, ...] = ()) -> dict[str, np.ndarray]:
        """By model: of these `models`, or of all."""
        outputs = self.fitted.outputs(areas)

        def of(model: str) -> np.ndarray:
            if model in NAMES:
                return outputs[NAMES.index(model)]
            kept, tiers = self._tiers[model]
            return tiers.probabilities(outputs[kept])

        return {model: of(model) for model in models or (*self._tiers, *NAMES)}

    def predict(self, areas: np.ndarray) -> dict[str, np.ndarray]:
        """Every model's class for each spectrum."""
        return {model: probabilities.argmax(axis=1) for model, probabilities in self.probabilities(areas).items()}


def fit_ensemble(windows: pd.DataFrame, limits: AgeingLimits, profile: Profile, seed: int) -> dict[str, pd.DataFrame]:
    """Split the spectra, tune and fit the ensemble, and return every table that needs the fitted learners."""
    budget, rows = BUDGETS[profile], dataset.split(windows, seed, keep_batch=True)
    train, test = (Specimens.from_windows(rows[rows["part"] == part]) for part in ("train", "test"))
    folds = Folds(train, len(CLASSES), budget.folds, seed)
    tuned = tuning.tune(folds, budget)
    fitted, out_of_fold = ensemble.fit(folds, tuned.parameters, tuned.out_of_fold)
    variants = Variants(fitted, out_of_fold, train.label)

    learned, scored = rows[rows["part"] == "train"], rows[rows["part"] != "train"]
    held_out = Specimens.from_windows(scored)
    unaugmented, _ = ensemble.fit(Folds(train, len(CLASSES), budget.folds, seed, augment=False), tuned.parameters)
    ratios = Folds(Specimens.from_windows(learned, RATIOS), len(CLASSES), budget.folds, seed)
    xgboost = learners.fit("XGBoost", {}, folds.whole, len(CLASSES), seed)
    predictions = variants.predict(held_out.areas) | {
        "without augmentation": unaugmented.predict(held_out.areas),
        "XGBoost": xgboost.probabilities(held_out.areas).argmax(axis=1),
        "ensemble on ratios": ensemble.fit(ratios, tuned.parameters)[0].predict(scored[RATIOS].to_numpy()),
        serving.RULE: serving.predict_by_rule(windows, learned, limits)[scored.index].to_numpy(),
        "band ratio with fitted limits": _by_fitted_limits(windows, rows),
    }
    chosen = {
        "learner": NAMES,
        "parameters": [json.dumps(tuned.parameters[name]) for name in NAMES],
        "weight": fitted.tiers.weights,
    }
    return {
        "specimens": rows,
        "trials": tuned.trials,
        "chosen": pd.DataFrame(chosen),
        "calls": prediction_rows(predictions, held_out, part=scored["part"].to_numpy()),
        "curves": _curves(out_of_fold, train, fitted.outputs(test.areas), test),
        "loss_calls": _losses(fitted, out_of_fold, folds, test, tuned.parameters, budget),
        "correlations": _correlations(variants, train, test, budget, seed),
        "disturbed": perturbations.accuracies(fitted.predict, test, budget.repeats, seed),
    }


def protocols(rows: pd.DataFrame, chosen: pd.DataFrame, profile: Profile, seed: int) -> pd.DataFrame:
    """The paper's protocol on the true labels, and both protocols on labels shuffled among the insulators."""
    budget, rows = BUDGETS[profile], rows[rows["part"] != "batch"]
    true = Specimens.from_windows(rows)
    meaningless = shuffle_labels(true, seed)
    is_test = (rows["part"] == "test").to_numpy()
    folds = Folds(meaningless.take(~is_test), len(CLASSES), budget.folds, seed)
    parameters = dict(zip(chosen["learner"], map(json.loads, chosen["parameters"]), strict=True))
    fitted, test = ensemble.fit(folds, parameters)[0], meaningless.take(is_test)
    tables = [
        prediction_rows({ENSEMBLE: fitted.predict(test.areas)}, test, protocol=OURS, labels="shuffled"),
        split_by_spectrum(meaningless.augment(seed), budget, seed).assign(protocol=PAPERS, labels="shuffled"),
        split_by_spectrum(true.augment(seed), budget, seed, ablate=True).assign(protocol=PAPERS, labels="true"),
        split_by_spectrum(true, budget, seed).assign(model="without augmentation", protocol=PAPERS, labels="true"),
    ]
    return pd.concat(tables, ignore_index=True)


def split_by_spectrum(pool: Specimens, budget: Budget, seed: int, ablate: bool = False) -> pd.DataFrame:
    """Predictions under the paper's split, which trains on a test spectrum's other spots and blends."""
    apart = replace(pool, insulator=np.arange(len(pool)))
    split = splits.by_group(apart.insulator, 0, TEST_SHARE, seed, apart.label)
    folds = Folds(apart.take(split.train), len(CLASSES), budget.folds, seed, augment=False)
    parameters = {
        name: {key: min(value, budget.max_trees) if key == "n_estimators" else value for key, value in settings.items()}
        for name, settings in paper_values.PARAMETERS.items()
    }
    (fitted, out_of_fold), test = ensemble.fit(folds, parameters), pool.take(split.test)
    if ablate:
        return prediction_rows(Variants(fitted, out_of_fold, folds.train.label).predict(test.areas), test)
    return prediction_rows({ENSEMBLE: fitted.predict(test.areas)}, test)


def shuffle_labels(pool: Specimens, seed: int) -> Specimens:
    """Each insulator with the label of another, so that nothing is left to learn."""
    _, first, unit = np.unique(pool.insulator, return_index=True, return_inverse=True)
    return replace(pool, label=np.random.default_rng(seed).permutation(pool.label[first])[unit])


def prediction_rows(predictions: Mapping[str, np.ndarray], test: Specimens, **columns: object) -> pd.DataFrame:
    """`model`, `insulator`, `truth` and the prediction, `called`, with any further `columns`."""
    shared = {"insulator": test.insulator, "truth": test.label, **columns}
    return pd.concat(
        [pd.DataFrame({"model": model, **shared, "called": predicted}) for model, predicted in predictions.items()],
        ignore_index=True,
    )


def _losses(
    fitted: Ensemble,
    out_of_fold: np.ndarray,
    folds: Folds,
    test: Specimens,
    parameters: Mapping[str, Hyperparameters],
    budget: Budget,
) -> pd.DataFrame:
    """The three losses on ever fewer training insulators; at each size they share their base learners."""
    train, seed, tables = folds.train, folds.seed, []
    for size_pct in SIZES_PCT:
        part = train.take(splits.by_group(train.insulator, 0, 1 - size_pct / 100, seed, train.label).train)
        if size_pct < 100:
            count = min(budget.folds, np.bincount(part.label).max(), len(set(part.insulator)))
            fitted, out_of_fold = ensemble.fit(Folds(part, len(CLASSES), count, seed), parameters)
        outputs = fitted.outputs(test.areas)
        predictions = {
            loss: fusion.fit(out_of_fold, part.label, loss).probabilities(outputs).argmax(axis=1)
            for loss in get_args(fusion.Loss)
        }
        tables.append(prediction_rows(predictions, test, data_pct=size_pct))
    return pd.concat(tables, ignore_index=True)


def _by_fitted_limits(windows: pd.DataFrame, rows: pd.DataFrame) -> np.ndarray:
    loss_pct = reference.compare_to_unaged(windows).loc[rows.index, "methyl_loss_pct"].to_numpy()
    is_train = (rows["part"] == "train").to_numpy()
    return fitted_limits.fit(loss_pct[is_train], Specimens.from_windows(rows).label[is_train]).predict(
        loss_pct[~is_train]
    )


def _curves(out_of_fold: np.ndarray, train: Specimens, outputs: np.ndarray, test: Specimens) -> pd.DataFrame:
    """The meta-learner's loss and accuracy after each step. The test curve does not affect training."""
    steps: list[fusion.Fusion] = []
    fusion.fit(
        out_of_fold,
        train.label,
        on_step=lambda tiers: steps.append(tiers._replace(coefficients=tiers.coefficients.copy())),
    )
    rows = []
    for part, base, label in (("train", out_of_fold, train.label), ("test", outputs, test.label)):
        for step, tiers in enumerate(steps):
            probabilities = tiers.probabilities(base)
            loss = -np.log(probabilities[np.arange(len(label)), label]).mean()
            rows.append((part, step, loss, np.mean(probabilities.argmax(axis=1) == label)))
    return pd.DataFrame(rows, columns=["part", "step", "cross_entropy", "accuracy"])


def _correlations(variants: Variants, train: Specimens, test: Specimens, budget: Budget, seed: int) -> pd.DataFrame:
    """For each model of Table 5 and each band, the correlation of its SHAP value with a right prediction."""
    random, models = np.random.default_rng(seed), tuple(paper_values.SSE)
    background = train.areas[random.permutation(len(train))[: budget.background]]
    table = pd.DataFrame(
        [(model, band.title) for model in models for band in BANDS.values()], columns=["model", "band"]
    )
    for part, pool in (("train", train), ("test", test)):
        sample = pool.take(random.permutation(len(pool))[: budget.explained])
        values = shap.shapley_values(
            lambda areas: np.hstack(list(variants.probabilities(areas, models).values())), sample.areas, background
        )
        predictions, correlations = variants.predict(sample.areas), []
        for model, of_model in zip(models, np.split(values, len(models), axis=2), strict=True):
            of_prediction = of_model[np.arange(len(sample)), :, predictions[model]]
            correlations.append(shap.point_biserial(of_prediction, predictions[model] == sample.label))
        table[part] = np.concatenate(correlations)
    return table
