"""The PI-Transformer in service: trained on the transformers that have more sources than gas, and asked about them."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from models.errors import NotEnoughData
from models.evaluation import metrics
from models.ml import training
from models.ml.artifact import Stored
from models.profile import Profile
from models.transformer import faults
from models.transformer.budgets import BUDGETS
from models.transformer.faults import STATES
from models.transformer.features import windows
from models.transformer.ml import infrared, train
from models.transformer.ml.dataset import Windows
from models.transformer.ml.dga_forest import Calibration
from models.transformer.ml.pi_transformer import PiTransformer, Shape
from models.transformer.ml.protocols import GROUPED
from models.transformer.ml.train import Recipe, Record

_READING = ["equipment_id", "time"]
_WINDOWS_AT_ONCE = 20_000
_FEWEST_TO_CHOOSE = 5


@dataclass(frozen=True)
class Trained:
    """A network to store, and what it says of the labelled samples.

    Attributes:
        leads: It clearly beat the five-gas diagnosis on the validation transformers, and so names the fault.
        chances: For each labelled sample; missing where it has too few sources.
        was_seen: Whether a labelled sample's transformer served to train or to choose.
    """

    settings: dict[str, Any]
    arrays: dict[str, np.ndarray]
    leads: bool
    chances: np.ndarray
    was_seen: np.ndarray


def trained(
    store: pd.DataFrame,
    labelled: pd.DataFrame,
    five_gas: np.ndarray,
    checkpoint: Callable[[], Mapping[str, np.ndarray]],
    profile: Profile,
    seed: int,
) -> Trained | None:
    """The network, if the labelled transformers suffice. `five_gas` are the probabilities that it has to beat."""
    is_usable = windows.is_multi_source(store) & store["equipment_id"].isin(labelled["equipment_id"]).to_numpy()
    backbone = backbone_for(store[is_usable], checkpoint)
    try:
        record = Record(store, is_usable, backbone)
        split = record.split(GROUPED, seed)
    except NotEnoughData:
        return None
    network = train.fit(record, split, Recipe(), BUDGETS[profile], seed).network
    scores = train.answers(network, record.examples.take(np.arange(len(record.rows)))).scores
    calibration = Calibration.fit(scores[split.validation], record.labels[split.validation])

    window = pd.MultiIndex.from_frame(record.rows[_READING]).get_indexer(pd.MultiIndex.from_frame(labelled[_READING]))
    chances = np.where(window[:, None] >= 0, calibration(scores)[window], np.nan)
    chosen_on = np.isin(window, split.validation) & ~np.isnan(five_gas[:, 0])
    ours, theirs = (faults.is_right(p.argmax(axis=1), labelled["label"])[chosen_on] for p in (chances, five_gas))
    units = labelled["equipment_id"][chosen_on]
    leads = units.nunique() >= _FEWEST_TO_CHOOSE and metrics.mean_interval(ours * 1.0 - theirs, units).low > 0
    settings = {
        "shape": asdict(network.shape),
        "calibration": asdict(calibration),
        "locations": record.locations.tolist(),
        "has_severity": bool(record.rows["known_severity"].notna().any()),
        "sources": [name for name, columns in windows.SOURCES.items() if record.rows[columns].notna().any(axis=None)],
        "has_images": bool(len(record.windows.maps)),
        "leads": leads,
    }
    arrays = training.weights(network, "network/") | {f"backbone/{name}": array for name, array in backbone.items()}
    return Trained(settings, arrays, leads, chances, np.isin(window, np.r_[split.train, split.validation]))


def backbone_for(store: pd.DataFrame, checkpoint: Callable[[], Mapping[str, np.ndarray]]) -> dict[str, np.ndarray]:
    """The pretrained part of the image branch, which is not fetched unless there are images."""
    return infrared.backbone_of(checkpoint()) if store["ir_pixels"].notna().any() else {}


def said(model: Stored, store: pd.DataFrame, readings: pd.DataFrame) -> pd.DataFrame:
    """For each reading, what the network said at its day's step: each state's probability, and its three answers.

    It speaks only of steps that have every source which it learned from, oil quality aside.
    """
    settings = model.settings["network"]
    network = training.with_weights(PiTransformer(Shape(**settings["shape"])), model.arrays, "network/")
    backbone = {name.removeprefix("backbone/"): a for name, a in model.arrays.items() if name.startswith("backbone/")}
    unlearned = [
        name for source, names in windows.SOURCES.items() if source not in settings["sources"] for name in names
    ]
    store = store.assign(**dict.fromkeys(unlearned, np.nan), **({} if settings["has_images"] else {"ir_pixels": None}))
    needed = [store[windows.SOURCES[source]].notna().any(axis=1) for source in settings["sources"] if source != "oil"]
    ends = np.flatnonzero(windows.is_multi_source(store) & np.all(needed, axis=0))
    told = np.full((len(store) + 1, len(STATES) + 2), np.nan)
    for start in range(0, len(ends), _WINDOWS_AT_ONCE):
        some = ends[start : start + _WINDOWS_AT_ONCE]
        answers = train.answers(network, Windows.cut(store, some, backbone).examples())
        chances = Calibration(**settings["calibration"])(answers.scores)
        told[some] = np.column_stack([chances, answers.severity, answers.location])

    chances, severity, location = np.hsplit(told[_steps_of(readings, store)], [len(STATES), len(STATES) + 1])
    return pd.DataFrame(chances, columns=STATES).assign(
        fault_network=faults.likeliest(chances),
        severity=severity[:, 0] if settings["has_severity"] else np.nan,
        location=faults.named(np.nan_to_num(location[:, 0], nan=-1).astype(int), settings["locations"]),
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
