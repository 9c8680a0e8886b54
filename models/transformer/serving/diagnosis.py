"""The served models: the five-gas diagnosis and, where a home has the sources to train it, the PI-Transformer.

The network's fault, severity and location are three further outputs. Each must earn its place on its own.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from models.assessment.evaluator import Evaluation
from models.errors import NotEnoughData
from models.evaluation.bootstrap import mean_interval
from models.ml.artifact import Candidate, ModelArtifact
from models.profile import Profile
from models.transformer import assess, diagnosis, faults, ml
from models.transformer.assess import Context
from models.transformer.budgets import BUDGETS
from models.transformer.faults import STATES
from models.transformer.features import windows
from models.transformer.gases import KEY_GASES
from models.transformer.ml.dga_forest import DgaForest
from models.transformer.risk.model import RiskModel
from models.transformer.serving import network_outputs
from models.transformer.serving.labelled import ROW, WRONG_FAULTS, LabelledSamples

NETWORK_OUTPUTS = ("network", "severity", "location")
_WHOSE_SCORE = "Wherever no change has paid, it names the rules' fault. The PI-Transformer has no part in its score."
_KEY = slice(len(KEY_GASES))


def train_candidate(
    readings: pd.DataFrame,
    store: pd.DataFrame,
    context: Context,
    checkpoint: Callable[[], Mapping[str, np.ndarray]],
    profile: Profile,
    seed: int,
) -> Candidate:
    """A diagnosis fitted on every labelled sample and scored out of fold, with the network's outputs as `others`."""
    known = LabelledSamples(readings, context)
    fitted, probabilities = known.fit(np.arange(len(known.labels)), BUDGETS[profile].trees, seed)
    holdout = known.rows[ROW].assign(loss=known.is_wrong(probabilities), baseline_loss=known.is_wrong(None))
    others: Mapping[str, Candidate | str]
    try:
        if not (windows.is_multi_source(store) & store["label"].notna()).any():
            raise NotEnoughData("No labelled sample has infrared, discharge or vibration data for the PI-Transformer.")
        network = ml.pi_serving.train_network(store, known.rows, checkpoint, profile, seed)
        others = network_outputs.candidates(network, known, holdout)
    except NotEnoughData as error:
        others = dict.fromkeys(NETWORK_OUTPUTS, str(error))
    return Candidate(
        fitted.to_artifact(),
        "a forest on five gases, pooled with the physics",
        WRONG_FAULTS,
        "the rules' diagnosis",
        holdout,
        known.rows[ROW],
        mean_interval(1 - holdout["loss"], known.groups).named("accuracy"),
        others=others,
        notes=[*map(str, fitted.overrules or ()), _WHOSE_SCORE],
    )


@dataclass(frozen=True)
class Served:
    """The model that serves for each output, or None, applied to a home's readings and feature store."""

    readings: pd.DataFrame
    store: pd.DataFrame
    five_gas: ModelArtifact | None = None
    network: ModelArtifact | None = None
    severity: ModelArtifact | None = None
    location: ModelArtifact | None = None

    def diagnose(self, positions: np.ndarray, ppm: np.ndarray) -> np.ndarray:
        """The probability of each state: the network's where it has its sources, else the five-gas diagnosis's."""
        probabilities = np.full((len(positions), len(STATES)), np.nan)
        if "network" in self._predictions:
            probabilities[:] = self._predictions["network"][STATES].to_numpy()[positions]
        if self.five_gas:
            is_left = np.isnan(probabilities[:, 0])
            probabilities[is_left] = DgaForest.from_artifact(self.five_gas).probabilities(ppm[is_left, _KEY])
        return probabilities

    @property
    def network_columns(self) -> pd.DataFrame:
        """For each reading, the served `severity` and `location`, and the network's own opinion of the fault."""
        columns = dict(next(iter(self._predictions.values()), pd.DataFrame()).filter(["fault_network"]))
        columns |= {name: table[name] for name, table in self._predictions.items() if name != "network"}
        return pd.DataFrame(columns, index=range(len(self.readings))).set_axis(self.readings.index)

    @cached_property
    def _predictions(self) -> dict[str, pd.DataFrame]:
        """The predictions of the network that serves each output. One that serves several is run once."""
        models = {output: getattr(self, output) for output in NETWORK_OUTPUTS}
        if self.five_gas and (inside := self.five_gas.settings.get("network")):
            # Format 1 of the registry kept the network inside the five-gas model.
            outputs = NETWORK_OUTPUTS if inside["leads"] else NETWORK_OUTPUTS[1:]
            models |= {output: models[output] or self.five_gas for output in outputs}
        fits = {output: repr(model.settings) for output, model in models.items() if model}
        distinct = {fit: models[output] for output, fit in fits.items()}
        predicted = {fit: ml.pi_serving.predict(model, self.store, self.readings) for fit, model in distinct.items()}
        return {output: predicted[fit] for output, fit in fits.items()}


def evaluate_with_models(served: Served, context: Context, risk_model: RiskModel | None = None) -> Evaluation:
    """The rules' evaluation, with the served models' diagnoses, severities and locations."""
    assessments, evidence = assess.evaluate_readings(served.readings, context, served.diagnose, risk_model)
    return Evaluation(diagnosis.with_network_columns(assessments, served.network_columns), evidence)


def score(served: Served) -> pd.DataFrame:
    """For each of the readings, the probability of each state and the network's columns, whatever the rules find."""
    samples = Context().samples(served.readings)
    rows = np.flatnonzero(samples.is_sample)
    probabilities = np.full((len(samples.days), len(STATES)), np.nan)
    if len(rows):
        probabilities[rows] = served.diagnose(rows, samples.ppm[rows])
    columns = dict(zip(diagnosis.PROBABILITY_COLUMNS, probabilities.T, strict=True))
    return served.readings[["equipment_id", "time"]].assign(**columns).join(served.network_columns)


def fault_losses(
    output: str, model: ModelArtifact, rows: pd.DataFrame, readings: pd.DataFrame, store: pd.DataFrame, context: Context
) -> np.ndarray:
    """Whether the model of `five_gas` or of `network` names the fault of each of these held-out rows wrongly."""
    readings = readings[readings["equipment_id"].isin(rows["equipment_id"])].reset_index(drop=True)
    assessed = evaluate_with_models(Served(readings, store, **{output: model}), context).assessments
    predicted = readings[[*ROW, "label"]].assign(fault=assessed["fault"]).drop_duplicates(ROW)
    found = rows[ROW].merge(predicted, on=ROW, how="left", validate="many_to_one")
    return (~faults.is_right(found["fault"], found["label"].fillna(""))).astype(float)
