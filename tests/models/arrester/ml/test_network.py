import numpy as np
import pytest
import torch
from torch import nn

from models.arrester.features.windows import SHAPES
from models.arrester.ml import network
from models.arrester.ml.network import CnnLstm
from models.ml.training import Examples

SHORT = {"current": (40,), "voltage": (40,), "uhf": (40,), "temperature": (45, 7)}


def test_the_network_passes_the_battery(battery):
    random = np.random.default_rng(0)
    label = random.integers(3, size=32)
    rows = {
        source: random.normal(size=(32, *shape)) + label.reshape(-1, *[1] * len(shape))
        for source, shape in SHORT.items()
    }
    battery(lambda: CnnLstm(SHORT, 3, 16), network.probabilities, network.loss, Examples(rows | {"label": label}), 8)


def test_flattened_as_printed_the_lstm_gets_one_step_of_42368_inputs():
    layers = CnnLstm(SHAPES, 6, 48, is_literal=True).layers().set_index("module")
    assert layers.loc["lstm", "input_size"] == "1 x 42368"
    assert layers.loc["lstm", "weights"] == pytest.approx(8.1e6, rel=0.01)
    assert CnnLstm(SHORT, 6, 48).layers().set_index("module").loc["lstm", "input_size"] == "5 x 320"


def test_the_rearranged_branches_equal_table_11_written_plainly():
    ours = CnnLstm(SHAPES, 6, 16, is_literal=True).branches
    wave = nn.Sequential(
        nn.Conv1d(1, 32, 3, padding=1), nn.ReLU(), nn.Conv1d(32, 64, 3, padding=1), nn.ReLU(), nn.MaxPool1d(2)
    )
    field = nn.Sequential(
        *(nn.Conv2d(1, 32, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(32, 64, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2), nn.Conv2d(64, 128, 3, padding=1), nn.ReLU()),
    )
    for plain, source in ((wave, "uhf"), (field, "temperature")):
        for theirs, own in zip(plain.parameters(), ours[source].parameters(), strict=True):
            middle = theirs.data[..., 1:2] if theirs.numel() > own.numel() else theirs.data
            middle.copy_(own.data.reshape(middle.shape))
        values = torch.randn(2, 1, *SHAPES[source], generator=torch.Generator().manual_seed(0))
        made = ours[source](values.reshape(2, 1, -1, values.shape[-1]))
        assert torch.allclose(made.flatten(1), plain(values).flatten(1), atol=1e-5)
