"""How much each profile may spend. The paper states no budget, so `full` is ours too."""

from dataclasses import dataclass

from models.profile import Profile


@dataclass(frozen=True)
class Budget:
    """Sizes and effort.

    Attributes:
        trees: Of each forest; boosting gets as many rounds in the study.
        deals: How often the study splits the transformers anew and trains everything again.
        losses: Random losses of samples at each share.
        embedded: Training rows that t-SNE draws.
    """

    epochs: int
    pretraining_epochs: int
    patience: int
    batch_size: int
    learning_rate: float
    source_width: int
    width: int
    layers: int
    trees: int
    deals: int
    losses: int
    embedded: int


BUDGETS = {
    Profile.SMOKE: Budget(3, 1, 3, 64, 1e-2, 4, 16, 1, 20, 1, 1, 100),
    Profile.QUICK: Budget(5, 1, 5, 128, 8e-3, 8, 32, 1, 200, 1, 3, 600),
    Profile.FULL: Budget(60, 10, 15, 64, 2e-3, 16, 64, 2, 500, 5, 10, 3000),
}
