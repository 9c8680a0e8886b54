"""How fast PGAE-NN assesses, how fast its networks train against the same ones written plainly, and its study.

python -m benchmarks.families.bushing
"""

import copy
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from benchmarks.timing import study, timed
from models.bushing import assess, serving, simulator
from models.bushing.budgets import BUDGETS
from models.bushing.features import cleaning, windows
from models.bushing.features.monitor import Monitor
from models.bushing.limits import BushingLimits
from models.bushing.ml import base_learners, labels, networks, splits
from models.bushing.ml.inputs import Scaler
from models.bushing.ml.pgae import Pgae
from models.bushing.rules import weighted_index
from models.ml.training import TrainingSettings
from models.profile import Profile

START = pd.Timestamp("2026-03-01", tz="UTC")
SEEDS = 5
LIMITS = BushingLimits()
SETTINGS = TrainingSettings(epochs=4, batch_size=64, learning_rate=1e-3, cosine=True)


class PlainConvolution(nn.Module):
    def __init__(self, inputs):
        super().__init__()
        sizes = zip((inputs, *networks.CHANNELS), networks.CHANNELS, networks.KERNELS, strict=False)
        blocks = [nn.Sequential(nn.Conv1d(a, b, k), nn.BatchNorm1d(b), nn.ReLU()) for a, b, k in sizes]
        self.layers, self.head = nn.Sequential(*blocks), nn.Linear(networks.CHANNELS[-1], 4)

    def forward(self, x):
        return self.head(self.layers(x.mT).mean(-1))


class PlainEncoder(nn.Module):
    def __init__(self, inputs):
        super().__init__()
        self.embedding, self.head = nn.Linear(inputs, networks.WIDTH), nn.Linear(networks.WIDTH, 4)
        self.positions = nn.Parameter(0.02 * torch.randn(windows.LENGTH, networks.WIDTH))
        layer = nn.TransformerEncoderLayer(
            networks.WIDTH, networks.HEADS, networks.HIDDEN, networks.DROPOUT, batch_first=True
        )
        self.layers = nn.TransformerEncoder(layer, networks.LAYERS)

    def forward(self, x):
        return self.head(self.layers(self.embedding(x) + self.positions).mean(1))


def train_plainly(series, level, parts, settings):
    def dataset(rows):
        return TensorDataset(torch.tensor(series.windows(rows)), torch.tensor(level[rows]))

    train = DataLoader(dataset(parts.train[:: windows.STEP]), settings.batch_size, shuffle=True)
    x_stop, y_stop = dataset(splits.subsample(parts.validation, len(parts.train) // 20)).tensors
    loss = nn.CrossEntropyLoss(torch.tensor(labels.class_weights(level[parts.train]), dtype=torch.float32))
    torch.manual_seed(settings.seed)
    fitted = []
    for network in (kind(series.values.shape[1]) for kind in (PlainConvolution, PlainEncoder)):
        optimiser, epochs = torch.optim.Adam(network.parameters(), settings.learning_rate), []
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, settings.epochs)
        for _ in range(settings.epochs):
            network.train()
            for x, y in train:
                optimiser.zero_grad()
                loss(network(x), y).backward()
                optimiser.step()
            schedule.step()
            with torch.no_grad():
                epochs.append((loss(network.eval()(x_stop), y_stop).item(), copy.deepcopy(network)))
        fitted.append(min(epochs, key=lambda epoch: epoch[0])[1])
    return fitted


def train_ours(series, level, parts, settings):
    return base_learners.fit_networks(series, level, parts.train, parts.validation, settings, len(parts.train))


def monitor_of(hours, random):
    units = [
        simulator.specimen(START, each, simulator.DEFECTS[name], random).assign(equipment_id=name)
        for name, each in sorted(hours.items())
    ]
    readings = pd.concat(units, ignore_index=True).assign(campaign="", source_file="", source_row=0, is_holdout=False)
    return Monitor(readings, pd.DataFrame(), pd.DataFrame(columns=["equipment_id", "time", "event"]))


def store_of(monitor):
    return windows.build(cleaning.clean(monitor))


def assessing(samples, random):
    # The smoke profile trains briefly, but the networks are whole; the trees get the paper's 300 rounds.
    stored = serving.train_candidate(samples, Profile.SMOKE, 0).model
    parts, model = splits.split(samples), Pgae.from_artifact(stored)
    level, series = samples["level"].to_numpy(), model.scaler.transform(samples)
    trees = base_learners.fit_trees(series, level, parts.train, parts.validation, BUDGETS[Profile.FULL], 0)
    stored.settings["trees"] = trees.model_to_string()
    model, layer, day = (
        Pgae.from_artifact(stored),
        weighted_index.LevelRule(LIMITS),
        monitor_of({"conductor surface": 24}, random),
    )

    recent = {name: column.to_numpy() for name, column in store_of(day)[: windows.LENGTH + 1].items()}
    newest = np.array([windows.LENGTH])
    _, cost = timed(lambda: (layer.level(weighted_index.measures(recent))[-1], model.predict(recent, newest)), 500)
    print(f"One sample, from its window to rule, level and warning: {1e3 * cost.seconds:.2f} ms")
    print("  Target: 3 ms. The paper: 64 ms.")

    def whole_day():
        fresh = Monitor(day.readings, day.equipment, day.events)
        scores = assess.score(store_of(fresh), stored, stored)
        return assess.assess_readings(day.readings, day.equipment, day.events, LIMITS, scores=scores).assessments

    assessed, cost = timed(whole_day, 3)
    print(f"A day of {len(assessed):,} samples, from readings to assessments: {cost}")
    print("  Target: 2 s.")


def training(samples):
    parts, level = splits.split(samples), samples["level"].to_numpy()
    series = Scaler.fit(samples.iloc[parts.train]).transform(samples)
    held = parts.validation[::2]
    x, y, rows = torch.tensor(series.windows(held)), level[held], {}
    for name, train in (("plain", train_plainly), ("ours", train_ours)):
        train(series, level, parts._replace(train=parts.train[:320]), TrainingSettings(1, SETTINGS.batch_size))
        for seed in range(SEEDS):
            fitted, cost = timed(partial(train, series, level, parts, replace(SETTINGS, seed=seed)))
            with torch.no_grad():
                rows[name, seed] = [cost.seconds, *(100 * np.mean(net(x).argmax(1).numpy() == y) for net in fitted)]
    table = pd.DataFrame(rows, index=["seconds", "CNN accuracy, %", "encoder accuracy, %"]).T.groupby(level=0)
    print(f"Both networks, {SETTINGS.epochs} epochs of {len(parts.train) // windows.STEP:,} windows, {SEEDS} seeds:")
    print(table.agg(["mean", "std"]).round(1).to_string())
    seconds = table["seconds"].mean()
    print(f"Training is {seconds['plain'] / seconds['ours']:.2f} times as fast. Target: 2, at the same accuracy.")


def main():
    random = np.random.default_rng(1)
    monitor = monitor_of({name: defect.hours for name, defect in simulator.DEFECTS.items()}, random)
    samples = labels.label_samples(monitor, store_of(monitor), LIMITS)
    print(f"On {torch.get_num_threads()} threads.")
    assessing(samples, random)
    training(samples)
    study("bushing", target_s=120)


if __name__ == "__main__":
    main()
