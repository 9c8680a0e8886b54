"""The ensemble against its base learners, with every specimen held out once and the tuning inside each fold.

GRIDHEALTH_TEST_DATA=FOLDER python -m benchmarks.families.insulator_accuracy [olive-oil | simulated]

The olive oils are those of Tapp, Defernez and Kemsley (Quadram Institute): "FTIR spectroscopy and multivariate
analysis can distinguish the geographic origin of extra virgin olive oils".
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from data_contracts.ingest import intake
from data_contracts.spectra import formats
from data_contracts.spectra.inspection import CLASSES, ageing_class
from models.insulator import simulator
from models.insulator.budgets import BUDGETS
from models.insulator.features import bands
from models.insulator.features.bands import Band
from models.insulator.ml import ensemble, tuning
from models.insulator.ml.dataset import Specimens
from models.insulator.ml.learners import NAMES
from models.insulator.study import experiments, tables
from models.ml import splits
from models.profile import Profile

# The textbook bands of a triglyceride, chosen before any was scored.
OIL_BANDS = [
    Band("C=O stretch", 1710, 1780),
    Band("cis C=C stretch", 1630, 1680),
    Band("CH2 bend", 1420, 1490),
    Band("ester C-O stretch", 1130, 1210),
    Band("secondary C-O stretch", 1070, 1130),
]


def olive_oil():
    """Sixty oils from four countries, two spectra of each."""
    folder = Path(os.environ["GRIDHEALTH_TEST_DATA"], "ftir/olive-oil")
    campaign = intake.campaign_from_keys("olive-oil", folder, {"family": "insulator"})
    scans = formats.read(folder / "FTIR_Spectra_olive_oils.csv", campaign)
    oil, country = (np.array([int(scan.notes[name]) for scan in scans]) for name in ("Sample Number:", "Group Code:"))
    areas = np.array([bands.areas(scan.wavenumber_per_cm, scan.values, OIL_BANDS) for scan in scans])
    return Specimens(areas, country - 1, oil, oil)


def simulated():
    """The 740 spectra of the demo's archive."""
    sheet, spectra = simulator.survey(simulator.SPECTRA[Profile.QUICK], "RET", np.random.default_rng(0), new=5)
    areas = np.array([bands.areas(simulator.WAVENUMBER_PER_CM, spectrum) for spectrum in spectra])
    unit = pd.factorize(sheet["equipment_id"])[0]
    return Specimens(areas, pd.Categorical(ageing_class(sheet)[0], CLASSES).codes.astype(int), unit, unit)


def cross_validated(pool, budget, seed):
    """Predictions of the ensemble and its learners on every spectrum, tuned afresh inside each of five outer folds."""
    parts = []
    for kept, held in splits.group_folds(pool.insulator, pool.label, 5, seed):
        folds, test = tuning.Folds(pool.take(kept), pool.label.max() + 1, budget.folds, seed), pool.take(held)
        tuned = tuning.tune(folds, budget)
        fitted, _ = ensemble.fit(folds, tuned.parameters, tuned.out_of_fold)
        singles = dict(zip(NAMES, fitted.outputs(test.areas).argmax(axis=2), strict=True))
        parts.append(experiments.prediction_rows({tables.ENSEMBLE: fitted.predict(test.areas), **singles}, test))
    return pd.concat(parts, ignore_index=True)


def main(name):
    pool = {"olive-oil": olive_oil, "simulated": simulated}[name]()
    predictions = cross_validated(pool, BUDGETS[Profile.FULL], seed=0)
    table = tables.scores(tables.read_predictions(predictions)).drop(columns=["precision", "recall"]).set_index("model")
    if name == "simulated":
        table["severe_called_light"] = (
            ((predictions["truth"] == 2) & (predictions["called"] == 0)).groupby(predictions["model"]).sum()
        )
    print(f"{name}: {len(pool)} spectra; the commonest class has {np.bincount(pool.label).max() / len(pool):.3f}")
    print(table.round(3).to_string())


if __name__ == "__main__":
    for name in sys.argv[1:] or ("olive-oil", "simulated"):
        main(name)
