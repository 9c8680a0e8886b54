"""The CNN-LSTM: its data, training and hyperparameter search."""
