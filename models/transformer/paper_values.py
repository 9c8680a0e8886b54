"""The paper's values, shown beside ours and never as our result."""

from models.evaluation.paper_values import PrintedTable

TITLE = "Multi-Source Data Fusion and Multi-Task Physics-Informed Transformer for Power Transformer Fault Diagnosis"
NAMES = (
    "Our states are IEC 60599's. N is the paper's NS (normal); D1 its LD and D2 its HD (discharge of low and of high "
    "energy); T1, T2 and T3 its LT, MT and HT (overheating at low, medium and high temperature). PD is PD."
)

# Table 1: how often each source is read.
SAMPLING = PrintedTable("""
    source     sampling
    gases      daily
    infrared   daily
    discharge  real time
    vibration  hourly
    oil        quarterly
    operation  each minute
""")

# Table 2, which states no units.
CONDITIONS = PrintedTable("""
    state  ir_max_c  ir_mean_c  hot_spot_c  pd_pc  severity_pct  vibration_100hz_mm_s  vibration_200hz_mm_s  load_pct  cooling_stage
    N (NS)  41.55  40.75  54.31  37.99  6.84  0.44  0.2  65.84  0
    D1 (LD)  45.33  48.43  60.31  375.19  34.75  0.76  0.88  57.11  0
    D2 (HD)  55.07  59.12  83.81  1022  76.93  4.27  1.35  74.87  1
    PD  47.76  42.07  62.61  1021.63  66.58  1.55  0.82  92.6  0
    T1 (LT)  72.71  69.31  86.22  98.46  19.01  0.31  0.39  100  0
    T2 (MT)  108.36  94.38  142.61  94.97  28.38  1.89  1.38  100  1
    T3 (HT)  155.4  145.77  187.08  102.84  37.95  2.36  2.62  115.76  2
""")  # noqa: E501

# Table 3.
GASES = PrintedTable("""
    state    h2_ppm  ch4_ppm  c2h4_ppm  c2h6_ppm  c2h2_ppm  co_ppm   co2_ppm    samples
    N (NS)   6.29    26.73    17.74     12.41     0.07      72.78    2055.46    420
    D1 (LD)  42.44   79.34    40.9      64.56     7.42      330.15   2479.17    407
    D2 (HD)  305.57  287.54   32.3      125.89    32.63     671.94   2987.9     441
    PD       19.47   39.13    33.18     21.07     2.45      182.94   2820.99    438
    T1 (LT)  67.92   182.96   53.23     30.71     1.11      557.06   4347.14    426
    T2 (MT)  106.44  286.31   134.31    148.99    3.41      537.32   5787.7     438
    T3 (HT)  414.47  463.82   321.68    362.94    9.51      1540.64  11,166.93  430
""")

# Table 4.
ACCURACY_PCT = PrintedTable("""
    method               train_pct  test_pct
    PI-Transformer       89.70      86.90
    CNN-LSTM             84.49      81.28
    LightGBM             82.23      78.96
    XGBoost              81.67      76.52
    SVM                  79.74      70.78
    random forest        78.76      73.01
    logistic regression  75.25      74.10
""")

# What the text says of Figures 4 and 6.
CLASS_ACCURACY_PCT = PrintedTable(
    """
    method          state    accuracy_pct
    PI-Transformer  D1 (LD)  83.6
    PI-Transformer  PD       77.9
    LightGBM        D1 (LD)  78.4
    LightGBM        PD       71.9
""",
    keys=2,
)

LOSS_ACCURACY_PCT = PrintedTable(
    """
    method          lost_pct  accuracy_pct
    PI-Transformer  20        82.0
""",
    keys=2,
)

# By the number of the paper's table, or the name of a further table of the study.
PRINTED = {
    1: SAMPLING,
    2: CONDITIONS,
    3: GASES,
    4: ACCURACY_PCT,
    "class_accuracy": CLASS_ACCURACY_PCT,
    "sample_loss": LOSS_ACCURACY_PCT,
}
