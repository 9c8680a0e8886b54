"""The served five-gas diagnosis against Duval and a plain forest, on cases that none of them learned from."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from models.evaluation.bootstrap import mean_interval
from models.profile import Profile
from models.transformer import faults
from models.transformer.budgets import BUDGETS
from models.transformer.ml import dga_forest
from models.transformer.serving.labelled import LabelledSamples

SERVED, FOLDS = "served diagnosis", "five folds, copies together"
_BINS = 10


def predict_held_out(known: LabelledSamples, profile: Profile, seed: int) -> pd.DataFrame:
    """Whether each method is right on each case: in five folds, and with each collection left out in turn.

    The served diagnosis is fitted anew for each, so that what is held out has no say in when it overrules the rules.
    """
    trees, everyone = BUDGETS[profile].trees // 2, np.arange(len(known.labels))
    protocols = {FOLDS: known.group_folds(everyone, seed)}
    protocols |= {f"{name} left out": [fold] for name, fold in known.collections_left_out(everyone).items()}

    features, tables = dga_forest.log_ratios(known.ppm), []
    for protocol, folds in protocols.items():
        probabilities, by_forest = np.full(known.evidence.prior.shape, np.nan), np.full(len(everyone), faults.NONE)
        for train, held_out in folds:
            fitted = known.fit(train, trees, seed).model
            probabilities[held_out] = fitted.calibration(fitted.scores(known.evidence.take(held_out)))
            forest = RandomForestClassifier(trees, random_state=seed).fit(features[train], known.states[train])
            by_forest[held_out] = forest.predict(features[held_out])
        served = known.assess_with(probabilities)
        predicted = {
            SERVED: served["fault"],
            "rules alone": known.by_rule["fault"],
            "Duval triangle": known.by_rule["fault_duval"],
            "random forest": faults.to_names(by_forest),
        }
        for method, names in predicted.items():
            table = pd.DataFrame(
                {"label": known.labels, "group": known.groups, "is_right": faults.is_right(names, known.labels)}
            )
            table["probability"] = served["fault_probability"].to_numpy() if method == SERVED else np.nan
            tables.append(table[by_forest != faults.NONE].assign(protocol=protocol, method=method))
    return pd.concat(tables, ignore_index=True)


def scores(predictions: pd.DataFrame) -> pd.DataFrame:
    """Accuracy in % with its interval, a group of copies counting once; the same on faults alone; calibration."""
    rows = []
    for (protocol, method), part_rows in predictions.groupby(["protocol", "method"], sort=False):
        row = {"protocol": protocol, "method": method, "cases": len(part_rows), "groups": part_rows["group"].nunique()}
        for name, part in (("accuracy_pct", part_rows), ("fault_accuracy_pct", part_rows[part_rows["label"] != "N"])):
            if len(once := part.groupby("group")["is_right"].mean()):
                row |= mean_interval(100 * once, once.index).named(name)
        if len(with_probability := part_rows.dropna(subset="probability")):
            gap = (
                (with_probability["is_right"] - with_probability["probability"])
                .groupby((with_probability["probability"] * _BINS).astype(int))
                .sum()
            )
            row["calibration_error_pct"] = 100 * gap.abs().sum() / len(with_probability)
        rows.append(row)
    return pd.DataFrame(rows)
