"""The paper's values, shown beside ours and never as our result."""

from models.evaluation.paper_values import PrintedTable

TITLE = (
    "Insulation-Condition Assessment of Oil-Immersed Transformer Bushings Based on a "
    "Physics-Proxy-Residual-Guided Cross-Attention Ensemble Neural Network"
)
NAMES = ""

# Section 2.1: why the four other candidates were dropped.
CORRELATION = {"c2h2_ppm": 0.89}
FISHER_RATIO = {"oil_temp_c": 0.31, "ambient_c": 0.22, "load_pu": 0.28}

# Table 1.
INDICATORS = PrintedTable("""
    indicator                   unit  kind
    partial discharge           pC    electrical
    dielectric loss factor      %     electrical
    capacitance variation rate  %     electrical
    end-shield current          mA    electrical
    harmonic content            %     electrical
    dissolved hydrogen in oil   ppm   non-electrical
    moisture in oil             ppm   non-electrical
    oil pressure                kPa   non-electrical
""")

# Table 2.
RISK_RANGES = PrintedTable("""
    level      risk_index
    normal     [0, 0.25)
    attention  [0.25, 0.50)
    abnormal   [0.50, 0.75)
    severe     [0.75, 1.0]
""")

# Table 3.
SAMPLES = PrintedTable("""
    defect              samples  share_pct  hours  normal  attention  abnormal  severe
    moisture ingress    11,880   50.8       33     4989    3326       2138      1427
    conductor surface   5400     23.1       15     1728    1512       1350      810
    porcelain creepage  4320     18.5       12     1944    1209       691       476
    ground-shield loss  1800     7.7        5      414     486        504       396
    all                 23,400   100.0      -      9075    6533       4683      3109
""")

# Table 4, in the order of Table 1.
WEIGHTING = PrintedTable("""
    indicator                   standard_deviation  mean   variation  weight
    partial discharge           0.214               0.142  1.507      0.1836
    dielectric loss factor      0.178               0.152  1.171      0.1427
    capacitance variation rate  0.165               0.148  1.115      0.1359
    end-shield current          0.156               0.168  0.929      0.1132
    harmonic content            0.132               0.212  0.623      0.0759
    dissolved hydrogen in oil   0.188               0.158  1.190      0.1450
    moisture in oil             0.169               0.165  1.024      0.1248
    oil pressure                0.118               0.182  0.648      0.0790
""")
WEIGHTS = tuple(WEIGHTING.column("weight").values())

# Table 5.
PHYSICS = PrintedTable("""
    level      risk       strength
    normal     <0.25      0.1
    attention  0.25-0.50  0.3
    abnormal   0.50-0.75  0.5
    severe     ≥0.75      0.7
""")
STRENGTHS = tuple(PHYSICS.column("strength").values())

# Table 6.
METHODS = PrintedTable("""
    method                   accuracy_pct  precision_pct  recall_pct  f1      auc
    PSO-SVM                  88.15         86.72          87.31       0.8698  0.9415
    random forest            90.32         89.03          89.67       0.8932  0.9538
    LightGBM                 91.87         90.65          91.12       0.9087  0.9621
    fixed-weight stacking    93.45         92.31          92.88       0.9258  0.9702
    physics-regularized MLP  92.28         90.02          93.15       0.9156  0.9658
    PGAE-NN                  96.14         96.26          96.01       0.9613  0.9835
""")

# Table 7.
FOLDS = PrintedTable("""
    fold                accuracy_pct  precision_pct  recall_pct  f1
    1                   96.92         96.28          96.62       0.9645
    2                   95.88         95.15          95.52       0.9534
    3                   96.98         96.38          96.72       0.9655
    4                   96.12         95.42          95.72       0.9557
    5                   95.92         95.22          95.58       0.9540
    mean                96.36         95.69          96.03       0.9586
    standard deviation  0.54          0.59           0.59        0.0059
""")

# Table 8.
ABLATIONS = PrintedTable("""
    configuration          accuracy_pct  change_pct  f1      warning_f1
    PGAE-NN                96.14         -           0.9613  0.9233
    without PGCA           94.32         -1.82       0.9415  0.8867
    without dual physics   94.68         -1.46       0.9452  0.9015
    without dual task      95.03         -1.11       0.9498  -
    fixed-weight stacking  93.45         -2.69       0.9258  -
""")

# Table 9.
LEVELS = PrintedTable("""
    level          samples  precision_pct  recall_pct  f1
    normal         1215     97.42          99.34       0.9837
    attention      1042     94.66          93.57       0.9411
    abnormal       694      93.73          92.65       0.9319
    severe         521      99.23          98.46       0.9884
    weighted mean  3472     96.13          96.14       0.9613
""")

# Section 3.6.
WARNINGS = PrintedTable("""
    method            precision_pct  recall_pct  f1
    PGAE-NN           90.82          93.83       0.923
    single threshold  -              -           0.821
""")

# Table 10.
RESIDUALS = PrintedTable("""
    level      without_dual_physics_pct  pgae_pct  reduction_pct
    normal     8.2                       7.5       0.7
    attention  11.8                      9.2       2.6
    abnormal   16.5                      10.8      5.7
    severe     21.4                      11.8      9.6
""")

# Table 11.
DEFECTS = PrintedTable("""
    defect              samples  accuracy_pct  f1      commonest_error
    moisture ingress    1761     97.62         0.9761  attention as abnormal (20)
    conductor surface   810      94.32         0.9428  abnormal as attention (30)
    porcelain creepage  648      96.14         0.9605  attention as abnormal (15)
    ground-shield loss  253      91.70         0.9177  abnormal as attention (8)
""")

# Table 12.
STABILITY = PrintedTable("""
    scenario     flips_pct  mean_index_change  p95_index_change
    noise 5%     1.09       0.0038             0.0108
    noise 10%    2.75       0.0076             0.0217
    noise 20%    7.69       0.0147             0.0407
    dropout 10%  6.39       0.0094             0.0500
    dropout 20%  12.03      0.0182             0.0847
    dropout 30%  16.57      0.0252             0.1124
    shift +5%    1.74       0.0084             0.0165
    shift -5%    3.48       0.0089             0.0176
    shift +10%   6.96       0.0165             0.0319
    shift -10%   6.96       0.0179             0.0355
""")

# By the number of the paper's table, or the name of a further table of the study.
PRINTED = {
    1: INDICATORS,
    2: RISK_RANGES,
    3: SAMPLES,
    4: WEIGHTING,
    5: PHYSICS,
    6: METHODS,
    7: FOLDS,
    8: ABLATIONS,
    9: LEVELS,
    10: RESIDUALS,
    11: DEFECTS,
    12: STABILITY,
    "warning": WARNINGS,
}
