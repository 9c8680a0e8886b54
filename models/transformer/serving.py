"""The served model: the five-gas diagnosis and, where a home has the sources to train it, the PI-Transformer."""

from collections.abc import Callable, Mapping
from dataclasses import asdict

import numpy as np
import pandas as pd

from models.errors import NotEnoughData
from models.evaluation.bootstrap import mean_interval
from models.ml.artifact import Candidate, ModelArtifact
from models.profile import Profile
from models.transformer import assess, faults, gases, ml
from models.transformer.assess import Context
from models.transformer.budgets import BUDGETS
from models.transformer.faults import STATES
from models.transformer.features import windows
from models.transformer.gases import KEY_GASES
from models.transformer.ml import dga_forest, labels
from models.transformer.ml.dga_forest import Calibration, DgaForest, GasEvidence

MIN_CASES = 30
_ROW = ["campaign", "equipment_id", "time", "source_file", "source_row"]
_KEY = slice(len(KEY_GASES))


class LabelledSamples:
    """The readings that the five-gas diagnosis can learn from: labelled, whole, and of main-tank mineral oil.

    Attributes:
        positions: Their positions among the readings.
        by_rule: Their assessments without a model.
    """

    def __init__(self, readings: pd.DataFrame, context: Context) -> None:
        if "label" not in readings or readings["label"].isna().all():
            raise NotEnoughData("No sample has a label, so the standards' methods name the faults.")
        self.readings = readings[readings["equipment_id"].isin(readings["equipment_id"][readings["label"].notna()])]
        self.readings, self.context = self.readings.reset_index(drop=True), context
        by_rule = assess.assess_readings(self.readings, context).reindex(self.readings.index)
        ppm = gases.from_readings(self.readings).midpoint[:, _KEY]
        self.positions = np.flatnonzero(
            self.readings["label"].notna() & by_rule["fault"].notna() & ~np.isnan(ppm).any(axis=1)
        )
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

    def calibration(self, scores: np.ndarray) -> Calibration:
        """The calibration of these scores, fitted on the samples with raised gas, where probabilities are shown."""
        is_raised = self.by_rule["fault"].ne("N").to_numpy()
        return Calibration.fit(scores[is_raised], self.labels[is_raised])

    def assess_with(self, probabilities: np.ndarray) -> pd.DataFrame:
        """The assessments that users would get if the model gave these probabilities."""
        everywhere = np.full((len(self.readings), len(STATES)), np.nan)
        everywhere[self.positions] = probabilities
        return assess.assess_readings(self.readings, self.context, lambda positions, _: everywhere[positions]).loc[
            self.positions
        ]


def train_candidate(
    readings: pd.DataFrame,
    store: pd.DataFrame,
    context: Context,
    checkpoint: Callable[[], Mapping[str, np.ndarray]],
    profile: Profile,
    seed: int,
) -> Candidate:
    """A diagnosis fitted on every labelled sample, and scored out of fold."""
    known, trees = LabelledSamples(readings, context), BUDGETS[profile].trees
    scores = dga_forest.out_of_fold(known.evidence, known.states, known.groups, trees // 2, seed)
    calibration = known.calibration(scores)
    fitted = dga_forest.fit(known.evidence, known.states, known.groups, trees, seed)
    settings: dict[str, object] = {"knows": fitted.known_states, "calibration": asdict(calibration)}
    probabilities, is_scored = calibration(scores), np.ones(len(scores), dtype=bool)
    recipe, arrays = "a forest on five gases, pooled with the physics", {}

    has_sources = (windows.is_multi_source(store) & store["label"].notna()).any()
    if has_sources and (
        network := ml.pi_serving.train_network(store, known.rows, probabilities, checkpoint, profile, seed)
    ):
        settings["network"], arrays = network.settings, network.arrays
        recipe += "; the PI-Transformer " + ("where there are more sources" if network.leads else "beside it")
        if network.leads:
            probabilities = np.where(np.isnan(network.probabilities), probabilities, network.probabilities)
            is_scored = ~network.was_seen

    is_wrong = {
        "loss": ~faults.is_right(known.assess_with(probabilities)["fault"], known.labels),
        "baseline_loss": ~faults.is_right(known.by_rule["fault"], known.labels),
    }
    holdout = known.rows[_ROW].assign(**{name: wrong.astype(float) for name, wrong in is_wrong.items()})[is_scored]
    accuracy = mean_interval(1 - holdout["loss"], known.groups[is_scored])
    return Candidate(
        ModelArtifact(settings, arrays, {"forest": fitted.forest}),
        recipe,
        "share of faults named wrongly",
        "the rules' diagnosis",
        holdout,
        known.rows[["equipment_id", "time"]],
        accuracy.named("accuracy"),
    )


def assess_with_model(
    readings: pd.DataFrame, store: pd.DataFrame, context: Context, model: ModelArtifact
) -> pd.DataFrame:
    """The assessments with the model's diagnoses; with a network, also `fault_network`, `severity` and `location`."""
    five_gas = DgaForest(
        model.estimators["forest"], model.settings["knows"], Calibration(**model.settings["calibration"])
    )
    if "network" not in model.settings:
        return assess.assess_readings(readings, context, lambda _, ppm: five_gas.probabilities(ppm[:, _KEY]))

    by_network = ml.pi_serving.predict(model, store, readings)

    def diagnose(positions: np.ndarray, ppm: np.ndarray) -> np.ndarray:
        probabilities = (
            by_network[STATES].to_numpy()[positions]
            if model.settings["network"]["leads"]
            else np.full((len(positions), len(STATES)), np.nan)
        )
        is_left = np.isnan(probabilities[:, 0])
        probabilities[is_left] = five_gas.probabilities(ppm[is_left, _KEY])
        return probabilities

    table = assess.assess_readings(readings, context, diagnose)
    is_faulty = table["fault"].notna() & table["fault"].ne("N")
    return table.join(by_network.set_axis(readings.index).drop(columns=STATES).loc[table.index[is_faulty]])


def losses(
    model: ModelArtifact, rows: pd.DataFrame, readings: pd.DataFrame, store: pd.DataFrame, context: Context
) -> np.ndarray:
    """Whether the model names the fault of each of these held-out rows wrongly."""
    readings = readings[readings["equipment_id"].isin(rows["equipment_id"])].reset_index(drop=True)
    predicted = readings[[*_ROW, "label"]].assign(fault=assess_with_model(readings, store, context, model)["fault"])
    found = rows[_ROW].merge(predicted.drop_duplicates(_ROW), on=_ROW, how="left", validate="many_to_one")
    return (~faults.is_right(found["fault"], found["label"].fillna(""))).astype(float)
