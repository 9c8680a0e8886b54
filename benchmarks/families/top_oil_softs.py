"""Our SOFTS under its authors' protocol on ETTh1 and ETTh2, beside the means that they published.

GRIDHEALTH_TEST_DATA=FOLDER python -m benchmarks.families.top_oil_softs     (eight networks: a few minutes)
"""

import os
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from torch.nn.functional import mse_loss

from models.ml import training
from models.top_oil.ml.softs import Softs

LOOKBACK, HORIZONS = 96, (96, 192, 336, 720)
TRAIN_END, VALIDATION_END, TEST_END = 8640, 11_520, 14_400
SETTINGS = training.TrainingSettings(epochs=20, batch_size=32, learning_rate=3e-4, patience=3, cosine=True, seed=2021)
PUBLISHED = {"ETTh1": (0.449, 0.442), "ETTh2": (0.373, 0.400)}


def sizes(name, horizon):
    if name == "ETTh1":
        return {"layers": 1, "d_model": 256, "d_core": 256, "d_ff": 256 if horizon < 336 else 512}
    return {"layers": 2, "d_model": 128, "d_core": 64, "d_ff": 128}


def read(name):
    """The seven channels, standardised on the training rows, and the authors' four calendar channels."""
    table = pd.read_csv(Path(os.environ["GRIDHEALTH_TEST_DATA"], "ett", f"{name}.csv"), index_col=0, parse_dates=True)
    values, time = table.to_numpy(), table.index
    calendar = [time.hour / 23, time.day_of_week / 6, (time.day - 1) / 30, (time.day_of_year - 1) / 365]
    return (values - values[:TRAIN_END].mean(axis=0)) / values[:TRAIN_END].std(axis=0), np.column_stack(calendar) - 0.5


def examples(values, calendar, start, stop, horizon):
    first = np.arange(max(start - LOOKBACK, 0), stop - LOOKBACK - horizon + 1)
    return training.Examples({"first": first}, {"values": values.T.copy(), "calendar": calendar.T.copy()})


def forecast_and_truth(network, batch):
    def cut(name, length):
        return batch[name].unfold(1, length, 1)[:, batch["first"]].transpose(0, 1)

    values = cut("values", LOOKBACK + network.project.out_features)
    return network(values[..., :LOOKBACK], cut("calendar", LOOKBACK)), values[..., LOOKBACK:]


def loss(network, batch):
    return mse_loss(*forecast_and_truth(network, batch))


def errors(network, batch):
    forecast, truth = forecast_and_truth(network, batch)
    return forecast - truth


def main():
    for name, (their_mse, their_mae) in PUBLISHED.items():
        data, scores = read(name), []
        for horizon in HORIZONS:
            edges = [(0, TRAIN_END), (TRAIN_END, VALIDATION_END), (VALIDATION_END, TEST_END)]
            train, validation, test = (examples(*data, *edge, horizon) for edge in edges)
            build = partial(Softs, LOOKBACK, horizon, **sizes(name, horizon))
            error = training.predict(training.fit(build, loss, train, validation, SETTINGS).network, errors, test)
            scores.append((np.mean(error**2), np.mean(np.abs(error))))
            print(f"{name}, {horizon} h: MSE {scores[-1][0]:.3f}, MAE {scores[-1][1]:.3f}", flush=True)
        mse, mae = np.mean(scores, axis=0)
        print(f"{name}, mean: MSE {mse:.3f}, MAE {mae:.3f} (target: {their_mse}, {their_mae:.3f}, within 0.01)")


if __name__ == "__main__":
    main()
