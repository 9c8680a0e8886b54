import copy
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from models.ml import training

X = np.random.default_rng(0).normal(size=(256, 3))
LINE = training.Examples({"x": X, "y": X @ [[1.0], [-2.0], [0.5]]})
SETTINGS = training.TrainingSettings(epochs=30, batch_size=32, learning_rate=0.05, patience=3)


def fit(validation=LINE, settings=SETTINGS):
    def loss(network, batch):
        return (network(batch["x"]) - batch["y"]).square().mean()

    return training.fit(lambda: nn.Linear(3, 1), loss, LINE, validation, settings)


def test_learns_a_line():
    fitted = fit(settings=replace(SETTINGS, patience=30))
    predicted = training.predict(fitted.network, lambda network, batch: network(batch["x"]), LINE)
    assert predicted == pytest.approx(LINE.rows["y"], abs=0.01)


def test_mixed_precision_trains_in_bfloat16_and_keeps_full_weights(monkeypatch):
    monkeypatch.setattr(training, "_has_fast_bfloat16", lambda device: True)
    mixed = fit(settings=replace(SETTINGS, patience=30, mixed_precision=True))
    assert mixed.history["train_loss"][0] != fit().history["train_loss"][0]
    assert training.export_weights(mixed.network)["weight"].dtype == np.float32
    assert training.export_weights(mixed.network)["weight"][0] == pytest.approx([1, -2, 0.5], abs=0.02)


def test_repeats_under_a_seed_and_differs_under_another():
    assert fit().history.equals(fit().history)
    assert not fit().history.equals(fit(settings=replace(SETTINGS, seed=1)).history)


def test_stops_early_and_returns_the_best_epoch():
    opposite = training.Examples({"x": X, "y": -LINE.rows["y"]})
    fitted = fit(opposite)
    predicted = training.predict(fitted.network, lambda network, batch: network(batch["x"]), opposite)
    assert len(fitted.history) == 4
    assert ((predicted - opposite.rows["y"]) ** 2).mean() == pytest.approx(fitted.history["validation_loss"][0])


def test_the_science_needs_no_dagster():
    code = "import sys; sys.modules['dagster'] = None; import models.ml.training, models.top_oil.serving"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_steps_are_those_of_torchs_adam():
    ours = nn.ModuleList([nn.Linear(3, 1), nn.Linear(1, 1)])  # The second gets no gradient.
    theirs, x = copy.deepcopy(ours), torch.tensor(X, dtype=torch.float32)
    optimiser, reference = training._Adam(ours, 0.1), torch.optim.Adam(theirs.parameters(), 0.05, weight_decay=0.1)
    for _ in range(5):
        optimiser.step(ours[0](x).square().mean(), 0.05)
        reference.zero_grad()
        theirs[0](x).square().mean().backward()
        reference.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())
