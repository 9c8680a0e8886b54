"""The paper's values, shown beside ours and never as our result."""

from typing import Any

TITLE = (
    "An Ensemble Learning Model for Aging Assessment of Silicone Rubber "
    "Considering Multifunctional Group Comprehensive Analysis"
)

ACCURACY_PCT = 96.17
BATCH_ACCURACY_PCT = 95.0

SPECTRA = {"light": 225, "medium": 290, "severe": 225}
AUGMENTED = {"light": 1036, "medium": 1552, "severe": 2259}

BANDS_PER_CM = {
    "-OH": "3200-3700",
    "C-H stretch": "2950-2975",
    "C-H bend": "1200-1270",
    "Si-O-Si": "900-1168",
    "Si-CH3": "765-870",
}

# Table 3, less `algorithm` and `leaf_size`, which change no neighbour, and the defaults `metric` and `kernel`.
PARAMETERS: dict[str, dict[str, Any]] = {
    "KNN": {"n_neighbors": 1, "weights": "distance", "p": 4},
    "SVM": {"C": 10.659, "gamma": 4.052},
    "RF": {"n_estimators": 80, "max_depth": 10, "max_features": 1, "min_samples_split": 4, "min_samples_leaf": 1},
    "GBDT": {"n_estimators": 83, "learning_rate": 0.096, "max_depth": 7, "min_samples_split": 15},
}

# Precision, recall and F1 as printed; the first two would give an F1 of 0.94, 0.96 and 0.95.
CLASS_SCORES = {"light": (0.96, 0.92, 0.96), "medium": (0.96, 0.96, 0.93), "severe": (0.96, 0.94, 0.94)}

SSE = {"without SVM, RF": 0.2253, "SVM": 0.0538, "ensemble": 0.00148}

# Accuracy and its change, in percent, without each item.
ABLATIONS = {
    "augmentation": (83.10, -13.07),
    "KNN": (94.81, -1.36),
    "SVM": (94.01, -2.16),
    "RF": (93.29, -2.88),
    "GBDT": (92.64, -3.53),
    "KNN, SVM": (86.43, -9.74),
    "KNN, RF": (87.38, -8.79),
    "KNN, GBDT": (88.62, -7.55),
    "SVM, RF": (82.74, -13.43),
    "SVM, GBDT": (84.34, -11.83),
    "RF, GBDT": (87.94, -8.23),
    "weighting": (87.75, -8.42),
    "weighting, weighted loss": (85.88, -10.29),
}
