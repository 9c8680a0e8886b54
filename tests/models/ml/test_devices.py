"""No GPU is needed: a device whose name is `cpu:1` stands in for one, and `meta` for one without kernels."""

from unittest import mock

import numpy as np
import pytest
import torch
from torch import nn

from models.ml import devices, training
from models.profile import Profile
from resources.settings import Settings
from resources.workers import Workers

X = np.random.default_rng(0).normal(size=(64, 3))
LINE = training.Examples({"x": X, "y": X.sum(axis=1, keepdims=True)})


def loss(network, batch):
    return (network(batch["x"]) - batch["y"]).square().mean()


def fit(loss=loss):
    return training.fit(lambda: nn.Linear(3, 1), loss, LINE, LINE, training.TrainingSettings(2, 32)).history


@pytest.fixture(autouse=True)
def untried(monkeypatch):
    monkeypatch.setattr(devices, "_gpu_fault", "")


@pytest.fixture
def card(monkeypatch):
    monkeypatch.setattr(devices, "find_gpu", found := mock.Mock(return_value=(torch.device("cpu:1"), "A card")))
    return found


@pytest.mark.parametrize(
    ("gpu", "trains", "expected"), [(True, True, "A card"), (False, True, "CPU"), (True, False, "CPU")]
)
def test_the_setting_chooses_the_device(card, gpu, trains, expected):
    used = []
    with mock.patch.object(training, "fit_on", wraps=training.fit_on) as fit_on:
        Workers(Settings(gpu=gpu), Profile.SMOKE).run_step(lambda: (fit(), used.append(devices.used())), trains)
    assert used == [expected]
    assert str(fit_on.call_args.args[0]) == ("cpu" if expected == "CPU" else "cpu:1")


def test_a_fit_on_the_cpu_never_wakes_a_visible_card():
    with (
        mock.patch.multiple(torch.cuda, is_available=lambda: True, device_count=lambda: 1),
        mock.patch.object(torch.cuda, "_lazy_init", side_effect=AssertionError("woken")),
        mock.patch.object(torch.accelerator, "current_accelerator", return_value=torch.device("cuda")),
    ):
        assert len(fit()) == 2


def test_a_card_that_fails_is_tried_once_and_named_once(card, caplog):
    card.return_value = torch.device("meta"), "An old card"
    with devices.gpu_allowed():
        histories = [fit(), fit()]
        assert devices.used().startswith("CPU (the GPU failed: ")
    assert all(history.equals(fit()) for history in histories)
    assert card.call_count == 1
    assert ["`gpu: false`" in message for message in caplog.messages] == [True]


def test_a_torch_that_sees_no_gpu_says_so(monkeypatch):
    for backend in (torch.cuda, torch.backends.mps):
        monkeypatch.setattr(backend, "is_available", lambda: False)
    with devices.gpu_allowed():
        fit()
        assert devices.used() == f"CPU (the GPU failed: torch {torch.__version__} sees none)"


def test_a_fault_of_the_network_is_not_blamed_on_the_card(card):
    with devices.gpu_allowed():
        with pytest.raises(RuntimeError, match="shapes"):
            fit(lambda network, batch: network(batch["y"]))
        fit()
        assert devices.used() == "A card"
