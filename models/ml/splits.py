"""Train, validation and test splits that do not leak: by time with a gap, or by whole groups such as equipment."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import StratifiedGroupKFold

from models.errors import NotEnoughData


class Split(NamedTuple):
    """Row positions of the three parts."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray


def _position_and_size(series: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    rows = pd.Series(np.asarray(series))
    grouped = rows.groupby(rows, sort=False)
    return grouped.cumcount().to_numpy(), grouped.transform("size").to_numpy()


def by_time(series: ArrayLike, validation: float, test: float, gap: int = 0) -> Split:
    """Cut each series into an early, a middle and a late part.

    Args:
        series: The series of each row; rows of one series are in time order.
        validation: Share of each series in the middle part.
        test: Share of each series in the late part.
        gap: Rows left out at the end of the early and middle parts.
    """
    position, size = _position_and_size(series)
    test_start = size - np.floor(size * test + 1e-9)
    validation_start = np.floor(size * (1 - validation - test) + 1e-9)
    return Split(
        np.flatnonzero(position < validation_start - gap),
        np.flatnonzero((position >= validation_start) & (position < test_start - gap)),
        np.flatnonzero(position >= test_start),
    )


def by_group(groups: ArrayLike, validation: float, test: float, seed: int, strata: ArrayLike | None = None) -> Split:
    """Assign whole groups at random to the three parts, spreading each stratum over them.

    With every row its own group this is the random split, which leaks wherever rows are related.

    Args:
        groups: The group of each row.
        validation: Share of the groups for validation.
        test: Share of the groups for the test.
        seed: Fixes the assignment.
        strata: A class for each row; a group counts under that of its last row.
    """
    codes, names = pd.factorize(np.asarray(groups), sort=True)
    if len(names) < 3:
        raise NotEnoughData(f"A split by group needs three groups; there are {len(names)}.")
    stratum = pd.Series(0 if strata is None else np.asarray(strata), index=codes).groupby(level=0).last()
    random = np.random.default_rng(seed)
    shuffled = stratum.iloc[random.permutation(len(names))]
    position, size = _position_and_size(shuffled)
    order = shuffled.index.to_numpy()[np.argsort((position + 0.5) / size, kind="stable")]
    cuts = np.cumsum([max(round(share * len(names)), int(share > 0)) for share in (test, validation)])
    tested, validated, trained = (np.flatnonzero(np.isin(codes, part)) for part in np.split(order, cuts))
    return Split(trained, validated, tested)


def time_folds(series: ArrayLike, folds: int, gap: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Hold out each block of every series in turn; training rows keep `gap` rows away on both sides."""
    position, size = _position_and_size(series)
    for fold in range(folds):
        start, stop = size * fold // folds, size * (fold + 1) // folds
        is_far = (position < start - gap) | (position >= stop + gap)
        yield np.flatnonzero(is_far), np.flatnonzero((position >= start) & (position < stop))


def group_folds(groups: ArrayLike, labels: ArrayLike, folds: int, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Hold out whole groups in turn, with the classes balanced as far as the groups allow."""
    count = len(pd.unique(np.asarray(groups)))
    if count < folds:
        raise NotEnoughData(f"{folds} folds need as many groups; there are {count}.")
    return StratifiedGroupKFold(folds, shuffle=True, random_state=seed).split(labels, labels, groups)
