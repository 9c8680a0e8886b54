"""The served PI-Transformer: training it on the transformers with more sources than gas, and predicting with it."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from models.errors import NotEnoughData
from models.evaluation.bootstrap import mean_interval
from models.ml import training
from models.ml.artifact import ModelArtifact
from models.profile import Profile
from models.transformer import faults
from models.transformer.budgets import BUDGETS
from models.transformer.faults import STATES
from models.transformer.features import windows
from models.transformer.ml import infrared, train
from models.transformer.ml.dataset import Windows
from models.transformer.ml.dga_forest import Calibration
from models.transformer.ml.pi_transformer import Architecture, PiTransformer
from models.transformer.ml.protocols import GROUPED
from models.transformer.ml.train import Hyperparameters, TrainingSet

_READING = ["equipment_id", "time"]
_WINDOWS_AT_ONCE = 20_000
_MIN_UNITS_TO_COMPARE = 5


@dataclass(frozen=True)
class TrainedNetwork:
    """A network to store, with its probabilities for the labelled samples.

    Attributes:
        leads: It clearly beat the five-gas diagnosis on the validation transformers, and so names the fault.
        probabilities: For each labelled sample; missing where it has too few sources.
        was_seen: Whether a labelled sample's transformer served to train or to choose.
    """

    settings: dict[str, Any]
    arrays: dict[str, np.ndarray]
    leads: bool
    probabilities: np.ndarray
    was_seen: np.ndarray


def train_network(
    store: pd.DataFrame,
    labelled: pd.DataFrame,
    five_gas: np.ndarray,
    checkpoint: Callable[[], Mapping[str, np.ndarray]],
    profile: Profile,
    seed: int,
) -> TrainedNetwork | None:
    """The network, if the labelled transformers suffice. `five_gas` are the probabilities that it has to beat."""
    is_usable = windows.is_multi_source(store) & store["equipment_id"].isin(labelled["equipment_id"]).to_numpy()
    backbone = backbone_for(store[is_usable], checkpoint)
    try:
        training_set = TrainingSet(store, is_usable, backbone)
        split = training_set.split(GROUPED, seed)
    except NotEnoughData:
        return None
    network = train.fit(training_set, split, Hyperparameters(), BUDGETS[profile], seed).network
    scores = train.predict(network, training_set.examples.take(np.arange(len(training_set.rows)))).scores
    calibration = Calibration.fit(scores[split.validation], training_set.labels[split.validation])

    window = pd.MultiIndex.from_frame(training_set.rows[_READING]).get_indexer(
        pd.MultiIndex.from_frame(labelled[_READING])
    )
    probabilities = np.where(window[:, None] >= 0, calibration(scores)[window], np.nan)
    chosen_on = np.isin(window, split.validation) & ~np.isnan(five_gas[:, 0])
    is_right, forest_is_right = (
        faults.is_right(p.argmax(axis=1), labelled["label"])[chosen_on] for p in (probabilities, five_gas)
    )
    units = labelled["equipment_id"][chosen_on]
    leads = units.nunique() >= _MIN_UNITS_TO_COMPARE and mean_interval(is_right * 1.0 - forest_is_right, units).low > 0
    settings = {
        "shape": asdict(network.shape),
        "calibration": asdict(calibration),
        "locations": training_set.locations.tolist(),
        "has_severity": bool(training_set.rows["known_severity"].notna().any()),
        "sources": [
            name for name, columns in windows.SOURCES.items() if training_set.rows[columns].notna().any(axis=None)
        ],
        "has_images": bool(len(training_set.windows.maps)),
        "leads": leads,
    }
    arrays = training.export_weights(network, "network/") | {
        f"backbone/{name}": array for name, array in backbone.items()
    }
    return TrainedNetwork(settings, arrays, leads, probabilities, np.isin(window, np.r_[split.train, split.validation]))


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
        probabilities = Calibration(**settings["calibration"])(predictions.scores)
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
