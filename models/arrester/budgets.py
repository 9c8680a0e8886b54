"""How much each profile may spend on the arrester's network."""

from dataclasses import dataclass

from models.profile import Profile


@dataclass(frozen=True)
class Budget:
    """The budget of the hyperparameter search and of the study.

    Attributes:
        sparrows, rounds: The search; it makes `sparrows * (rounds + 1)` trials.
        epoch_share: The share of the `epochs` hyperparameter that is really trained.
        seeds: Repeats of the split, the search and the training.
        noise_repeats: Draws of noise at each level.
    """

    sparrows: int
    rounds: int
    epoch_share: float
    seeds: int
    noise_repeats: int

    @property
    def trials(self) -> int:
        return self.sparrows * (self.rounds + 1)


BUDGETS = {
    Profile.SMOKE: Budget(sparrows=2, rounds=0, epoch_share=0.04, seeds=2, noise_repeats=1),
    Profile.QUICK: Budget(sparrows=3, rounds=1, epoch_share=0.2, seeds=3, noise_repeats=3),
    Profile.FULL: Budget(sparrows=10, rounds=15, epoch_share=1.0, seeds=5, noise_repeats=20),
}
