"""The seven states of IEC 60599, which are also the paper's."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

MEANINGS = {
    "N": "no fault",
    "PD": "partial discharge",
    "D1": "low-energy discharge",
    "D2": "high-energy discharge",
    "T1": "overheating below 300 °C",
    "T2": "overheating at 300-700 °C",
    "T3": "overheating above 700 °C",
}
STATES = list(MEANINGS)
N, PD, D1, D2, T1, T2, T3 = range(len(STATES))
# The code of a diagnosis that is withheld, because a gas that it needs was not measured.
NONE = -1


def to_names(codes: np.ndarray, names: list[str] = STATES) -> pd.api.extensions.ExtensionArray:
    """The name of each code; missing for `NONE`."""
    return pd.array(names, dtype="str").take(codes, allow_fill=True)


def allowed_by(labels: ArrayLike) -> np.ndarray:
    """For each label, which states it allows: one, or two for `T1/T2`."""
    codes, words = pd.factorize(np.asarray(labels))
    return np.array([[state in word.split("/") for state in STATES] for word in words])[codes]


def likeliest(probabilities: np.ndarray) -> pd.api.extensions.ExtensionArray:
    """The name of each row's likeliest state; missing where the row is."""
    return to_names(np.where(np.isnan(probabilities[:, 0]), NONE, probabilities.argmax(axis=1)))


def is_right(predictions: ArrayLike, labels: ArrayLike) -> np.ndarray:
    """Whether each prediction, a code or a name, is a state that its label allows."""
    predicted = np.asarray(predictions)
    codes = predicted if predicted.dtype.kind == "i" else pd.Index(STATES).get_indexer(predicted)
    return (allowed_by(labels) & (codes[:, None] == np.arange(len(STATES)))).any(axis=1)
