"""Compares each spectrum's band ratios with those of unaged rubber from the same set-up."""

import numpy as np
import pandas as pd

from models.insulator.features import quality
from models.insulator.features.windows import RATIOS

KEPT = {ratio: ratio.replace("ratio", "kept") + "_pct" for ratio in RATIOS if ratio != "ratio_oh"}


def setups(windows: pd.DataFrame) -> pd.Series:
    """Each spectrum's set-up. One without a name is known by its campaign and the spacing of its points."""
    spacing = windows["spacing_per_cm"].map("{:.2g}".format).astype("str")
    return windows["setup"].fillna(windows["campaign"] + ", points " + spacing + " cm-1 apart")


def compare_to_unaged(windows: pd.DataFrame) -> pd.DataFrame:
    """Each usable spectrum against the median of the unaged ones of its set-up and compound.

    Returns:
        Missing where there is no such reference: `kept_*_pct`, each methyl band's ratio as a share of the unaged
        one; `methyl_loss_pct`, from the middle one of the three, so that a single spoilt band changes nothing;
        `hydroxyl_gain_pct`; the `*_spread_pct` of both among the `references`; and the most typical of those.
    """
    group = (setups(windows) + "\n" + windows["compound"].fillna("")).str.casefold()
    is_unaged = windows["is_reference"] & (windows["quality"] == quality.OK)
    ratios = windows[RATIOS]
    unaged = ratios.where(is_unaged).groupby(group).transform("median")
    kept = 100 * (ratios / unaged)[list(KEPT)].rename(columns=KEPT)
    changes = pd.DataFrame(
        {
            "methyl_loss_pct": 100 - np.median(kept, axis=1),
            "hydroxyl_gain_pct": 100 * (ratios["ratio_oh"] - unaged["ratio_oh"]),
        }
    )
    spreads = changes.where(is_unaged).groupby(group).transform("std")
    by_typicality = windows.loc[changes.loc[is_unaged, "methyl_loss_pct"].abs().sort_values().index]
    typical = by_typicality[["campaign", "spectrum"]].groupby(group).first().reindex(group).set_axis(windows.index)
    table = [kept, changes, spreads.rename(columns=lambda name: name.replace("_pct", "_spread_pct"))]
    return pd.concat([*table, typical.add_prefix("reference_")], axis=1).assign(
        references=is_unaged.groupby(group).transform("sum")
    )


def is_alike(comparison: pd.DataFrame) -> pd.Series:
    """Whether ageing can explain the difference from the reference.

    Ageing takes methyl groups from all three bands. Another crystal, or a correction for the depth of the beam,
    tilts the spectrum instead: it raises one band by half, or halves one and spares another.
    """
    kept = comparison[list(KEPT.values())]
    highest, lowest = kept.max(axis=1), kept.min(axis=1)
    return (highest <= 150) & ((highest < 90) | (lowest > 50))
