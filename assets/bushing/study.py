"""The twelve tables of the bushing paper, its figures, and the scores that it leaves out."""

from typing import TYPE_CHECKING

import pandas as pd

from assets.bushing.production import family
from models import bushing
from models.bushing import study
from models.bushing.limits import BushingLimits
from models.profile import Profile

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@family.experiment()
def baselines(
    samples: pd.DataFrame, base_outputs: pd.DataFrame, limits: BushingLimits, profile: Profile, seed: int
) -> pd.DataFrame:
    """Every baseline's prediction for each test sample."""
    return study.baselines.predict_all(samples, base_outputs, limits, profile, seed)


@family.experiment()
def ablations(base_outputs: pd.DataFrame, grids: pd.DataFrame, profile: Profile, seed: int) -> pd.DataFrame:
    """The prediction for each test sample with one part of the meta-learner changed, on the same base learners."""
    return study.experiments.ablations(base_outputs, grids, profile, seed)


@family.experiment()
def folds(base_outputs: pd.DataFrame, profile: Profile, seed: int) -> pd.DataFrame:
    """PGAE-NN's predictions for each block of the training period, when fitted on the other blocks."""
    return study.experiments.folds(base_outputs, profile, seed)


@family.experiment()
def protocols(samples: pd.DataFrame, profile: Profile, seed: int) -> pd.DataFrame:
    """LightGBM refitted under each split and each source of labels."""
    return study.experiments.protocols(samples, profile, seed)


@family.experiment()
def disturbances(samples: pd.DataFrame, limits: BushingLimits, profile: Profile, seed: int) -> pd.DataFrame:
    """The rule layer's grades under repeated noise, dropout and shifts of calibration."""
    return study.stability.sweep_disturbances(samples, limits, bushing.budgets.BUDGETS[profile].repeats, seed)


@family.paper_table(1)
def indicators(samples: pd.DataFrame) -> pd.DataFrame:
    """The twelve candidate indicators, screened on training rows by Pearson's correlation and Fisher's ratio.

    The paper's eight are inputs whenever they are measured; the screen decides on the other four.
    """
    return study.method_tables.indicators(samples)


@family.paper_table(2)
def levels(limits: BushingLimits) -> pd.DataFrame:
    """The four levels: where each begins, and what to do. The paper prints no limits; these are the home's."""
    return study.method_tables.levels(limits)


@family.paper_table(3)
def samples_by_defect(samples: pd.DataFrame) -> pd.DataFrame:
    """Samples, hours and levels for each defect."""
    return study.method_tables.distribution(samples)


@family.paper_table(4)
def indicator_weights(samples: pd.DataFrame) -> pd.DataFrame:
    """Spread and weight of the eight core indicators, from training rows only."""
    return study.method_tables.weights(samples)


@family.paper_table(5)
def physics_strengths() -> pd.DataFrame:
    """The weight of the physics residual in the loss, for each quarter of the predicted risk. It is the paper's."""
    return study.method_tables.strengths()


@family.paper_table(6)
def methods(predictions: pd.DataFrame, baselines: pd.DataFrame) -> pd.DataFrame:
    """Every method on the last 15% of each series and on unseen bushings, with 95% intervals.

    `finding` says whether the interval of PGAE-NN's lead excludes zero. Where the rule made the labels, accuracy
    only measures agreement with the rule.
    """
    return study.result_tables.methods(predictions, baselines)


@family.paper_table(7)
def cross_validation(folds: pd.DataFrame) -> pd.DataFrame:
    """PGAE-NN on each block of time in the training period. Later blocks help to predict earlier ones."""
    return study.result_tables.cross_validation(folds)


@family.paper_table(8)
def ablation(predictions: pd.DataFrame, ablations: pd.DataFrame, baselines: pd.DataFrame) -> pd.DataFrame:
    """What each part of PGAE-NN adds. The intervals are over test rows, for one seed of training."""
    return study.result_tables.ablation(predictions, ablations, baselines)


@family.paper_table(9)
def by_level(predictions: pd.DataFrame) -> pd.DataFrame:
    """PGAE-NN's precision and recall at each level."""
    return study.result_tables.by_level(predictions)


@family.paper_table(10)
def residuals(predictions: pd.DataFrame, ablations: pd.DataFrame) -> pd.DataFrame:
    """How far the risk index lies from the trends of ageing and moisture. Nearer is not the same as more accurate."""
    return study.result_tables.residuals(predictions, ablations)


@family.paper_table(11)
def by_defect(predictions: pd.DataFrame) -> pd.DataFrame:
    """PGAE-NN's accuracy for each defect, and its commonest error."""
    return study.result_tables.by_defect(predictions)


@family.paper_table(12)
def stability(disturbances: pd.DataFrame) -> pd.DataFrame:
    """How often the rule layer changes its grade of a single reading when the measurements are disturbed."""
    return study.result_tables.stability(disturbances)


@family.study_table
def warning(predictions: pd.DataFrame, baselines: pd.DataFrame) -> pd.DataFrame:
    """The 15-minute warning by sample and by transition: the share warned of, the lead, and false alarms a day.

    Only the form that is tuned to the budget, of one false alarm for each transition, is a candidate to serve.
    """
    return study.result_tables.warnings(predictions, baselines)


@family.study_table
def grid_searches(grids: pd.DataFrame) -> pd.DataFrame:
    """The Arrhenius share, chosen by accuracy, and the precursor weight, by the harmonic mean; on validation rows."""
    return grids


@family.study_table
def weighting_schemes(samples: pd.DataFrame, limits: BushingLimits) -> pd.DataFrame:
    """How far other weights move the rule's index and grades from those under the weights of Table 4.

    A limit usually decides the grade before the index does, so `index_flips_pct` counts changes by the index alone.
    """
    return study.stability.weighting_schemes(samples, limits)


@family.study_table
def flips_by_channel(disturbances: pd.DataFrame) -> pd.DataFrame:
    """The rule's grades that change under 10% noise on one indicator alone."""
    return study.result_tables.flips_by_channel(disturbances)


@family.study_table
def leak(protocols: pd.DataFrame) -> pd.DataFrame:
    """What LightGBM and the rule gain when neighbouring samples are split at random, or the rule makes the labels."""
    return protocols


@family.figure
def confusion(predictions: pd.DataFrame) -> "Figure":
    """PGAE-NN's predictions against the true levels (the paper's Fig. 6)."""
    return study.figures.confusion(predictions)


@family.figure
def physics_residuals(table_10_residuals: pd.DataFrame) -> "Figure":
    """The physics residual at each level (the paper's Fig. 7)."""
    return study.figures.residuals(table_10_residuals)


@family.figure
def robustness(table_12_stability: pd.DataFrame) -> "Figure":
    """The rule layer under disturbed measurements (the paper's Fig. 8)."""
    return study.figures.robustness(table_12_stability)


@family.figure
def warnings(predictions: pd.DataFrame) -> "Figure":
    """The risk index and the warnings against the true level, on the longest test series of each defect."""
    return study.figures.warnings(predictions)
