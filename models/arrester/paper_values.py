"""The paper's values, shown beside ours and never as our result."""

from models.evaluation.paper_values import PrintedTable

TITLE = "Multi-Source Information Fusion for Degradation Assessment of Metal-Oxide Surge Arresters in Power Systems"
NAMES = "State 0 is the healthy arrester, and in state N section N is degraded. The paper's classes 1-6 are states 0-5."

# Tables 1 and 2: the change from a sound section to the degraded one.
CHANGES = {
    "reference_voltage_kv": "-13.8%",
    "dc_leakage_ua": "+5.6 times",
    "total_current_ma": "+22.2%",
    "resistive_current_ma": "+1.2 times",
    "phase_angle_deg": "-3.9°",
}
RISE_K = (1.5, 3.0)
SURFACE_RISES_K = (0.7, 2.2, 2.7, 1.4, 1.7)
# What the text says of Tables 6-8: the healthy specimen, then the five degraded ones.
STATISTICS = {
    6: {
        "mean": "20.29; 23.16-23.53",
        "mean over healthy": "0; 2.87-3.24",
        "highest": "21.7; 25.3-28.0",
        "lowest": "19.2",
        "range": "2.5; 5.0-7.9",
        "standard deviation": "0.67; 1.45-2.30",
    },
    7: {
        "mean": "18.55; 19.54-19.87",
        "mean over healthy": "0; 0.99-1.32",
        "highest": "19.3",
        "lowest": "18.2",
        "range": "1.1; 2.5-3.7",
    },
    8: {
        "mean": "1.61; 1.80-1.85",
        "mean over healthy": "0; 0.17-0.24",
        "highest": "2.10",
        "lowest": "1.30",
        "range": "0.80; 0.29-0.39",
        "rejected": "12 in all",
    },
}

# Table 10.
NOISE = PrintedTable("""
    snr    accuracy_pct  macro_f1_pct
    clean  97.44         97.43
    30 dB  95.87         96.57
    25 dB  94.56         96.21
    20 dB  94.33         95.67
""")

# Table 11.
LAYERS = PrintedTable("""
    module       input_size  architecture
    current      512 x 1     2 Conv1D (32, 64; kernel 3) + MaxPool + Flatten
    voltage      512 x 1     2 Conv1D (32, 64; kernel 3) + MaxPool + Flatten
    uhf          256 x 1     2 Conv1D (32, 64; kernel 3) + MaxPool + Flatten
    temperature  45 x 7 x 1  3 Conv2D (32, 64, 128; kernel 3x3) + 2 MaxPool + Flatten
    fusion       -           Concatenation
    lstm         -           LSTM(48)
    output       -           Linear(6) + Softmax
""")

# Table 12.
SEARCH = PrintedTable("""
    hyperparameter  range         sparrow
    hidden          16-64         48
    batch_size      8-32          16
    learning_rate   10⁻⁴ to 10⁻²  2.5·10⁻³
    l2              10⁻⁵ to 10⁻²  5.0·10⁻³
    epochs          30-80         50
""")
HYPERPARAMETERS = SEARCH.column("sparrow")

# Table 13, split by window; and what the text says of a split by specimen.
CLASSES = PrintedTable(
    """
    part   state        precision_pct  recall_pct  f1_pct  accuracy_pct  overall_accuracy_pct
    train  0 (class 1)  100.00         100.00      100.00  100.00        97.47
    train  1 (class 2)  100.00         100.00      100.00  100.00        97.47
    train  2 (class 3)  100.00         85.19       92.00   97.47         97.47
    train  3 (class 4)  86.21          100.00      92.59   97.47         97.47
    train  4 (class 5)  100.00         100.00      100.00  100.00        97.47
    train  5 (class 6)  100.00         100.00      100.00  100.00        97.47
    test   0 (class 1)  100.00         100.00      100.00  100.00        94.23
    test   1 (class 2)  100.00         100.00      100.00  100.00        94.23
    test   2 (class 3)  100.00         72.73       84.21   94.23         94.23
    test   3 (class 4)  62.50          100.00      76.92   94.23         94.23
    test   4 (class 5)  100.00         100.00      100.00  100.00        94.23
    test   5 (class 6)  100.00         100.00      100.00  100.00        94.23
""",
    keys=2,
)
ACCURACY_BY_SPECIMEN = {"train": 95.6, "test": 92.5}

# Table 14.
MODELS = PrintedTable("""
    model                           accuracy_pct  macro_f1_pct
    current (only)                  89.34         88.56
    temperature (only)              90.21         91.46
    uhf (only)                      90.78         90.48
    voltage (only)                  91.63         90.38
    manual (fusion without search)  93.46         92.89
    forest (handcrafted features)   84.37         85.72
    sparrow (fusion with search)    94.23         93.67
""")

# Table 15.
REPEATS = PrintedTable("""
    model                           accuracy_pct  accuracy_pct_sd  macro_f1_pct  macro_f1_pct_sd
    manual (fusion without search)  93.46         0.52             92.89         0.48
    sparrow (fusion with search)    94.23         0.41             93.67         0.36
""")

# By the number of the paper's table, or the name of a further table of the study.
PRINTED = {10: NOISE, 11: LAYERS, 12: SEARCH, 13: CLASSES, 14: MODELS, 15: REPEATS}
