"""Tables 10-15 and the paper's figures, on the home's labelled acquisitions."""

from typing import TYPE_CHECKING

import pandas as pd

from assets.arrester.production import family
from models.arrester import study
from models.arrester.limits import ArresterLimits
from models.profile import Profile

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@family.experiment(
    search_trials="Each trial of sparrow search, random search and TPE, with its validation error.",
    search_calls="The state that each search's network, and the manual one, predicts for each acquisition.",
    search_epochs="The training of the network that sparrow search chose, epoch by epoch.",
    layers="The modules of that network.",
    noise_scores="The scores of that network under white noise.",
)
def searches(windows: pd.DataFrame, profile: Profile, seed: int) -> dict[str, pd.DataFrame]:
    return study.experiments.searches(windows, profile, seed)


@family.experiment(
    rival_calls="The state that each single source, the network as printed, a forest and the rule predict.",
    literal_layers="The modules of the network as printed.",
)
def rivals(
    windows: pd.DataFrame,
    comparisons: pd.DataFrame,
    search_trials: pd.DataFrame,
    limits: ArresterLimits,
    profile: Profile,
) -> dict[str, pd.DataFrame]:
    return study.experiments.baselines(windows, comparisons, search_trials, limits, profile)


@family.experiment()
def protocol_calls(
    readings: pd.DataFrame, windows: pd.DataFrame, search_trials: pd.DataFrame, profile: Profile
) -> pd.DataFrame:
    """The state predicted for each window when windows, not arresters, are split."""
    return study.experiments.protocols(readings, windows, search_trials, profile)


@family.paper_table(10)
def noise(noise_scores: pd.DataFrame) -> pd.DataFrame:
    """Accuracy on unseen arresters with white noise on current, voltage and UHF; temperatures are left alone."""
    return study.tables.noise(noise_scores)


@family.paper_table(11)
def architecture(layers: pd.DataFrame, literal_layers: pd.DataFrame) -> pd.DataFrame:
    """The modules of the fitted network, beside the sizes that it has when flattened as printed."""
    return study.tables.architecture(layers, literal_layers)


@family.paper_table(12)
def hyperparameters(search_trials: pd.DataFrame) -> pd.DataFrame:
    """What each search chose on validation, at the same number of trials.

    Trial 0 is the recipe without search, which each has to beat. Short profiles train a share of the epochs.
    """
    return study.tables.hyperparameters(search_trials)


@family.paper_table(13)
def class_scores(search_calls: pd.DataFrame, protocol_calls: pd.DataFrame) -> pd.DataFrame:
    """Scores for each state (0 is healthy, else the degraded section), split by arrester and as the paper splits."""
    return study.tables.classes(search_calls, protocol_calls)


@family.paper_table(14)
def baselines(search_calls: pd.DataFrame, rival_calls: pd.DataFrame) -> pd.DataFrame:
    """Fusion against each single source, the physics rule and other searches, on the same unseen arresters.

    Voltage is a negative control: it is applied to an arrester and says nothing of its state.
    """
    return study.tables.comparison(search_calls, rival_calls)


@family.paper_table(15)
def repeats(search_calls: pd.DataFrame) -> pd.DataFrame:
    """Fusion with and without sparrow search; each seed has its own split by arrester, search and weights."""
    return study.tables.repeats(search_calls)


@family.study_table
def leak(search_calls: pd.DataFrame, rival_calls: pd.DataFrame, protocol_calls: pd.DataFrame) -> pd.DataFrame:
    """How much a split by window inflates the score, and how such a network fares on other arresters."""
    return study.tables.leak(search_calls, rival_calls, protocol_calls)


@family.figure
def sources(windows: pd.DataFrame) -> "Figure":
    """What the network sees: one window of each state, from each source."""
    return study.figures.sources(windows)


@family.figure
def confusion(search_calls: pd.DataFrame, protocol_calls: pd.DataFrame) -> "Figure":
    """Confusion of the fused network, split by arrester (the paper's Figure 19) and by window (its Figure 18)."""
    return study.figures.confusions(search_calls, protocol_calls)


@family.figure
def search(search_trials: pd.DataFrame, search_epochs: pd.DataFrame) -> "Figure":
    """Sparrow search, random search and TPE at the same budget, and the training of the chosen network."""
    return study.figures.search(search_trials, search_epochs)
