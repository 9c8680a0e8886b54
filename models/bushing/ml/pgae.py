"""PGAE-NN as it is served: from rows of the feature store to a level, a risk index and a warning."""

from dataclasses import asdict, dataclass

import lightgbm
import numpy as np
import pandas as pd

from models.bushing.features.physics import Proxies
from models.bushing.features.windows import ELECTRICAL_LENGTH
from models.bushing.ml import pgca, warning
from models.bushing.ml.base_learners import Learners
from models.bushing.ml.inputs import Scaler, Series
from models.bushing.ml.labels import HORIZON_S
from models.bushing.ml.networks import Convolution, Encoder
from models.bushing.rules.weighted_index import Columns
from models.ml import training
from models.ml.artifact import Stored

# The model raises a status to the worst level that it is this sure has been reached.
CONFIDENCE = 0.8
_CHUNK = 16_384


def evidence(
    learners: Learners, proxies: Proxies, series: Series, columns: Columns, rows: np.ndarray
) -> dict[str, np.ndarray]:
    """What the meta-learner reads at these rows: `base`, `targets` and `trends`."""
    statistics, trends = series.described(rows)
    amounts = (np.asarray(columns[name])[rows] for name in ("ageing_h", "moisture_rise_ppm_h"))
    return {
        "base": learners.probabilities(series, rows, statistics),
        "targets": proxies.targets(*amounts),
        "trends": trends,
    }


@dataclass(frozen=True)
class Pgae:
    """The whole fitted method.

    Attributes:
        threshold: The probability from which it warns.
        may_raise: It learned from given labels. One that learned the rule's own has nothing to add to a status.
    """

    scaler: Scaler
    learners: Learners
    proxies: Proxies
    meta_learner: pgca.Pgca
    threshold: float
    may_raise: bool

    def predict(self, columns: Columns, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """At these rows of the feature store, the probability of each level and that of a worse one soon."""
        series = self.scaler.series(columns)
        levels, chance = np.empty((len(rows), len(pgca.RISKS)), np.float32), np.empty(len(rows), np.float32)
        for chunk in (slice(start, start + _CHUNK) for start in range(0, len(rows), _CHUNK)):
            seen = evidence(self.learners, self.proxies, series, columns, rows[chunk])
            levels[chunk], chance[chunk] = pgca.predict(self.meta_learner, training.Examples(seen))
            chance[chunk] *= warning.has_cause(levels[chunk], seen["trends"])
        return levels, chance

    def outlook(self, store: pd.DataFrame) -> pd.DataFrame:
        """What the model says of each row of the feature store that holds any of its inputs."""
        rows = np.flatnonzero(store[list(self.scaler.names)].notna().any(axis=1))
        levels, chance = self.predict(store, rows)
        history = store["history"].to_numpy()[rows]
        # Readings that lie further apart than the warning looks ahead cannot support one.
        is_timely = (history > 1) & (store["elapsed_h"].diff().to_numpy()[rows] < 1.1 * HORIZON_S / 3600)
        return store.iloc[rows, store.columns.get_indexer(["equipment_id", "time"])].assign(
            model_level=levels.argmax(axis=1),
            raised_level=self.raised(levels, history),
            risk_index=levels @ pgca.RISKS,
            warning_probability=np.where(is_timely, chance, np.nan),
            is_warning=is_timely & (chance >= self.threshold),
        )

    def raised(self, levels: np.ndarray, history: np.ndarray) -> np.ndarray:
        """The level to which the model would raise each row: 0 until a bushing has given ten readings."""
        at_least = 1 - levels.cumsum(axis=1)[:, :-1]
        return (at_least >= CONFIDENCE).sum(axis=1) * (history >= ELECTRICAL_LENGTH) * self.may_raise

    def stored(self) -> Stored:
        """For the registry."""
        settings = {
            "scaler": asdict(self.scaler),
            "trees": self.learners.trees.model_to_string(),
            "proxies": list(self.proxies),
            "recipe": asdict(self.meta_learner.recipe),
            "threshold": self.threshold,
            "may_raise": self.may_raise,
        }
        networks = {"cnn/": self.learners.convolution, "encoder/": self.learners.encoder, "pgca/": self.meta_learner}
        return Stored(
            settings, {k: v for name, net in networks.items() for k, v in training.weights(net, name).items()}
        )

    @classmethod
    def restored(cls, model: Stored) -> "Pgae":
        """From the registry."""
        settings, arrays = model.settings, model.arrays
        scaler = Scaler(**settings["scaler"])
        inputs = len(scaler.names)
        learners = Learners(
            lightgbm.Booster(model_str=settings["trees"]),
            training.with_weights(Convolution(inputs), arrays, "cnn/"),
            training.with_weights(Encoder(inputs), arrays, "encoder/"),
        )
        blank = pgca.Pgca(arrays["pgca/trend_mean"][None], pgca.Recipe(**settings["recipe"]))
        meta_learner = training.with_weights(blank, arrays, "pgca/")
        return cls(
            scaler, learners, Proxies(*settings["proxies"]), meta_learner, settings["threshold"], settings["may_raise"]
        )
