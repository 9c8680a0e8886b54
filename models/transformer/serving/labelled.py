"""The labelled samples of a home, and the five-gas diagnosis that they teach."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from models.errors import NotEnoughData
from models.ml import splits
from models.transformer import assess, faults, gases
from models.transformer.assess import Context
from models.transformer.faults import STATES
from models.transformer.gases import KEY_GASES
from models.transformer.ml import dga_forest, labels, overruling
from models.transformer.ml.dga_forest import Calibration, DgaForest, GasEvidence

MIN_CASES = 30
ROW = ["campaign", "equipment_id", "time", "source_file", "source_row"]
WRONG_FAULTS = "share of faults named wrongly"
_MAX_COLLECTIONS, _MIN_SHARE_LEFT, _FOLDS = 10, 0.2, 5

Fold = tuple[np.ndarray, np.ndarray]


class Diagnosis(NamedTuple):
    """A fitted five-gas diagnosis, and for each labelled sample the probabilities that it got while held out."""

    model: DgaForest
    held_out: np.ndarray


class LabelledSamples:
    """The readings that the five-gas diagnosis can learn from: labelled, whole, and of main-tank mineral oil.

    Attributes:
        positions: Their positions among the readings.
        by_rule: Their assessments without a model.
        collections: Who published each: what the `collection` column names, or else its campaign.
    """

    def __init__(self, readings: pd.DataFrame, context: Context) -> None:
        if "label" not in readings or readings["label"].isna().all():
            raise NotEnoughData("No sample has a label, so the standards' methods name the faults.")
        self.readings = readings[readings["equipment_id"].isin(readings["equipment_id"][readings["label"].notna()])]
        self.readings, self.context = self.readings.reset_index(drop=True), context
        by_rule = assess.assess_readings(self.readings, context)
        ppm = gases.from_readings(self.readings).midpoint[:, : len(KEY_GASES)]
        is_known = self.readings["label"].notna() & by_rule["fault"].notna() & by_rule["dga_status"].notna()
        self.positions = np.flatnonzero(is_known & ~np.isnan(ppm).any(axis=1))
        self.rows, self.by_rule, self.ppm = (
            self.readings.iloc[self.positions],
            by_rule.iloc[self.positions],
            ppm[self.positions],
        )
        self.labels = self.rows["label"].to_numpy()
        if len(self.positions) < MIN_CASES or len(set(self.labels)) < 2:
            raise NotEnoughData(
                f"A diagnosis needs {MIN_CASES} labelled five-gas samples of two states; there are "
                f"{len(self.positions)} of {len(set(self.labels))}. The standards' methods name the faults."
            )
        self.states, self.groups = labels.states_of(self.labels, self.ppm), labels.groups_of(self.rows, self.ppm)
        self.evidence = GasEvidence.from_ppm(self.ppm)
        named = self.rows.reindex(columns=["collection"])["collection"].astype("str")
        self.collections = named.fillna(self.rows["campaign"]).to_numpy()

    def collections_left_out(self, among: np.ndarray) -> dict[str, Fold]:
        """For each large collection `among` these samples, the others' and its own. Its cases' copies leave with it."""
        folds = {}
        for name in sorted(pd.Series(self.collections[among]).value_counts().index[:_MAX_COLLECTIONS]):
            held_out = among[self.collections[among] == name]
            train = among[~np.isin(self.groups[among], self.groups[held_out])]
            if len(held_out) >= MIN_CASES and len(train) >= max(MIN_CASES, _MIN_SHARE_LEFT * len(among)):
                folds[name] = train, held_out
        return folds

    def group_folds(self, among: np.ndarray, seed: int) -> list[Fold]:
        """Five folds of these samples, which keep each transformer and each case's copies together."""
        folds = splits.group_folds(self.groups[among], self.states[among], _FOLDS, seed)
        return [(among[train], among[held_out]) for train, held_out in folds if len(held_out)]

    def fit(self, among: np.ndarray, trees: int, seed: int) -> Diagnosis:
        """The diagnosis that these samples teach. It overrules the rules only where that paid on samples held out.

        Those are whole collections if there are several. Each fold's own score uses only what paid on the others.
        """
        left_out = self.collections_left_out(among)
        rest = among[~np.isin(self.collections[among], list(left_out))]
        folds = list(left_out.values())
        if len(rest):
            folds += [(train, np.intersect1d(held, rest)) for train, held in self.group_folds(among, seed)]
        folds = [fold for fold in folds if len(fold[1])]
        scores = np.full(self.evidence.prior.shape, np.nan)
        for train, held_out in folds:
            scores[held_out] = self._forest(train, trees // 2, seed).scores(self.evidence.take(held_out))
        calls = self._calls(scores).assign(
            collection=np.where(np.isin(self.collections, list(left_out)), self.collections, "")
        )
        for _, held_out in folds:
            paid = overruling.find(calls.iloc[np.setdiff1d(among, held_out)])
            scores[held_out] = overruling.restrict(
                scores[held_out], self.evidence.by_rule[held_out], self.ppm[held_out], paid
            )
        # On the samples with raised gas, since only they are shown a probability.
        is_raised = self.by_rule["fault"].ne("N").to_numpy()
        calibration = Calibration.fit(scores[is_raised], self.labels[is_raised])
        overrules = overruling.find(calls.iloc[among])
        return Diagnosis(
            replace(self._forest(among, trees, seed), calibration=calibration, overrules=overrules), calibration(scores)
        )

    def assess_with(self, probabilities: np.ndarray) -> pd.DataFrame:
        """The assessments that users would get if the model gave these probabilities."""
        everywhere = np.full((len(self.readings), len(STATES)), np.nan)
        everywhere[self.positions] = probabilities
        return assess.assess_readings(self.readings, self.context, lambda positions, _: everywhere[positions]).loc[
            self.positions
        ]

    def is_wrong(self, probabilities: np.ndarray | None) -> np.ndarray:
        """1 for each sample whose fault is named wrongly with these probabilities, or by the rules alone; else 0."""
        assessed = self.by_rule if probabilities is None else self.assess_with(probabilities)
        return 1.0 - faults.is_right(assessed["fault"], self.labels)

    def _forest(self, rows: np.ndarray, trees: int, seed: int) -> DgaForest:
        return dga_forest.fit(self.evidence.take(rows), self.states[rows], self.groups[rows], trees, seed)

    def _calls(self, scores: np.ndarray) -> pd.DataFrame:
        """What `overruling.find` needs to know of a model with these scores, were it free to overrule."""
        by_model = self.assess_with(Calibration()(scores))["fault"].to_numpy()
        gain = self.is_wrong(None) - ~faults.is_right(by_model, self.labels)
        rule = faults.to_names(self.evidence.by_rule)
        return pd.DataFrame(
            {"rule": rule, "model": by_model, "gain": gain, "total_ppm": self.ppm.sum(axis=1), "group": self.groups}
        )
