"""How much each profile spends on the served forecaster and on the paper's study."""

from dataclasses import dataclass

from models.ml.training import TrainingSettings
from models.profile import Profile


@dataclass(frozen=True)
class ServingBudget:
    """The budget of the models that a fleet shares: origins sampled, boosting rounds and SOFTS's training."""

    origins: int
    rounds: int
    training: TrainingSettings


@dataclass(frozen=True)
class StudyBudget:
    """The budget of the study.

    Attributes:
        hours: The newest hours of one transformer that it takes; the paper has 8,484.
        lookbacks_h: The windows among which validation chooses.
        trials: Of each search, for SOFTS and for every baseline alike.
        inner: Trials that the two-level search spends on each choice of ranges.
        epochs: The fewest and the most that a search may ask for.
        epoch_size: Training origins drawn for each epoch; all if None.
        checked: The most validation origins on which training is stopped.
        explained: Training origins whose SHAP values are computed.
    """

    hours: int
    lookbacks_h: tuple[int, ...]
    trials: int
    inner: int
    epochs: tuple[int, int]
    epoch_size: int | None
    checked: int
    explained: int


SERVING_BUDGETS = {
    Profile.SMOKE: ServingBudget(
        2000, 20, TrainingSettings(epochs=2, batch_size=128, learning_rate=3e-3, epoch_size=512)
    ),
    Profile.QUICK: ServingBudget(
        30_000, 250, TrainingSettings(8, 128, learning_rate=2e-3, patience=3, epoch_size=8192, cosine=True)
    ),
    Profile.FULL: ServingBudget(
        120_000, 500, TrainingSettings(20, 128, learning_rate=1e-3, epoch_size=32_768, cosine=True)
    ),
}
STUDY_BUDGETS = {
    Profile.SMOKE: StudyBudget(720, (24,), trials=2, inner=1, epochs=(1, 1), epoch_size=128, checked=32, explained=16),
    Profile.QUICK: StudyBudget(
        8484, (24, 48), trials=8, inner=2, epochs=(2, 3), epoch_size=1024, checked=96, explained=200
    ),
    Profile.FULL: StudyBudget(
        8484, (24, 48, 96, 168), trials=100, inner=5, epochs=(8, 50), epoch_size=None, checked=850, explained=2000
    ),
}
