"""How much effort each profile spends."""

from dataclasses import dataclass

from models.profile import Profile


@dataclass(frozen=True)
class Budget:
    """The effort of one profile. The paper states none of these.

    Attributes:
        folds: For tuning, and for the outputs from which the two tiers learn.
        trials: For each base learner.
        max_trees: In the forest, and rounds of boosting.
        explained: Spectra on each side of the split whose Shapley values are found.
        background: Training spectra that stand in for an absent band.
        repeats: Of each disturbance.
    """

    folds: int
    trials: int
    max_trees: int
    explained: int
    background: int
    repeats: int


BUDGETS = {
    Profile.SMOKE: Budget(folds=2, trials=2, max_trees=20, explained=30, background=3, repeats=2),
    Profile.QUICK: Budget(folds=3, trials=8, max_trees=80, explained=120, background=4, repeats=3),
    Profile.FULL: Budget(folds=5, trials=50, max_trees=200, explained=600, background=30, repeats=20),
}
