"""How much each band's area varies, and how much it says of the class (Eq. 1-2)."""

import numpy as np
import pandas as pd
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score

from models.insulator.features.bands import BANDS

BINS = 16


def band_information(specimens: pd.DataFrame) -> pd.DataFrame:
    """Entropy and mutual information in bits, over equal bins of the training spectra's range."""
    train = specimens[specimens["part"] == "train"]
    rows = []
    for area, band in BANDS.items():
        bins = pd.cut(train[area], BINS, labels=False)
        shared = mutual_info_score(bins, train["label"]) / np.log(2)
        rows.append((band.title, entropy(np.bincount(bins), base=2), shared))
    return pd.DataFrame(rows, columns=["band", "entropy_bits", "mutual_information_bits"])
