"""The paper's values, shown beside ours and never as our result. Its classes 1-6 are our states 0-5."""

TITLE = "Multi-Source Information Fusion for Degradation Assessment of Metal-Oxide Surge Arresters in Power Systems"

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

# Table 10: accuracy and macro-F1, in per cent.
NOISE = {"clean": (97.44, 97.43), "30 dB": (95.87, 96.57), "25 dB": (94.56, 96.21), "20 dB": (94.33, 95.67)}
# Table 11: input size and layers.
_WAVE = "2 Conv1D (32, 64; kernel 3) + MaxPool + Flatten"
LAYERS = {
    "current": ("512 x 1", _WAVE),
    "voltage": ("512 x 1", _WAVE),
    "uhf": ("256 x 1", _WAVE),
    "temperature": ("45 x 7 x 1", "3 Conv2D (32, 64, 128; kernel 3x3) + 2 MaxPool + Flatten"),
    "fusion": ("", "Concatenation"),
    "lstm": ("", "LSTM(48)"),
    "output": ("", "Linear(6) + Softmax"),
}
# Table 12.
HYPERPARAMETERS = {"hidden": 48, "batch_size": 16, "learning_rate": 2.5e-3, "l2": 5e-3, "epochs": 50}
# Table 13, split by window: precision, recall, F1 and accuracy of each state.
_PERFECT = (100.0, 100.0, 100.0, 100.0)
CLASSES = {
    "train": (_PERFECT, _PERFECT, (100.0, 85.19, 92.0, 97.47), (86.21, 100.0, 92.59, 97.47), _PERFECT, _PERFECT),
    "test": (_PERFECT, _PERFECT, (100.0, 72.73, 84.21, 94.23), (62.5, 100.0, 76.92, 94.23), _PERFECT, _PERFECT),
}
ACCURACY_BY_WINDOW = {"train": 97.47, "test": 94.23}
ACCURACY_BY_SPECIMEN = {"train": 95.6, "test": 92.5}
# Table 14: accuracy and macro-F1.
MODELS = {
    "current": (89.34, 88.56),
    "temperature": (90.21, 91.46),
    "uhf": (90.78, 90.48),
    "voltage": (91.63, 90.38),
    "manual": (93.46, 92.89),
    "forest": (84.37, 85.72),
    "sparrow": (94.23, 93.67),
}
# Table 15: accuracy, its standard deviation, macro-F1, its standard deviation.
REPEATS = {"manual": (93.46, 0.52, 92.89, 0.48), "sparrow": (94.23, 0.41, 93.67, 0.36)}
