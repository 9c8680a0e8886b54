"""The PI-Transformer paper's tables and figures, on the labelled samples of this home."""

from typing import TYPE_CHECKING

import pandas as pd

from assets.transformer.production import checkpoint_loader, family
from models import transformer
from models.profile import Profile
from models.transformer import study
from models.transformer.limits import TransformerLimits

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@family.experiment(
    calls="Each method's prediction for each labelled sample, split by transformer and at random.",
    epochs="The loss and accuracy of both networks after each epoch.",
    lost_samples="Each method's test accuracy as steps of its windows are lost.",
)
def comparison(
    windows: pd.DataFrame, limits: TransformerLimits, profile: Profile, seed: int
) -> dict[str, pd.DataFrame]:
    record = study.experiments.build_training_set(windows, checkpoint_loader(limits))
    return study.experiments.comparison(record, profile, seed)


@family.experiment()
def ablations(windows: pd.DataFrame, limits: TransformerLimits, profile: Profile, seed: int) -> pd.DataFrame:
    """The test predictions of the PI-Transformer with one part taken away at a time."""
    record = study.experiments.build_training_set(windows, checkpoint_loader(limits))
    return study.experiments.ablations(record, profile, seed)


@family.experiment()
def embedding(windows: pd.DataFrame, profile: Profile, seed: int) -> pd.DataFrame:
    """Each training sample's DBSCAN cluster, its weight and its position under t-SNE."""
    return study.experiments.embedding(study.experiments.build_training_set(windows, dict), profile, seed)


@family.experiment()
def five_gas_calls(
    readings: pd.DataFrame,
    equipment: pd.DataFrame,
    events: pd.DataFrame,
    limits: TransformerLimits,
    profile: Profile,
    seed: int,
) -> pd.DataFrame:
    """Whether the five-gas diagnosis, the rules, Duval and a plain forest are right on cases that they did not see."""
    known = transformer.serving.labelled.LabelledSamples(
        readings, transformer.assess.Context(equipment, events, limits)
    )
    return study.dga_holdout.predict_held_out(known, profile, seed)


@family.paper_table(1)
def data_sources(cleaned: pd.DataFrame) -> pd.DataFrame:
    """The six sources: what each shows, and how often it is read here and in the paper."""
    return study.tables.sources(cleaned)


@family.paper_table(2)
def typical_conditions(windows: pd.DataFrame) -> pd.DataFrame:
    """Median operating indicators of each state. The paper gives no units, and its severity is the discharge's."""
    return study.tables.typical_conditions(windows)


@family.paper_table(3)
def typical_gases(windows: pd.DataFrame) -> pd.DataFrame:
    """Median gases of each state, with their Duval zone. Of the paper's six fault rows, one lies in its own zone."""
    return study.tables.typical_gases(windows)


@family.paper_table(4)
def accuracy(calls: pd.DataFrame) -> pd.DataFrame:
    """Accuracy of each method, split by transformer and by the paper's random 4:1; intervals are over transformers."""
    return study.tables.accuracy(calls)


@family.study_table
def leak(calls: pd.DataFrame) -> pd.DataFrame:
    """What a random split gains by putting one transformer on both sides, on the samples that both splits test."""
    return study.tables.leak(calls)


@family.study_table
def ablation(calls: pd.DataFrame, ablations: pd.DataFrame) -> pd.DataFrame:
    """What each bias, loss and stage adds: state, severity and location, and the delay after a change of state."""
    return study.tables.ablation(calls, ablations)


@family.study_table
def five_gas_diagnosis(five_gas_calls: pd.DataFrame) -> pd.DataFrame:
    """The served diagnosis against the rules, Duval and a forest. A transformer or a group of copies counts once."""
    return study.dga_holdout.scores(five_gas_calls)


@family.study_table
def sample_weights(embedding: pd.DataFrame) -> pd.DataFrame:
    """DBSCAN's clusters in each state's training samples, and the weights that follow."""
    return study.tables.sample_weights(embedding)


@family.study_table
def class_accuracy(calls: pd.DataFrame) -> pd.DataFrame:
    """The share of each state that each method names rightly, on transformers that it did not see."""
    return study.tables.by_class(calls)


@family.study_table
def consecutive_periods(calls: pd.DataFrame) -> pd.DataFrame:
    """Accuracy over ten labelled samples running, from each test transformer's first change of state."""
    return study.tables.consecutive_periods(calls)


@family.study_table
def sample_loss(lost_samples: pd.DataFrame) -> pd.DataFrame:
    """Test accuracy when up to half of the steps never arrive and are filled from their neighbours."""
    return study.tables.sample_loss(lost_samples)


@family.figure
def clusters(embedding: pd.DataFrame) -> "Figure":
    """The paper's Figure 2: training samples under t-SNE, with DBSCAN's clusters and the sample weights."""
    return study.figures.clusters(embedding)


@family.figure
def learning_curve(epochs: pd.DataFrame) -> "Figure":
    """The paper's Figure 3: both networks on the validation transformers. Training loss includes the physics."""
    return study.figures.learning_curve(epochs)


@family.figure
def accuracy_by_class(study_class_accuracy: pd.DataFrame) -> "Figure":
    """The paper's Figure 4: test accuracy in each state."""
    return study.figures.by_class(study_class_accuracy)


@family.figure
def accuracy_by_period(study_consecutive_periods: pd.DataFrame) -> "Figure":
    """The paper's Figure 5: ten consecutive periods. A period is one labelled sample, not 15 minutes."""
    return study.figures.accuracy_against(study_consecutive_periods, "period", "period")


@family.figure
def accuracy_under_loss(study_sample_loss: pd.DataFrame) -> "Figure":
    """The paper's Figure 6: test accuracy as samples are lost."""
    return study.figures.accuracy_against(study_sample_loss, "lost_pct", "samples lost, %")
