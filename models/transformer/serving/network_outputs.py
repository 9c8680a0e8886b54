"""The PI-Transformer's fault, severity and location, each scored against a plain baseline of its own."""

from dataclasses import replace

import numpy as np
import pandas as pd

from models.evaluation.bootstrap import mean_interval
from models.ml.artifact import Candidate, ModelArtifact
from models.transformer import ml
from models.transformer.faults import STATES
from models.transformer.serving.labelled import ROW, WRONG_FAULTS, LabelledSamples

_MIN_UNITS_TO_COMPARE = 5


def candidates(
    network: "ml.pi_serving.TrainedNetwork", known: LabelledSamples, five_gas: pd.DataFrame
) -> dict[str, Candidate | str]:
    """A candidate for each output, scored on the test transformers. `five_gas` is that model's holdout."""
    part, predicted = network.part, network.predictions
    learned = known.readings[
        known.readings["equipment_id"].isin(known.rows["equipment_id"][np.isin(part, ["train", "validation"])])
    ]
    recipe = f"the PI-Transformer on {', '.join(network.model.settings['network']['sources'])}"

    def candidate(loss: str, baseline: str, errors: pd.DataFrame) -> Candidate | str:
        holdout = known.rows[ROW].assign(**{name: column.to_numpy() for name, column in errors.items()})
        holdout = holdout[part == "test"].dropna(subset=["loss", "baseline_loss"])
        if holdout.empty:
            return "No sample of the test transformers says what was found, so nothing could be scored."
        return Candidate(network.model, recipe, loss, baseline, holdout, learned[ROW])

    wrong = pd.DataFrame(
        {"loss": known.is_wrong(predicted[STATES].to_numpy()), "baseline_loss": five_gas["loss"].array}
    )
    fault = candidate(WRONG_FAULTS, "the five-gas diagnosis", wrong)
    units, lead = (
        known.rows["equipment_id"][part == "validation"],
        wrong.eval("baseline_loss - loss")[part == "validation"],
    )
    is_clear = units.nunique() >= _MIN_UNITS_TO_COMPARE and mean_interval(lead, units).low > 0
    if isinstance(fault, Candidate) and not is_clear:
        objection = f"It does not clearly beat the five-gas diagnosis on the {units.nunique()} validation transformers."
        fault = replace(fault, objection=objection)
    truth, is_train = _what_was_found(known.rows), part == "train"
    plain = {
        "severity": ("absolute error of the severity, from 0 to 1", "a line on the logarithm of the gas"),
        "location": ("share of locations named wrongly", "the commonest location of the rules' fault"),
    }
    guesses = {
        "severity": _severity_by_gas(known.ppm, truth["severity"], is_train),
        "location": _commonest_location(known.by_rule["fault"], truth["location"], is_train),
    }
    by_output = {"network": fault}
    for output, (loss, baseline) in plain.items():
        both = {"loss": predicted[output], "baseline_loss": guesses[output]}
        errors = pd.DataFrame({name: _error(output, values, truth[output]) for name, values in both.items()})
        by_output[output] = candidate(loss, baseline, errors.assign(truth=truth[output]))
    return by_output


def losses(output: str, model: ModelArtifact, rows: pd.DataFrame, store: pd.DataFrame) -> np.ndarray:
    """The error of a network's `severity` or `location` on these held-out rows; the baseline's where it gives none."""
    rows = rows.reset_index(drop=True)
    predicted = ml.pi_serving.predict(model, store[store["equipment_id"].isin(rows["equipment_id"])], rows)
    return _error(output, predicted[output], rows["truth"]).fillna(rows["baseline_loss"]).to_numpy()


def _what_was_found(rows: pd.DataFrame) -> pd.DataFrame:
    """The known `severity` and `location` of each labelled fault. Neither is shown where there is no fault."""
    found = rows.reindex(columns=["known_severity", "known_location"]).where(rows["label"].ne("N"), axis=0)
    severity, location = found["known_severity"].astype(float), found["known_location"].astype("str").str.lower()
    return pd.DataFrame({"severity": severity, "location": location}).reset_index(drop=True)


def _severity_by_gas(ppm: np.ndarray, severity: pd.Series, is_train: np.ndarray) -> pd.Series:
    inputs, is_known = np.column_stack([np.ones(len(ppm)), np.log1p(ppm.sum(axis=1))]), is_train & severity.notna()
    line = np.linalg.lstsq(inputs[is_known], severity[is_known])[0]
    return pd.Series(inputs @ line).clip(0, 1)


def _commonest_location(fault: pd.Series, location: pd.Series, is_train: np.ndarray) -> pd.Series:
    fault, known = fault.reset_index(drop=True), location[is_train].dropna()
    by_fault = known.groupby(fault).agg(lambda names: names.mode().iloc[0])
    return fault.map(by_fault).astype("str").fillna(next(iter(known.mode()), ""))


def _error(output: str, predicted: pd.Series, truth: pd.Series) -> pd.Series:
    """The error of each predicted severity or location; missing where either is."""
    if output == "severity":
        return (predicted - truth).abs()
    return predicted.ne(truth).astype(float).where(predicted.notna() & truth.notna())
