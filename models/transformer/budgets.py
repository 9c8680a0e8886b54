"""How much each profile may spend. The paper states no budget, so `full` is ours too."""

from dataclasses import dataclass

from models.profile import Profile


@dataclass(frozen=True)
class Budget:
    """Sizes and effort.

    Attributes:
        source_width, width, layers: Of the network; see `pi_transformer.Architecture`.
        trees: Of the served forest. Those that only score get half, and boosting a fifth as many rounds.
        repeats: How often the study splits the transformers anew and trains everything again.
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
    repeats: int
    losses: int
    embedded: int


BUDGETS = {
    Profile.SMOKE: Budget(
        epochs=3,
        pretraining_epochs=1,
        patience=3,
        batch_size=64,
        learning_rate=1e-2,
        source_width=4,
        width=16,
        layers=1,
        trees=20,
        repeats=1,
        losses=1,
        embedded=100,
    ),
    Profile.QUICK: Budget(
        epochs=5,
        pretraining_epochs=1,
        patience=5,
        batch_size=128,
        learning_rate=8e-3,
        source_width=8,
        width=32,
        layers=1,
        trees=200,
        repeats=1,
        losses=3,
        embedded=600,
    ),
    Profile.FULL: Budget(
        epochs=60,
        pretraining_epochs=10,
        patience=15,
        batch_size=64,
        learning_rate=2e-3,
        source_width=16,
        width=64,
        layers=2,
        trees=500,
        repeats=5,
        losses=10,
        embedded=3000,
    ),
}
