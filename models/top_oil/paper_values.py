"""The paper's values, shown beside ours and never as our result."""

import pandas as pd

TITLE = (
    "An Advanced Power System Modeling Approach for Transformer Oil Temperature Prediction "
    "Integrating SOFTS and Enhanced Bayesian Optimization"
)

# Table 1: five of its trials, ranked by their loss on the test rows.
TRIALS = pd.DataFrame(
    [
        (0.01627, 16, 8, 0.06194, 16, 89, 0.008477),
        (0.08974, 8, 8, 0.12194, 17, 90, 0.024948),
        (0.00013, 32, 8, 0.12194, 15, 90, 0.036025),
        (0.00014, 8, 16, 0.00195, 8, 88, 0.096082),
        (0.08635, 32, 32, 0.07821, 16, 112, 0.164758),
    ],
    columns=["learning_rate", "d_model", "d_ff", "dropout", "epochs", "batch_size", "test_loss"],
)

# Table 2, by the number of modes.
MODE_COUNTS = pd.DataFrame(
    {
        "residual_energy_pct": [12.4, 7.1, 4.8, 4.6, 4.5, 4.5],
        "rmse_c": [0.72, 0.65, 0.63, 0.65, 0.66, 0.67],
        "mae_c": [0.57, 0.52, 0.50, 0.51, 0.52, 0.53],
    },
    index=range(3, 9),
)

# Table 3, by rank. Its names and descriptions are shuffled, so only its numbers are of use.
SHAP = pd.DataFrame(
    {"shap_c": [6.158109, 4.533494, 4.24666, 4.204933, 2.454016, 2.163187, 1.013335, 0.874439, 0.454664, 0.206889]},
    index=range(1, 11),
)

# Table 4, by threshold.
THRESHOLDS = pd.DataFrame(
    {"features": [10, 7, 4], "rmse_c": [0.69, 0.63, 0.66], "mae_c": [0.56, 0.50, 0.53]}, index=[0.2, 1.0, 4.0]
)

# Table 5.
METRICS = pd.DataFrame(
    {"value": [0.63221, 0.39568, 0.98195, 0.39969, 0.01069, 0.98204]},
    index=["RMSE", "MAE", "R²", "MSE", "sMAPE", "NSE"],
)

# Table 6.
METHODS = pd.DataFrame(
    [
        (0.6358, 0.3997, 0.3990),
        (1.1733, 1.3768, 0.9009),
        (1.1986, 1.4367, 0.8975),
        (1.0806, 1.1679, 0.8089),
        (0.8229, 0.6772, 0.5422),
    ],
    index=["SOFTS", "Transformer", "TimesNet", "LSTM", "BP"],
    columns=["rmse_c", "mse", "mae_c"],
)
