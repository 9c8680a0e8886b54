"""The paper's values, shown beside ours and never as our result."""

from models.evaluation.paper_values import PrintedTable

TITLE = (
    "An Advanced Power System Modeling Approach for Transformer Oil Temperature Prediction "
    "Integrating SOFTS and Enhanced Bayesian Optimization"
)
NAMES = ""

# Table 1: five of its trials, ranked by their loss on the test rows.
TRIALS = PrintedTable("""
    rank  learning_rate  d_model  d_ff  dropout  epochs  batch_size  test_loss
    1     0.01627        16       8     0.06194  16      89          0.008477
    2     0.08974        8        8     0.12194  17      90          0.024948
    3     0.00013        32       8     0.12194  15      90          0.036025
    4     0.00014        8        16    0.00195  8       88          0.096082
    5     0.08635        32       32    0.07821  16      112         0.164758
""")

# Table 2.
MODE_COUNTS = PrintedTable("""
    modes  residual_energy_pct  rmse_c  mae_c
    3      12.4                 0.72    0.57
    4      7.1                  0.65    0.52
    5      4.8                  0.63    0.50
    6      4.6                  0.65    0.51
    7      4.5                  0.66    0.52
    8      4.5                  0.67    0.53
""")

# Table 3. Its names and descriptions are shuffled, so only its numbers are of use.
SHAP = PrintedTable("""
    rank  shap_c
    1     6.158109
    2     4.533494
    3     4.246660
    4     4.204933
    5     2.454016
    6     2.163187
    7     1.013335
    8     0.874439
    9     0.454664
    10    0.206889
""")

# Table 4.
THRESHOLDS = PrintedTable("""
    threshold_c  features  rmse_c  mae_c
    0.2          10        0.69    0.56
    1.0          7         0.63    0.50
    4            4         0.66    0.53
""")

# Table 5.
METRICS = PrintedTable("""
    metric  value
    RMSE    0.63221
    MAE     0.39568
    R²      0.98195
    MSE     0.39969
    sMAPE   0.01069
    NSE     0.98204
""")

# Table 6.
METHODS = PrintedTable("""
    method       rmse_c  mse     mae_c
    SOFTS        0.6358  0.3997  0.3990
    Transformer  1.1733  1.3768  0.9009
    TimesNet     1.1986  1.4367  0.8975
    LSTM         1.0806  1.1679  0.8089
    BP           0.8229  0.6772  0.5422
""")

# By the number of the paper's table, or the name of a further table of the study.
PRINTED = {1: TRIALS, 2: MODE_COUNTS, 3: SHAP, 4: THRESHOLDS, 5: METRICS, 6: METHODS}
