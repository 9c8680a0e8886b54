"""The labelled spectra, their split by insulator, and augmentation by interpolation within a shed (Eq. 3-4)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.errors import NotEnoughData
from models.insulator.features import quality
from models.insulator.features.bands import AREAS
from models.ml import splits

CLASSES = ("light", "medium", "severe")
TEST_SHARE = 0.2
AUGMENTED, MEASURED = 4847, 740

_MIN_INSULATORS_PER_CLASS = 6


@dataclass(frozen=True)
class Specimens:
    """Spectra by their band areas.

    Attributes:
        areas: Shaped (spectrum, band); as measured, or over the backbone's.
        label: The class, from 0.
        insulator: What a split must keep together.
        shed: Within which spectra may be blended.
    """

    areas: np.ndarray
    label: np.ndarray
    insulator: np.ndarray
    shed: np.ndarray

    def __len__(self) -> int:
        return len(self.label)

    @classmethod
    def from_windows(cls, rows: pd.DataFrame, columns: list[str] = AREAS) -> "Specimens":
        """The specimens of these rows of the feature store, described by `columns`."""
        shed = rows.groupby(["equipment_id", "shed", rows["time"].dt.floor("D")], dropna=False).ngroup()
        label = pd.Categorical(rows["label"], CLASSES).codes.astype(int)
        return cls(rows[columns].to_numpy(), label, pd.factorize(rows["equipment_id"])[0], shed.to_numpy())

    def take(self, rows: np.ndarray) -> "Specimens":
        return Specimens(self.areas[rows], self.label[rows], self.insulator[rows], self.shed[rows])

    def augment(self, seed: int) -> "Specimens":
        """These spectra, then blends of two spots of one shed and class: in the paper's proportion, up to its total.

        An area is linear in the spectrum, so to blend areas is to blend spectra.
        """
        spots = pd.DataFrame({"shed": self.shed, "label": self.label, "row": range(len(self))})
        wanted = min(round(len(self) * AUGMENTED / MEASURED), AUGMENTED) - len(self)
        spots = spots.sort_values(["shed", "label"])
        groups = spots.groupby(["shed", "label"])
        position, size = groups.cumcount().to_numpy(), groups["row"].transform("size").to_numpy()
        if wanted <= 0 or (size == 1).all():
            return self
        random = np.random.default_rng(seed)
        one = random.choice(np.flatnonzero(size > 1), wanted)
        other = one - position[one] + (position[one] + random.integers(1, size[one])) % size[one]
        one, other = spots["row"].to_numpy()[[one, other]]
        share = random.random((wanted, 1))
        grown = self.take(np.concatenate([np.arange(len(self)), one]))
        grown.areas[len(self) :] = share * self.areas[one] + (1 - share) * self.areas[other]
        return grown


def split(windows: pd.DataFrame, seed: int, keep_batch: bool = False) -> pd.DataFrame:
    """The usable, labelled spectra, each with its `part`: `train` or `test`, by whole insulators.

    Args:
        windows: The feature store.
        seed: Fixes the split.
        keep_batch: Set the newest campaign's new insulators aside as `batch`, if they are at most a quarter of all.
    """
    rows = windows[windows["label"].notna() & (windows["quality"] == quality.OK)].assign(part="train")
    rows = rows.sort_values(["equipment_id", "campaign", "spectrum"])  # The order of rows decides the blends.
    if keep_batch and len(rows):
        newest = rows.sort_values(["time", "campaign"], na_position="first")["campaign"].iloc[-1]
        is_batch = ~rows["equipment_id"].isin(rows.loc[rows["campaign"] != newest, "equipment_id"])
        if is_batch.mean() <= 0.25:
            rows.loc[is_batch, "part"] = "batch"
    pool = rows[rows["part"] == "train"]
    counts = pool.drop_duplicates("equipment_id", keep="last")["label"].value_counts()
    if (counts >= _MIN_INSULATORS_PER_CLASS).sum() < 2:
        have = ", ".join(f"{counts.get(name, 0)} {name}" for name in CLASSES)
        raise NotEnoughData(
            f"Learning needs {_MIN_INSULATORS_PER_CLASS} labelled insulators in each of two classes; there are {have}."
        )
    split = splits.by_group(pool["equipment_id"], 0, TEST_SHARE, seed, pool["label"])
    rows.loc[pool.index[split.test], "part"] = "test"
    return rows
