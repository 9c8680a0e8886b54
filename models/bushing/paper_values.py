"""The paper's values, shown beside ours and never as our result."""

TITLE = (
    "Insulation-Condition Assessment of Oil-Immersed Transformer Bushings Based on a "
    "Physics-Proxy-Residual-Guided Cross-Attention Ensemble Neural Network"
)

# Section 2.1: why the four other candidates were dropped.
CORRELATION = {"c2h2_ppm": 0.89}
FISHER_RATIO = {"oil_temp_c": 0.31, "ambient_c": 0.22, "load_pu": 0.28}

# Table 3: samples, hours, and samples at each level.
SAMPLES = {
    "moisture ingress": (11_880, 33, 4989, 3326, 2138, 1427),
    "conductor surface": (5400, 15, 1728, 1512, 1350, 810),
    "porcelain creepage": (4320, 12, 1944, 1209, 691, 476),
    "ground-shield loss": (1800, 5, 414, 486, 504, 396),
    "all": (23_400, 65, 9075, 6533, 4683, 3109),
}

# Table 4, in the order of Table 1.
SPREADS = (0.214, 0.178, 0.165, 0.156, 0.132, 0.188, 0.169, 0.118)
MEANS = (0.142, 0.152, 0.148, 0.168, 0.212, 0.158, 0.165, 0.182)
VARIATIONS = (1.507, 1.171, 1.115, 0.929, 0.623, 1.190, 1.024, 0.648)
WEIGHTS = (0.1836, 0.1427, 0.1359, 0.1132, 0.0759, 0.1450, 0.1248, 0.0790)

# Table 5.
STRENGTHS = (0.1, 0.3, 0.5, 0.7)

# Table 6: accuracy, precision and recall in percent, F1 and AUC.
METHODS = {
    "PSO-SVM": (88.15, 86.72, 87.31, 0.8698, 0.9415),
    "random forest": (90.32, 89.03, 89.67, 0.8932, 0.9538),
    "LightGBM": (91.87, 90.65, 91.12, 0.9087, 0.9621),
    "fixed-weight stacking": (93.45, 92.31, 92.88, 0.9258, 0.9702),
    "physics-regularized MLP": (92.28, 90.02, 93.15, 0.9156, 0.9658),
    "PGAE-NN": (96.14, 96.26, 96.01, 0.9613, 0.9835),
}

# Table 7: accuracy, precision and recall in percent, and F1.
FOLDS = {
    "1": (96.92, 96.28, 96.62, 0.9645),
    "2": (95.88, 95.15, 95.52, 0.9534),
    "3": (96.98, 96.38, 96.72, 0.9655),
    "4": (96.12, 95.42, 95.72, 0.9557),
    "5": (95.92, 95.22, 95.58, 0.9540),
    "mean": (96.36, 95.69, 96.03, 0.9586),
    "standard deviation": (0.54, 0.59, 0.59, 0.0059),
}

# Table 8: accuracy and its change in percent, F1, and the warning's F1.
ABLATIONS = {
    "PGAE-NN": (96.14, 0.0, 0.9613, 0.9233),
    "without PGCA": (94.32, -1.82, 0.9415, 0.8867),
    "without dual physics": (94.68, -1.46, 0.9452, 0.9015),
    "without dual task": (95.03, -1.11, 0.9498, None),
    "fixed-weight stacking": (93.45, -2.69, 0.9258, None),
}

# Table 9: samples, precision and recall in percent, and F1.
LEVELS = {
    "normal": (1215, 97.42, 99.34, 0.9837),
    "attention": (1042, 94.66, 93.57, 0.9411),
    "abnormal": (694, 93.73, 92.65, 0.9319),
    "severe": (521, 99.23, 98.46, 0.9884),
    "weighted mean": (3472, 96.13, 96.14, 0.9613),
}

# Section 3.6: the warning's precision and recall in percent, and F1.
WARNINGS = {"PGAE-NN": (90.82, 93.83, 0.923), "single threshold": (None, None, 0.821)}

# Table 10: the residual in percent without dual physics and with it, and the reduction.
RESIDUALS = {
    "normal": (8.2, 7.5, 0.7),
    "attention": (11.8, 9.2, 2.6),
    "abnormal": (16.5, 10.8, 5.7),
    "severe": (21.4, 11.8, 9.6),
}

# Table 11: samples, accuracy in percent, F1, and the commonest error.
DEFECTS = {
    "moisture ingress": (1761, 97.62, 0.9761, "attention as abnormal (20)"),
    "conductor surface": (810, 94.32, 0.9428, "abnormal as attention (30)"),
    "porcelain creepage": (648, 96.14, 0.9605, "attention as abnormal (15)"),
    "ground-shield loss": (253, 91.70, 0.9177, "abnormal as attention (8)"),
}

# Table 12: flips in percent, and the mean and 95th percentile of the change in S.
STABILITY = {
    "noise 5%": (1.09, 0.0038, 0.0108),
    "noise 10%": (2.75, 0.0076, 0.0217),
    "noise 20%": (7.69, 0.0147, 0.0407),
    "dropout 10%": (6.39, 0.0094, 0.0500),
    "dropout 20%": (12.03, 0.0182, 0.0847),
    "dropout 30%": (16.57, 0.0252, 0.1124),
    "shift +5%": (1.74, 0.0084, 0.0165),
    "shift -5%": (3.48, 0.0089, 0.0176),
    "shift +10%": (6.96, 0.0165, 0.0319),
    "shift -10%": (6.96, 0.0179, 0.0355),
}
