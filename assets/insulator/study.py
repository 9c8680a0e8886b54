"""The insulator paper's six tables, and what its figures show."""

from typing import TYPE_CHECKING

import pandas as pd

from assets.insulator.production import family
from models.insulator import study
from models.insulator.limits import AgeingLimits
from models.profile import Profile

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@family.experiment(
    calls="Each model's class for each spectrum of the unseen insulators and of the separate batch.",
    specimens="The usable, labelled spectra, each with its part: train, test or the separate batch.",
    trials="Each trial of each base learner's search; a pruned one has no loss.",
    chosen="Each base learner's best settings, and its voting weight.",
    curves="The meta-learner's loss and accuracy after each step.",
    loss_calls="Predictions under each of three losses, trained on 100, 80, 60 and 40% of the insulators.",
    correlations="Each band's point-biserial correlation between its SHAP value and a right prediction.",
    disturbed="The ensemble's accuracy under each disturbance of the test spectra.",
)
def ensemble(windows: pd.DataFrame, limits: AgeingLimits, profile: Profile, seed: int) -> dict[str, pd.DataFrame]:
    return study.experiments.fit_ensemble(windows, limits, profile, seed)


@family.experiment()
def protocol_calls(specimens: pd.DataFrame, chosen: pd.DataFrame, profile: Profile, seed: int) -> pd.DataFrame:
    """Predictions under the paper's augment-then-split, and under both protocols with shuffled labels."""
    return study.experiments.protocols(specimens, chosen, profile, seed)


@family.paper_table(1)
def ageing_classes(specimens: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The findings that make each ageing class, of which the worst wins, and the spectra in each."""
    return study.tables.ageing_classes(specimens, seed)


@family.paper_table(2)
def bands(windows: pd.DataFrame) -> pd.DataFrame:
    """The five functional groups' bands, and their median areas in absorbance x cm-1."""
    return study.tables.band_areas(windows)


@family.paper_table(3)
def hyperparameters(chosen: pd.DataFrame) -> pd.DataFrame:
    """The base learners' settings, found by TPE with pruning on folds of whole insulators."""
    return study.tables.hyperparameters(chosen)


@family.paper_table(4)
def class_performance(calls: pd.DataFrame, protocol_calls: pd.DataFrame) -> pd.DataFrame:
    """The ensemble's scores for each class: on unseen insulators, and under the paper's leaking protocol."""
    return study.tables.class_performance(calls, protocol_calls)


@family.paper_table(5)
def shap_agreement(correlations: pd.DataFrame) -> pd.DataFrame:
    """How far the bands' correlations in training and in test lie from their fitted line, and from the diagonal.

    A value is missing where a model made no wrong prediction on one side, which leaves the correlation undefined.
    """
    return study.tables.fit_of_correlations(correlations)


@family.paper_table(6)
def ablations(calls: pd.DataFrame, protocol_calls: pd.DataFrame) -> pd.DataFrame:
    """Accuracy without each part of the method, and its change from the whole, under each protocol."""
    return study.tables.ablations(calls, protocol_calls)


@family.study_table
def leak(calls: pd.DataFrame, protocol_calls: pd.DataFrame) -> pd.DataFrame:
    """What augmenting before the split gains. With shuffled labels, an honest protocol can only score chance."""
    return study.tables.leak(calls, protocol_calls)


@family.study_table
def information(specimens: pd.DataFrame) -> pd.DataFrame:
    """Each band's entropy, and its mutual information with the class, from training spectra only."""
    return study.mutual_information.band_information(specimens)


@family.study_table
def search(trials: pd.DataFrame, chosen: pd.DataFrame) -> pd.DataFrame:
    """Each base learner's search, its best macro F1 out of fold, and its voting weight."""
    return study.tables.search(trials, chosen)


@family.study_table
def models(calls: pd.DataFrame) -> pd.DataFrame:
    """The ensemble against its learners and the rule on unseen insulators, and severe spectra taken for light."""
    return study.tables.models(calls, "test")


@family.study_table
def separate_batch(calls: pd.DataFrame) -> pd.DataFrame:
    """The same models on the newest labelled campaign, which took no part in the study's training or tuning."""
    return study.tables.models(calls, "batch")


@family.study_table
def robustness(disturbed: pd.DataFrame) -> pd.DataFrame:
    """Accuracy under anomalous bands, noise at points 2 cm-1 apart, a bowed baseline and another contact pressure."""
    return disturbed


@family.study_table
def losses(loss_calls: pd.DataFrame) -> pd.DataFrame:
    """Plain, focal and error-weighted loss at four sizes of the training data, on the same unseen insulators."""
    return study.tables.losses(loss_calls)


@family.figure
def spectra(cleaned: pd.DataFrame) -> "Figure":
    """The mean spectrum of each ageing class, with the five bands shaded."""
    return study.figures.spectra(cleaned)


@family.figure
def band_information(study_information: pd.DataFrame) -> "Figure":
    """Each band's entropy, and its mutual information with the ageing class."""
    return study.figures.information(study_information)


@family.figure
def learning(curves: pd.DataFrame) -> "Figure":
    """The meta-learner's loss and accuracy as it learns."""
    return study.figures.curves(curves)


@family.figure
def confusion(calls: pd.DataFrame, protocol_calls: pd.DataFrame) -> "Figure":
    """The ensemble's predictions on unseen insulators, and under the paper's leaking protocol."""
    return study.figures.confusion(calls, protocol_calls)


@family.figure
def shap_correlations(correlations: pd.DataFrame) -> "Figure":
    """How each band's SHAP value goes with a right prediction, in training and on unseen insulators."""
    return study.figures.correlations(correlations)


@family.figure
def disturbances(disturbed: pd.DataFrame) -> "Figure":
    """The ensemble under anomalous bands and under spectral noise; bars are standard deviations over repeats."""
    return study.figures.robustness(disturbed)


@family.figure
def noisy_spectra(cleaned: pd.DataFrame) -> "Figure":
    """One spectrum under each level of noise."""
    return study.figures.noisy_spectra(cleaned)


@family.figure
def model_comparison(study_models: pd.DataFrame) -> "Figure":
    """Each model on unseen insulators, with 95% intervals."""
    return study.figures.models(study_models)


@family.figure
def loss_comparison(study_losses: pd.DataFrame) -> "Figure":
    """The three losses as the training data shrinks, with 95% intervals."""
    return study.figures.losses(study_losses)
