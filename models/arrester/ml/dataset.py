"""The labelled windows to learn from: which sources they have, and their train, validation and test splits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from models.arrester.features.indicators import KEY
from models.arrester.features.windows import SHAPES
from models.errors import NotEnoughData
from models.ml import splits

_MIN_ARRESTERS_PER_STATE = 3
_VALIDATION, _TEST = 0.2, 0.3


@dataclass(frozen=True)
class AcquisitionKind:
    """What acquisitions must share for one network to read them all.

    Attributes:
        sources: The sources that are present.
        sections: How many sections the temperatures cover.
        is_warm_up: Whether they follow the warming after energization, as against one instant.
    """

    sources: Sequence[str]
    sections: int
    is_warm_up: bool

    def select(self, windows: pd.DataFrame) -> pd.DataFrame:
        """The windows of this kind."""
        matches = windows[list(self.sources)].notna().all(axis=1)
        if "temperature" in self.sources:
            matches &= (windows["sections"] == self.sections) & (windows["is_warm_up"] == self.is_warm_up)
        return windows[matches].reset_index(drop=True)


class Split(NamedTuple):
    """The train, validation and test windows."""

    train: pd.DataFrame
    validation: pd.DataFrame
    test: pd.DataFrame


def select_labelled(windows: pd.DataFrame) -> tuple[pd.DataFrame, AcquisitionKind]:
    """The labelled windows of the commonest kind, with `label` as a number."""
    rows = windows[windows["label"].notna() & windows[list(SHAPES)].notna().any(axis=1)]
    if rows.empty:
        raise NotEnoughData("No acquisition with waveforms or temperatures has a `label`: its degraded section, or 0.")
    *has, sections, is_warm_up = (
        rows[list(SHAPES)].notna().join(rows[["sections", "is_warm_up"]]).value_counts().idxmax()
    )
    kind = AcquisitionKind(
        [source for source, is_present in zip(SHAPES, has, strict=True) if is_present], int(sections), bool(is_warm_up)
    )
    rows = kind.select(rows).astype({"label": int})
    arresters = rows.groupby("label")["equipment_id"].nunique()
    if (arresters >= _MIN_ARRESTERS_PER_STATE).sum() < 2 or rows[
        "equipment_id"
    ].nunique() < 2 * _MIN_ARRESTERS_PER_STATE:
        raise NotEnoughData(
            f"A network is scored on arresters that it has not seen, which needs {_MIN_ARRESTERS_PER_STATE} labelled "
            f"arresters in each of two states; the most in any state is {arresters.max()}."
        )
    return rows, kind


def split_by_arrester(rows: pd.DataFrame, seed: int) -> Split:
    """Half of the arresters for training, a fifth for validation and the rest for testing, by state."""
    return _split(rows, rows["equipment_id"].to_numpy(), seed)


def split_by_window(rows: pd.DataFrame, seed: int) -> Split:
    """The paper's split, which puts windows of one record on both sides."""
    return _split(rows, np.arange(len(rows)), seed)


def acquisition_of(rows: pd.DataFrame) -> np.ndarray:
    """A number for each window's acquisition, in order of first appearance."""
    return rows.groupby(KEY, sort=False, dropna=False).ngroup().to_numpy()


def _split(rows: pd.DataFrame, groups: np.ndarray, seed: int) -> Split:
    split = splits.by_group(groups, _VALIDATION, _TEST, seed, rows["label"])
    return Split(*(rows.iloc[positions].reset_index(drop=True) for positions in split))
