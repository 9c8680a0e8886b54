"""The served PI-Transformer: training it on the transformers with more sources than gas, and predicting with it."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from models.ml import training
from models.ml.artifact import ModelArtifact
from models.profile import Profile
from models.transformer import faults
from models.transformer.budgets import BUDGETS
from models.transformer.faults import STATES
from models.transformer.features import windows
from models.transformer.gases import KEY_GASES
from models.transformer.ml import infrared, overruling, train
from models.transformer.ml.dataset import Windows
from models.transformer.ml.dga_forest import Calibration
from models.transformer.ml.pi_transformer import Architecture, PiTransformer
from models.transformer.ml.protocols import GROUPED
from models.transformer.ml.train import Hyperparameters, TrainingSet
from models.transformer.rules import rule_diagnosis

_READING = ["equipment_id", "time"]
_WINDOWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class TrainedNetwork:
    """A network to store, with what it makes of the labelled samples.

    Attributes:
        predictions: Those of `predict`, for each labelled sample.
        part: `train`, `validation` or `test` for each labelled sample; empty where it has too few sources.
    """

    model: ModelArtifact
    predictions: pd.DataFrame
    part: np.ndarray


def train_network(
    store: pd.DataFrame,
    labelled: pd.DataFrame,
    checkpoint: Callable[[], Mapping[str, np.ndarray]],
    profile: Profile,
    seed: int,
) -> TrainedNetwork:
    """The network of the `labelled` transformers. Raises `NotEnoughData` if they are too few."""
    is_labelled = store["equipment_id"].isin(labelled["equipment_id"]).to_numpy()
    is_usable = windows.is_multi_source(store) & is_labelled
    backbone = backbone_for(store[is_usable], checkpoint)
    training_set = TrainingSet(store, is_usable, backbone)
    split = training_set.split(GROUPED, seed)
    network = train.fit(training_set, split, Hyperparameters(), BUDGETS[profile], seed).network
    scores = train.predict(network, training_set.examples.take(split.validation)).scores
    settings = {
        "shape": asdict(network.shape),
        "calibration": asdict(Calibration.fit(scores, training_set.labels[split.validation])),
        "locations": training_set.locations.tolist(),
        "has_severity": bool(training_set.rows["known_severity"].notna().any()),
        "sources": [
            name for name, columns in windows.SOURCES.items() if training_set.rows[columns].notna().any(axis=None)
        ],
        "has_images": bool(len(training_set.windows.maps)),
    }
    arrays = training.export_weights(network, "network/") | {
        f"backbone/{name}": array for name, array in backbone.items()
    }
    model = ModelArtifact({"network": settings}, arrays)
    window = pd.MultiIndex.from_frame(training_set.rows[_READING]).get_indexer(
        pd.MultiIndex.from_frame(labelled[_READING])
    )
    part = np.select([np.isin(window, rows) for rows in split], split._fields, "")
    return TrainedNetwork(model, predict(model, store[is_labelled], labelled), part)


def backbone_for(store: pd.DataFrame, checkpoint: Callable[[], Mapping[str, np.ndarray]]) -> dict[str, np.ndarray]:
    """The pretrained part of the image branch, which is not fetched unless there are images."""
    return infrared.backbone_of(checkpoint()) if store["ir_pixels"].notna().any() else {}


def predict(model: ModelArtifact, store: pd.DataFrame, readings: pd.DataFrame) -> pd.DataFrame:
    """For each reading, the network's probabilities, fault, severity and location at that day's step.

    It predicts only for steps that have every source which it learned from, oil quality aside.
    """
    settings = model.settings["network"]
    network = training.load_weights(PiTransformer(Architecture(**settings["shape"])), model.arrays, "network/")
    backbone = {name.removeprefix("backbone/"): a for name, a in model.arrays.items() if name.startswith("backbone/")}
    unlearned = [
        name for source, names in windows.SOURCES.items() if source not in settings["sources"] for name in names
    ]
    store = store.assign(**dict.fromkeys(unlearned, np.nan), **({} if settings["has_images"] else {"ir_pixels": None}))
    needed = [store[windows.SOURCES[source]].notna().any(axis=1) for source in settings["sources"] if source != "oil"]
    ends = np.flatnonzero(windows.is_multi_source(store) & np.all(needed, axis=0))
    outputs = np.full((len(store) + 1, len(STATES) + 2), np.nan)
    for start in range(0, len(ends), _WINDOWS_AT_ONCE):
        batch = ends[start : start + _WINDOWS_AT_ONCE]
        predictions = train.predict(network, Windows.cut(store, batch, backbone).examples())
        ppm = store[KEY_GASES].to_numpy()[batch]
        scores = overruling.restrict(predictions.scores, rule_diagnosis.diagnose(ppm), ppm, None)
        probabilities = Calibration(**settings["calibration"])(scores)
        outputs[batch] = np.column_stack([probabilities, predictions.severity, predictions.location])

    probabilities, severity, location = np.hsplit(outputs[_steps_of(readings, store)], [len(STATES), len(STATES) + 1])
    return pd.DataFrame(probabilities, columns=STATES).assign(
        fault_network=faults.likeliest(probabilities),
        severity=severity[:, 0] if settings["has_severity"] else np.nan,
        location=faults.to_names(np.nan_to_num(location[:, 0], nan=-1).astype(int), settings["locations"]),
    )


def _steps_of(readings: pd.DataFrame, store: pd.DataFrame) -> np.ndarray:
    """The newest step within a day before each reading, or -1."""
    rows, steps = (
        table[_READING].assign(**{name: np.arange(len(table))}).dropna().sort_values("time")
        for name, table in (("row", readings), ("step", store))
    )
    joined = pd.merge_asof(rows, steps, on="time", by="equipment_id", tolerance=pd.Timedelta(days=1))
    found = np.full(len(readings), -1)
    found[joined["row"]] = joined["step"].fillna(-1)
    return found
