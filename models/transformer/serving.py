"""The served model: the five-gas diagnosis and, where a home has the sources to train it, the PI-Transformer."""

from collections.abc import Callable, Mapping
from dataclasses import asdict

import numpy as np
import pandas as pd

from models.errors import NotEnoughData
from models.evaluation import metrics
from models.ml.artifact import Candidate, Stored
from models.profile import Profile
from models.transformer import assess, faults, gases, ml
from models.transformer.assess import Context
from models.transformer.budgets import BUDGETS
from models.transformer.faults import STATES
from models.transformer.features import windows
from models.transformer.gases import KEY_GASES
from models.transformer.ml import dga_forest, labels
from models.transformer.ml.dga_forest import Calibration, Diagnosis, Evidence

FEWEST_CASES = 30
_ROW = ["campaign", "equipment_id", "time", "source_file", "source_row"]
_KEY = slice(len(KEY_GASES))


class Labelled:
    """The readings that the five-gas diagnosis can learn from: labelled, whole, and of main-tank mineral oil.

    Attributes:
        places: Their positions among the readings.
        by_rule: Their assessments without a model.
    """

    def __init__(self, readings: pd.DataFrame, context: Context) -> None:
        if "label" not in readings or readings["label"].isna().all():
            raise NotEnoughData("No sample has a label, so the standards' methods name the faults.")
        self.readings = readings[readings["equipment_id"].isin(readings["equipment_id"][readings["label"].notna()])]
        self.readings, self.context = self.readings.reset_index(drop=True), context
        by_rule = assess.assess_readings(self.readings, context).reindex(self.readings.index)
        ppm = gases.of(self.readings).likely[:, _KEY]
        self.places = np.flatnonzero(
            self.readings["label"].notna() & by_rule["fault"].notna() & ~np.isnan(ppm).any(axis=1)
        )
        self.rows, self.by_rule, self.ppm = self.readings.iloc[self.places], by_rule.iloc[self.places], ppm[self.places]
        self.labels = self.rows["label"].to_numpy()
        if len(self.places) < FEWEST_CASES or len(set(self.labels)) < 2:
            raise NotEnoughData(
                f"A diagnosis needs {FEWEST_CASES} labelled five-gas samples of two states; there are "
                f"{len(self.places)} of {len(set(self.labels))}. The standards' methods name the faults."
            )
        self.states, self.groups = labels.states_of(self.labels, self.ppm), labels.groups_of(self.rows, self.ppm)
        self.evidence = Evidence.of(self.ppm)

    def calibration(self, scores: np.ndarray) -> Calibration:
        """Fitted where probabilities are shown: on the samples whose gas is raised."""
        is_raised = self.by_rule["fault"].ne("N").to_numpy()
        return Calibration.fit(scores[is_raised], self.labels[is_raised])

    def served(self, chances: np.ndarray) -> pd.DataFrame:
        """The assessments that users would get from these probabilities, under the rules' gate."""
        everywhere = np.full((len(self.readings), len(STATES)), np.nan)
        everywhere[self.places] = chances
        return assess.assess_readings(self.readings, self.context, lambda places, _: everywhere[places]).loc[
            self.places
        ]


def candidate(
    readings: pd.DataFrame,
    store: pd.DataFrame,
    context: Context,
    checkpoint: Callable[[], Mapping[str, np.ndarray]],
    profile: Profile,
    seed: int,
) -> Candidate:
    """Learn from every labelled sample, and score the recipe on samples that it did not see."""
    known, trees = Labelled(readings, context), BUDGETS[profile].trees
    scores = dga_forest.out_of_fold(known.evidence, known.states, known.groups, trees // 2, seed)
    calibration = known.calibration(scores)
    fitted = dga_forest.fit(known.evidence, known.states, known.groups, trees, seed)
    settings: dict[str, object] = {"knows": fitted.knows, "calibration": asdict(calibration)}
    chances, is_scored = calibration(scores), np.ones(len(scores), dtype=bool)
    recipe, arrays = "a forest on five gases, pooled with the physics", {}

    has_sources = (windows.is_multi_source(store) & store["label"].notna()).any()
    if has_sources and (network := ml.pi_serving.trained(store, known.rows, chances, checkpoint, profile, seed)):
        settings["network"], arrays = network.settings, network.arrays
        recipe += "; the PI-Transformer " + ("where there are more sources" if network.leads else "beside it")
        if network.leads:
            chances = np.where(np.isnan(network.chances), chances, network.chances)
            is_scored = ~network.was_seen

    is_wrong = {
        "loss": ~faults.is_right(known.served(chances)["fault"], known.labels),
        "baseline_loss": ~faults.is_right(known.by_rule["fault"], known.labels),
    }
    holdout = known.rows[_ROW].assign(**{name: wrong.astype(float) for name, wrong in is_wrong.items()})[is_scored]
    accuracy = metrics.mean_interval(1 - holdout["loss"], known.groups[is_scored])
    return Candidate(
        Stored(settings, arrays, {"forest": fitted.forest}),
        recipe,
        "share of faults named wrongly",
        "the rules' diagnosis",
        holdout,
        known.rows[["equipment_id", "time"]],
        accuracy.named("accuracy"),
    )


def assess_with_model(readings: pd.DataFrame, store: pd.DataFrame, context: Context, model: Stored) -> pd.DataFrame:
    """The assessments with the model's diagnoses; with a network, also `fault_network`, `severity` and `location`."""
    five_gas = Diagnosis(
        model.estimators["forest"], model.settings["knows"], Calibration(**model.settings["calibration"])
    )
    if "network" not in model.settings:
        return assess.assess_readings(readings, context, lambda _, ppm: five_gas.chances(ppm[:, _KEY]))

    said = ml.pi_serving.said(model, store, readings)

    def diagnose(places: np.ndarray, ppm: np.ndarray) -> np.ndarray:
        chances = (
            said[STATES].to_numpy()[places]
            if model.settings["network"]["leads"]
            else np.full((len(places), len(STATES)), np.nan)
        )
        is_left = np.isnan(chances[:, 0])
        chances[is_left] = five_gas.chances(ppm[is_left, _KEY])
        return chances

    table = assess.assess_readings(readings, context, diagnose)
    is_faulty = table["fault"].notna() & table["fault"].ne("N")
    return table.join(said.set_axis(readings.index).drop(columns=STATES).loc[table.index[is_faulty]])


def losses(
    model: Stored, rows: pd.DataFrame, readings: pd.DataFrame, store: pd.DataFrame, context: Context
) -> np.ndarray:
    """Whether the model names the fault of each of these held-out rows wrongly."""
    readings = readings[readings["equipment_id"].isin(rows["equipment_id"])].reset_index(drop=True)
    called = readings[[*_ROW, "label"]].assign(fault=assess_with_model(readings, store, context, model)["fault"])
    found = rows[_ROW].merge(called.drop_duplicates(_ROW), on=_ROW, how="left", validate="many_to_one")
    return (~faults.is_right(found["fault"], found["label"].fillna(""))).astype(float)
