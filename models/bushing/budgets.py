"""How much each profile spends on PGAE-NN and its study."""

from dataclasses import dataclass

from models.ml.training import TrainingSettings
from models.profile import Profile


@dataclass(frozen=True)
class Budget:
    """The effort of one profile.

    Attributes:
        folds: Blocks of time for the out-of-fold outputs.
        windows: The most windows that a learner trains on; a longer record is thinned evenly.
        rounds: Boosting rounds of LightGBM.
        networks: Training of the CNN and the encoder.
        fusion: Training of the meta-learner and the MLP.
        particles, flights: The swarm that tunes the SVM.
        svm_rows: The most rows that the SVM trains on, since its cost grows with their square.
        repeats: Of each disturbance in Table 12.
    """

    folds: int
    windows: int
    rounds: int
    networks: TrainingSettings
    fusion: TrainingSettings
    particles: int
    flights: int
    svm_rows: int
    repeats: int


BUDGETS = {
    Profile.SMOKE: Budget(
        folds=2,
        windows=1000,
        rounds=25,
        networks=TrainingSettings(1, 32, 3e-3, epoch_size=128),
        fusion=TrainingSettings(6, 128, 2e-2),
        particles=2,
        flights=2,
        svm_rows=300,
        repeats=2,
    ),
    Profile.QUICK: Budget(
        folds=5,
        windows=6000,
        rounds=100,
        networks=TrainingSettings(2, 16, 2e-3, epoch_size=768, cosine=True),
        fusion=TrainingSettings(15, 256, 2e-2, patience=15, cosine=True),
        particles=6,
        flights=5,
        svm_rows=1500,
        repeats=20,
    ),
    Profile.FULL: Budget(
        folds=5,
        windows=100_000,
        rounds=300,
        networks=TrainingSettings(100, 256, 1e-3, patience=15),
        fusion=TrainingSettings(300, 256, 1e-3, patience=15),
        particles=20,
        flights=20,
        svm_rows=10_000,
        repeats=100,
    ),
}
