"""PGAE-NN as it is served: from rows of the feature store to a level, a risk index and a warning."""

from dataclasses import asdict, astuple, dataclass

import lightgbm
import numpy as np
import pandas as pd

from models.bushing.features.physics import PhysicsProxies
from models.bushing.features.windows import ELECTRICAL_LENGTH
from models.bushing.ml import pgca, warning
from models.bushing.ml.base_learners import BaseLearners
from models.bushing.ml.inputs import ScaledReadings, Scaler
from models.bushing.ml.labels import HORIZON_S
from models.bushing.ml.networks import Convolution, Encoder
from models.bushing.rules.weighted_index import Columns
from models.ml import training
from models.ml.artifact import ModelArtifact

# The model raises a status to the worst level that it is this sure has been reached.
CONFIDENCE = 0.8
_CHUNK = 16_384
# The keys under which the fields of `Scaler` are stored.
_SCALER_KEYS = ("names", "low", "high", "weights", "sound")


def meta_inputs(
    learners: BaseLearners, proxies: PhysicsProxies, series: ScaledReadings, columns: Columns, rows: np.ndarray
) -> dict[str, np.ndarray]:
    """What the meta-learner reads at these rows: `base`, `targets` and `trends`."""
    statistics, trends = series.statistics_and_trends(rows)
    amounts = (np.asarray(columns[name])[rows] for name in ("ageing_h", "moisture_rise_ppm_h"))
    return {
        "base": learners.probabilities(series, rows, statistics),
        "targets": proxies.targets(*amounts),
        "trends": trends,
    }


@dataclass(frozen=True)
class Pgae:
    """The fitted PGAE-NN: scaler, base learners and meta-learner.

    Attributes:
        threshold: The probability from which it warns.
        may_raise: It learned from given labels. One that learned the rule's own has nothing to add to a status.
    """

    scaler: Scaler
    learners: BaseLearners
    proxies: PhysicsProxies
    meta_learner: pgca.Pgca
    threshold: float
    may_raise: bool

    def predict(self, columns: Columns, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """At these rows of the feature store, the probability of each level and that of a worse one soon."""
        series = self.scaler.transform(columns)
        levels, warning_probability = (
            np.empty((len(rows), len(pgca.RISKS)), np.float32),
            np.empty(len(rows), np.float32),
        )
        for chunk in (slice(start, start + _CHUNK) for start in range(0, len(rows), _CHUNK)):
            stacked = meta_inputs(self.learners, self.proxies, series, columns, rows[chunk])
            levels[chunk], warning_probability[chunk] = pgca.predict(self.meta_learner, training.Examples(stacked))
            warning_probability[chunk] *= warning.has_cause(levels[chunk], stacked["trends"])
        return levels, warning_probability

    def predict_table(self, store: pd.DataFrame) -> pd.DataFrame:
        """The level, risk index and warning at each row of the feature store that holds any of the inputs.

        `warning_level` is the level above which it expects a worse one; -1 where it does not warn.
        """
        rows = np.flatnonzero(store[list(self.scaler.names)].notna().any(axis=1))
        levels, warning_probability = self.predict(store, rows)
        history = store["history"].to_numpy()[rows]
        # Readings that lie further apart than the warning looks ahead cannot support one.
        is_timely = (history > 1) & (store["elapsed_h"].diff().to_numpy()[rows] < 1.1 * HORIZON_S / 3600)
        return store.iloc[rows, store.columns.get_indexer(["equipment_id", "time"])].assign(
            model_level=levels.argmax(axis=1),
            raised_level=self.raised_level(levels, history),
            risk_index=levels @ pgca.RISKS,
            warning_probability=np.where(is_timely, warning_probability, np.nan),
            warning_level=np.where(is_timely & (warning_probability >= self.threshold), levels.argmax(axis=1), -1),
        )

    def raised_level(self, levels: np.ndarray, history: np.ndarray) -> np.ndarray:
        """The level to which the model would raise each row: 0 until a bushing has given ten readings."""
        at_least = 1 - levels.cumsum(axis=1)[:, :-1]
        return (at_least >= CONFIDENCE).sum(axis=1) * (history >= ELECTRICAL_LENGTH) * self.may_raise

    def to_artifact(self) -> ModelArtifact:
        """The model for the registry."""
        settings = {
            "scaler": dict(zip(_SCALER_KEYS, astuple(self.scaler), strict=True)),
            "trees": self.learners.trees.model_to_string(),
            "proxies": list(self.proxies),
            "recipe": asdict(self.meta_learner.hyperparameters),
            "threshold": self.threshold,
            "may_raise": self.may_raise,
        }
        networks = {"cnn/": self.learners.convolution, "encoder/": self.learners.encoder, "pgca/": self.meta_learner}
        return ModelArtifact(
            settings, {k: v for name, net in networks.items() for k, v in training.export_weights(net, name).items()}
        )

    @classmethod
    def from_artifact(cls, model: ModelArtifact) -> "Pgae":
        """The model that `to_artifact` stored."""
        settings, arrays = model.settings, model.arrays
        scaler = Scaler(*map(settings["scaler"].get, _SCALER_KEYS))
        inputs = len(scaler.names)
        learners = BaseLearners(
            lightgbm.Booster(model_str=settings["trees"]),
            training.load_weights(Convolution(inputs), arrays, "cnn/"),
            training.load_weights(Encoder(inputs), arrays, "encoder/"),
        )
        blank = pgca.Pgca(arrays["pgca/trend_mean"][None], pgca.Hyperparameters(**settings["recipe"]))
        meta_learner = training.load_weights(blank, arrays, "pgca/")
        return cls(
            scaler,
            learners,
            PhysicsProxies(*settings["proxies"]),
            meta_learner,
            settings["threshold"],
            settings["may_raise"],
        )
