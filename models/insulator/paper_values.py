"""The paper's values, shown beside ours and never as our result."""

from models.evaluation.paper_values import PrintedTable

TITLE = (
    "An Ensemble Learning Model for Aging Assessment of Silicone Rubber "
    "Considering Multifunctional Group Comprehensive Analysis"
)
NAMES = ""

BATCH_ACCURACY_PCT = 95

# Table 1, with the counts after augmentation from the text.
SPECTRA = PrintedTable("""
    ageing_class  spectra  augmented
    light         225      1036
    medium        290      1552
    severe        225      2259
""")

# Table 2.
BANDS = PrintedTable("""
    band         range_per_cm
    -OH          3200-3700
    C-H stretch  2950-2975
    C-H bend     1200-1270
    Si-O-Si      900-1168
    Si-CH3       765-870
""")

# Table 3.
HYPERPARAMETERS = PrintedTable(
    """
    learner  hyperparameter     value
    KNN      n_neighbors        1
    KNN      weights            distance
    KNN      metric             minkowski
    KNN      leaf_size          47
    KNN      algorithm          brute
    KNN      p                  4
    SVM      C                  10.659
    SVM      kernel             rbf
    SVM      gamma              4.052
    RF       max_depth          10
    RF       max_features       1
    RF       min_samples_leaf   1
    RF       min_samples_split  4
    RF       n_estimators       80
    GBDT     n_estimators       83
    GBDT     learning_rate      0.096
    GBDT     max_depth          7
    GBDT     min_samples_split  15
""",
    keys=2,
)
# The same by learner, less the defaults and what changes no neighbour.
PARAMETERS = {
    learner: {
        name: value
        for (of, name), (value,) in HYPERPARAMETERS.items()
        if of == learner and name not in ("metric", "kernel", "algorithm", "leaf_size")
    }
    for learner, _ in HYPERPARAMETERS
}

# Table 4. Its precision and recall would give an F1 of 0.94, 0.96 and 0.95.
CLASS_SCORES = PrintedTable("""
    ageing_class  precision  recall  f1    accuracy
    light         0.96       0.92    0.96  0.9617
    medium        0.96       0.96    0.93  0.9617
    severe        0.96       0.94    0.94  0.9617
""")
ACCURACY_PCT = 96.17

# Table 5.
SSE = PrintedTable("""
    model            sse
    without SVM, RF  0.2253
    SVM              0.0538
    ensemble         0.00148
""")

# Table 6.
ABLATIONS = PrintedTable("""
    removed                   accuracy_pct  change_pct
    augmentation              83.10         -13.07
    KNN                       94.81         -1.36
    SVM                       94.01         -2.16
    RF                        93.29         -2.88
    GBDT                      92.64         -3.53
    KNN, SVM                  86.43         -9.74
    KNN, RF                   87.38         -8.79
    KNN, GBDT                 88.62         -7.55
    SVM, RF                   82.74         -13.43
    SVM, GBDT                 84.34         -11.83
    RF, GBDT                  87.94         -8.23
    weighting                 87.75         -8.42
    weighting, weighted loss  85.88         -10.29
""")

# By the number of the paper's table, or the name of a further table of the study.
PRINTED = {1: SPECTRA, 2: BANDS, 3: HYPERPARAMETERS, 4: CLASS_SCORES, 5: SSE, 6: ABLATIONS}
