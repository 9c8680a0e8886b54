"""The six tables of the top-oil paper, its figures, and the comparisons that it leaves out."""

from typing import TYPE_CHECKING

import pandas as pd

from assets.top_oil.production import family
from models.profile import Profile
from models.top_oil import study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Tables = dict[str, pd.DataFrame]


@family.experiment()
def subject(training_hours: pd.DataFrame, profile: Profile) -> pd.DataFrame:
    """The study's one transformer: the newest hours of the longest history, to be cut 7:1:2 in time."""
    return study.dataset.select_transformer(training_hours, profile)


@family.experiment()
def lookbacks(subject: pd.DataFrame, profile: Profile, seed: int) -> pd.DataFrame:
    """Untuned SOFTS's validation error with each length of window."""
    return study.feature_selection.lookbacks(study.dataset.StudyDataset(subject, profile, seed))


@family.experiment(
    mode_counts="Residual energy, and untuned SOFTS's validation error, for each number of modes.",
    channels="The study's series, its trailing-window modes at the chosen number, and their two kernel components.",
)
def decompositions(subject: pd.DataFrame, lookbacks: pd.DataFrame, profile: Profile, seed: int) -> Tables:
    scores, channels = study.feature_selection.choose_modes(
        study.dataset.StudyDataset(subject, profile, seed), lookbacks
    )
    return {"mode_counts": scores, "channels": channels}


@family.experiment(
    attributions="The TSHAP value of each covariate and kernel component, at some training hours.",
    thresholds="Untuned SOFTS's validation error with the features that each threshold keeps.",
    choices="What validation chose for every network from here on: the window, and a row for each input.",
)
def selection(channels: pd.DataFrame, lookbacks: pd.DataFrame, profile: Profile, seed: int) -> Tables:
    return study.feature_selection.select_features(
        study.dataset.StudyDataset(channels, profile, seed), lookbacks
    )._asdict()


@family.experiment(
    softs_trials="Every trial of the two-level, the flat and the random search for SOFTS.",
    softs_answers="Forecasts from each test origin by the best SOFTS of each search, and by the untuned one.",
)
def searches(channels: pd.DataFrame, choices: pd.DataFrame, profile: Profile, seed: int) -> Tables:
    trials, forecasts = study.experiments.tune_softs(study.dataset.StudyDataset(channels, profile, seed), choices)
    return {"softs_trials": trials, "softs_answers": forecasts}


@family.experiment(
    rival_trials="Every trial of the searches for the Transformer, TimesNet, the LSTM and the BP network.",
    rival_answers="Forecasts from each test origin by those four, by persistence, by yesterday and by a ridge.",
)
def rivals(channels: pd.DataFrame, choices: pd.DataFrame, profile: Profile, seed: int) -> Tables:
    trials, forecasts = study.experiments.tune_baselines(study.dataset.StudyDataset(channels, profile, seed), choices)
    return {"rival_trials": trials, "rival_answers": forecasts}


@family.experiment()
def ablations(
    channels: pd.DataFrame, choices: pd.DataFrame, softs_trials: pd.DataFrame, profile: Profile, seed: int
) -> pd.DataFrame:
    """Forecasts from each test origin by tuned SOFTS, fitted again with one stage left out."""
    return study.experiments.ablations(study.dataset.StudyDataset(channels, profile, seed), choices, softs_trials)


@family.experiment()
def whole_modes(channels: pd.DataFrame) -> pd.DataFrame:
    """The modes of the whole series, as the paper makes them. They hold the future, and only the study reads them."""
    return study.experiments.whole_modes(channels)


@family.experiment()
def leaks(
    channels: pd.DataFrame, choices: pd.DataFrame, whole_modes: pd.DataFrame, profile: Profile, seed: int
) -> pd.DataFrame:
    """Forecasts from each test origin with no modes, with trailing-window modes and with whole-series modes."""
    return study.experiments.leaks(study.dataset.StudyDataset(channels, profile, seed), choices, whole_modes)


@family.paper_table(1)
def search_trials(softs_trials: pd.DataFrame) -> pd.DataFrame:
    """The best trials of the two-level search, by validation error in K². The paper ranks a scaled test loss."""
    return study.tables.best_trials(softs_trials)


@family.paper_table(2)
def number_of_modes(mode_counts: pd.DataFrame) -> pd.DataFrame:
    """The share of the training rows' variance that the modes leave over, and the validation error over 1-24 h."""
    return study.tables.mode_counts(mode_counts)


@family.paper_table(3)
def shap_values(attributions: pd.DataFrame, choices: pd.DataFrame) -> pd.DataFrame:
    """Each feature's mean absolute TSHAP value. The paper has other features, matched to ours by rank."""
    return study.tables.shap_values(attributions, choices)


@family.paper_table(4)
def shap_thresholds(thresholds: pd.DataFrame) -> pd.DataFrame:
    """The features kept beside the oil's own history, and the validation error over 1-24 h, at each threshold."""
    return study.tables.shap_thresholds(thresholds)


@family.paper_table(5)
def softs_metrics(softs_answers: pd.DataFrame) -> pd.DataFrame:
    """Tuned SOFTS on the test period. The paper does not say how far ahead it forecasts; NSE is R² by another name."""
    return study.tables.softs_metrics(softs_answers)


@family.paper_table(6)
def methods(softs_answers: pd.DataFrame, rival_answers: pd.DataFrame) -> pd.DataFrame:
    """Every method on the test period, over 1-24 h and one hour ahead, with 95% intervals.

    The five networks have the same inputs, split and number of trials. Under the quick profile each trains for
    moments, so their order says more about how fast they learn than about how well.
    """
    return study.tables.methods(softs_answers, rival_answers)


@family.study_table
def leak(leaks: pd.DataFrame) -> pd.DataFrame:
    """How much decomposing the whole series inflates the scores: each hour's modes then use later hours too."""
    return study.tables.leak(leaks)


@family.study_table
def ablation(softs_answers: pd.DataFrame, ablations: pd.DataFrame) -> pd.DataFrame:
    """What each stage adds on the test period. The intervals are over blocks of time, for one seed of training."""
    return study.tables.ablation(softs_answers, ablations)


@family.study_table
def search_methods(softs_trials: pd.DataFrame, softs_answers: pd.DataFrame) -> pd.DataFrame:
    """The two-level search against flat GP-UCB and random search, with as many trials each and one seed."""
    return study.tables.searches(softs_trials, softs_answers)


@family.study_table
def lookback(lookbacks: pd.DataFrame) -> pd.DataFrame:
    """The length of the window, which the paper does not state, chosen by the validation error over 1-24 h."""
    return lookbacks


@family.figure
def search_history(softs_trials: pd.DataFrame, rival_trials: pd.DataFrame) -> "Figure":
    """Each trial's validation error, and the best so far (the paper's Fig. 3)."""
    return study.figures.search_history(softs_trials, rival_trials)


@family.figure
def modes(channels: pd.DataFrame, whole_modes: pd.DataFrame) -> "Figure":
    """The modes of the last two weeks, ours beside the paper's (its Fig. 4)."""
    return study.figures.modes(channels, whole_modes)


@family.figure
def kernel_components(channels: pd.DataFrame) -> "Figure":
    """Every hour's modes on their first two kernel components (the paper's Fig. 5)."""
    return study.figures.components(channels)


@family.figure
def shap(attributions: pd.DataFrame) -> "Figure":
    """How far each feature moves the next hour's forecast (the paper's Fig. 6)."""
    return study.figures.shap(attributions)


@family.figure
def forecast(softs_answers: pd.DataFrame) -> "Figure":
    """Tuned SOFTS against the actual oil, over the test period (the paper's Fig. 7)."""
    return study.figures.forecast(softs_answers)


@family.figure
def tuning(softs_answers: pd.DataFrame) -> "Figure":
    """SOFTS before and after tuning, in the first week of the test (the paper's Fig. 8)."""
    return study.figures.tuning(softs_answers)


@family.figure
def five_networks(softs_answers: pd.DataFrame, rival_answers: pd.DataFrame) -> "Figure":
    """The five networks in the first week of the test (the paper's Fig. 9)."""
    return study.figures.methods(softs_answers, rival_answers)


@family.figure
def errors(softs_answers: pd.DataFrame, rival_answers: pd.DataFrame) -> "Figure":
    """The spread of each method's errors, and their growth with the horizon (the paper's Fig. 10)."""
    return study.figures.errors(softs_answers, rival_answers)


@family.figure
def metrics(table_06_methods: pd.DataFrame) -> "Figure":
    """Table 6 as bars (the paper's Fig. 11)."""
    return study.figures.metrics(table_06_methods)
