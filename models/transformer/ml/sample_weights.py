"""Sample weights from the structure of the training rows, as the paper's section 4.2 describes in words."""

import numpy as np
import pandas as pd
from sklearn.cluster import DBSCAN
from sklearn.neighbors import NearestNeighbors

from models.transformer.faults import N

_CORE_SAMPLES, _CORE_SHARE = 8, 0.7
_CLEAR_NORMAL_WEIGHT = 0.5


def weigh_by_cluster(scaled: np.ndarray, states: np.ndarray) -> pd.DataFrame:
    """Each row's DBSCAN `cluster` (-1 for none) and its `weight`, which averages one.

    The radius makes seven rows in ten cores. A row's weight grows with the share of other states in its cluster,
    or among the rows in none, and a normal row in a cluster counts half.
    """
    count = min(_CORE_SAMPLES, len(scaled))
    reach = NearestNeighbors(n_neighbors=count).fit(scaled).kneighbors(scaled)[0][:, -1]
    cluster = DBSCAN(max(np.quantile(reach, _CORE_SHARE), 1e-6), min_samples=count).fit_predict(scaled)
    rows = pd.Series(states)
    purity = rows.groupby([cluster, states]).transform("size") / rows.groupby(cluster).transform("size")
    weight = (2 - purity) * np.where((states == N) & (cluster >= 0), _CLEAR_NORMAL_WEIGHT, 1)
    return pd.DataFrame({"cluster": cluster, "weight": weight / weight.mean()})
