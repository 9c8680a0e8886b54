"""The state of each labelled sample, and the groups of samples that a split must keep together."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from models.transformer import faults
from models.transformer.faults import T1, T2, T3
from models.transformer.rules import rule_diagnosis

# Each gas plus 1 ppm agrees within this share, which is less than a laboratory can repeat.
_TOLERANCE, _GRID_STEPS = 0.05, 5


def states_of(labels: np.ndarray, ppm: np.ndarray) -> np.ndarray:
    """One state for each label. The gases settle `T1/T2` for training; scoring accepts either."""
    allowed = faults.allowed_by(labels)
    is_hotter = allowed[:, T1] & allowed[:, T2] & np.isin(rule_diagnosis.diagnose(ppm), [T2, T3])
    return np.where(is_hotter, T2, allowed.argmax(axis=1))


def groups_of(rows: pd.DataFrame, ppm: np.ndarray) -> np.ndarray:
    """A number shared by the samples of one transformer, and by undated cases that are near-copies.

    Collections borrow from each other, round, and exchange columns, so a copy holds the same values in any order.
    """
    unit, names = pd.factorize(rows["equipment_id"])
    undated = np.flatnonzero(rows["time"].isna())
    if not len(undated):
        return unit
    # On a fine grid, so that a heap of identical cases makes no heap of pairs.
    grid = (np.sort(np.log1p(np.nan_to_num(ppm[undated])), axis=1) * _GRID_STEPS / _TOLERANCE).round()
    points, point = np.unique(grid, axis=0, return_inverse=True)
    near = len(names) + KDTree(points).query_pairs(_GRID_STEPS, p=np.inf, output_type="ndarray")
    links = np.vstack([near, np.column_stack([unit[undated], len(names) + point])])
    size = len(names) + len(points)
    return connected_components(coo_array((np.ones(len(links)), links.T), shape=(size, size)))[1][unit]
